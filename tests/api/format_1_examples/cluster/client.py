"""A player who drives east, over the border. Nothing in here knows of the cluster."""

import argparse

from roads import PREFABS, play

from autogen.components.mounting import RiderComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client
from autogen.transport import connect

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("join_string", help="as a server printed it")
parser.add_argument("--to", type=float, default=40, help="the x at which to stop")
arguments = parser.parse_args()


def drive() -> bool:
    """Hold the throttle down, and return whether the trip is over."""
    for rider in client.each(RiderComponent):
        if rider.is_played_here and rider.drive(throttle=1):
            x = rider.mount.get(NetworkTransformComponent).translation.x
            return x >= arguments.to
    return False


with Client(PREFABS, connect(arguments.join_string)) as client:
    play(client, until=lambda: client.ended or drive())
    if client.ended:
        raise SystemExit(f"Disconnected: {client.ended}")
    print(f"Drove to x = {arguments.to:g}")
