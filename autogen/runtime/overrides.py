"""Finding a game's derived classes, and catching the slips that Python would let pass."""

from __future__ import annotations

import importlib
from typing import TypeVar

from .component import Component, Controller, Member
from .definition import Definition
from .errors import PrefabError
from .roles import Role

M = TypeVar("M", bound=Member)


def resolve(
    given: type[Component], controller: type[Controller] | None
) -> tuple[type[Component], type[Controller]]:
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
    return getattr(cls, name) is not getattr(base, name)


def _derived(definition: Definition, base: type[M], name: str) -> type[M]:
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


def _require_input_methods(definition: Definition, cls: type[Controller]) -> None:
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


def _refuse_stray_handlers(cls: type[Member], base: type[Member]) -> None:
    """A misspelt or misplaced handler would never be called, and nothing would say so."""
    added = [name for name in dir(cls) if not hasattr(base, name)]
    for name in added:
        if name.startswith(("handle_", "predict_", "on_")) and callable(
            getattr(cls, name)
        ):
            problem = _misplaced(name, base.definition) or _misspelt(name, cls, base)
            if problem:
                raise PrefabError(
                    f"{cls.__name__}.{name} would never be called: {problem}"
                )


def _misplaced(name: str, definition: Definition) -> str | None:
    for rpc in definition.rpcs:
        if name == rpc.handler_name:
            side = "component" if rpc.handle_on is Role.CLIENT else "controller"
            return f"an RPC to {rpc.handle_on.value} is handled on the {side}"
        if name == rpc.predictor_name:
            return "only an Autonomous-to-Authority RPC is predicted, on the controller"
    return None


def _misspelt(name: str, cls: type, base: type) -> str | None:
    from difflib import get_close_matches  # Slow to import, and rarely needed.

    prefix, _, rest = name.partition("_")
    unused = [
        other.removeprefix(f"{prefix}_")
        for other in dir(base)
        if other.startswith(f"{prefix}_")
        and callable(getattr(base, other))
        and not overrides(cls, base, other)
    ]
    close = get_close_matches(rest, unused, n=1, cutoff=0.8)
    if not close:
        return None
    return f"did you mean {prefix}_{close[0]}? If it is a helper, give it another name"
