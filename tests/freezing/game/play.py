"""One program for both sides: `server REDIS_URL`, `client JOIN_STRING` or `check`."""

import sys
import time

from coast.generated import coast, power

from autogen.cluster import Cluster, Zone
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Prefab, PrefabError, Server
from autogen.transport import connect, listen

# As from a level's file: no tool can tell from these lines which classes are used.
NAMES = {coast: "LampComponent HornComponentBase", power: "BatteryComponent"}
LAMP, HORN, BATTERY = (
    getattr(namespace, name) for namespace in NAMES for name in NAMES[namespace].split()
)
BUOY = Prefab("buoy", NetworkTransformComponent, LAMP, HORN, BATTERY)


def play(world, until):
    previous = time.perf_counter()
    while not until():
        time.sleep(1 / 60)
        now = time.perf_counter()
        world.update(now - previous)
        previous = now


def serve(redis):
    listener, left = listen(), []
    with Server([BUOY], listener, interest_radius=50) as server:
        cluster = Cluster(
            server, [Zone("sea")], home="sea", redis=redis, lease_seconds=2
        )
        cluster.zone_gained.connect(lambda *_: print(listener.join_string, flush=True))
        server.connected.connect(lambda player: server.spawn(BUOY, owner=player.id))
        server.disconnected.connect(lambda *player: left.append(player))
        play(server, until=lambda: left)


def join(join_string):
    with Client([BUOY], connect(join_string)) as client:
        play(client, until=lambda: client.ended or list(client.each(LAMP)))
        if client.ended:
            sys.exit(f"Disconnected: {client.ended}")
        [lamp] = client.each(LAMP)
        lamp.controller.switch(coast.Colour.RED)
        play(client, until=lambda: client.ended or lamp.colour is coast.Colour.RED)
        print(lamp.colour.name, lamp.battery_component.charge)
        print(*lamp.network_transform_component.translation)
        print(lamp.entity.get(HORN).sound)


def check():
    """The checks of a game's classes read functions, and Nuitka has its own kind."""

    class Misspelt(coast.LampComponentControllerBase):
        def handle_swich(self, sender, colour):
            pass

    class Short(coast.LampComponentControllerBase):
        def handle_switch(self, sender):
            pass

    for controller in (Misspelt, Short):
        try:
            lamp = LAMP.configure(controller=controller)
            Prefab("wrong", NetworkTransformComponent, lamp, BATTERY)
        except PrefabError as error:
            print(error)


{"server": serve, "client": join, "check": check}[sys.argv[1]](*sys.argv[2:])
