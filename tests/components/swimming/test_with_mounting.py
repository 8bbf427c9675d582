import pytest

from autogen.components.mounting import (
    Door,
    DoorSide,
    MountableComponent,
    MountPhase,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.swimming import CharacterComponent, MovementMode, SwimEffect
from autogen.runtime import Prefab
from tests.components.swimming.helpers import (
    BAD_LINK,
    LUNGS,
    SOURCES,
    Transform,
    add_beach,
    add_player,
    character,
    place,
    record_effects,
    session_of,
    spawn_at,
)

SEAT = Seat((0, 0.4, 0.5), [Door(DoorSide.LEFT, (0, 1.3, 0))], drives=True)
CAR = Prefab(
    "car", Transform, MountableComponent.configure(seats=[SEAT]), VehicleComponent
)
DRIVER = Prefab("driver", Transform, LUNGS, CharacterComponent, RiderComponent)


@pytest.mark.parametrize("seed", range(3))
def test_drive_out_to_sea_get_out_and_swim(seed):
    with session_of(CAR, DRIVER, **BAD_LINK, seed=seed) as session:
        owner = session.connect()
        story = record_effects(owner)
        add_beach(session.server, SOURCES["gerstner"])
        car = spawn_at(session.server, CAR, (-4, 0, 1))
        entity, mine = add_player(session, owner, (-4, 2, 1), DRIVER)
        session.run(1)
        rider = mine.get(RiderComponent)
        assert rider.request_mount() is None
        character(mine).steer(forward=1)
        session.run(2)
        assert rider.state.phase is MountPhase.SEATED
        assert character(mine).mode is character(entity).mode is MovementMode.SUSPENDED
        rider.drive(throttle=1)
        session.run_until(lambda: place(car).x > 20)
        rider.drive()
        assert rider.request_dismount() is None
        session.run(5)
        assert character(mine).mode is character(entity).mode is MovementMode.SWIMMING
        assert story[:2] == [SwimEffect.ENTERED_WATER, SwimEffect.STARTED_SWIMMING]
        corrections, start = owner.stats.corrections, place(entity)
        session.run(2)
        assert place(entity).x - start.x > 2
        assert owner.stats.corrections == corrections
