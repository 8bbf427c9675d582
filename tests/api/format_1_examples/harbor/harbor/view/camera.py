"""An orthographic view from the south-east. It only pans, so scenery is drawn once."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

SIZE = 1280, 720
SCALE = 40.0
"""Pixels to a metre."""
YAW = math.radians(22)
_PITCH = math.radians(42)

_RIGHT = np.array([math.cos(YAW), math.sin(YAW), 0])
_AHEAD = np.array([-math.sin(YAW), math.cos(YAW), 0])
_UP = _AHEAD * math.sin(_PITCH) + (0, 0, math.cos(_PITCH))
TO_EYE: Array = np.cross(_RIGHT, _UP)
_TO_PIXELS = np.column_stack([_RIGHT, -_UP]) * SCALE
_TO_GROUND = np.linalg.inv(_TO_PIXELS[:2])


def project(points: ArrayLike) -> Array:
    """Return pixels, counted from the world's origin."""
    return np.asarray(np.matmul(points, _TO_PIXELS), float)


def unproject(pixels: ArrayLike, z: float = 0.0) -> Array:
    """Return the x and y that show at those pixels, at a height."""
    return np.asarray(np.subtract(pixels, project((0, 0, z))) @ _TO_GROUND, float)


class Camera:
    def __init__(self) -> None:
        self._focus: Array | None = None
        self.corner: Array = np.zeros(2)
        """The window's top left, in pixels from the world's origin."""

    def follow(self, point: Sequence[float], seconds: float) -> None:
        target = project((point[0], point[1], 1))
        focus = target if self._focus is None else self._focus
        self._focus = target + (focus - target) * math.exp(-4 * seconds)
        self.corner = np.round(self._focus - np.divide(SIZE, 2))

    def to_screen(self, point: Sequence[float]) -> tuple[float, float]:
        x, y = project(point) - self.corner
        return float(x), float(y)

    def to_world(self, pixel: Sequence[float], z: float) -> tuple[float, float]:
        x, y = unproject(self.corner + pixel, z)
        return float(x), float(y)
