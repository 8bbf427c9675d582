"""One player and no network: a server without a transport."""

from race.game import PREFABS, give_boats, has_finished, play

from autogen.runtime import Server

with Server(PREFABS, host_plays=True) as server:
    give_boats(server)
    play(server, until=lambda: has_finished(server))
