"""Reads the public Python names and their members from the code.

griffe reads the source for members, docstrings and annotations. Signatures and values
come from the imported objects, so that renaming a private constant that is used as a
default changes nothing here, and changing its value does.
"""

import inspect
import pkgutil
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

import griffe

from autogen.runtime import Component, Controller, LocalComponent, Transport
from autogen.runtime.v2 import DEFAULT, INVALID_ENTITY_ID, Struct

from . import public, type_hints

_SOURCE = griffe.GriffeLoader(
    search_paths=[public.ROOT, public.ROOT / "generated"], allow_inspection=False
)
_PACKAGES = {name: _SOURCE.load(name) for name in ("autogen", "autogen_stock")}
# These make an object or show it to a programmer, and are no way to use it.
_NOT_OPERATORS = ("init", "init_subclass", "new", "post_init", "repr", "setattr")


@dataclass
class Item:
    """An exported name, or a member of one."""

    name: str
    kind: str
    """The listing's word for it, such as "class method" or "enum member"."""
    doc: str = ""
    hint: Any = None
    """An attribute's type, or what a function returns."""
    parameters: list[griffe.Parameter] | None = None
    """None for what cannot be called, such as a class with a private constructor."""
    value: str = ""
    is_assignable: bool = False
    cls: Any = None
    members: dict[str, "Item"] = field(default_factory=dict)
    """Those that it inherits too."""

    @property
    def type(self) -> str:
        """Return `hint` as text."""
        return type_hints.text(self.hint)

    def signature(self, *, typed: bool = False) -> str:
        """Return the parameters, in brackets."""
        shown = griffe.Parameters(*map(copy, self.parameters or ()))
        for each in shown:
            each.annotation = (typed and type_hints.text(each.annotation)) or None
        return griffe.Function("", parameters=shown).signature()


@cache
def exports(module: str) -> dict[str, Item]:
    """Return the items of a public module or an interface, by name."""
    names = sorted(import_module(module).__all__, key=str.lower)
    return {name: _export(module, name) for name in names}


@cache
def public_classes() -> dict[type, tuple[str, Item]]:
    """Return each exported class's module and item."""
    items = [(m, item) for m in public.MODULES for item in exports(m).values()]
    return {item.cls: (module, item) for module, item in items if item.cls}


def bases_of(cls: type) -> list[type]:
    """Return all the ancestors that a game can name, nearest first."""
    return [
        base
        for base in cls.__mro__[1:-1]
        if base in public_classes()
        or (base.__module__ in ("builtins", "enum") and base.__name__ != "ReprEnum")
    ] + [Transport] * (cls.__name__ in public.TRANSPORTS)


def direct_bases_of(cls: type) -> list[type]:
    """Return those of `bases_of` that no other one derives from."""
    bases = bases_of(cls)
    return [b for b in bases if not any(b in bases_of(other) for other in bases)]


def inherited_by(cls: type) -> dict[str, Item]:
    """Return the members of a class's public bases."""
    known = public_classes()
    bases = [known[base][1] for base in reversed(bases_of(cls)) if base in known]
    return {name: member for base in bases for name, member in base.members.items()}


def source_of(value: Any) -> Any:
    """Return griffe's view of a class or a function, wherever it is defined."""
    return _SOURCE.modules_collection[f"{value.__module__}.{value.__qualname__}"]


def _doc(sources: Iterable[Any]) -> str:
    return next((each.docstring.value for each in sources if each.docstring), "")


def _export(module: str, name: str) -> Item:
    value = getattr(import_module(module), name)
    if inspect.isfunction(value):
        source = source_of(value)
        parameters = _parameters(value, source.parameters)
        return Item(name, "function", _doc([source]), source.returns, parameters)
    if inspect.isclass(value) and value.__module__.split(".")[0] in _PACKAGES:
        if module in public.MODULES:
            return _class(name, value)
        return _interface_class(name, value, module)
    if module in public.INTERFACES:
        return Item(name, "name")
    doc = _doc([_SOURCE.modules_collection[f"{module}.{name}"]])
    return Item(name, "constant", doc, value=repr(value))


def _class(name: str, cls: type) -> Item:
    # A stock class may leave its description to its definition.
    doc = _doc(each for each in _mro(cls) if each.name in (name, f"{name}Base"))
    members = _members(cls, public.ONLY_MEMBERS.get(name))
    for path, names in public.REACHED.items():
        owner, attribute = path.split(".", 1)
        if owner == name and (holder := members.get(attribute.removesuffix("[i]"))):
            for held in type_hints.classes(holder.hint):
                reached = pkgutil.resolve_name(held.path)
                members |= _members(reached, names, name, f"{attribute}.")
    is_private = name in public.MADE_BY_THE_LIBRARY or issubclass(cls, LocalComponent)
    parameters = None if is_private else _constructor(cls)
    return Item(name, "class", doc, parameters=parameters, cls=cls, members=members)


def _interface_class(name: str, cls: type, module: str) -> Item:
    used = public.INTERFACES[module].get(name, ())
    names = None if issubclass(cls, Enum) else used
    # Generated code names these in annotations, and makes none.
    is_private = name == "Configured" or (module.endswith("v1") and "View" in name)
    parameters = None if is_private else _constructor(cls)
    return Item(name, "class", parameters=parameters, members=_members(cls, names))


def _mro(cls: type) -> list[griffe.Class]:
    return [source_of(cls), *source_of(cls).mro()]


def _constructor(cls: type) -> list[griffe.Parameter] | None:
    source = source_of(cls)
    if issubclass(cls, Component | Controller | Enum):
        return None
    if "__init__" in source.all_members:
        return _parameters(cls, source.parameters, _inits(cls))
    return _parameters(cls, source.all_members) if issubclass(cls, tuple) else None


def _members(
    cls: type, names: Iterable[str] | None, owner: str = "", prefix: str = ""
) -> dict[str, Item]:
    """Return the members of those names that exist, or with None all the public ones.

    For a private class, `owner` and `prefix` say through what a game reaches it.
    """
    definitions: dict[str, list[Any]] = {}
    for base in reversed(_mro(cls)):
        for name, member in base.members.items():
            definitions.setdefault(name, []).insert(0, member)
    if names is None:
        names = [n for n, each in definitions.items() if _is_public(cls, each[0])]
    owners = [owner] if owner else [base.__name__ for base in cls.__mro__]
    listed = {name for each in owners for name in public.ASSIGNABLE.get(each, ())}
    return {
        prefix + name: _member(cls, prefix + name, definitions[name], listed)
        for name in names
        if name in definitions
    }


def _is_public(cls: Any, member: griffe.Object) -> bool:
    name = member.name
    if member.is_special:
        return member.is_function and name.strip("_") not in _NOT_OPERATORS
    definition = getattr(cls, "definition", None)
    declared = definition.properties + definition.rpcs if definition else ()
    forms = ["{}", "handle_{}", "predict_{}", "{}_changed", "{}_resized", "{}_received"]
    plumbing = (form.format(m.name) for m in declared if not m.public for form in forms)
    return not member.is_private and name not in plumbing


def _member(cls: Any, name: str, definitions: list[Any], assignable: set[str]) -> Item:
    """Describe a member by its definitions in the class and its bases, nearest first."""
    source, doc = definitions[0], _doc(definitions)
    if source.is_function:
        method = getattr(cls, source.name)
        parameters = _parameters(method, source.parameters, _inits(cls))
        if inspect.ismethod(method) or "staticmethod" in source.labels:
            return Item(name, "class method", doc, source.returns, parameters)
        return Item(name, "method", doc, source.returns, parameters[1:])
    if issubclass(cls, Enum) and name in cls.__members__:
        return Item(name, "enum member", doc, value=_value(cls[name].value))
    hint = next((each.annotation for each in definitions if each.annotation), None)
    if type_hints.text(hint).startswith("Event["):
        return Item(name, "event", doc, hint)
    item = Item(name, "attribute", doc, hint or type_hints.inferred(source))
    if "writable" in source.labels:
        # On a component, a setter may be there for the library alone.
        is_component = issubclass(cls, Component | Controller)
        item.is_assignable = name in assignable or not is_component
    elif "property" not in source.labels:
        item.is_assignable = name in assignable
    return item


def _inits(cls: Any) -> dict[str, object]:
    """Return the values for which DEFAULT stands in a generated class."""
    if issubclass(cls, Struct):
        return {each.name: each.init for each in cls._fields_}
    if definition := getattr(cls, "definition", None):
        return {m.name: m.init for m in definition.archetypes + definition.properties}
    return {}


def _parameters(
    function: Any, annotated: Any, inits: Mapping[str, object] | None = None
) -> list[griffe.Parameter]:
    """Return a function's parameters, with their defaults as text."""
    parameters = []
    for name, each in inspect.signature(function).parameters.items():
        default = inits[name] if inits and each.default is DEFAULT else each.default
        parameters.append(
            griffe.Parameter(
                name,
                annotation=annotated[name].annotation,
                kind=griffe.ParameterKind[each.kind.name.lower()],
                default=None if default is each.empty else _value(default),
            )
        )
    return parameters


def _value(value: object) -> str:
    """Return a plain value as code that is the same on every Python, or else "..."."""
    name = type(value).__name__
    if isinstance(value, Enum):
        return f"{name}.{value.name}" if value.name else f"{name}({value.value})"
    if isinstance(value, Struct):
        pairs = [(each, getattr(value, each.name)) for each in value._fields_]
        given = [f"{each.name}={_value(v)}" for each, v in pairs if v != each.init]
        return f"{name}({', '.join(given)})"
    if isinstance(value, tuple):
        return f"({', '.join(map(_value, value))}{',' * (len(value) == 1)})"
    if value == INVALID_ENTITY_ID:
        return "INVALID_ENTITY_ID"
    return repr(value) if isinstance(value, int | float | str | bytes | None) else "..."
