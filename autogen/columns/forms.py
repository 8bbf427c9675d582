"""How each type of value is kept in a column, checked there, and put on the wire.

Each form does for an array what its wire type does for one value, and must give the very
same bytes. Where a value fails, the wire type itself is asked, so the error is the same too.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autogen.runtime import Quaternion
from autogen.runtime.wire import WireType, compact, geometry
from autogen.runtime.wire.choices import Choices
from autogen.runtime.wire.geometry import Coordinates, Floats, PackedQuaternion
from autogen.runtime.wire.numbers import Boolean, Float, Integer, Real
from autogen.runtime.wire.quantized import Quantized, QuantizedVector

Array = NDArray[Any]

_KEPT_PARTS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])
"""For each part that a packed rotation may leave out, the three others."""


class Form:
    """Describes the column of one type. Text, structs and containers stay objects."""

    def __init__(self, kind: WireType[Any]) -> None:
        self.kind = kind
        self.dtype: np.dtype[Any] = np.dtype(object)
        self.shape: tuple[int, ...] = ()
        self.get: Callable[[Array, Any], Any] = np.ndarray.item
        """Returns the value at an index of a column, as a component would give it."""
        if isinstance(kind, Coordinates):
            self.dtype, self.shape = np.dtype(float), (kind.length,)
            cls, new = kind.cls, tuple.__new__
            self.get = lambda column, index: new(cls, column[index].tolist())
        elif isinstance(kind, Choices):
            self.dtype = np.dtype("<" + kind.code)
            self.get = lambda column, index: kind.check(column.item(index))
        elif isinstance(kind, Integer):
            self.dtype = np.dtype("<" + kind.code)
        elif isinstance(kind, Real | Boolean):
            self.dtype = np.dtype(float if isinstance(kind, Real) else bool)

    @property
    def is_numeric(self) -> bool:
        """Whether it can be read, written and encoded in bulk."""
        return not self.dtype.hasobject

    def checked(self, values: object, count: int, label: str) -> Array:
        """Return a value for each of `count` entities, or raise what a single write would."""
        if isinstance(values, Iterator):
            raise TypeError(f"{label}: expected an array or a list, not an iterator")
        if not isinstance(values, np.ndarray):
            return self._checked_each(values, count, label)
        if values.shape == (0,) == (count,):  # `np.array([])` cannot know its width.
            return np.zeros((0, *self.shape), self.dtype)
        if values.shape not in (self.shape, (count, *self.shape)):
            raise ValueError(
                f"{label}: expected the shape {(count, *self.shape)}, or {self.shape} "
                f"for one value for all, not {values.shape}"
            )
        if isinstance(values, np.ma.MaskedArray) or not self._surely_passes(values):
            return self._checked_each(values.tolist(), count, label)
        array = np.asarray(values, self.dtype)
        return np.broadcast_to(array, (count, *self.shape))

    def _surely_passes(self, values: Array) -> bool:
        kind, letter = self.kind, values.dtype.kind
        if isinstance(kind, Boolean) or not values.size:
            return letter == "b" or not values.size
        if letter not in ("fiu" if self.dtype.kind == "f" else "iu"):
            return False
        if isinstance(kind, Choices):
            return all(_passes(kind, each) for each in np.unique(values).tolist())
        assert kind.low is not None and kind.high is not None
        # NaN is both the least and the most, and fails.
        if not kind.low <= values.min().item() <= values.max().item() <= kind.high:
            return False
        is_rotation = isinstance(kind, PackedQuaternion)
        return not is_rotation or abs(values).max(-1).min() >= geometry.SHORTEST

    def _checked_each(self, values: Any, count: int, label: str) -> Array:
        """Check Python's own values: one for all, or a sequence with one for each."""
        is_many = isinstance(values, Sequence) and not isinstance(values, str | bytes)
        if is_many and self.shape and values:  # One vector is a sequence too.
            is_many = hasattr(values[0], "__len__")
        if not is_many:
            value = np.array(self.kind.checked(values, label), self.dtype)
            return np.broadcast_to(value, (count, *self.shape))
        if len(values) != count:
            raise ValueError(f"{label}: expected {count} values, got {len(values)}")
        check = self.kind.checked
        items = [check(each, f"{label}[{at}]") for at, each in enumerate(values)]
        return np.array(items, self.dtype).reshape(count, *self.shape)


def _passes(kind: WireType[Any], value: object) -> bool:
    try:
        kind.check(value)
    except ValueError:
        return False
    return True


def wire_bytes(kind: WireType[Any], values: Array) -> Array:
    """Return a row of bytes for each value of a numeric column."""
    if isinstance(kind, Floats | Float):
        words = values.astype("<" + kind.code[0])
    elif isinstance(kind, Quantized | QuantizedVector):
        part = kind if isinstance(kind, Quantized) else kind.part
        steps = np.rint((values - part.low) / part.span * part.steps).astype("<u4")
        words = steps.reshape(-1, 1).view(np.uint8)[:, : part.max_size]
    elif kind is compact.COMPACT_POSITION:
        words = _compact_positions(values)
    elif kind is compact.COMPACT_ROTATION or isinstance(kind, PackedQuaternion):
        words = _packed_rotations(values)
    else:
        words = values
    return np.ascontiguousarray(words).view(np.uint8).reshape(len(values), -1)


def _compact_positions(positions: Array) -> Array:
    x, y, z = parts = np.ascontiguousarray(positions.T)
    largest = np.maximum(np.maximum(abs(x), abs(y)), abs(z))
    index = np.searchsorted(compact.RANGES, largest, side="right")
    steps = np.rint(parts / np.take(compact.STEPS, index))
    a, b, c = (steps.clip(-compact.ZERO, compact.ZERO) + compact.ZERO).astype("<u8")
    packed: Array = index.astype("<u8") << 60 | a << 40 | b << 20 | c
    return packed


def _packed_rotations(rotations: Array) -> Array:
    x, y, z, w = np.ascontiguousarray(rotations.T)
    length = np.sqrt(x * x + y * y + z * z + w * w)
    index, starts = abs(rotations).argmax(axis=1), np.arange(len(rotations)) * 4
    is_short = length < 2 * geometry.SHORTEST
    length[is_short] = 1
    scale = geometry.PART_SCALE / np.copysign(length, rotations.take(starts + index))
    kept = rotations.take(_KEPT_PARTS.T.take(index, axis=1) + starts)
    steps = np.rint(kept * scale)
    i, j, k = steps * steps
    is_tie = geometry.UNIT - i - j - k <= np.maximum(np.maximum(i, j), k)
    a, b, c = (steps + geometry.PART_ZERO).astype("<u4")
    packed: Array = index.astype("<u4") << 30 | a << 20 | b << 10 | c
    # These are rare, unless a whole crowd faces along one axis.
    if (odd := is_short | is_tie).any():
        to_int = cache(compact.COMPACT_ROTATION.to_int)
        packed[odd] = [to_int(Quaternion(*each)) for each in rotations[odd].tolist()]
    return packed
