"""The prefabs, the rules and the loop that every main shares."""

import time
from collections.abc import Callable

from autogen.runtime import Connection, Entity, Prefab, Server, World
from generated.race import BoatComponent

BOAT = Prefab("boat", BoatComponent)
PREFABS = [BOAT]


def give_boats(server: Server) -> None:
    @server.connected.connect
    def give_boat(player: Connection) -> None:
        def name_crew(boat: Entity) -> None:
            boat.get(BoatComponent).controller.crew = f"Player {player.id}"

        server.spawn(BOAT, owner=player.id, init=name_crew)
        print(f"Player {player.id} joined from {player.address}", flush=True)

    server.disconnected.connect(
        lambda player, why: print(f"Player {player.id} is gone: {why}", flush=True)
    )


def has_finished(world: World) -> bool:
    """Whether the player on this machine has crossed the line."""
    return any(boat.get(BoatComponent).finished for boat in world.owned)


def play(world: World, until: Callable[[], object] = lambda: False) -> None:
    previous = time.perf_counter()
    while not until():
        time.sleep(1 / 60)  # A real game draws here.
        now = time.perf_counter()
        world.update(now - previous)
        previous = now
    for boat in world.each(BoatComponent):
        print(f"{boat.crew} has rowed {boat.progress:.0f} m", flush=True)
