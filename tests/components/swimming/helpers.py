"""What the swimming tests share, on a beach: dry at x < 0, falling 1 in 4 to 10 m."""

import numpy as np

from autogen.components.swimming import (
    BakedGrid,
    CharacterComponent,
    GerstnerWave,
    SeaComponent,
    ShallowWaterComponent,
    SwimmingComponent,
    WaterBodyComponent,
    WaveSpectrum,
    fft_waves,
    gerstner_waves,
    spectral_waves,
)
from autogen.components.transform import NetworkTransformComponent as Transform
from autogen.runtime import Prefab
from autogen.testing import Session

# No figure here is exact as a 32-bit float.
SPECTRUM = WaveSpectrum(significant_height=1.1, peak_period=5.3, direction=3.1, seed=7)
SOURCES = {
    "gerstner": gerstner_waves(
        GerstnerWave(length=23.1, amplitude=0.41, direction=3.1),
        GerstnerWave(length=9.7, amplitude=0.13, direction=2.3, phase=1.1),
    ),
    "spectral": spectral_waves(SPECTRUM),
    "fft": fft_waves(SPECTRUM),
}
GRID = BakedGrid(
    origin=(-20, -100),
    spacing=4,
    depth=np.tile(np.minimum(np.arange(-20, 201, 4) / 4, 10), (51, 1)),
)
BEACH = Prefab(
    "beach",
    WaterBodyComponent,
    SeaComponent,
    ShallowWaterComponent.configure(grid=GRID),
)
POOL = Prefab("pool", WaterBodyComponent)
LUNGS = SwimmingComponent.configure(
    breath_seconds=2, recovery_seconds=1, drown_seconds=2
)
PLAYER = Prefab("player", Transform, LUNGS, CharacterComponent)
STATUE = Prefab("statue", Transform, LUNGS)
PREFABS = [BEACH, POOL, PLAYER, STATUE]
BAD_LINK = {"latency": 0.08, "jitter": 0.02, "loss": 0.15}


def session_of(*more, **options):
    return Session([*PREFABS, *more], **options)


def add_beach(server, waves=None):
    sea = server.spawn(BEACH).get(SeaComponent)
    if waves is not None:
        sea.controller.primary_waves = waves
    return sea


def spawn_at(server, prefab, point, owner=None):
    entity = server.spawn(prefab, owner=owner)
    teleport(entity, point)
    return entity


def add_player(session, client, point, prefab=PLAYER):
    """Return the server's entity and the owner's."""
    session.run_until(lambda: len(client.entities) == len(session.server.entities))
    entity = spawn_at(session.server, prefab, point, client.id)
    session.run_until(lambda: entity.id in client.entities)
    return entity, client.entities[entity.id]


def teleport(entity, point):
    entity.get(Transform).controller.teleport(point)


def place(entity):
    return entity.get(Transform).translation


def character(entity):
    return entity.get(CharacterComponent).controller


def swimmer(entity):
    return entity.get(SwimmingComponent)


def record_effects(world):
    """Collect the effects of every swimmer that this world gets from now on."""
    effects = []

    def listen(entity):
        if swimming := entity.find(SwimmingComponent):
            swimming.effect.connect(effects.append)

    world.entity_added.connect(listen)
    return effects
