"""A match with a planted spike, for the tests of reports and the picture in the docs."""

import math
from random import Random
from typing import NamedTuple

from autogen.runtime import Prefab, Vector3
from autogen.testing import Session
from tests.game.builds import build, field, param, prop, rpc, struct
from tests.game.generated.lab import Health, Mover
from tests.game.prefabs import Transform, at

GAME = build(
    struct("Loot", field("Item", "uint16"), field("Count", "uint8")),
    Chest=prop("Gold", "uint32")
    + prop("Contents", "Loot", Container="Vector", Count=400)
    + rpc("Creak", param("Volume"), source="Authority", to="Client"),
)
PLAYER = Prefab("player", Transform, Mover, Health)
WOLF = Prefab("wolf", Transform, Health)
CHEST = Prefab("chest", Transform, GAME.Chest)


class Planted(NamedTuple):
    chest: int
    """The id of the chest that was filled."""
    tick: int
    player: int
    """The id of the entity whose owner recorded, and which the server pushed."""


def play(folder, seconds, wolves):
    """Write server.rec and client.rec. The third player's link is bad for a while."""
    random = Random(1)

    def spawn(prefab, **options):
        place = at(random.uniform(-55, 55), random.uniform(-40, 40), 0)
        return session.server.spawn(prefab, init=place, **options)

    prefabs, record = [PLAYER, WOLF, CHEST], folder / "server.rec"
    with Session(prefabs, latency=0.03, jitter=0.004, record=record) as session:
        server = session.server
        clients = [session.connect(record=folder / "client.rec")]
        clients += [session.connect(), session.connect()]
        players = [spawn(PLAYER, owner=client.id) for client in clients]
        pack = [spawn(WOLF).get(Transform).controller for _ in range(wolves)]
        chests = [spawn(CHEST).get(GAME.Chest).controller for _ in range(8)]
        session.run(0.5)
        for client, player in zip(clients, players, strict=True):
            mover = client.entities[player.id].get(Mover).controller
            mover.forward, mover.turn = 1, random.uniform(0.4, 0.8)
        ticks, lane = round(seconds / server.dt), session.link(clients[2]).to_client
        for step in range(ticks):
            for number, wolf in enumerate(pack):
                if math.sin(server.time / 3 + number**2) > -0.3:
                    heading = number + server.time / 2
                    wolf.translation += (
                        Vector3(math.cos(heading), math.sin(heading)) / 9
                    )
            if step % 7 == 0:
                (chest := random.choice(chests[:5])).gold += 5
                chest.creak(0.5)
            if step in (ticks // 4, ticks // 3):
                players[0].get(Transform).controller.translation += (0, 2, 0)
            is_bad = 0.75 < step / ticks < 0.85
            lane.set(latency=0.09 if is_bad else 0.03, loss=0.1 * is_bad)
            if step == ticks * 3 // 5 + 1:
                chests[5].contents = [GAME.Loot(n, 1 + n % 9) for n in range(300)]
                planted = Planted(chests[5].entity.id, server.tick + 1, players[0].id)
            session.step()
    return planted
