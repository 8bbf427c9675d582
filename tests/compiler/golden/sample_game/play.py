"""A game's use of its components, which both type checkers must accept."""

from typing import assert_type

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Vector3
from autogen.testing import Session
from sample_game.barge import Barge, BargeController, Heavy, Hull, Roomy
from sample_game.expected import game


def play() -> None:
    prefab = Prefab("barge", NetworkTransformComponent, Barge.configure(speed=3), Hull)
    with Session([prefab]) as session:
        client = session.connect()
        on_server = session.server.spawn(prefab, owner=client.id)
        session.run(seconds=0.5)
        entity = client.entities[on_server.id]
        barge = entity.get(Barge)
        loaded: dict[int, game.Crate] = {}
        levels: list[float] = []
        barge.crates_changed.connect(lambda at, crate: loaded.update({at: crate}))
        barge.fuel_changed.connect(levels.append)

        salt = game.Crate(game.Cargo.SALT).replace(mass=5)
        assert_type(barge.controller, BargeController).load(salt)
        session.run(seconds=0.5)

        assert loaded == {0: salt}
        assert levels[-1] < 10
        assert {"crates", "lamps"} <= barge.received
        assert assert_type(barge.lamps[0], Vector3).z == 1
        assert assert_type(barge.network_transform_component.translation, Vector3).x > 0
        assert assert_type(entity.find(Heavy), Heavy | None) is barge
        assert assert_type(entity.find(Roomy), Roomy | None) is barge
        assert assert_type(entity.get(Heavy), Heavy).mass() == 5
        assert assert_type(entity.get(Roomy), Roomy).room() == game.MAX_CRATES - 1
        assert [assert_type(each, Heavy).mass() for each in client.each(Heavy)] == [5]
        assert [assert_type(each, Roomy).room() for each in client.each(Roomy)] == [3]

        on_server.get(Barge).controller.crates = [salt, salt]
        on_server.get(Barge).controller.lamps = [(0, 0, 0), Vector3(1, 2, 3)]
        with session.server.rewind(session.server.tick - 1):
            session.server.sync_rewind((0, 0, 0), 100)
            assert on_server.get(Hull).in_the_past
