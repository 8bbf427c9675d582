"""The prefabs and the loop that the server and the client share."""

import time
from collections.abc import Callable

from autogen.components.mounting import (
    MountableComponent,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, World

PLAYER = Prefab("player", NetworkTransformComponent, RiderComponent)
CAR = Prefab(
    "car",
    NetworkTransformComponent,
    MountableComponent.configure(seats=[Seat((0, 0, 0.5), drives=True)]),
    VehicleComponent,
)
PREFABS = [PLAYER, CAR]


def play(world: World, until: Callable[[], object] = lambda: False) -> None:
    previous = time.perf_counter()
    while not until():
        time.sleep(1 / 60)  # A real game draws here.
        now = time.perf_counter()
        world.update(now - previous)
        previous = now
