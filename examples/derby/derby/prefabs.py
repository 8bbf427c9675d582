"""The level and every kind of entity. The server, the window and the page share them."""

from autogen.components.character import CharacterComponent
from autogen.components.collision import Box, Capsule, ColliderComponent
from autogen.components.mounting import (
    CarComponent,
    Door,
    DoorSide,
    MountableComponent,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab

EAST, NORTH = 23.0, 15.0
"""How far the fence is from the middle."""
BALES = [(-12, 6.5), (-9.6, 6.5), (-12, 4.1), (12, -6), (9.6, -6), (11, 6), (-9, -6.5)]
BALE_SIZE = 2.3

_FENCE = [
    *(Box((side * (EAST + 1), 0, 1), (2, 2 * NORTH + 4, 2)) for side in (-1, 1)),
    *(Box((0, side * (NORTH + 1), 1), (2 * EAST + 4, 2, 2)) for side in (-1, 1)),
]
_STRAW = [Box((x, y, 1), (BALE_SIZE, BALE_SIZE, 2)) for x, y in BALES]
SEATS = [
    Seat((0.1, 0.48, 0.4), [Door(DoorSide.LEFT, (0.2, 1.7, 0))], drives=True),
    Seat((0.1, -0.48, 0.4), [Door(DoorSide.RIGHT, (0.2, -1.7, 0))]),
    Seat((-1.2, 0, 0.4), [Door(DoorSide.BACK, (-2.8, 0, 0))]),
]

PADDOCK = Prefab("paddock", ColliderComponent.configure(shapes=[*_FENCE, *_STRAW]))
PLAYER = Prefab(
    "player",
    NetworkTransformComponent,
    CharacterComponent.configure(walk_speed=6, capsule_radius=0.4),
    RiderComponent.configure(reach=3),
    ColliderComponent.configure(shapes=[Capsule((0, 0, 0.4), (0, 0, 1.4), 0.4)]),
)
CAR = Prefab(
    "car",
    NetworkTransformComponent,
    MountableComponent.configure(seats=SEATS),
    VehicleComponent.configure(top_speed=14, acceleration=11, drag=4, grip=22),
    CarComponent,
    ColliderComponent.configure(shapes=[Box((0, 0, 0.8), (4.2, 2.1, 1))]),
    # The whole paddock, so that no car changes from interpolated to predicted in view.
    predict_within=60,
)
HEN = Prefab("hen", NetworkTransformComponent)

PREFABS = [PADDOCK, PLAYER, CAR, HEN]
