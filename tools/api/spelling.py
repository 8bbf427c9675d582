"""Values, types and signatures as text that is the same on every Python."""

import re
from collections.abc import Iterable
from enum import Enum
from inspect import Parameter, Signature
from typing import NamedTuple

import griffe

from autogen.runtime.v1 import INVALID_ENTITY_ID, Struct

OPAQUE = "..."


class Argument(NamedTuple):
    """A parameter, with its default and type as text."""

    parameter: Parameter
    default: str | None
    type: str


class _Verbatim(str):
    def __repr__(self) -> str:
        return str(self)


def spell_value(value: object) -> str:
    """Return an expression for a plain value, and OPAQUE for any other."""
    name = type(value).__name__
    if isinstance(value, Enum):
        return f"{name}.{value.name}" if value.name else f"{name}({value.value})"
    if isinstance(value, Struct):
        pairs = [(field, getattr(value, field.name)) for field in value._fields_]
        given = [f"{f.name}={spell_value(v)}" for f, v in pairs if v != f.init]
        return f"{name}({', '.join(given)})"
    if isinstance(value, tuple):
        parts = ", ".join(map(spell_value, value))
        return f"({parts},)" if len(value) == 1 else f"({parts})"
    if value == INVALID_ENTITY_ID:
        return "INVALID_ENTITY_ID"
    if value is None or isinstance(value, int | float | str | bytes):
        return repr(value)
    return OPAQUE


def spell_type(annotation: object) -> str:
    """Return an annotation as a user would think of it, without its wrappers."""
    text = re.sub(r"\brt\.", "", _without_aliases(annotation))
    if match := re.fullmatch(r"(?:ClassVar|Final|ReadOnly)\[(.*)\]", text):
        return match[1]
    return re.sub(r"^Signal\[", "Event[", text)


def _without_aliases(annotation: object) -> str:
    """Type aliases are private, so each gives way to what it stands for."""
    if not isinstance(annotation, griffe.Expr):
        return str(annotation or "")
    parts = annotation.iterate(flat=True)
    return "".join(_without_aliases(v) if (v := _alias(p)) else str(p) for p in parts)


def _alias(name: str | griffe.Expr) -> object:
    if not (
        isinstance(name, griffe.ExprName)
        and isinstance(name.parent, griffe.Object)
        and name.canonical_path.startswith("autogen.")
    ):
        return None
    target = name.parent.modules_collection[name.canonical_path]
    # A call makes a type variable.
    if target.is_attribute and not isinstance(target.value, griffe.ExprCall):
        return target.value
    return None


def spell_signature(arguments: Iterable[Argument], *, typed: bool) -> str:
    parameters = [
        Parameter(
            parameter.name,
            parameter.kind,
            default=Parameter.empty if default is None else _Verbatim(default),
            annotation=_Verbatim(type_) if typed and type_ else Parameter.empty,
        )
        for parameter, default, type_ in arguments
    ]
    return str(Signature(parameters))
