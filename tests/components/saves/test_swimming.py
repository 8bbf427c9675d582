"""Seas and swimmers in saves and across patches, and all the families together."""

import pytest

from autogen.components.deformation import Deformable, LatticeDeformationComponent
from autogen.components.mounting import RiderComponent
from autogen.components.swimming import (
    CharacterComponent,
    SwimEffect,
    SwimmingComponent,
    SwimState,
    Water,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import snapshot
from tests.components.deformation.helpers import BACK, NOSE, body, is_damaged, same
from tests.components.mounting.helpers import CAR_SEATS, PERSON, vehicle
from tests.components.saves.helpers import RESTARTS, Build, running
from tests.components.swimming.helpers import (
    BEACH,
    PLAYER,
    SOURCES,
    STATUE,
    add_beach,
    character,
    place,
    record_effects,
    spawn_at,
    swimmer,
)

SHALLOWS, DEEP = (3, 0, -0.5), (60, 0, -8)


def surface(world, time=None):
    return world.service(Water).at(SHALLOWS, time).surface


def test_a_dented_car_with_a_seated_rider_on_a_wavy_sea_comes_back_as_it_was():
    wreck = vehicle("wreck", CAR_SEATS, LatticeDeformationComponent)
    with Build(BEACH, wreck, PERSON) as old, Build(BEACH, wreck, PERSON) as new:
        add_beach(old.server, SOURCES["spectral"])
        car = old.put(wreck, SHALLOWS)
        rider = old.put(PERSON).get(RiderComponent)
        old.run(1.5)
        assert rider.controller.place(car, 0) is None
        assert car.get(Deformable).hit(NOSE, BACK, 12)
        new.server.load(old.server.save())
        assert snapshot(new.server) == snapshot(old.server)
        assert surface(new.server) == surface(old.server) != 0
        client = new.joiner()
        assert snapshot(client) == snapshot(old.server)
        assert surface(client, 7) == surface(old.server, 7)
        assert is_damaged(body(client, car))
        assert same(body(client, car), car.get(Deformable))
        new.check_agreement()


def test_waves_in_a_running_world_follow_its_time():
    with Build(BEACH) as old, running(BEACH) as new:
        add_beach(old.server, SOURCES["gerstner"])
        new.server.load(old.server.save())
        assert surface(new.server) == surface(old.server, new.server.time)
        assert new.server.service(Water).bed(3, 0) == -0.75


def test_a_diver_goes_on_with_the_breath_that_was_left():
    with Build(BEACH, PLAYER) as old:
        player = old.connect().id
        add_beach(old.server, SOURCES["gerstner"])
        entity = spawn_at(old.server, PLAYER, DEEP, player)
        old.run(0.5)
        breath, data = swimmer(entity).breath, old.server.save()
    with running(BEACH, PLAYER) as new:
        client, effects = new.connect(), record_effects(new.server)
        ids = new.server.load(data, owners={player: client.id}).ids
        entity = new.server.entities[ids[entity.id]]
        new.run(0.5)
        assert swimmer(entity).breath == pytest.approx(breath - 0.25, abs=1e-6)
        assert effects == [
            SwimEffect.ENTERED_WATER,
            SwimEffect.STARTED_SWIMMING,
            SwimEffect.SUBMERGED,
        ]
        character(client.entities[entity.id]).steer(forward=1)
        new.run(0.8)
        assert place(entity).x > DEEP[0] + 0.5 and not client.corrections


@RESTARTS
def test_breath_is_a_share_of_the_patched_lungs(kind):
    with kind(BEACH, STATUE) as session:
        add_beach(session.server)
        entity = spawn_at(session.server, STATUE, DEEP)
        session.run(1)
        lungs = SwimmingComponent.configure(breath_seconds=1)
        session.restart(BEACH, Prefab("statue", NetworkTransformComponent, lungs))
        diver = swimmer(session.copy_of(entity))
        assert diver.breath == pytest.approx(0.5, abs=0.06)
        session.run(0.4)
        assert SwimState.DROWNING not in diver.state_tags
        session.run(0.2)
        assert SwimState.DROWNING in diver.state_tags


@pytest.mark.parametrize(("start", "speed"), [((-15, 0, 3.75), 7), ((60, 0, -1), 3)])
def test_an_older_client_walks_and_swims_by_the_servers_settings(start, speed):
    patched = Prefab(
        "player",
        NetworkTransformComponent,
        SwimmingComponent.configure(float_depth=1.5),
        CharacterComponent.configure(walk_speed=7, swim_speed=3),
    )
    with Build(BEACH, patched, version=2, oldest_client=1) as session:
        client = session.connect(prefabs=[BEACH, PLAYER], version=1)
        add_beach(session.server)
        session.run(0.3)
        entity = spawn_at(session.server, patched, start, client.id)
        session.run(0.3)
        mine = character(client.entities[entity.id])
        mine.steer(forward=1)
        session.run(1)
        assert mine.velocity.x == pytest.approx(speed, abs=0.01)
        assert not client.corrections
