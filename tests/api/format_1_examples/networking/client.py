"""A player who joins a dedicated server or a listen server."""

import argparse

from race.game import PREFABS, has_finished, play

from autogen.runtime import Client
from autogen.transport import connect, impair

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("join_string", help="as the server printed it")
parser.add_argument("--ping", type=float, default=0, help="milliseconds to add")
arguments = parser.parse_args()

try:
    transport = connect(arguments.join_string)
    if arguments.ping:
        transport = impair(transport, latency=arguments.ping / 2000)
except ValueError as error:
    parser.error(str(error))

with Client(PREFABS, transport) as client:
    client.disconnected.connect(lambda why: print(f"Disconnected: {why}"))
    play(client, until=lambda: has_finished(client) or client.ended)
    if client.ended:
        raise SystemExit(1)
