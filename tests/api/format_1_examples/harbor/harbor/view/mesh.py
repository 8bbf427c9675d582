"""Coloured quads, and the shapes that models are built from."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from autogen.runtime import Quaternion

from .camera import Array

Point = Sequence[float]
Colour = tuple[int, int, int]


class Mesh(NamedTuple):
    quads: Array
    """(n, 4, 3), anticlockwise from outside."""
    colours: Array

    def moved(self, offset: Point) -> "Mesh":
        return Mesh(self.quads + np.asarray(offset), self.colours)

    def turned(self, rotation: Quaternion) -> "Mesh":
        axes = np.array([rotation.rotate(axis) for axis in np.eye(3).tolist()])
        return Mesh(self.quads @ axes, self.colours)

    def tilted(self, radians: float, about: Point = (0, 0, 0)) -> "Mesh":
        """Turn about Y, so that the top leans forwards."""
        turn = Quaternion.from_axis_angle((0, 1, 0), radians)
        return self.moved([-part for part in about]).turned(turn).moved(about)


def join(*meshes: Mesh) -> Mesh:
    return Mesh(
        np.concatenate([mesh.quads for mesh in meshes]),
        np.concatenate([mesh.colours for mesh in meshes]),
    )


def _filled(quads: Sequence[Sequence[Point | Array]], colour: Colour) -> Mesh:
    return Mesh(np.array(quads, float), np.full((len(quads), 3), colour, float))


def panel(
    corner: Point, along: Point, up: Point, colour: Colour, cell: float = 99
) -> Mesh:
    """A rectangle, cut into cells so that it can dent and be sorted by depth."""

    def cuts(side: Point) -> Array:
        count = max(math.ceil(math.hypot(*side) / cell), 1)
        return np.outer(np.linspace(0, 1, count + 1), side)

    quads = [
        (a + c, b + c, b + d, a + d)
        for a, b in pairwise(cuts(along))
        for c, d in pairwise(cuts(up))
    ]
    return _filled(quads, colour).moved(corner)


def box(
    low: Point, high: Point, colour: Colour, cell: float = 99, *, lid: bool = True
) -> Mesh:
    (x, y, z), (east, north, top) = low, high
    length, width, up = east - x, north - y, (0, 0, top - z)
    faces = [
        panel(low, (length, 0, 0), up, colour, cell),
        panel((east, y, z), (0, width, 0), up, colour, cell),
        panel((east, north, z), (-length, 0, 0), up, colour, cell),
        panel((x, north, z), (0, -width, 0), up, colour, cell),
    ]
    if lid:
        faces.append(panel((x, y, top), (length, 0, 0), (0, width, 0), colour, cell))
    return join(*faces)


def lathe(
    profile: Sequence[tuple[float, float]], colour: Colour, sides: int = 10
) -> Mesh:
    """Spin radii and heights, listed from the bottom up, about Z."""
    angles = np.linspace(0, math.tau, sides + 1)
    rim = [(math.cos(angle), math.sin(angle)) for angle in angles]
    quads = [
        ((a * r, b * r, z), (c * r, d * r, z), (c * s, d * s, h), (a * s, b * s, h))
        for (r, z), (s, h) in pairwise(profile)
        for (a, b), (c, d) in pairwise(rim)
    ]
    return _filled(quads, colour)


def sphere(radius: float, colour: Colour) -> Mesh:
    angles = np.linspace(0, math.pi, 5)
    return lathe(
        [(radius * math.sin(a), -radius * math.cos(a)) for a in angles], colour, 8
    )
