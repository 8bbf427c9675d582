"""The things that move. Each faces +X and stands on z = 0."""

import math
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from autogen.runtime import Quaternion

from ..components.physics import CRATE_SIZE
from .mesh import Colour, Mesh, box, join, lathe, panel, sphere

Stance = Literal["standing", "seated", "swimming", "limp"]

STRIDE_FRAMES = 12
WHITE = 244, 242, 235
DARK = 44, 48, 60
GLASS = 150, 208, 230
_CHROME = 214, 220, 228
_SKIN = 240, 190, 150
_LEATHER = 232, 205, 160
_CELL = 0.45


class VehicleMeshes(NamedTuple):
    chassis: Mesh
    """Drawn first, and never dented."""
    body: Mesh
    bumper: Mesh
    bonnet: Mesh
    windscreen: Mesh
    wheels: Mesh


def _wheels(axles: tuple[float, float], track: float, radius: float) -> Mesh:
    tyre = lathe(
        [
            (radius * 0.55, -0.14),
            (radius, -0.14),
            (radius, 0.14),
            (radius * 0.55, 0.14),
        ],
        DARK,
        12,
    )
    caps = [[(0, -0.15), (radius * 0.55, -0.15)], [(radius * 0.55, 0.15), (0, 0.15)]]
    wheel = join(tyre, *(lathe(cap, _CHROME, 12) for cap in caps))
    wheel = wheel.turned(Quaternion.from_axis_angle((1, 0, 0), math.pi / 2))
    return join(*(wheel.moved((x, y, radius)) for x in axles for y in (-track, track)))


def _lamps(x: float, y: float, z: float) -> Mesh:
    return join(
        *(
            box((x - 0.1, s - 0.2, z), (x + 0.06, s + 0.2, z + 0.18), (255, 244, 190))
            for s in (-y, y)
        ),
        *(
            box((-x - 0.05, s - 0.2, z), (-x + 0.1, s + 0.2, z + 0.15), (190, 30, 40))
            for s in (-y, y)
        ),
    )


@cache
def car(paint: Colour) -> VehicleMeshes:
    def shaped(mesh: Mesh) -> Mesh:
        """Lower and narrow both ends."""
        x, y, z = np.moveaxis(mesh.quads, 2, 0)
        ends = (x / 2.2) ** 4
        quads = np.stack([x, y * (1 - 0.12 * ends), z - (z - 0.3) * 0.22 * ends], 2)
        return Mesh(quads, mesh.colours)

    def deck(start: float, end: float) -> Mesh:
        strips = (-1, 0.75, paint), (-0.25, 0.5, WHITE), (0.25, 0.75, paint)
        return join(
            *(
                panel(
                    (start, y, 0.95), (end - start, 0, 0), (0, width, 0), colour, _CELL
                )
                for y, width, colour in strips
            )
        )

    body = join(
        box((-2.15, -1, 0.3), (2.15, 1, 0.95), paint, _CELL, lid=False),
        deck(-2.15, -1),
        panel((-1, -0.86, 0.86), (1.7, 0, 0), (0, 1.72, 0), DARK, _CELL),
        *(
            panel((-1, y, 0.95), (3.15, 0, 0), (0, 0.14, 0), paint, _CELL)
            for y in (-1, 0.86)
        ),
        *(
            box((-0.85, y - 0.32, 0.7), (-0.62, y + 0.32, 1.25), _LEATHER)
            for y in (-0.44, 0.44)
        ),
        _lamps(2.15, 0.68, 0.62),
    )
    glass = box((0.68, -0.88, 0.95), (0.72, 0.88, 1.45), GLASS, 0.6)
    return VehicleMeshes(
        chassis=shaped(box((-2, -0.92, 0.2), (1.5, 0.92, 0.85), DARK)),
        body=shaped(body),
        bumper=box((2.1, -0.95, 0.25), (2.35, 0.95, 0.47), _CHROME, _CELL),
        bonnet=shaped(deck(0.7, 2.15)),
        windscreen=glass.tilted(-0.5, (0.7, 0, 0.95)),
        wheels=_wheels((-1.35, 1.35), 0.92, 0.38),
    )


@cache
def bus(paint: Colour) -> VehicleMeshes:
    def band(bottom: float, top: float, colour: Colour) -> Mesh:
        return box((-3.95, -1.25, bottom), (3.95, 1.25, top), colour, 0.5, lid=False)

    windows = band(1.3, 2, (70, 130, 165))
    pillars = (np.arange(len(windows.colours)) // 2 % 3 == 0)[:, None]
    seats = [
        box((x - 0.55, y - 0.4, 2.45), (x - 0.35, y + 0.4, 2.95), (205, 70, 60))
        for x in (2.6, 0.8, -1, -2.8)
        for y in (-0.56, 0.56)
    ]
    body = join(
        band(0.35, 1.05, paint),
        band(1.05, 1.3, WHITE),
        Mesh(windows.quads, np.where(pillars, WHITE, windows.colours)),
        band(2, 2.45, paint),
        panel((-3.95, -1.25, 2.45), (7.9, 0, 0), (0, 2.5, 0), WHITE, 0.5),
        *seats,
        _lamps(4.0, 0.85, 0.75),
    )
    return VehicleMeshes(
        chassis=box((-3.9, -1.2, 0.3), (3.2, 1.2, 2.29), DARK, lid=False),
        body=body,
        bumper=box((3.9, -1.25, 0.3), (4.15, 1.25, 0.55), _CHROME, _CELL),
        bonnet=panel((4.1, -0.5, 0.65), (0, 1, 0), (0, 0, 0.3), DARK, 0.25),
        windscreen=box((3.6, -1.15, 2.45), (3.65, 1.15, 2.9), GLASS, 0.6),
        wheels=_wheels((-2.4, 2.4), 1.17, 0.5),
    )


@cache
def sailor(shirt: Colour, stance: Stance, frame: int) -> Mesh:
    """`frame` is from 0 to under `STRIDE_FRAMES`."""
    parts = [
        box((-0.16, -0.26, 0.75), (0.16, 0.26, 1.35), shirt),
        sphere(0.24, _SKIN).moved((0, 0, 1.58)),
        lathe([(0.27, 1.68), (0.25, 1.82), (0, 1.86)], WHITE, 8),
    ]
    for side in (-1, 1):
        swing = math.sin(frame / STRIDE_FRAMES * math.tau) * side * 0.7
        reach = {
            "standing": swing,
            "seated": -1.1,
            "swimming": -2.2 + swing,
            "limp": -1.6,
        }[stance]
        arm = box((-0.08, -0.08, 0.75), (0.08, 0.08, 1.32), _SKIN).moved(
            (0, side * 0.35, 0)
        )
        parts.append(arm.tilted(reach, (0, 0, 1.28)))
        if stance != "seated":
            leg = box((-0.1, -0.1, 0), (0.1, 0.1, 0.75), (48, 66, 110)).moved(
                (0, side * 0.14, 0)
            )
            parts.append(leg.tilted(-swing, (0, 0, 0.75)))
    lean = {"swimming": 1.1, "limp": 1.6}.get(stance, 0)
    return join(*parts).tilted(lean, (0, 0, 1.4))


@cache
def crate() -> Mesh:
    half = CRATE_SIZE / 2
    mesh = box(
        (-half, -half, 0), (half, half, CRATE_SIZE), (214, 160, 96), CRATE_SIZE / 4.9
    )
    row, column = np.divmod(np.arange(len(mesh.colours)) % 25, 5)
    frame = (row % 4 == 0) | (column % 4 == 0)
    return Mesh(
        mesh.quads, mesh.colours * np.where(frame, 1, 0.74 + row % 2 * 0.08)[:, None]
    )


@cache
def pickup() -> Mesh:
    drop = [(0, 0), (0.24, 0.08), (0.34, 0.3), (0.26, 0.56), (0, 1)]
    return lathe(drop, (90, 215, 255))


@cache
def ball() -> Mesh:
    return sphere(0.24, (255, 110, 170))
