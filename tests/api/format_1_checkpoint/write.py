"""How the first release wrote redis.json and expected.json. Never run it here again.

It plays a few seconds, closes the server in mid-drive, and copies every key in Redis.
Bytes that are not text are written as "hex:" and their digits.
"""

import json
import time
from pathlib import Path

from redis import Redis
from world import PREFABS, ZONES, derived, stored

from autogen.cluster import Cluster
from autogen.cluster.local import LocalRedis
from autogen.components import deformation, mounting, swimming, transform
from autogen.components.deformation import (
    BreakableComponent,
    Deformable,
    FelledTreesComponent,
    PartState,
    VehiclePartsComponent,
)
from autogen.components.mounting import RiderComponent, VehicleComponent
from autogen.components.swimming import (
    CharacterComponent,
    GerstnerWave,
    SeaComponent,
    SwimControl,
    SwimmingComponent,
    WaterBodyComponent,
    WaterBounds,
    WaveSpectrum,
    fft_waves,
    gerstner_waves,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Component, LocalComponent, Quaternion, Server
from autogen.transport import connect, listen


def play(*worlds, seconds=0, until=lambda: True):
    start = previous = time.perf_counter()
    while previous < start + seconds or not until():
        assert previous < start + 30
        time.sleep(1 / 60)
        now = time.perf_counter()
        for world in worlds:
            world.update(now - previous)
        previous = now


def spawn(server, prefab, place, **options):
    def put(entity):
        entity.get(NetworkTransformComponent).controller.teleport(place)

    return server.spawn(prefab, init=put, **options)


def flood(server):
    sea = server.spawn("sea")
    body, waves = (sea.get(c).controller for c in (WaterBodyComponent, SeaComponent))
    body.bounds, body.level, body.bottom = WaterBounds(-900, -800, -1, 700), -0.5, -40
    waves.primary_waves = fft_waves(WaveSpectrum(0.6, 4, seed=7), resolution=32)
    waves.breaking_waves = gerstner_waves(GerstnerWave(8, 0.125, direction=1))
    server.spawn("pond")
    swimmer = spawn(server, "swimmer", (-50, 3, -6))
    swimmer.get(SwimmingComponent).controller.set_control(SwimControl.SPRINTING)
    swimmer.get(CharacterComponent).controller.steer(forward=0.5, up=-1, yaw=2)


def wreck_the_scenery(server):
    wreck = spawn(server, "wreck", (40, 20, 0))
    wreck.always_relevant, wreck.priority = True, 2.5
    pose = wreck.get(NetworkTransformComponent).controller
    pose.rotation, pose.scale = Quaternion.from_yaw(1), 1.5
    body = wreck.get(Deformable).controller
    body.apply_hit((0, 0, 1.4), (0, 0, -1), 20)
    body.repair()
    for step in range(6):
        assert body.apply_hit((2.2 - step * 0.7, 0.9, 0.6), (0, -1, 0), 8 + step)
        play(server, seconds=0.05)

    fence = spawn(server, "fence", (30, -20, 0)).get(BreakableComponent).controller
    fence.break_unit(1, point=(1, 2, 0.5), velocity=(3, 0, 1))
    fence.break_unit(4, levels=3)
    wood = server.spawn("wood").get(FelledTreesComponent).controller
    wood.fell(3, (1, 1, 0))
    wood.fell(39, (0, -1, 0))

    gone = spawn(server, "fence", (35, -20, 0))
    play(server, seconds=1.5)
    server.despawn(gone)


def go_for_a_drive(server, client):
    server.connections[client.id].viewpoint = (-50, 0, 0)
    car = spawn(server, "car", (100, 0, 0))
    car.get(Deformable).controller.repair()
    car.get(Deformable).controller.wash()
    assert car.get(Deformable).scrape((-0.5, 0.9, 0.75), speed=10, dt=0.1)
    driver = spawn(server, "rider", (100, 2, 0), owner=client.id)
    passenger = spawn(server, "rider", (100, -2, 0))
    assert passenger.get(RiderComponent).controller.place(car, 1) is None
    play(server, client, seconds=1)
    rider = client.entities[driver.id].get(RiderComponent)
    assert rider.request_mount() is None
    mine = client.entities[car.id]
    body, parts = mine.get(Deformable), mine.get(VehiclePartsComponent)
    play(server, client, seconds=2, until=lambda: body.is_source)

    assert rider.drive(throttle=1, steering=0.25)
    assert car.get(Deformable).controller.apply_hit((2.2, 0.6, 0.6), (-1, -0.4, 0), 14)
    assert parts.loosen("bumper") and parts.loosen("door", PartState.SWINGING)
    assert parts.crack("windscreen", (1, 0.25, 1.25), 0.5)
    play(server, client, seconds=2)
    assert car.get(VehicleComponent).speed > 10


def text(data):
    is_text = data.isascii() and data.decode().isprintable()
    return data.decode() if is_text else f"hex:{data.hex()}"


def copy(redis):
    keys = {"hashes": {}, "sorted sets": {}}
    for key in sorted(redis.keys()):
        assert redis.ttl(key) == -1
        if redis.type(key) == b"hash":
            pairs = sorted(redis.hgetall(key).items())
            keys["hashes"][text(key)] = {text(k): text(v) for k, v in pairs}
        else:
            pairs = redis.zrange(key, 0, -1, withscores=True)
            keys["sorted sets"][text(key)] = {text(k): v for k, v in pairs}
    return keys


def stock_components():
    return sorted(
        name
        for family in (deformation, mounting, swimming, transform)
        for name in family.__all__
        if isinstance(cls := getattr(family, name), type)
        and issubclass(cls, Component | LocalComponent)
    )


def lines(value, depth):
    """Return JSON that has a line for each item, down to `depth` levels."""
    if not (depth and isinstance(value, dict)):
        return json.dumps(value)
    items = [f"{json.dumps(k)}: {lines(v, depth - 1)}" for k, v in value.items()]
    return "{\n  " + ",\n".join(items).replace("\n", "\n  ") + "\n}"


def main():
    with LocalRedis() as local, Redis.from_url(local.url) as redis:
        listener = listen()
        with Server(PREFABS, listener, raise_errors=True) as server:
            cluster = Cluster(server, ZONES, home=["sea", "land"], redis=local.url)
            play(server, until=lambda: len(cluster.zones) == 2)
            flood(server)
            wreck_the_scenery(server)
            client = Client(PREFABS, connect(listener.join_string), token="ticket 7")
            play(server, client, until=lambda: client.is_connected)
            go_for_a_drive(server, client)
            player = server.connections[client.id]
            expected = {
                "stock components": stock_components(),
                "time": server.time,
                "player": [player.id, player.token, player.viewpoint],
                "zones": {
                    str(id): cluster.zone_of(e) for id, e in server.entities.items()
                },
                "stored": stored(server),
                "derived": derived(server),
            }
        client.close()
        seconds, microseconds = redis.time()
        keys = {"copied at": seconds * 10**6 + microseconds} | copy(redis)
    for name, value in ("redis.json", keys), ("expected.json", expected):
        Path(__file__).with_name(name).write_text(lines(value, 3) + "\n")


if __name__ == "__main__":
    main()
