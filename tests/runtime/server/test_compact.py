"""Transforms that go in 12 bytes to those who only watch."""

import math
from random import Random

import pytest

from autogen.runtime import Prefab, Quaternion, Vector3, wire
from autogen.runtime.catalog import Catalog
from autogen.runtime.errors import ProtocolError
from autogen.runtime.facades.prefab import layout_of
from autogen.runtime.wire.compact import COMPACT_POSITION, COMPACT_ROTATION
from autogen.testing import Session, snapshot
from tests.components import solid_world
from tests.game.builds import build, net_input
from tests.game.prefabs import ROCK, Transform, at, on

PEBBLE = ROCK.with_component(Transform, compact_updates=True)
PLACE, TURN = (100.123456, -200.654321, 3.141592), Quaternion.from_yaw(1.2345)


@pytest.mark.parametrize(
    ("reach", "error"),
    [(15, 2e-5), (500, 5e-4), (4000, 4e-3), (65_000, 0.07), (1e6, 1), (3e38, 4e32)],
)
def test_a_position_is_as_exact_as_its_distance_allows(reach, error):
    random = Random(1)
    for _ in range(300):
        place = Vector3(*[random.uniform(-reach, reach) for _ in "xyz"])
        seen = COMPACT_POSITION.unpack(COMPACT_POSITION.pack(place))
        assert max(map(abs, seen - place)) <= error
        assert COMPACT_POSITION.round(seen) == wire.VECTOR3.round(seen) == seen


def test_the_edges_of_a_range_and_odd_rotations_can_be_sent():
    for x in 16 - 1e-9, 16, -wire.FLOAT.high, 1e-300:
        seen = COMPACT_POSITION.round(Vector3(x, 1 / 3, 0))
        assert COMPACT_POSITION.round(seen) == seen and math.isfinite(seen.x)
    assert COMPACT_ROTATION.round(Quaternion(0, 0, 0, 0)) == Quaternion()
    assert COMPACT_ROTATION.round(Quaternion(0, 0, 0, 1e38)) == Quaternion()
    with pytest.raises(ProtocolError):
        COMPACT_POSITION.unpack(b"\xff" * 8)


def test_an_update_takes_12_bytes():
    with Session([PEBBLE]) as session:
        session.connect()
        placing = session.server.spawn(PEBBLE).get(Transform).controller
        session.run(0.5)
        with session.server.measure() as traffic:
            for step in range(40):
                placing.translation = step + 1, 0, 0
                placing.rotation = Quaternion.from_yaw(step + 1)
                session.step()
        assert traffic.components == {"NetworkTransformComponent": 40 * 12}


def test_all_who_watch_agree_and_the_owner_has_more():
    with Session([PEBBLE], loss=0.3, latency=0.05) as session:
        server, early, owner = session.server, session.connect(), session.connect()
        entity = server.spawn(PEBBLE, owner=owner.id)
        session.run(1)
        entity.get(Transform).controller.teleport(PLACE, TURN)
        session.run(2)
        late = session.connect()
        session.run(2)
        assert snapshot(early) == snapshot(late) == snapshot(server)
        seen = on(late, entity, Transform).translation
        assert 1e-5 < seen.distance(PLACE) < 1e-3
        assert on(owner, entity, Transform).translation == wire.VECTOR3.round(PLACE)
        server.set_owner(entity, early.id)
        session.run(2)
        assert on(owner, entity, Transform).translation == seen
        assert on(early, entity, Transform).translation == wire.VECTOR3.round(PLACE)


def test_a_players_rewind_reads_what_they_were_sent():
    game = build(Eye=net_input("Look"))

    class Following(game.EyeController):
        def process_input(self, input, dt):
            for other in self.world.each(Transform):
                if other.entity.prefab is PEBBLE:
                    self.entity.get(Transform).controller.translation = (
                        other.translation
                    )

    eye = Prefab("eye", Transform, game.Eye.configure(controller=Following))
    with Session([PEBBLE, eye], latency=0.05) as session:
        client = session.connect()
        session.server.spawn(PEBBLE, init=at(30_000.01, 0, 0))
        session.run(1)
        follower = session.server.spawn(eye, owner=client.id)
        session.run(1)
        assert follower.get(Transform).translation.x == 30_000
        assert client.stats.corrections == 0


def test_a_compact_car_drives_as_any_other_and_is_never_corrected():
    def drive(compact):
        car = solid_world.CAR.with_component(Transform, compact_updates=compact)
        car.name = "other car"
        with solid_world.level(
            solid_world.hills(), more=[car], latency=0.05
        ) as session:
            client = session.connect()
            entity = solid_world.put(session, car, (0, 0, 1))
            solid_world.seat(session, entity, client=client).drive(0.4, 0.05)
            before = client.stats.corrections
            session.run(3)
            return solid_world.where(entity), client.stats.corrections - before

    place, corrections = drive(True)
    assert (place, corrections) == drive(False) and not corrections and place.x > 3


def test_only_a_game_that_turns_it_on_refuses_the_first_releases_clients():
    assert Transform.definition.hash == "6792e2a4bf2ea817"
    assert Catalog([PEBBLE]).hash != Catalog([ROCK]).hash


def test_a_subclass_may_have_a_compact_setting_of_its_own():
    class Boxy(Transform):
        compact_setting = 3

    assert layout_of(Prefab("box", Boxy)).compact == 0
    assert layout_of(Prefab("box", Boxy.configure(compact_updates=True))).compact == 3
