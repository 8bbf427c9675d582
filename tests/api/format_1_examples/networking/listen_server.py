"""A player who hosts, until the guests who joined with client.py have all left."""

from race.game import PREFABS, give_boats, play

from autogen.runtime import Server
from autogen.transport import listen

listener = listen()

with Server(PREFABS, listener, host_plays=True) as server:
    print(f"python client.py {listener.join_string}", flush=True)
    give_boats(server)
    play(server, until=lambda: len(server.connections) > 1)
    play(server, until=lambda: len(server.connections) == 1)
