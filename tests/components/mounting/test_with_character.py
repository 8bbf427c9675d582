"""Mounting together with the stock character."""

from itertools import pairwise

import pytest

from autogen.components.mounting import MountPhase, RiderComponent
from autogen.components.swimming import CharacterComponent, MovementMode
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from tests.components.mounting.helpers import CAR, MECH, Cabin, Street, transform

WALKER = Prefab("walker", NetworkTransformComponent, RiderComponent, CharacterComponent)


def character(rider):
    return rider.entity.get(CharacterComponent)


@pytest.mark.parametrize("prefab", [CAR, MECH])
def test_a_character_runs_up_rides_and_walks_away(prefab):
    with Street(WALKER) as street:
        car = street.put(prefab, (30, 0, 0))
        rider = street.join((24, 2, 0), WALKER)
        character(rider).controller.steer(forward=1)
        street.run_until(rider.nearest_seat)
        path = [rider.pose.translation]
        assert rider.request_mount() is None
        for _ in range(200):
            street.frame(0.01)
            path.append(rider.pose.translation)
        assert max(a.distance(b) for a, b in pairwise(path)) < 0.15
        assert transform(rider.entity).translation == (0, 0.5, 0.5)
        assert character(rider).mode is MovementMode.SUSPENDED

        corrections = rider.world.stats.corrections
        rider.drive(throttle=0.2)
        street.run(2)
        assert rider.world.stats.corrections == corrections

        rider.request_dismount()
        street.run_until(lambda: rider.state.phase is MountPhase.ON_FOOT)
        street.run(1)
        character(rider).controller.steer(forward=1, yaw=3)
        corrections = rider.world.stats.corrections
        street.run(3)
        assert rider.world.stats.corrections == corrections
        real = transform(street.real(rider).entity)
        assert real.translation.distance(transform(car).translation) > 5


def test_a_refused_character_walks_on():
    with Street(WALKER) as street:
        street.put(CAR).get(Cabin).locked = True
        rider = street.join(prefab=WALKER)
        character(rider).controller.steer(forward=1)
        assert rider.request_mount() is None
        street.run(2)
        assert character(rider).mode is MovementMode.WALKING
        assert rider.pose.translation.x > 7
