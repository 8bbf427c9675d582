"""The public names and their members, read from the code.

The source, through griffe, gives docstrings, annotations and the attributes that
`__init__` sets. The imported objects give bases, signatures and values, so that renaming
a private constant changes nothing here, and changing its value does.
"""

import inspect
import pkgutil
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any, Literal

import griffe

from autogen.runtime import Component, Controller, LocalComponent, Transport
from autogen.runtime.v1 import DEFAULT, Struct

from . import scope
from .spelling import Argument, spell_type, spell_value

Kind = Literal[
    "class",
    "function",
    "constant",
    "method",
    "class method",
    "attribute",
    "event",
    "enum member",
    "name",
]

_PACKAGES = ("autogen", "autogen_stock")
# These make an object or show it to a programmer, and are no way to use it.
_NOT_OPERATORS = {
    "__init__",
    "__init_subclass__",
    "__new__",
    "__post_init__",
    "__repr__",
    "__setattr__",
}


@dataclass(frozen=True)
class Item:
    """An exported name, or a member of one."""

    name: str
    kind: Kind
    doc: str = ""
    type: str = ""
    """An attribute's, or what a function returns."""
    value: str = ""
    is_assignable: bool = False
    arguments: tuple[Argument, ...] | None = None
    """None for what cannot be called, such as a class with a private constructor."""
    cls: Any = None
    members: Mapping[str, "Item"] = field(default_factory=dict)
    """Those that it inherits too."""


@cache
def exports(module: str) -> dict[str, Item]:
    """Return the items of a public module or an interface, by name."""
    imported = import_module(module)
    return {
        name: _export(module, name, getattr(imported, name))
        for name in sorted(imported.__all__, key=str.lower)
    }


@cache
def public_classes() -> dict[type, tuple[str, Item]]:
    """Return each exported class's module and item."""
    return {
        item.cls: (module, item)
        for module in scope.MODULES
        for item in exports(module).values()
        if item.cls
    }


def bases_of(cls: type) -> list[type]:
    """Return all the ancestors that a game can name, nearest first."""
    return [
        base
        for base in cls.__mro__[1:-1]
        if base in public_classes()
        or base.__module__ == "builtins"
        or (base.__module__ == "enum" and base.__name__ != "ReprEnum")
    ] + [Transport] * (cls.__name__ in scope.TRANSPORTS)


def direct_bases_of(cls: type) -> list[type]:
    bases = bases_of(cls)
    return [b for b in bases if not any(b in bases_of(other) for other in bases)]


def inherited_by(cls: type) -> dict[str, Item]:
    """Return the members of a class's public bases."""
    known = public_classes()
    bases = [known[base][1] for base in reversed(bases_of(cls)) if base in known]
    return {name: member for base in bases for name, member in base.members.items()}


def private_classes_in(item: Item) -> set[str]:
    """Return our classes that an item's types name and that no module exports."""
    found = {
        word
        for each in (item, *item.members.values())
        for text in (each.type, *[argument.type for argument in each.arguments or ()])
        for word in re.findall(r"\w+", text)
    }
    exported = {known.name for _, known in public_classes().values()}
    ours = {name for package in _PACKAGES for name in _classes(_source()[package])}
    return found & ours - exported


def _classes(module: griffe.Module) -> Iterator[str]:
    for member in module.members.values():
        if isinstance(member, griffe.Class):
            yield member.name
        elif isinstance(member, griffe.Module):
            yield from _classes(member)


@cache
def _source() -> griffe.ModulesCollection:
    loader = griffe.GriffeLoader(
        search_paths=[scope.ROOT, scope.ROOT / "generated"], allow_inspection=False
    )
    for package in _PACKAGES:
        loader.load(package)
    return loader.modules_collection


def _is_ours(value: Any) -> bool:
    return getattr(value, "__module__", "").partition(".")[0] in _PACKAGES


def _lineage(cls: type) -> list[griffe.Class]:
    return [
        _source()[f"{base.__module__}.{base.__qualname__}"]
        for base in cls.__mro__
        if _is_ours(base)
    ]


def _doc(source: griffe.Object) -> str:
    return source.docstring.value if source.docstring else ""


def _export(module: str, name: str, value: Any) -> Item:
    is_interface = module in scope.INTERFACES
    if inspect.isclass(value) and _is_ours(value):
        return (_interface_class if is_interface else _class)(name, value)
    if inspect.isfunction(value):
        source = _source()[f"{value.__module__}.{value.__name__}"]
        arguments = _arguments(value, source.parameters)
        returns = spell_type(source.returns)
        return Item(name, "function", _doc(source), returns, arguments=arguments)
    if is_interface:
        return Item(name, "name")
    doc = _doc(_source()[f"{module}.{name}"])
    return Item(name, "constant", doc, value=repr(value))


def _class(name: str, cls: type) -> Item:
    only = scope.ONLY_MEMBERS.get(name)
    members = _members(cls, _public_members(cls) if only is None else only)
    for path, (held, names) in scope.REACHED.items():
        owner, _, attribute = path.partition(".")
        if owner == name and attribute.removesuffix("[i]") in members:
            for member in _members(pkgutil.resolve_name(held), names).values():
                reached = f"{attribute}.{member.name}"
                members[reached] = replace(member, name=reached)
    # A stock class may leave its description to its definition.
    described = [c for c in _lineage(cls) if c.name in (name, f"{name}Base")]
    doc = next(filter(None, map(_doc, described)), "")
    is_private = name in scope.MADE_BY_THE_LIBRARY or issubclass(cls, LocalComponent)
    arguments = None if is_private else _constructor(cls)
    return Item(name, "class", doc, arguments=arguments, cls=cls, members=members)


def _interface_class(name: str, cls: type) -> Item:
    is_enum = issubclass(cls, Enum)
    names = _public_members(cls) if is_enum else scope.INTERFACE_MEMBERS.get(name, ())
    # Generated code names these in annotations, and makes none.
    is_made = name not in ("ArrayView", "Configured", "VectorView")
    arguments = _constructor(cls) if is_made else None
    return Item(name, "class", arguments=arguments, members=_members(cls, names))


def _constructor(cls: type) -> tuple[Argument, ...] | None:
    if issubclass(cls, Component | Controller | Enum):
        return None
    for source in _lineage(cls):
        if "__init__" in source.members:
            return _arguments(cls, source["__init__"].parameters, _inits(cls))
    if issubclass(cls, tuple):
        return _arguments(cls, _lineage(cls)[-1].members)
    return None


def _inits(cls: Any) -> dict[str, object]:
    """Return the values for which DEFAULT stands in a generated class."""
    if issubclass(cls, Struct):
        return {each.name: each.init for each in cls._fields_}
    if definition := getattr(cls, "definition", None):
        return {m.name: m.init for m in definition.archetypes + definition.properties}
    return {}


def _arguments(
    function: Any, annotated: Any, inits: Mapping[str, object] | None = None
) -> tuple[Argument, ...]:
    arguments = []
    for name, parameter in inspect.signature(function).parameters.items():
        default = parameter.default
        if default is DEFAULT and inits:
            default = inits[name]
        text = None if default is parameter.empty else spell_value(default)
        type_ = spell_type(annotated[name].annotation)
        arguments.append(Argument(parameter, text, type_))
    return tuple(arguments)


def _public_members(cls: type) -> list[str]:
    names = {
        name: None
        for source in reversed(_lineage(cls))
        for name, member in source.members.items()
        if not name.startswith("_")
        or (name.endswith("__") and member.is_function and name not in _NOT_OPERATORS)
    }
    plumbing = set(_plumbing(cls))
    return [name for name in names if name not in plumbing]


def _plumbing(cls: type) -> Iterator[str]:
    if definition := getattr(cls, "definition", None):
        for member in definition.properties + definition.rpcs:
            if not member.public:
                name = member.name
                yield from (name, f"handle_{name}", f"predict_{name}")
                yield from (f"{name}_{e}" for e in ("changed", "resized", "received"))


def _members(cls: type, names: Collection[str]) -> dict[str, Item]:
    lineage = _lineage(cls)
    found = {n: [c[n] for c in lineage if n in c.members] for n in names}
    return {name: _member(cls, name, each) for name, each in found.items() if each}


def _member(cls: Any, name: str, sources: list[Any]) -> Item:
    """`sources` are the member's definitions, nearest first."""
    source = sources[0]
    doc = next(filter(None, map(_doc, sources)), "")
    if source.is_function:
        method = getattr(cls, name)
        arguments = _arguments(method, source.parameters, _inits(cls))
        returns = spell_type(source.returns)
        if inspect.ismethod(method) or "staticmethod" in source.labels:
            return Item(name, "class method", doc, returns, arguments=arguments)
        return Item(name, "method", doc, returns, arguments=arguments[1:])
    if issubclass(cls, Enum) and name in cls.__members__:
        return Item(name, "enum member", doc, value=spell_value(cls[name].value))
    annotation = next((s.annotation for s in sources if s.annotation), None)
    type_ = spell_type(annotation)
    if type_.startswith("Event["):
        return Item(name, "event", doc, type_)
    if type_.startswith("Writable[") and annotation:
        type_ = spell_type(annotation.slice.elements[0])
    is_assignable = _is_assignable(cls, source)
    type_ = type_ or _inferred_type(source)
    return Item(name, "attribute", doc, type_, is_assignable=is_assignable)


def _is_assignable(cls: type, attribute: Any) -> bool:
    is_property, has_setter = (
        word in attribute.labels for word in ("property", "writable")
    )
    if (is_property and not has_setter) or "ReadOnly[" in str(attribute.annotation):
        return False
    if has_setter and not issubclass(cls, Component | Controller):
        return True
    return any(
        attribute.name in scope.ASSIGNABLE.get(base.__name__, ())
        for base in cls.__mro__
    )


def _inferred_type(attribute: Any) -> str:
    """Return the type of `self.x = x`, `self.x = 0` or `self.x = Class()`."""
    value, members = attribute.value, attribute.parent.members
    if isinstance(value, griffe.ExprCall):
        called = str(value.function)
        return called if called.isidentifier() and called[0].isupper() else ""
    if "__init__" in members and str(value) in members["__init__"].parameters:
        return spell_type(members["__init__"].parameters[str(value)].annotation)
    literals = {"0": "int", "0.0": "float", "True": "bool", "False": "bool"}
    return literals.get(str(value), "")
