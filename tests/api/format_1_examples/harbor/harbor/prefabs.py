"""Every kind of entity. The server and the clients list the same ones."""

from autogen.components.deformation import (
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
    CharacterComponent,
    GerstnerWave,
    SeaComponent,
    ShallowWaterComponent,
    SwimmingComponent,
    WaterBodyComponent,
    WaveSpectrum,
    gerstner_waves,
    spectral_waves,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab

from . import terrain
from .components.ball import BallComponent
from .components.chassis import Chassis
from .components.chat import ChatComponent
from .components.physics import Crate, Pusher
from .components.pistol import PistolComponent
from .components.walker import Walker
from .generated.harbor import PickupComponent, RollCallComponent, SailorComponent

_SWELL = GerstnerWave(length=4.2, amplitude=0.2, direction=1.6, choppiness=0.9)
_CHOP = WaveSpectrum(significant_height=0.3, peak_period=2, direction=1.5, seed=4)


def _vehicle(
    name: str,
    size: tuple[float, float, float],
    rows: list[float],
    seat_height: float,
    top_speed: float,
) -> Prefab:
    """Each row has two seats, each with a door on its side. The front left one drives."""
    length, width, height = size
    seats = [
        Seat(
            (x, sign * width / 4.5, seat_height),
            [Door(side, (x, sign * (width / 2 + 0.6), 0))],
            drives=x == rows[0] and side is DoorSide.LEFT,
        )
        for x in rows
        for side, sign in ((DoorSide.LEFT, 1), (DoorSide.RIGHT, -1))
    ]
    return Prefab(
        name,
        NetworkTransformComponent,
        MountableComponent.configure(seats=seats),
        VehicleComponent.configure(top_speed=top_speed, wheelbase=length * 0.6),
        LatticeDeformationComponent.configure(
            bounds_min=(-length / 2 - 0.2, -width / 2 - 0.2, 0),
            bounds_max=(length / 2 + 0.2, width / 2 + 0.2, height),
            authority=ImpactAuthority.OWNING_CLIENT,
            depth_per_speed=0.07,
            max_depth=0.8,
            dent_radius=1.3,
            scratch_radius=0.8,
        ),
        VehiclePartsComponent.configure(
            parts=["bumper", "bonnet"], panes=["windscreen"]
        ),
        Chassis.configure(half_length=length / 2, half_width=width / 2),
        Pusher.configure(size=(length, width)),
    )


CAR = _vehicle("car", (4.4, 2.0, 1.5), rows=[-0.3], seat_height=0.1, top_speed=16)
BUS = _vehicle(
    "bus", (8.0, 2.5, 2.8), rows=[2.6, 0.8, -1, -2.8], seat_height=1.6, top_speed=10
)
SAILOR = Prefab(
    "sailor",
    NetworkTransformComponent,
    SwimmingComponent.configure(
        breath_seconds=5, drown_seconds=1.5, recovery_seconds=2
    ),
    CharacterComponent.configure(controller=Walker, walk_speed=5),
    RiderComponent.configure(reach=2.5),
    SailorComponent,
    PistolComponent,
    ChatComponent,
    RollCallComponent,
    Pusher.configure(size=(0.6, 0.6)),
)
SEA = Prefab(
    "sea",
    WaterBodyComponent.configure(bottom=-4.5),
    ShallowWaterComponent.configure(grid=terrain.bake_depths()),
    SeaComponent.configure(
        primary_waves=gerstner_waves(_SWELL),
        breaking_waves=spectral_waves(_CHOP, count=8),
    ),
)
BALL = Prefab("ball", NetworkTransformComponent, BallComponent)
PICKUP = Prefab("pickup", NetworkTransformComponent, PickupComponent)
CRATE = Prefab("crate", NetworkTransformComponent, Crate)

PREFABS = [CAR, BUS, SAILOR, SEA, BALL, PICKUP, CRATE]
