"""Vectors, rotations and transforms on the wire."""

import math
from collections.abc import Callable
from itertools import islice
from struct import Struct
from typing import Any, Final, TypeVar

from ..errors import ProtocolError
from ..values import Quaternion, Transform, Vector2, Vector3, Vector4, in_xyzw_order
from .base import WireType, wrong_type
from .numbers import FLOAT, as_float
from .reader import Reader

V = TypeVar("V", Vector2, Vector3, Vector4, Quaternion)


class Coordinates(WireType[V]):
    """Checks and blends a named tuple of numbers that share one range."""

    blends = True
    exact = False
    low: float
    high: float

    def __init__(self, cls: Any, low: float, high: float) -> None:
        self.kind = cls.__name__.lower()
        self.cls: type[V] = cls
        self.length = len(cls._fields)
        self.low, self.high = low, high
        self._between: Any = cls.slerp if cls is Quaternion else cls.lerp

    def check(self, value: Any) -> V:
        """Return any iterable of enough numbers as the named tuple."""
        if isinstance(value, str | bytes):
            raise wrong_type(f"{self.length} numbers", value)
        if self.cls is Quaternion:
            value = in_xyzw_order(value)
        try:
            parts = list(islice(value, self.length + 1))
        except TypeError:
            raise wrong_type(f"{self.length} numbers", value) from None
        if len(parts) != self.length:
            found = "more" if len(parts) > self.length else len(parts)
            raise ValueError(f"expected {self.length} numbers, got {found}")
        low, high = self.low, self.high
        return tuple.__new__(self.cls, [as_float(part, low, high) for part in parts])

    def checker(self, label: str) -> Callable[[Any], V]:
        """Return a check that passes this named tuple of floats in range at once."""
        cls, low, high = self.cls, self.low, self.high

        def check(value: Any) -> V:
            if type(value) is not cls:
                return self.checked(value, label)
            for part in value:
                if not (type(part) is float and low <= part and part <= high):
                    return self.checked(value, label)
            return value

        return check

    def blend(self, older: V, newer: V, alpha: float) -> V:
        """Blend along a line, or a rotation along the shorter arc."""
        between: V = self._between(older, newer, alpha)
        return between

    def shift(self, value: V, source: V, target: V, weight: float) -> V:
        """Move a vector, or turn a rotation, by part of a step."""
        if isinstance(value, Quaternion):
            turn = Quaternion(*target) * Quaternion(*source).inverse()
            return Quaternion().slerp(turn, weight) * value
        return value + (target - source) * weight


class Floats(Coordinates[V]):
    """Sends a vector or quaternion as 32-bit floats."""

    def __init__(self, cls: type[V]) -> None:
        super().__init__(cls, FLOAT.low, FLOAT.high)
        self.signature = cls.__name__
        self.default = cls()
        self.code = "f" * self.length
        self._struct = Struct("<" + self.code)
        self.min_size = self.max_size = self._struct.size

    def pack(self, value: V) -> bytes:
        """Encode each part in four bytes."""
        return self._struct.pack(*value)

    def read(self, reader: Reader) -> V:
        """Decode the parts, which must be finite."""
        parts = reader.unpack(self._struct)
        if not math.isfinite(sum(parts)):
            raise ProtocolError("not a finite number")
        return tuple.__new__(self.cls, parts)

    def round(self, value: V) -> V:
        """Round each part to 32 bits."""
        return tuple.__new__(self.cls, self._struct.unpack(self._struct.pack(*value)))


SHORTEST: Final = 1e-6
"""A quaternion that is shorter than this is no rotation."""
PART_ZERO: Final = 511
"""The middle of the ten bits that a packed rotation has for a part."""
PART_SCALE: Final = PART_ZERO * math.sqrt(2)
UNIT: Final = 2 * PART_ZERO * PART_ZERO
"""A length of 1, squared, in those steps."""


def pack_rotation(rotation: Quaternion) -> int:
    """Return a rotation as 32 bits, to within a quarter of a degree.

    The largest part is left out, and the length of 1 gives it back. Two bits say
    which it was, and each of the others has ten.
    """
    x, y, z, w = rotation
    index, largest, a, b, c = 0, x, y, z, w
    if abs(y) > abs(x):
        index, largest, a = 1, y, x
    if abs(z) > abs(largest):
        index, largest, a, b = 2, z, x, y
    if abs(w) > abs(largest):
        index, largest, a, b, c = 3, w, x, y, z
    # Not `hypot`: numpy must get the same bits, for entities that are kept in columns.
    length = math.sqrt(x * x + y * y + z * z + w * w)
    scale = PART_SCALE / (length if largest > 0 else -length)
    i, j, k = round(a * scale), round(b * scale), round(c * scale)
    # Rounding must leave the omitted part the largest, or a decoded rotation
    # would encode differently.
    while (
        (rest := UNIT - i * i - j * j - k * k) <= i * i
        or rest <= j * j
        or rest <= k * k
    ):
        steps = [i, j, k]
        rival = max(steps, key=abs)
        steps[steps.index(rival)] -= 1 if rival > 0 else -1
        i, j, k = steps
    return index << 30 | i + PART_ZERO << 20 | j + PART_ZERO << 10 | k + PART_ZERO


def unpack_rotation(code: int) -> Quaternion:
    """Return the rotation that 32 bits stand for, or raise ProtocolError."""
    a = (code >> 20 & 1023) - PART_ZERO
    b = (code >> 10 & 1023) - PART_ZERO
    c = (code & 1023) - PART_ZERO
    rest = UNIT - a * a - b * b - c * c
    if rest <= a * a or rest <= b * b or rest <= c * c:
        raise ProtocolError("not a rotation")
    parts = [a / PART_SCALE, b / PART_SCALE, c / PART_SCALE]
    parts.insert(code >> 30, math.sqrt(rest / UNIT))
    return tuple.__new__(Quaternion, parts)


class PackedQuaternion(Coordinates[Quaternion]):
    """Sends a rotation in four bytes, to within a quarter of a degree."""

    signature = "PackedQuaternion"
    default = Quaternion()
    min_size = max_size = 4

    def __init__(self) -> None:
        super().__init__(Quaternion, FLOAT.low, FLOAT.high)

    def check(self, value: object) -> Quaternion:
        """Return a quaternion that is not zero."""
        rotation = super().check(value)
        if math.hypot(*rotation) < SHORTEST:
            raise ValueError("a quaternion of length zero is not a rotation")
        return rotation

    def checker(self, label: str) -> Callable[[Any], Quaternion]:
        """Return the full check, since a quaternion in range may still be zero."""
        return WireType.checker(self, label)

    def pack(self, value: Quaternion) -> bytes:
        """Encode the three smallest parts."""
        return pack_rotation(value).to_bytes(4, "little")

    def read(self, reader: Reader) -> Quaternion:
        """Decode three parts, and work out the fourth."""
        return unpack_rotation(int.from_bytes(reader.take(4), "little"))


VECTOR2: Final = Floats(Vector2)
VECTOR3: Final = Floats(Vector3)
VECTOR4: Final = Floats(Vector4)
QUATERNION: Final = Floats(Quaternion)
PACKED_QUATERNION: Final = PackedQuaternion()


class TransformType(WireType[Transform]):
    """Sends a Transform as 32-bit floats."""

    kind = "transform"
    signature = "Transform"
    default = Transform()
    min_size = max_size = 32
    blends = True
    exact = False

    def check(self, value: object) -> Transform:
        """Return a translation, a rotation and a scale as a Transform."""
        if not isinstance(value, tuple) or len(value) != 3:
            raise wrong_type("a Transform", value)
        translation, rotation, scale = value
        return Transform(
            VECTOR3.check(translation), QUATERNION.check(rotation), FLOAT.check(scale)
        )

    def pack(self, value: Transform) -> bytes:
        """Encode the translation, the rotation and the scale."""
        translation, rotation, scale = value
        return VECTOR3.pack(translation) + QUATERNION.pack(rotation) + FLOAT.pack(scale)

    def read(self, reader: Reader) -> Transform:
        """Decode the translation, the rotation and the scale."""
        return Transform(
            VECTOR3.read(reader), QUATERNION.read(reader), FLOAT.read(reader)
        )

    def blend(self, older: Transform, newer: Transform, alpha: float) -> Transform:
        """Blend each of the three."""
        return older.lerp(newer, alpha)

    def shift(
        self, value: Transform, source: Transform, target: Transform, weight: float
    ) -> Transform:
        """Shift each of the three."""
        return Transform(
            VECTOR3.shift(value[0], source[0], target[0], weight),
            QUATERNION.shift(value[1], source[1], target[1], weight),
            FLOAT.shift(value[2], source[2], target[2], weight),
        )


TRANSFORM: Final = TransformType()
