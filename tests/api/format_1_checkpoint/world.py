"""The game whose checkpoint this is: its prefabs and zones, and how to read its state."""

from enum import Enum
from hashlib import sha256
from math import inf

import numpy as np

from autogen.cluster import Zone
from autogen.components.deformation import (
    BreakableComponent,
    DamageZone,
    Deformable,
    FelledTreesComponent,
    HistoryDeformationComponent,
    ImpactAuthority,
    LatticeDeformationComponent,
    VehiclePartsComponent,
)
from autogen.components.mounting import (
    Door,
    DoorSide,
    MountableComponent,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.swimming import (
    BakedGrid,
    CharacterComponent,
    SeaComponent,
    ShallowWaterComponent,
    SwimmingComponent,
    WaterBodyComponent,
    WaterBounds,
    WaveSpectrum,
    spectral_waves,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import snapshot

ZONES = [Zone("sea", x=(-inf, 0)), Zone("land", x=(0, inf))]
SEATS = [
    Seat((0, 0.4, 0.5), [Door(DoorSide.LEFT, (0, 1.3, 0))], drives=True),
    Seat((0, -0.4, 0.5), [Door(DoorSide.RIGHT, (0, -1.3, 0))]),
]
PREFABS = [
    Prefab("rider", NetworkTransformComponent, RiderComponent),
    Prefab(
        "car",
        NetworkTransformComponent,
        MountableComponent.configure(seats=SEATS),
        VehicleComponent.configure(top_speed=20),
        LatticeDeformationComponent.configure(authority=ImpactAuthority.OWNING_CLIENT),
        VehiclePartsComponent.configure(
            parts=["bonnet", "bumper", "door"], panes=["rear", "windscreen"]
        ),
    ),
    Prefab(
        "wreck",
        NetworkTransformComponent,
        HistoryDeformationComponent.configure(
            zones=[DamageZone((2, -1, 0), (2.3, 1, 1), resistance=0.5)],
            snapshot_every_hits=4,
        ),
    ),
    Prefab(
        "fence",
        NetworkTransformComponent,
        BreakableComponent.configure(unit_count=6, max_level=3),
    ),
    Prefab("wood", FelledTreesComponent.configure(tree_count=40)),
    Prefab(
        "sea",
        WaterBodyComponent.configure(bounds=WaterBounds(max_x=0)),
        SeaComponent.configure(primary_waves=spectral_waves(WaveSpectrum(seed=1))),
    ),
    Prefab(
        "pond",
        WaterBodyComponent.configure(bounds=WaterBounds(500, 500, 520, 520)),
        ShallowWaterComponent.configure(
            grid=BakedGrid(origin=(500, 500), spacing=20, depth=[[1, 2], [3, 4]])
        ),
    ),
    Prefab(
        "swimmer",
        NetworkTransformComponent,
        SwimmingComponent.configure(breath_seconds=1, drown_seconds=60),
        CharacterComponent,
    ),
]


def plain(value):
    """Return a value in the form that JSON gives it back in."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes):
        return value.hex()
    if hasattr(value, "_fields_"):
        return {f.name: plain(getattr(value, f.name)) for f in value._fields_}
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    return value


def stored(server):
    """Return each entity's settings and every network property, by its id."""
    found = snapshot(server)
    for id, values in found.items():
        entity = server.entities[id]
        for name in "always_relevant", "priority", "on_disconnect":
            values[name] = getattr(entity, name)
        # Only the owner gets these two, so a snapshot leaves them out.
        for cls, name in (
            (VehicleComponent, "angular_velocity"),
            (CharacterComponent, "velocity"),
        ):
            if component := entity.find(cls):
                value = np.float32(getattr(component, name)).tolist()
                values[f"{cls.definition.name}.{name}"] = value
    return plain(found)


def derived(world):
    """Return what a game reads of the damage and the water, on a server or a client."""
    found = {id: {} for id in world.entities}
    for body in world.each(Deformable):
        found[body.entity.id]["lattice"] = sha256(body.lattice.tobytes()).hexdigest()
    for body in world.each(HistoryDeformationComponent):
        found[body.entity.id] |= {
            "hit count": body.hit_count,
            "sections": [[s.damage, s.resistance, s.shear] for s in body.sections],
        }
    for body in world.each(VehiclePartsComponent):
        found[body.entity.id] |= {
            "parts": {part: body.state(part).name for part in body.parts},
            "cracks": {
                pane: [c.pane for c in body.cracks(pane)] for pane in body.panes
            },
        }
    for fence in world.each(BreakableComponent):
        breaks = [(each.unit, each.level) for each in fence.recent_breaks]
        found[fence.entity.id]["breaks"] = breaks
    for wood in world.each(FelledTreesComponent):
        found[wood.entity.id]["felled"] = sorted(wood.felled)
    for water in world.each(WaterBodyComponent):
        here = water.at(water.bounds.max_x - 5, water.bounds.max_y - 5, time=10)
        found[water.entity.id]["water"] = [round(here.surface, 4), round(here.bed, 4)]
    return plain({id: values for id, values in found.items() if values})
