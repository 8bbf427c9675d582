"""A short match with a few plain events, each in a known tick."""

from types import SimpleNamespace

from autogen.runtime import Prefab
from autogen.testing import Session
from tests.game.builds import build, net_input, prop
from tests.game.prefabs import Transform, at

GAME = build(Gun=net_input("Fire", "bool") + prop("Motto", "string"))


class Gun(GAME.GunController):
    def create_input(self, dt):
        return GAME.GunInput(fire=self.world.context.pop("fire", False))

    def process_input(self, input, dt):
        if input.fire:
            self.world.spawn_predicted("rocket", init=at(1, 2, 0))


SHIP = Prefab("ship", Transform, GAME.Gun.configure(controller=Gun))
ROCKET, ROCK = Prefab("rocket", Transform), Prefab("rock", Transform)


def play(folder):
    """Write server.rec and client.rec. Return the ids, and the tick of each event."""
    found = SimpleNamespace(folder=folder)
    prefabs, record = [SHIP, ROCKET, ROCK], folder / "server.rec"
    with Session(prefabs, latency=0.06, record=record) as session:
        server = session.server
        client = session.connect(record=folder / "client.rec", context={})
        ship = server.spawn(SHIP, owner=client.id)
        session.run(1)

        ship.get(GAME.Gun).controller.motto = "Onwards"
        found.ship, found.written = ship.id, server.tick + 1
        for _ in range(10):
            ship.get(Transform).controller.translation += (1, 0, 0)
            session.step()
        session.run(1)

        client.context["fire"] = True
        session.step()
        [rocket] = (each for each in client.entities.values() if each.id != ship.id)
        found.temporary_id, found.fired = rocket.id, client.tick
        while rocket.id == found.temporary_id:
            session.step()
        found.rocket, found.adopted = rocket.id, client.tick
        session.run(1)

        rocks = [server.spawn(ROCK, init=at(n, 5, 0)) for n in range(20)]
        found.spawned = server.tick + 1
        session.run(1)

        rocks[0].get(Transform).controller.translation += (0, 1, 0)
        found.pushed = server.tick + 1
        session.step(3)
    return found
