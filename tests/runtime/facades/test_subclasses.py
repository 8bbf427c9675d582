"""What games do with the public classes beyond calling them."""

import copy
import gc
import weakref

from autogen.runtime import Client, Prefab, Server
from autogen.testing import Session
from autogen.transport.simulated import SimulatedNetwork
from tests.game.prefabs import BOOK, Transform


def test_the_runtime_calls_a_worlds_overrides():
    calls, network = [], SimulatedNetwork()

    class Host(Server):
        def despawn(self, entity):
            calls.append("despawn")
            super().despawn(entity)

    class Guest(Client):
        def close(self):
            calls.append("close")
            super().close()

    server, client = Host([BOOK], network.listen()), Guest([BOOK], network.join()[0])
    server._loop = client._loop = "the game's own"
    server.connected.connect(lambda player: server.spawn(BOOK, owner=player.id))
    server.connected.connect(lambda player: player.disconnect("bye"))
    client.disconnected.connect(lambda why: None)
    for _ in range(5):
        client.update(server.dt)
        server.update(server.dt)
    assert calls == ["despawn", "close"]


def test_a_copy_of_a_prefab_is_a_prefab_of_its_own():
    boss = copy.copy(BOOK)
    boss.name, boss.priority = "boss", 5
    with Session([BOOK, boss]) as session:
        client = session.connect()
        spawned = [session.server.spawn(each) for each in (boss, BOOK)]
        session.step(2)
        assert [entity.priority for entity in spawned] == [5, 1]
        assert [entity.prefab for entity in client.entities.values()] == [boss, BOOK]


def test_nothing_keeps_a_prefab_after_its_worlds_have_gone():
    def play():
        prefab = Prefab("rock", Transform)
        with Session([prefab]) as session:
            session.connect()
            rock = session.server.spawn(prefab).get(Transform).controller
            for _ in range(5):
                rock.translation += (1, 0, 0)
                session.step()
        return weakref.ref(prefab)

    prefab = play()
    gc.collect()
    assert prefab() is None
