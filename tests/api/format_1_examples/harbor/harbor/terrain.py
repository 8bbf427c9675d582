"""The map. It is the same on every peer, so prediction may depend on it."""

from typing import NamedTuple

import numpy as np

from autogen.components.swimming import BakedGrid
from autogen.runtime import Vector3


class Area(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def holds(self, x: float, y: float, margin: float = 0.0) -> bool:
        return (
            self.west - margin <= x <= self.east + margin
            and self.south - margin <= y <= self.north + margin
        )


GRAVITY = 9.81
QUAY_HEIGHT = 1.25
"""The sea is at 0, south of y = 0."""
LIMITS = Area(-26, -20, 26, 11.5)
PIER = Area(-9, -7.5, -5.5, 0)
LIGHTHOUSE = Area(-8.2, -7.1, -6.3, -5.2)
BARRIER = Area(4, 1.6, 4.8, 5.4)
OBSTACLES = (LIGHTHOUSE, BARRIER)


def sea_bed(x: float, y: float) -> float:
    """A deep basin, which rises to a beach in the east. It runs on under the quay."""
    beach = max(QUAY_HEIGHT + 0.28 * min(y, 0), -4.0)
    share = min(max((x - 3) / 16, 0.0), 1.0)
    return -4 + (beach + 4) * share * share * (3 - 2 * share)


def is_paved(x: float, y: float) -> bool:
    return y >= 0 or PIER.holds(x, y)


def ground(x: float, y: float) -> float:
    return QUAY_HEIGHT if is_paved(x, y) else sea_bed(x, y)


def is_solid(x: float, y: float, margin: float = 0.0) -> bool:
    return not LIMITS.holds(x, y, -margin) or any(
        area.holds(x, y, margin) for area in OBSTACLES
    )


def on_quay(x: float, y: float) -> Vector3:
    return Vector3(x, y, QUAY_HEIGHT)


def start_of(player: int) -> Vector3:
    return on_quay(-10 + player % 6 * 1.2, 1)


def bake_depths() -> BakedGrid:
    xs, ys = range(-60, 61), range(-50, 31)
    depth = np.array([[-sea_bed(x, y) for x in xs] for y in ys])
    return BakedGrid(origin=(xs[0], ys[0]), spacing=1, depth=depth)
