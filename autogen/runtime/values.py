"""Vectors, rotations and transforms.

They are immutable, because a value edited in place would never be marked dirty and
would rewrite history. Z is up and units are metres.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Final, NamedTuple, Self

INVALID_ENTITY_ID: Final = 2**64 - 1
"""The NetEntityId that names no entity."""

# Skips a named tuple's Python-level __new__, which costs more than the arithmetic.
_make = tuple.__new__


class _Arithmetic:
    """Vector algebra in place of a tuple's concatenation and repetition."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[float]: ...

        @classmethod
        def _make(cls, iterable: Iterable[float]) -> Self: ...

    def __add__(self, other: Iterable[float]) -> Self:
        return self._make([a + b for a, b in zip(self, other, strict=True)])

    def __radd__(self, other: Iterable[float]) -> Self:
        return self + other

    def __sub__(self, other: Iterable[float]) -> Self:
        return self._make([a - b for a, b in zip(self, other, strict=True)])

    def __rsub__(self, other: Iterable[float]) -> Self:
        return -self + other

    def __mul__(self, factor: float) -> Self:
        return self._make([a * factor for a in self])

    def __rmul__(self, factor: float) -> Self:
        return self * factor

    def __truediv__(self, divisor: float) -> Self:
        return self._make([a / divisor for a in self])

    def __neg__(self) -> Self:
        return self * -1.0

    def dot(self, other: Iterable[float]) -> float:
        """Return the dot product."""
        return sum(a * b for a, b in zip(self, other, strict=True))

    def length(self) -> float:
        """Return the Euclidean length."""
        return math.hypot(*self)

    def distance(self, other: Iterable[float]) -> float:
        """Return the distance to another point."""
        return math.dist(self, other)

    def normalized(self) -> Self:
        """Return the same direction at length 1. Zero stays zero."""
        length = self.length()
        return self / length if length else self

    def lerp(self, other: Iterable[float], alpha: float) -> Self:
        """Return the point that is `alpha` of the way to `other`."""
        pairs = zip(self, other, strict=True)
        return self._make([a + (b - a) * alpha for a, b in pairs])


class _XY(NamedTuple):
    x: float = 0.0
    y: float = 0.0


class _XYZ(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


class _XYZW(NamedTuple):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 0.0


class Vector2(_Arithmetic, _XY):  # type: ignore[misc]
    """Holds x and y, as a named tuple with vector arithmetic."""

    __slots__ = ()


class Vector3(_Arithmetic, _XYZ):  # type: ignore[misc]
    """Holds x, y and z, as a named tuple with vector arithmetic."""

    __slots__ = ()

    # Movement and drawing use these four most, so they are written out for speed.
    def __add__(self, other: Iterable[float]) -> Vector3:  # type: ignore[override]
        x, y, z = self
        dx, dy, dz = other
        return _make(Vector3, (x + dx, y + dy, z + dz))

    def __sub__(self, other: Iterable[float]) -> Vector3:
        x, y, z = self
        dx, dy, dz = other
        return _make(Vector3, (x - dx, y - dy, z - dz))

    def __mul__(self, factor: float) -> Vector3:  # type: ignore[override]
        x, y, z = self
        return _make(Vector3, (x * factor, y * factor, z * factor))

    def lerp(self, other: Iterable[float], alpha: float) -> Vector3:
        """Return the point that is `alpha` of the way to `other`."""
        x, y, z = self
        ex, ey, ez = other
        return _make(
            Vector3, (x + (ex - x) * alpha, y + (ey - y) * alpha, z + (ez - z) * alpha)
        )

    def cross(self, other: Iterable[float]) -> Vector3:
        """Return the cross product."""
        ax, ay, az = self
        bx, by, bz = other
        return _make(Vector3, (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


class Vector4(_Arithmetic, _XYZW):  # type: ignore[misc]
    """Holds x, y, z and w, as a named tuple with vector arithmetic. Colours use it too."""

    __slots__ = ()


class Quaternion(NamedTuple):
    """Holds a rotation. The default is the identity."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    w: float = 1.0

    @classmethod
    def from_axis_angle(cls, axis: Iterable[float], radians: float) -> Quaternion:
        """Return a right-handed turn about `axis`."""
        x, y, z = Vector3(*axis).normalized() * math.sin(radians / 2)
        return cls(x, y, z, math.cos(radians / 2))

    @classmethod
    def from_yaw(cls, radians: float) -> Quaternion:
        """Return a turn about Z, anticlockwise as seen from above."""
        return _make(cls, (0.0, 0.0, math.sin(radians / 2), math.cos(radians / 2)))

    def yaw(self) -> float:
        """Return the heading of the rotated X axis, from -pi to pi."""
        x, y, z, w = self
        return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))

    def __mul__(self, other: Iterable[float]) -> Quaternion:  # type: ignore[override]
        """Return the rotation that applies `other` first and then this one."""
        ax, ay, az, aw = self
        bx, by, bz, bw = other
        return Quaternion(
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        )

    def inverse(self) -> Quaternion:
        """Return the opposite rotation."""
        return Quaternion(-self.x, -self.y, -self.z, self.w)

    def normalized(self) -> Quaternion:
        """Return this at length 1. Zero becomes the identity."""
        return _unit(*self)

    def rotate(self, vector: Iterable[float]) -> Vector3:
        """Return `vector` turned by this rotation."""
        x, y, z, w = self
        px, py, pz = vector
        tx, ty, tz = 2 * (y * pz - z * py), 2 * (z * px - x * pz), 2 * (x * py - y * px)
        turned = (
            px + w * tx + y * tz - z * ty,
            py + w * ty + z * tx - x * tz,
            pz + w * tz + x * ty - y * tx,
        )
        return _make(Vector3, turned)

    def slerp(self, other: Iterable[float], alpha: float) -> Quaternion:
        """Return the rotation that is `alpha` of the shorter way to `other`."""
        ax, ay, az, aw = self
        bx, by, bz, bw = other
        cosine = ax * bx + ay * by + az * bz + aw * bw
        a, b = 1 - alpha, alpha
        if abs(cosine) < 0.9995:  # Closer than this, the sines lose their precision.
            angle = math.acos(abs(cosine))
            a, b = math.sin(a * angle), math.sin(b * angle)
        if cosine < 0:
            b = -b
        return _unit(ax * a + bx * b, ay * a + by * b, az * a + bz * b, aw * a + bw * b)


def _unit(x: float, y: float, z: float, w: float) -> Quaternion:
    length = math.hypot(x, y, z, w)
    if not length:
        return Quaternion()
    return _make(Quaternion, (x / length, y / length, z / length, w / length))


class Transform(NamedTuple):
    """Scales uniformly, then rotates, then translates. The default is the identity."""

    translation: Vector3 = Vector3()
    rotation: Quaternion = Quaternion()
    scale: float = 1.0

    def apply(self, point: Iterable[float]) -> Vector3:
        """Return a local point in the space that this transform sits in."""
        return self.rotation.rotate(point) * self.scale + self.translation

    def __mul__(self, other: Transform) -> Transform:  # type: ignore[override]
        """Return `parent * child`: the child in the space that the parent sits in."""
        return Transform(
            self.apply(other.translation),
            self.rotation * other.rotation,
            self.scale * other.scale,
        )

    def inverse(self) -> Transform:
        """Return the transform that undoes this one. The scale must not be zero."""
        rotation = self.rotation.inverse()
        translation = rotation.rotate(self.translation) / -self.scale
        return Transform(translation, rotation, 1 / self.scale)

    def lerp(self, other: Transform, alpha: float) -> Transform:
        """Return the transform that is `alpha` of the way to `other`."""
        return Transform(
            self.translation.lerp(other.translation, alpha),
            self.rotation.slerp(other.rotation, alpha),
            self.scale + (other.scale - self.scale) * alpha,
        )
