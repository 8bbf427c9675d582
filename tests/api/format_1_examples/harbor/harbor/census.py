"""What every peer should agree on: all that replicates, and what each derives from it."""

import zlib

import numpy as np

from autogen.components.deformation import (
    LatticeDeformationComponent,
    VehiclePartsComponent,
)
from autogen.components.swimming import WaterBodyComponent
from autogen.runtime import World
from autogen.testing import snapshot


def census(world: World) -> dict[int, dict[str, object]]:
    facts = snapshot(world)
    for body in world.each(LatticeDeformationComponent):
        parts = body.entity.get(VehiclePartsComponent)
        facts[body.entity.id] |= {
            "dents": zlib.crc32(body.lattice.tobytes()) if body.lattice.any() else 0,
            "parts": {part: parts.state(part).name for part in parts.parts},
        }
    for water in world.each(WaterBodyComponent):
        heights = water.heights([-15, 0, 15], -10, time=1)
        facts[water.entity.id]["surface"] = np.float32(heights).tolist()
    return facts
