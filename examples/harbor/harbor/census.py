"""What every peer should agree on, as plain data."""

import zlib
from collections.abc import Iterable

import numpy as np

from autogen.components.deformation import (
    LatticeDeformationComponent,
    VehiclePartsComponent,
)
from autogen.components.mounting import MountableComponent, RiderComponent
from autogen.components.swimming import SwimmingComponent, WaterBodyComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, World

from .generated.harbor import PickupComponent, SailorComponent


def census(world: World) -> dict[int, dict[str, object]]:
    return {id: _describe(world.entities[id]) for id in sorted(world.entities)}


def _describe(entity: Entity) -> dict[str, object]:
    facts: dict[str, object] = {"prefab": entity.prefab.name, "owner": entity.owner}
    if transform := entity.find(NetworkTransformComponent):
        facts["translation"] = _as_sent(transform.translation)
        facts["rotation"] = _as_sent(transform.rotation)
        facts["parent"] = transform.parent_entity_id
    if sailor := entity.find(SailorComponent):
        swimmer, seat = entity.get(SwimmingComponent), entity.get(RiderComponent).state
        facts["name"], facts["rescues"] = sailor.name, sailor.rescues
        facts["score"], facts["soakings"] = sailor.score, sailor.soakings
        facts["swimming"] = [swimmer.state_tags, *_as_sent([swimmer.breath])]
        facts["seat"] = [seat.phase.name, seat.mount, seat.seat]
    if body := entity.find(LatticeDeformationComponent):
        parts = entity.get(VehiclePartsComponent)
        facts["dents"] = zlib.crc32(body.lattice.tobytes()) if body.lattice.any() else 0
        facts["parts"] = {part: parts.state(part).name for part in parts.parts}
        facts["cracks"] = len(parts.cracks("windscreen"))
        facts["riders"] = [s.rider for s in entity.get(MountableComponent).occupancy]
    if pickup := entity.find(PickupComponent):
        facts["available"] = pickup.available
    if water := entity.find(WaterBodyComponent):
        facts["surface"] = _as_sent(water.heights([-15, 0, 15], -10, time=1))
    return facts


def _as_sent(values: Iterable[float]) -> list[float]:
    """The server keeps doubles, and clients have them in 32 bits."""
    return [float(np.float32(value)) for value in values]
