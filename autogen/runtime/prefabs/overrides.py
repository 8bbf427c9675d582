"""Finding a game's derived classes, and catching the slips that Python would let pass."""

import importlib
from difflib import get_close_matches
from types import FunctionType
from typing import Any

from ..errors import PrefabError
from ..schema.definition import Definition
from ..schema.roles import Role

_CALLED_BY_NAME = ("handle_", "predict_", "on_")
_HAS_STAR_ARGS = 0x04


def resolve(
    given: type[Any], controller: type[Any] | None
) -> tuple[type[Any], type[Any]]:
    """Return the component and controller classes that a prefab will instantiate."""
    definition = given.definition
    generated = definition.controller_class
    overridden = bool(definition.override_module)
    if (
        given is definition.component_class
        and overridden
        and definition.override_component
    ):
        given = _derived(definition, given, definition.name)
    if controller is not None:
        if not (isinstance(controller, type) and issubclass(controller, generated)):
            raise PrefabError(
                f"controller= for {definition.name} must be a subclass of "
                f"{generated.__name__}, not {controller!r}"
            )
    elif overridden and definition.override_controller:
        controller = _derived(definition, generated, f"{definition.name}Controller")
    else:
        controller = generated
    if overridden and definition.override_controller:
        _require_input_methods(definition, controller)
    _refuse_stray_handlers(given, definition.component_class)
    _refuse_stray_handlers(controller, generated)
    return given, controller


def overrides(cls: type, base: type, name: str) -> bool:
    """Return whether a class has its own version of a base's method."""
    return getattr(cls, name) is not getattr(base, name)


def _derived(definition: Definition, base: type[Any], name: str) -> type[Any]:
    path = definition.override_module
    try:
        module = importlib.import_module(path)
    except ModuleNotFoundError as error:
        if not f"{path}.".startswith(f"{error.name}."):
            raise  # The module is there, and one of its own imports is not.
        raise PrefabError(
            f"{definition.name} names the override module {path}, which cannot be "
            "imported. Run `autogen scaffold` to create it, or put its folder on sys.path"
        ) from error
    cls = getattr(module, name, None)
    if cls is None:
        raise PrefabError(
            f"{path} does not define {name}. Add `class {name}({base.__name__})` "
            "above any prefab that the module builds"
        )
    if not (isinstance(cls, type) and issubclass(cls, base)):
        raise PrefabError(
            f"{path}.{name} must derive from {base.__module__}.{base.__name__}"
        )
    return cls


def _require_input_methods(definition: Definition, cls: type[Any]) -> None:
    if definition.input is None:
        return
    base = definition.controller_class
    missing = [
        n for n in ("create_input", "process_input") if not overrides(cls, base, n)
    ]
    if missing:
        raise PrefabError(
            f"{definition.name} has a NetworkInput, so {cls.__module__}.{cls.__name__} "
            f"must define {' and '.join(missing)}"
        )


def _refuse_stray_handlers(cls: type[Any], base: type[Any]) -> None:
    """A misspelt or misplaced handler would never be called, and nothing would say so."""
    for name in dir(cls):
        method = getattr(cls, name, None)
        if not isinstance(method, FunctionType):
            continue
        if not hasattr(base, name):
            problem = _misplaced(name, base.definition) or _misspelt(
                name, method, cls, base
            )
            if problem:
                raise PrefabError(
                    f"{cls.__name__}.{name} would never be called: {problem}"
                )
        elif name.startswith(_CALLED_BY_NAME) and method is not getattr(base, name):
            _require_parameters(f"{cls.__name__}.{name}", method, getattr(base, name))


def _parameters(function: FunctionType) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def _require_parameters(label: str, method: FunctionType, original: object) -> None:
    if (
        not isinstance(original, FunctionType)
        or method.__code__.co_flags & _HAS_STAR_ARGS
    ):
        return
    wanted, most = _parameters(original), len(_parameters(method))
    if not most - len(method.__defaults__ or ()) <= len(wanted) <= most:
        raise PrefabError(f"{label} must take ({', '.join(wanted)})")


def _misplaced(name: str, definition: Definition) -> str | None:
    for rpc in definition.rpcs:
        if name == rpc.handler_name:
            side = "component" if rpc.handle_on is Role.CLIENT else "controller"
            return f"an RPC to {rpc.handle_on.value} is handled on the {side}"
        if name == rpc.predictor_name:
            return "only an Autonomous-to-Authority RPC is predicted, on the controller"
    return None


def _misspelt(name: str, method: FunctionType, cls: type, base: type) -> str | None:
    takes_sender = _parameters(method)[1:2] == ("sender",)
    if name.startswith("_") or not (takes_sender or name.startswith(_CALLED_BY_NAME)):
        return None
    prefix, _, rest = name.lower().partition("_")
    unused = {
        other.partition("_")[2]: other
        for other in dir(base)
        if other.startswith("handle_" if takes_sender else f"{prefix}_")
        and isinstance(getattr(base, other), FunctionType)
        and not overrides(cls, base, other)
    }
    close = get_close_matches(rest, unused, n=1, cutoff=0.75)
    if close:
        return (
            f"did you mean {unused[close[0]]}? If it is a helper, give it another name"
        )
    if takes_sender and prefix == "handle":
        return (
            "it takes a sender, but there is no such RPC. "
            "If the RPC is new, run `autogen generate`. Or has it been renamed?"
        )
    return None
