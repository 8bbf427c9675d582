"""The things that stand still, painted once."""

import random

import numpy as np

from .. import terrain
from ..terrain import BARRIER, LIGHTHOUSE, PIER, QUAY_HEIGHT, Area
from .looks import Look
from .mesh import Colour, Mesh, box, join, lathe, panel
from .models import DARK, GLASS, WHITE
from .painter import Sprite, paint, paint_shadow

_STONE = 196, 188, 172
_ASPHALT = 104, 110, 122
_YELLOW = 250, 200, 70
_RED = 214, 68, 58
_WEST, _EAST, _NORTH = -46, 46, 28


def quay() -> Sprite:
    width = _EAST - _WEST
    paving = join(
        _weathered(_flat(_WEST, 0, width, 2, _STONE, 1), 0.035),
        _weathered(_flat(_WEST, 2, width, 8.4, _ASPHALT, 2.1), 0.012),
        _weathered(_flat(_WEST, 10.4, width, _NORTH - 10.4, _STONE, 1.6), 0.03),
    )
    markings = join(
        _flat(_WEST, 2.1, width, 0.1, _YELLOW),
        _flat(_WEST, 10.2, width, 0.1, _YELLOW),
        _weathered(_flat(_WEST, 0, width, 0.35, WHITE, 1.5), 0.04),
        *(_flat(x, 6.2, 1.6, 0.16, WHITE) for x in range(_WEST, _EAST - 2, 3)),
    )
    sprite = paint(_wall((_WEST, 0), (_EAST, 0)), paving, markings)
    bollards = [
        _bollard(x + 0.5, 0.3)
        for x in range(_WEST, _EAST, 5)
        if not PIER.holds(x, 0, 1)
    ]
    standing = join(_backdrop(), *bollards).moved((0, 0, QUAY_HEIGHT))
    return _stack(sprite, paint_shadow(standing, QUAY_HEIGHT), paint(standing))


def pier() -> Sprite:
    west, south, east, north = PIER
    planks = [
        _flat(west, y, east - west, 0.34, (190, 142, 96))
        for y in np.arange(south, north - 0.1, 0.375).tolist()
    ]
    post = lathe([(0.17, 0), (0.17, 1.6), (0, 1.64)], (120, 84, 58), 8)
    posts = [
        post.moved((x, y, 0))
        for x in (west, east)
        for y in (south, south * 0.66, south * 0.33)
    ]
    return paint(
        _wall((west, south), (east, south)),
        _wall((east, south), (east, north)),
        join(*posts[:3]),
        box((west, south, 1), (east, north, QUAY_HEIGHT), (110, 78, 54)),
        _weathered(join(*planks), 0.06),
        join(*posts[3:], posts[0]),
    )


def obstacles() -> list[Look]:
    """Sailors pass both in front of these and behind, so they are sorted like entities."""

    def placed(area: Area, mesh: Mesh) -> Look:
        at = terrain.on_quay((area.west + area.east) / 2, (area.south + area.north) / 2)
        return Look(at, paint(mesh), paint_shadow(mesh, 0))

    return [placed(LIGHTHOUSE, _lighthouse()), placed(BARRIER, _barrier())]


def _stack(base: Sprite, *others: Sprite) -> Sprite:
    for other in others:
        base.image.blit(other.image, (other.corner - base.corner).tolist())
    return base


def _flat(
    x: float, y: float, length: float, width: float, colour: Colour, cell: float = 99
) -> Mesh:
    return panel((x, y, QUAY_HEIGHT), (length, 0, 0), (0, width, 0), colour, cell)


def _weathered(mesh: Mesh, amount: float) -> Mesh:
    wear = np.random.default_rng(1).normal(1, amount, (len(mesh.colours), 1))
    return Mesh(mesh.quads, mesh.colours * wear)


def _wall(start: tuple[float, float], end: tuple[float, float]) -> Mesh:
    """Courses of stone, green at the waterline, down to the sea or the sand."""
    along = end[0] - start[0], end[1] - start[1], 0
    courses = (66, 96, 84), (140, 138, 126), (164, 158, 146)
    height = QUAY_HEIGHT / len(courses)
    wall = join(
        *(
            panel(
                (*start, height * row), along, (0, 0, height), colour, 1.1 + row * 0.13
            )
            for row, colour in enumerate(courses)
        )
    )
    for corner in wall.quads.reshape(-1, 3):
        corner[2] = max(corner[2], terrain.sea_bed(corner[0], corner[1]))
    return _weathered(wall, 0.06)


def _bollard(x: float, y: float) -> Mesh:
    profile = [(0.16, 0), (0.13, 0.3), (0.23, 0.36), (0.2, 0.46), (0, 0.5)]
    return lathe(profile, DARK).moved((x, y, 0))


def _barrier() -> Mesh:
    west, south, east, north = BARRIER
    x, y, step = (east - west) / 2, (north - south) / 2, (north - south) / 6
    return join(
        *(
            box(
                (-x, n * step - y, 0),
                (x, (n + 1) * step - y, 0.9),
                WHITE if n % 2 else _RED,
            )
            for n in range(6)
        )
    )


def _lighthouse() -> Mesh:
    def ring(n: int) -> tuple[float, float]:
        return 0.95 - n * 0.07, n * 0.75

    return join(
        *(
            lathe([ring(n), ring(n + 1)], _RED if n % 2 else WHITE, 20)
            for n in range(5)
        ),
        lathe([(0.6, 3.75), (0.9, 3.85), (0.9, 3.95), (0.45, 3.95)], DARK, 20),
        lathe([(0.45, 3.95), (0.45, 4.6)], (255, 236, 150), 20),
        lathe([(0.65, 4.6), (0.1, 5.15), (0, 5.45)], _RED, 20),
    )


def _backdrop() -> Mesh:
    """Sheds and containers, along the north edge of the playing field."""
    dice = random.Random(3)
    paints = [(46, 132, 168), (222, 112, 52), (66, 150, 110), _RED, (236, 190, 72)]
    pieces = []
    for index, x in enumerate(range(_WEST + 4, _EAST - 8, 7)):
        if index % 4 == 0:
            pieces.append(_shed((176, 92, 74)).moved((x, 12.2, 0)))
            continue
        for row in range(2):
            for level in range(dice.randint(1, 1 + row)):
                at = x + dice.random() * 0.6, 12.2 + row * 2.9, level * 2.2
                pieces.append(_container(dice.choice(paints)).moved(at))
    return join(*pieces)


def _container(colour: Colour) -> Mesh:
    mesh = box((0, 0, 0), (6, 2.4, 2.2), colour, 0.2)
    centres = mesh.quads.mean(axis=1)
    ribs = (
        np.floor(np.where(centres[:, 0] > 5.99, centres[:, 1], centres[:, 0]) / 0.2) % 2
    )
    rim = (abs(centres[:, 2] - 1.1) > 0.9) & (centres[:, 2] < 2.19)
    return Mesh(mesh.quads, mesh.colours * np.where(rim, 0.8, 1 - 0.12 * ribs)[:, None])


def _shed(brick: Colour) -> Mesh:
    walls = _weathered(box((0, 0, 0), (6.4, 6, 3.2), brick, 0.4, lid=False), 0.04)
    x, y, z = walls.quads.mean(axis=1).T
    walls.colours[(y < 0.01) & (abs(x - 2) < 1.2) & (z < 2.4)] = 60, 92, 112
    walls.colours[(y < 0.01) & (abs(x - 4.8) < 0.8) & (abs(z - 1.8) < 0.6)] = GLASS
    roof = box((-0.2, -0.2, 3.2), (6.6, 6.2, 3.45), (84, 96, 112), 0.4)
    return join(walls, _weathered(roof, 0.02))
