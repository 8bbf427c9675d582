"""Types made of other types. Apart from an optional, their values are tuples."""

from collections.abc import Iterable, Mapping, Set
from itertools import islice
from typing import Any, Final, TypeVar

from .base import WireType, contents, wrong_type
from .reader import Reader, varint

T = TypeVar("T")

DEFAULT_VECTOR_LIMIT: Final = 1024
"""The most elements in a vector whose definition states no count."""


def _items(value: Any, most: int) -> list[Any]:
    """Return up to one item more than `most`, so that an endless iterator is refused."""
    value = contents(value)
    if isinstance(value, str | Mapping | Set):
        raise wrong_type("a sequence", value)
    try:
        iterator = iter(value)
    except TypeError:
        raise wrong_type("a sequence", value) from None
    return list(islice(iterator, most + 1))


class SequenceOf(WireType[tuple[T, ...]]):
    """Sends up to `count` elements of one type."""

    resizable: bool
    element: WireType[T]

    def __init__(self, element: WireType[T], count: int) -> None:
        self.element = element
        self.count = self.limit = count
        self.exact = element.exact
        self.blends = element.blends

    def check(self, value: object) -> tuple[T, ...]:
        """Return a tuple of checked elements."""
        items = _items(value, self.count)
        self.check_length(len(items))
        return tuple(map(self.element.check, items))

    def check_length(self, length: int) -> None:
        """Raise ValueError if the sequence cannot have this length."""
        if length > self.count:
            raise ValueError(f"holds at most {self.count:,} elements")
        if length < self.count and not self.resizable:
            raise ValueError(f"expected {self.count:,} elements, got {length:,}")

    def pack_length(self, length: int) -> bytes:
        """Encode a length. A fixed one takes no bytes."""
        return varint(length) if self.resizable else b""

    def read_length(self, reader: Reader) -> int:
        """Decode a length."""
        return reader.count(self.count) if self.resizable else self.count

    def pack(self, value: tuple[T, ...]) -> bytes:
        """Encode the length and then each element."""
        return self.pack_length(len(value)) + b"".join(map(self.element.pack, value))

    def read(self, reader: Reader) -> tuple[T, ...]:
        """Decode the length and then each element."""
        read = self.element.read
        return tuple([read(reader) for _ in range(self.read_length(reader))])

    def blend(
        self, older: tuple[T, ...], newer: tuple[T, ...], alpha: float
    ) -> tuple[T, ...]:
        """Blend element by element, unless the length has changed."""
        if len(older) != len(newer):
            return older
        pairs = zip(older, newer, strict=True)
        return tuple([self.element.blend(a, b, alpha) for a, b in pairs])


class ArrayOf(SequenceOf[T]):
    """Sends exactly `count` elements."""

    kind = "array"
    resizable = False

    def __init__(self, element: WireType[T], count: int) -> None:
        super().__init__(element, count)
        self.signature = f"array<{element.signature},{count}>"
        self.default = (element.default,) * count
        self.min_size = element.min_size * count
        self.max_size = element.max_size * count


class VectorOf(SequenceOf[T]):
    """Sends from none to `count` elements."""

    kind = "vector"
    resizable = True

    def __init__(self, element: WireType[T], count: int = DEFAULT_VECTOR_LIMIT) -> None:
        super().__init__(element, count)
        self.signature = f"vector<{element.signature},{count}>"
        self.default = ()
        self.min_size = 1
        self.max_size = len(varint(count)) + element.max_size * count


class TupleOf(WireType[tuple[Any, ...]]):
    """Sends one value of each type in turn: a pair, a struct's fields, an RPC's arguments."""

    kind = "tuple"
    parts: tuple[WireType[Any], ...]

    def __init__(self, *parts: WireType[Any]) -> None:
        self.parts = parts
        self.signature = f"tuple<{','.join(part.signature for part in parts)}>"
        self.default = tuple(part.default for part in parts)
        self.min_size = sum(part.min_size for part in parts)
        self.max_size = sum(part.max_size for part in parts)
        self.exact = all(part.exact for part in parts)
        self.blends = any(part.blends for part in parts)

    def _paired(self, values: Iterable[Any]) -> Iterable[tuple[WireType[Any], Any]]:
        return zip(self.parts, values, strict=True)

    def check(self, value: object) -> tuple[Any, ...]:
        """Return a tuple with each part checked by its own type."""
        items = _items(value, len(self.parts))
        if len(items) != len(self.parts):
            raise ValueError(f"expected exactly {len(self.parts)} values")
        return tuple([part.check(item) for part, item in self._paired(items)])

    def pack(self, value: tuple[Any, ...]) -> bytes:
        """Encode the parts in order."""
        return b"".join([part.pack(item) for part, item in self._paired(value)])

    def read(self, reader: Reader) -> tuple[Any, ...]:
        """Decode the parts in order."""
        values = []
        for part in self.parts:  # In Python 3.11, a comprehension is one more call.
            values.append(part.read(reader))
        return tuple(values)

    def blend(
        self, older: tuple[Any, ...], newer: tuple[Any, ...], alpha: float
    ) -> tuple[Any, ...]:
        """Blend part by part."""
        triples = zip(self.parts, older, newer, strict=True)
        return tuple([part.blend(a, b, alpha) for part, a, b in triples])


class OptionalOf(WireType[T | None]):
    """Sends a value or None, after one byte that says which."""

    kind = "optional"
    default = None
    min_size = 1
    element: WireType[T]

    def __init__(self, element: WireType[T]) -> None:
        if isinstance(element, OptionalOf):
            raise ValueError("an optional cannot hold another, as both would be None")
        self.element = element
        self.signature = f"optional<{element.signature}>"
        self.max_size = 1 + element.max_size
        self.exact, self.blends = element.exact, element.blends

    def check(self, value: object) -> T | None:
        """Return None, or a checked value."""
        return None if value is None else self.element.check(value)

    def pack(self, value: T | None) -> bytes:
        """Encode a 0, or a 1 and then the value."""
        return b"\0" if value is None else b"\1" + self.element.pack(value)

    def read(self, reader: Reader) -> T | None:
        """Decode a 0, or a 1 and then the value."""
        return self.element.read(reader) if reader.count(1) else None

    def blend(self, older: T | None, newer: T | None, alpha: float) -> T | None:
        """Blend two values. A change to or from None happens at the tick."""
        if older is None or newer is None:
            return older
        return self.element.blend(older, newer, alpha)

    def shift(
        self, value: T | None, source: T | None, target: T | None, weight: float
    ) -> T | None:
        """Shift a value, unless the step is to or from None."""
        if value is None or source is None or target is None:
            return value
        return self.element.shift(value, source, target, weight)
