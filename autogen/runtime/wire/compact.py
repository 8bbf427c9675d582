"""A position and a rotation in 12 bytes, for the clients that only watch an entity.

These are no types of a definition. They stand in for a Vector3 and a Quaternion in a
*compact* run, so they take any value of those and refuse none. Each is one integer, which
a compiled codec puts straight into its `struct`.
"""

from bisect import bisect_right
from math import hypot
from struct import Struct
from typing import Any, Final, TypeVar

from ..errors import ProtocolError
from ..values import Quaternion, Vector3
from .base import WireType
from .geometry import SHORTEST, Coordinates, pack_rotation, unpack_rotation
from .numbers import FLOAT
from .reader import Reader

V = TypeVar("V", Vector3, Quaternion)
_new: Any = tuple.__new__


class Compact(Coordinates[V]):
    """Sends a vector or a rotation as one integer."""

    def __init__(self, cls: type[V], code: str) -> None:
        super().__init__(cls, FLOAT.low, FLOAT.high)
        self.signature = f"compact<{cls.__name__}>"
        self.default = cls()
        self.code = code
        self._struct = Struct("<" + code)
        self.min_size = self.max_size = self._struct.size

    def to_int(self, value: V) -> int:
        """Return the integer that stands for a value."""
        raise NotImplementedError

    def from_int(self, number: int) -> V:
        """Return the value that an integer stands for, or raise ProtocolError."""
        raise NotImplementedError

    def pack(self, value: V) -> bytes:
        """Encode the integer, lowest byte first."""
        return self._struct.pack(self.to_int(value))

    def read(self, reader: Reader) -> V:
        """Decode the integer."""
        return self.from_int(*reader.unpack(self._struct))

    def round(self, value: V) -> V:
        """Return `value` as the other end will see it."""
        return self.from_int(self.to_int(value))


ZERO: Final = (1 << 19) - 1
"""The middle of a coordinate's 20 bits."""
RANGES: Final = tuple(2.0**power for power in (*range(4, 17), 20, 32, 128))
"""A position uses the first that is above all its coordinates."""
STEPS: Final = tuple(each / (ZERO + 1) for each in RANGES)


class CompactPosition(Compact[Vector3]):
    """Sends four bits that choose a range, and each coordinate as 20 bits within it.

    So no level is too large, and a place near the origin or on a parent is the most exact.
    """

    def to_int(self, value: Vector3) -> int:
        """Return the range and the three steps, the range highest."""
        x, y, z = value
        index = bisect_right(RANGES, max(x, y, z, -x, -y, -z))
        step = STEPS[index]
        a, b, c = round(x / step), round(y / step), round(z / step)
        if not (-ZERO <= a <= ZERO and -ZERO <= b <= ZERO and -ZERO <= c <= ZERO):
            # Or the rounded position would be in the next range, and round differently.
            a, b, c = (max(-ZERO, min(each, ZERO)) for each in (a, b, c))
        return index << 60 | a + ZERO << 40 | b + ZERO << 20 | c + ZERO

    def from_int(self, number: int) -> Vector3:
        """Return the position."""
        a, b, c = number >> 40 & 0xFFFFF, number >> 20 & 0xFFFFF, number & 0xFFFFF
        if a == 0xFFFFF or b == 0xFFFFF or c == 0xFFFFF:
            raise ProtocolError("a position beyond its range")
        step = STEPS[number >> 60]
        parts = (a - ZERO) * step, (b - ZERO) * step, (c - ZERO) * step
        position: Vector3 = _new(Vector3, parts)
        return position


class CompactRotation(Compact[Quaternion]):
    """Sends a rotation as PackedQuaternion does. One of length zero goes as no rotation."""

    def to_int(self, value: Quaternion) -> int:
        """Return which part is left out, and the steps of the three others."""
        return pack_rotation(value if hypot(*value) >= SHORTEST else self.default)

    def from_int(self, number: int) -> Quaternion:
        """Return the rotation."""
        return unpack_rotation(number)


COMPACT_POSITION: Final = CompactPosition(Vector3, "Q")
COMPACT_ROTATION: Final = CompactRotation(Quaternion, "I")
COMPACT_FORMS: Final[dict[str, WireType[Any]]] = {
    "Vector3": COMPACT_POSITION,
    "Quaternion": COMPACT_ROTATION,
}
"""By the signature of the type that each stands in for."""
