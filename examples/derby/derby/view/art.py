"""Every sprite, as polygons in metres. A sprite faces +X, with +Y to its left."""

import math
from collections.abc import Iterator
from random import Random

from ..prefabs import BALE_SIZE, BALES, EAST, NORTH, SEATS

Point = tuple[float, float]
Shape = tuple[str, list[Point]]
"""A colour and an outline. Only a sprite's first shape may be translucent."""

GRASS = "#7dab55"
GROUND_EAST, GROUND_NORTH = EAST + 9, NORTH + 13
_SHADOW, _DIRT, _DARK = "#2a1c1040", "#d9b380", "#2b2d38"


class Sprite:
    def __init__(self, *shapes: Shape) -> None:
        self.shapes = shapes
        points = [point for _, outline in shapes for point in outline]
        self.reach = [max(map(abs, axis)) for axis in zip(*points, strict=True)]
        """How far it goes from its middle, along X and along Y."""


def _box(colour: str, x: float, y: float, w: float, h: float, r: float = 0) -> Shape:
    """Return a box around a point, with corners of radius `r`."""
    outline = []
    for quarter, (right, up) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        steps = 3 + int(6 * math.sqrt(r))
        for step in range(steps + 1 if r else 1):
            angle = (quarter + step / steps) * math.pi / 2
            across = x + right * (w / 2 - r) + r * math.cos(angle)
            outline.append((across, y + up * (h / 2 - r) + r * math.sin(angle)))
    return colour, outline


def _disc(colour: str, x: float, y: float, r: float) -> Shape:
    return _box(colour, x, y, 2 * r, 2 * r, r)


def _car(paint: str, trim: str) -> Sprite:
    return Sprite(
        *(_box(_DARK, x, y, 0.95, 0.4, 0.12) for x in (-1.3, 1.3) for y in (-1, 1)),
        _box("#59606e", 0, 0, 4.3, 1.6, 0.2),
        _box(trim, 0, 0, 4.05, 2.05, 0.5),
        _box(paint, 0.03, 0, 3.85, 1.85, 0.45),
        *(_box("#fff8ec", 1.4, y, 1.1, 0.16) for y in (-0.15, 0.15)),
        _box(_DARK, -0.45, 0, 2.5, 1.66, 0.3),
        *(_box("#8a6a52", *seat.position[:2], 0.75, 0.7, 0.18) for seat in SEATS),
        _box("#c9ecf7", 0.84, 0, 0.24, 1.7, 0.1),
        _box("#e6e9ef", 0.6, 0.48, 0.1, 0.5, 0.05),
        *(_box("#fff3b0", 1.84, y, 0.2, 0.34, 0.09) for y in (-0.58, 0.58)),
        *(_box("#ff4a3d", -1.92, y, 0.12, 0.36, 0.05) for y in (-0.56, 0.56)),
    )


def _person(colour: str) -> Sprite:
    return Sprite(
        _disc(_SHADOW, 0, 0, 0.56),
        *(_disc("#f4c9a0", 0.24, y, 0.13) for y in (-0.38, 0.38)),
        _box(colour, -0.04, 0, 0.46, 0.98, 0.22),
        _disc(_DARK, 0, 0, 0.34),
        _disc("#ffffff", 0, 0, 0.3),
        _box(colour, -0.03, 0, 0.52, 0.2, 0.06),
        _box(_DARK, 0.23, 0, 0.16, 0.38, 0.08),
    )


def _hen(body: str, wing: str) -> Sprite:
    return Sprite(
        _box(_SHADOW, -0.02, 0, 0.9, 0.66, 0.33),
        (wing, [(-0.2, 0), (-0.52, 0.17), (-0.46, 0), (-0.52, -0.17)]),
        *(_box(wing, -0.07, y, 0.44, 0.2, 0.1) for y in (-0.18, 0.18)),
        _box(body, 0, 0, 0.66, 0.4, 0.2),
        ("#f5a623", [(0.4, 0.08), (0.58, 0), (0.4, -0.08)]),
        _disc(body, 0.3, 0, 0.15),
        _box("#e2372f", 0.31, 0, 0.22, 0.09, 0.04),
    )


def _ground() -> Iterator[Shape]:
    spread = Random(4).uniform
    yield _box(GRASS, 0, 0, 2 * GROUND_EAST, 2 * GROUND_NORTH)
    for stripe in range(-28, 29, 8):
        yield _box("#85b35b", stripe, 0, 4, 2 * GROUND_NORTH)
    yield _box("#c9a06c", 0, 0, 2 * EAST - 0.6, 2 * NORTH - 0.6, 5)
    for number, colour in enumerate([_DIRT, *["#d2ab77", _DIRT] * 2]):
        inset = (2, 6, 6.8, 9.4, 10.2)[number]
        yield _box(
            colour, 0, 0, 2 * EAST - inset, 2 * NORTH - inset, 4.5 + 4 * bool(number)
        )
    yield _disc("#f3e3c3", 0, 0, 3.4)
    yield _disc(_DIRT, 0, 0, 3.1)
    for _ in range(260):
        x, y, size = (
            spread(2 - EAST, EAST - 2),
            spread(2 - NORTH, NORTH - 2),
            spread(0, 1),
        )
        yield _disc("#c9a06c" if size < 0.6 else "#e6c697", x, y, 0.06 + size / 9)
    yield from _fence()
    for x, y in BALES:
        yield _box("#b38d5d", x + 0.25, y - 0.3, BALE_SIZE, BALE_SIZE, 0.35)
    for x, y in BALES:
        yield _box("#c9962e", x, y, BALE_SIZE, BALE_SIZE, 0.3)
        yield _box("#f2cb57", x, y, BALE_SIZE - 0.22, BALE_SIZE - 0.22, 0.24)
        for _ in range(16):
            yield _box(
                "#dfb23f", x + spread(-0.7, 0.7), y + spread(-0.95, 0.95), 0.5, 0.06
            )
        yield from (
            _box("#a8642c", x + aside, y, 0.1, BALE_SIZE) for aside in (-0.55, 0.55)
        )
    for _ in range(420):
        x, y = spread(3 - GROUND_EAST, GROUND_EAST - 3), spread(
            3 - GROUND_NORTH, GROUND_NORTH - 3
        )
        beyond, size = max(abs(x) - EAST, abs(y) - NORTH), spread(1.2, 2.2)
        if beyond > 3.4:
            yield _disc("#5f8c45", x + 0.4, y - 0.5, size)
            yield _disc("#3e7a43", x, y, size)
            yield _disc("#52934c", x - size / 6, y + size / 6, size * 0.68)
        elif beyond > 0.8:
            yield _disc("#fff8ec" if size < 1.8 else "#ffd95a", x, y, 0.13)


def _fence() -> Iterator[Shape]:
    east, north = EAST + 0.2, NORTH + 0.2
    for colour, shift in ("#5f8c45", 0.2), ("#fff8ec", 0):
        for side in -1, 1:
            yield _box(colour, shift, side * north - shift, 2 * east, 0.3)
            yield _box(colour, side * east + shift, -shift, 0.3, 2 * north)
    for side in -1, 1:
        posts = [(east * n / 8, side * north) for n in range(-8, 9)]
        posts += [(side * east, north * n / 6) for n in range(-5, 6)]
        yield from (_box("#c8483c", x, y, 0.55, 0.55, 0.12) for x, y in posts)


GROUND = Sprite(*_ground())
CARS = [
    _car("#3f8fe0", "#2a62a3"),
    _car("#ee5345", "#ab3229"),
    _car("#ffb52e", "#c07d14"),
]
CAR_SHADOW = Sprite(_box(_SHADOW, 0, 0, 4.4, 2.4, 0.6))
COLOURS = ["#16b3a0", "#a259e6", "#f0579f", "#f2802e", "#5a6cf0"]
PEOPLE = [_person(colour) for colour in COLOURS]
HENS = [_hen("#fffdf6", "#ddd6c6"), _hen("#b8642e", "#84421d")]
DUST = Sprite(_disc("#f6e6c8", 0, 0, 0.42))
SPARK = Sprite(
    ("#ff5a1f", [(0.6, 0), (0, 0.18), (-0.6, 0), (0, -0.18)]),
    ("#fff3b0", [(0.35, 0), (0, 0.08), (-0.35, 0), (0, -0.08)]),
)
