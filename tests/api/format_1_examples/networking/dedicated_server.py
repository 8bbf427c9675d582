"""A server with no player of its own. It runs until Ctrl+C; join it with client.py."""

from contextlib import suppress

from race.game import PREFABS, give_boats, play

from autogen.runtime import Server
from autogen.transport import listen

listener = listen()  # For other machines: listen(7777, host="0.0.0.0")

with Server(PREFABS, listener) as server, suppress(KeyboardInterrupt):
    print(f"python client.py {listener.join_string}", flush=True)
    give_boats(server)
    play(server)
