"""Booleans, integers and floats."""

import operator
from collections.abc import Callable
from struct import Struct
from typing import Any, Final

from ..errors import ProtocolError
from ..values import INVALID_ENTITY_ID
from .base import Kind, WireType, wrong_type
from .reader import Reader


def as_int(value: Any) -> int:
    """Return any kind of integer, numpy's included, as an int."""
    try:
        return int(operator.index(value))
    except TypeError:
        raise wrong_type("an integer", value) from None


def as_float(value: Any, low: float, high: float) -> float:
    """Return any kind of number as a float, which must be in this range."""
    if type(value) is not float:
        if not hasattr(value, "__float__") or isinstance(value, str | bytes):
            raise wrong_type("a number", value)
        try:
            value = float(value)
        except OverflowError:
            raise ValueError("the number is too large for a float") from None
    if not low <= value <= high:  # NaN fails this too.
        raise ValueError(f"{value} is not a finite number from {low:g} to {high:g}")
    number: float = value
    return number


def _range_checker(kind: Any, usual: type, label: str) -> Callable[[Any], Any]:
    low, high = kind.low, kind.high

    def check(value: Any) -> Any:
        if type(value) is usual and low <= value <= high:
            return value
        return kind.checked(value, label)

    return check


class Boolean(WireType[bool]):
    """Sends True or False in one byte."""

    kind = "bool"
    signature = "bool"
    default = False
    min_size = max_size = 1

    def check(self, value: Any) -> bool:
        """Return a bool. 0, 1 and numpy's truth values count as bools."""
        # Key states and numpy comparisons give truth values that are not bools.
        if isinstance(value, int) or type(value).__name__ in ("bool", "bool_"):
            if value not in (0, 1):
                raise ValueError(f"{value} is not True or False")
            return bool(value)
        raise wrong_type("True or False", value)

    def pack(self, value: bool) -> bytes:
        """Encode it as 0 or 1."""
        return b"\1" if value else b"\0"

    def read(self, reader: Reader) -> bool:
        """Decode a 0 or a 1."""
        return bool(reader.count(1))


class Integer(WireType[int]):
    """Sends a whole number in 8, 16, 32 or 64 bits. An id's default is all ones."""

    kind: Kind = "integer"
    low: int
    high: int

    def __init__(self, bits: int, *, signed: bool = False, default: int = 0) -> None:
        code = {8: "B", 16: "H", 32: "I", 64: "Q"}[bits]
        self.code = code.lower() if signed else code
        self.low = -(1 << bits - 1) if signed else 0
        self.high = self.low + (1 << bits) - 1
        self.signature = f"int{bits}" if signed else f"uint{bits}"
        self.default = default
        self.min_size = self.max_size = bits // 8
        self._struct = Struct("<" + self.code)

    def check(self, value: object) -> int:
        """Return an int that fits."""
        number = value if type(value) is int else as_int(value)
        if not self.low <= number <= self.high:
            shown = number if number.bit_length() < 200 else "the number"
            limits = f"{self.low} to {self.high}"
            raise ValueError(f"{shown} does not fit {self.signature} ({limits})")
        return number

    def checker(self, label: str) -> Callable[[Any], int]:
        """Return a check that passes a plain int in range at once."""
        return _range_checker(self, int, label)

    def pack(self, value: int) -> bytes:
        """Encode it, lowest byte first."""
        return self._struct.pack(value)

    def read(self, reader: Reader) -> int:
        """Decode it, lowest byte first."""
        number: int = reader.unpack(self._struct)[0]
        return number


class EntityId(Integer):
    """Sends the id of an entity. Loading a save replaces it with the entity's new one."""

    kind = "entity_id"


class Real(WireType[float]):
    """Checks and blends a fractional number. A subclass gives it its bytes."""

    kind = "float"
    blends = True
    low: float
    high: float

    def check(self, value: object) -> float:
        """Return a float within the range."""
        return as_float(value, self.low, self.high)

    def checker(self, label: str) -> Callable[[Any], float]:
        """Return a check that passes a plain float in range at once."""
        return _range_checker(self, float, label)

    def blend(self, older: float, newer: float, alpha: float) -> float:
        """Blend along a line."""
        return older + (newer - older) * alpha

    def shift(self, value: float, source: float, target: float, weight: float) -> float:
        """Add part of a step."""
        return value + (target - source) * weight


class Float(Real):
    """Sends a finite IEEE 754 number."""

    default = 0.0

    def __init__(self, signature: str, code: str, largest: float) -> None:
        self.signature = signature
        self.code = code
        self.low, self.high = -largest, largest
        self.exact = code == "d"
        self._struct = Struct("<" + code)
        self.min_size = self.max_size = self._struct.size

    def pack(self, value: float) -> bytes:
        """Encode it, lowest byte first."""
        return self._struct.pack(value)

    def read(self, reader: Reader) -> float:
        """Decode a number, which must be finite."""
        number: float = reader.unpack(self._struct)[0]
        if number - number:
            raise ProtocolError("not a finite number")
        return number

    def round(self, value: float) -> float:
        """Round it to this type's precision."""
        number: float = self._struct.unpack(self._struct.pack(value))[0]
        return number


class Bitset(WireType[int]):
    """Sends a fixed number of bits, held as an int whose lowest bit is bit 0."""

    kind = "bitset"
    default = 0

    def __init__(self, bits: int) -> None:
        self.bits = self.limit = bits
        self.signature = f"bitset<{bits}>"
        self.min_size = self.max_size = (bits + 7) // 8

    def check(self, value: object) -> int:
        """Return an int with no bit beyond the last."""
        number = as_int(value)
        if number >> self.bits:
            raise ValueError(f"{number:#x} does not fit {self.bits} bits")
        return number

    def pack(self, value: int) -> bytes:
        """Encode the bits in whole bytes."""
        return value.to_bytes(self.max_size, "little")

    def read(self, reader: Reader) -> int:
        """Decode the bits. The padding must be zero."""
        number = int.from_bytes(reader.take(self.max_size), "little")
        if number >> self.bits:
            raise ProtocolError("a bit beyond the bitset")
        return number


BOOL: Final = Boolean()
INT8: Final = Integer(8, signed=True)
INT16: Final = Integer(16, signed=True)
INT32: Final = Integer(32, signed=True)
INT64: Final = Integer(64, signed=True)
UINT8: Final = Integer(8)
UINT16: Final = Integer(16)
UINT32: Final = Integer(32)
UINT64: Final = Integer(64)
ENTITY_ID: Final = EntityId(64, default=INVALID_ENTITY_ID)
HALF: Final = Float("half", "e", 65504.0)
FLOAT: Final = Float("float", "f", 3.4028234663852886e38)
DOUBLE: Final = Float("double", "d", 1.7976931348623157e308)
