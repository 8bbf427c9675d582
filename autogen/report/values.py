"""How a page gets a value: as floats if it is only floats, and else as finished text.

Text keeps a 64-bit integer exact, and spares the page from knowing the types.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from autogen.runtime.descriptions.conversion import plain
from autogen.runtime.schema.structs import StructOf
from autogen.runtime.wire import MapOf, OptionalOf, SequenceOf, TupleOf, WireType
from autogen.runtime.wire.choices import AnyOf, OneOf
from autogen.runtime.wire.geometry import Coordinates, TransformType
from autogen.runtime.wire.numbers import EntityId, Real
from autogen.runtime.wire.quantized import Quantized, QuantizedVector


class Form(NamedTuple):
    """Says which floats a value consists of."""

    dtype: str
    parts: int

    @property
    def name(self) -> str:
        """The name of the table that holds such values."""
        return f"{self.dtype}x{self.parts}"


def form_of(kind: WireType[Any]) -> Form | None:
    """Return the narrowest floats that tell all of a type's values apart, or None for text."""
    if not isinstance(kind, Real | Coordinates):
        return None
    parts = kind.length if isinstance(kind, Coordinates) else 1
    size = kind.max_size // parts
    is_narrow = size <= 4
    if isinstance(kind, Quantized | QuantizedVector):
        step, largest = (kind.high - kind.low) / 256**size, max(-kind.low, kind.high)
        is_narrow = 1e-30 < largest < min(step * 2**20, 1e30)
    return Form("float32" if is_narrow else "float64", parts)


def as_text(kind: WireType[Any], value: Any, *, exact: bool = False) -> str:
    """Write a value much as Python would. Floats have the wire's precision, unless `exact`."""

    def inner(kind: WireType[Any], value: Any) -> str:
        return as_text(kind, value, exact=exact)

    match kind:
        case Real() | Coordinates():
            form = form_of(kind)
            is_narrow = not exact and form is not None and form.dtype == "float32"
            number: Callable[[float], str] = _float32 if is_narrow else repr
            if isinstance(kind, Real):
                return number(value)
            return _listed("()", map(number, value))
        case TransformType():
            translation, rotation, scale = value
            number = repr if exact else _float32
            vectors = [_listed("()", map(number, v)) for v in (translation, rotation)]
            return _listed("()", [*vectors, number(scale)])
        case StructOf():
            fields = zip(kind.fields, value._values_, strict=True)
            return _listed("()", (f"{f.name}={inner(f.type, v)}" for f, v in fields))
        case SequenceOf():
            return _listed("[]", (inner(kind.element, each) for each in value))
        case MapOf():
            key, element = kind.key, kind.element
            pairs = (f"{inner(key, k)}: {inner(element, v)}" for k, v in value.items())
            return _listed("{}", pairs)
        case OptionalOf() if value is not None:
            return inner(kind.element, value)
        case TupleOf():
            return _listed("()", map(inner, kind.parts, value))
        case OneOf():
            return str(plain(kind, value))
        case AnyOf():
            return f"{' | '.join(sorted(plain(kind, value)))} ({int(value):#x})".strip()
        case EntityId() if value == kind.default:
            return "no entity"
    # This also spells out a string's invisible characters.
    return repr(value)


def _float32(number: float) -> str:
    return str(np.float32(number))


def _listed(brackets: str, items: Iterable[str]) -> str:
    return brackets[0] + ", ".join(items) + brackets[1]
