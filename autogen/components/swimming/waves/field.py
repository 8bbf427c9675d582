"""The surface above a point.

Waves push water sideways, so what is above a point came from somewhere else. Newton's
method finds where. The same arithmetic serves floats and arrays.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from autogen.runtime import Vector3
from autogen_stock.swimming import Waves

from ..tables import Array
from .parameters import check_waves
from .sources import Source, build_source

_TOLERANCE = 1e-3
"""Metres of sideways error. A correction by the slope then leaves about its square."""
_FULL_STEPS = 5
_MOST_STEPS = 30
_BATCH = 1024
"""Points evaluated at once: enough to hide numpy's overhead, few enough for the cache."""


class Surface(NamedTuple):
    """Describes the surface above one point. `velocity` is that of the water there."""

    height: float
    normal: Vector3
    velocity: Vector3


class Surfaces(NamedTuple):
    """Describes the surface above an array of points. The vectors have a last axis of 3."""

    height: Array
    normal: Array
    velocity: Array


class WaveField:
    """Adds up wave sources around height 0, as a pure function of place and time."""

    def __init__(self, *waves: Waves) -> None:
        self._waves = waves
        sources = [build_source(check_waves(each)) for each in waves]
        self._sources = [source for source in sources if source is not None]

    @property
    def waves(self) -> tuple[Waves, ...]:
        """The parameters of its sources."""
        return self._waves

    def at(self, x: float, y: float, time: float) -> Surface:
        """Return the surface above one point."""
        if not math.isfinite(x + y + time):
            raise ValueError(f"x, y and time must be finite, not {x}, {y} and {time}")
        height = slope_x = slope_y = u = v = w = 0.0
        for source in self._sources:
            dh, dx, dy, du, dv, dw = _above(source.terms, max, bool, x, y, time)
            height, slope_x, slope_y = height + dh, slope_x + dx, slope_y + dy
            u, v, w = u + du, v + dv, w + dw
        up = 1 / math.hypot(slope_x, slope_y, 1)
        normal = Vector3(-slope_x * up, -slope_y * up, up)
        return Surface(height, normal, Vector3(u, v, w))

    def over(self, x: ArrayLike, y: ArrayLike, time: float) -> Surfaces:
        """Return the surface above many points. `x` and `y` broadcast together."""
        xs, ys = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
        if not np.isfinite(xs + ys + time).all() or not math.isfinite(time):
            raise ValueError("x, y and time must be finite")
        totals = np.zeros((6, xs.size))
        for source in self._sources:
            _add_many(totals, source, xs.ravel(), ys.ravel(), time)
        height, slope_x, slope_y, *velocity = totals.reshape(6, *xs.shape)
        normal = np.stack([-slope_x, -slope_y, np.ones_like(height)], axis=-1)
        normal /= np.sqrt(slope_x**2 + slope_y**2 + 1)[..., None]
        return Surfaces(height, normal, np.stack(velocity, axis=-1))


def _add_many(totals: Array, source: Source, x: Array, y: Array, time: float) -> None:
    for start in range(0, x.size, _BATCH):
        batch = slice(start, start + _BATCH)
        totals[:, batch] += _above(
            source.terms_many, np.maximum, np.all, x[batch], y[batch], time
        )


def _above(
    terms: Callable[[Any, Any, float], Any],
    larger: Callable[[Any, float], Any],
    all_of: Callable[[Any], Any],
    x: Any,
    y: Any,
    time: float,
) -> tuple[Any, ...]:
    """Return one source's height, slope (x, y) and velocity (x, y, z)."""
    rest_x, rest_y = x, y
    for step in range(_MOST_STEPS):
        push_x, push_y, xx, xy, yy, rise, rise_x, rise_y, u, v, w = terms(
            rest_x, rest_y, time
        )
        miss_x, miss_y = x - rest_x - push_x, y - rest_y - push_y
        xx, yy = xx + 1, yy + 1
        # Only a freak crest of a random sea comes near folding, where the area is 0.
        area = larger(xx * yy - xy * xy, 0.05)
        if all_of(miss_x * miss_x + miss_y * miss_y < _TOLERANCE**2):
            break
        # Full steps can circle a sharp crest for ever. Shorter ones settle.
        reach = (1.0 if step < _FULL_STEPS else 0.5) / area
        rest_x = rest_x + (yy * miss_x - xy * miss_y) * reach
        rest_y = rest_y + (xx * miss_y - xy * miss_x) * reach
    slope_x = (yy * rise_x - xy * rise_y) / area
    slope_y = (xx * rise_y - xy * rise_x) / area
    return rise + slope_x * miss_x + slope_y * miss_y, slope_x, slope_y, u, v, w
