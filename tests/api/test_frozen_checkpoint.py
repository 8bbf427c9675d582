"""A cluster's Redis as the first release left it, which every later release must open.

It holds every stock component, each property away from its default. Never edit
format_1_checkpoint or run its write.py again: freeze another folder for a new format.
"""

import json
import runpy
import time
from types import SimpleNamespace

import pytest
from redis import Redis

from autogen.cluster import Cluster
from autogen.cluster.local import LocalRedis, find_redis
from autogen.components.deformation import BreakableComponent, Deformable
from autogen.components.mounting import MountPhase, RiderComponent, VehicleComponent
from autogen.components.swimming import SwimmingComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Server
from autogen.transport import connect, listen
from tests.api.frozen import HERE, digest
from tests.cluster.waiting import wait_for
from tests.tooling.support import need

FOLDER = HERE / "format_1_checkpoint"
GAME = SimpleNamespace(**runpy.run_path(str(FOLDER / "world.py")))
KEYS = json.loads((FOLDER / "redis.json").read_text("utf-8"))
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
STOPPED_SECONDS = 3600


def load(redis, keys=KEYS):
    """Fill Redis as if the cluster had been stopped for STOPPED_SECONDS."""

    def raw(text):
        return bytes.fromhex(text[4:]) if text.startswith("hex:") else text

    for key, fields in keys["hashes"].items():
        redis.hset(key, mapping={raw(k): raw(v) for k, v in fields.items()})
    for key, scores in keys["sorted sets"].items():
        redis.zadd(key, {raw(member): score for member, score in scores.items()})
    for key, members in keys.get("sets", {}).items():
        redis.sadd(key, *map(raw, members))
    # Only these three readings of Redis's clock are moved, so that today's date does
    # not matter. The first two are in microseconds, and the last in tenths of a second.
    shift = (redis.time()[0] - STOPPED_SECONDS) * 10**6 - keys["copied at"]
    for field, unit in ("born", 1), ("origin", 1), ("number", 10**5):
        redis.hincrby("autogen:{autogen}:state", field, shift // unit)


def play(*worlds, until):
    """Update in real time, since a cluster keeps to Redis's clock."""
    previous = time.monotonic()

    def frame():
        nonlocal previous
        seconds = time.monotonic() - previous
        previous += seconds
        for world in worlds:
            world.update(seconds)
        return until()

    wait_for(frame)


@pytest.fixture
def recovered():
    """Return the server, and what it held as its last zone came back, before any tick."""
    need(find_redis() or "redis-server")
    with LocalRedis() as local, Redis.from_url(local.url) as redis:
        load(redis)
        listener = listen()
        with Server(GAME.PREFABS, listener, timeout=60, raise_errors=True) as server:
            homes = [zone.name for zone in GAME.ZONES]
            cluster = Cluster(
                server, GAME.ZONES, home=homes, redis=local.url, lease_seconds=60
            )
            found = SimpleNamespace(
                server=server, cluster=cluster, listener=listener, gained={}
            )

            @cluster.zone_gained.connect
            def note(zone, was_recovered):
                found.gained[zone] = was_recovered
                found.stored = GAME.stored(server)

            play(server, until=lambda: len(found.gained) == len(homes))
            yield found


def test_it_is_untouched():
    assert digest(FOLDER) == "6ac7f57cafef24c0", "restore it, and mend the library"


def test_it_holds_every_stock_component_of_its_release():
    held = {values["prefab"] for values in EXPECTED["stored"].values()}
    prefabs = [prefab for prefab in GAME.PREFABS if prefab.name in held]
    names = {cls.__name__ for prefab in prefabs for cls in prefab.components}
    assert sorted(names) == EXPECTED["stock components"]
    assert len(names) == 14


def test_every_stored_property_is_away_from_its_default_somewhere():
    with Server(GAME.PREFABS) as server:
        for prefab in GAME.PREFABS:
            server.spawn(prefab)
        defaults = {each["prefab"]: each for each in GAME.stored(server).values()}
    entities = EXPECTED["stored"].values()
    changed = {k for e in entities for k in e if e[k] != defaults[e["prefab"]][k]}
    assert {key for each in entities for key in each} - changed == {"prefab"}


def test_every_entity_comes_back_with_every_value(recovered):
    server, cluster = recovered.server, recovered.cluster
    assert recovered.gained == {"sea": True, "land": True}
    zones = {str(id): cluster.zone_of(entity) for id, entity in server.entities.items()}
    assert zones == EXPECTED["zones"]
    for id, values in EXPECTED["stored"].items():
        # A later release may add properties.
        assert {key: recovered.stored[id][key] for key in values} == values
    [player] = server.connections.values()
    assert [player.id, player.token, list(player.viewpoint)] == EXPECTED["player"]
    assert sorted(entity.prefab.name for entity in player.owned) == ["car", "rider"]
    assert server.time == pytest.approx(EXPECTED["time"] + STOPPED_SECONDS, abs=120)


def test_the_world_plays_on(recovered):
    server = recovered.server
    [vehicle], [swimmer] = server.each(VehicleComponent), server.each(SwimmingComponent)
    [fence], car = server.each(BreakableComponent), vehicle.entity
    [driver] = [rider for rider in server.each(RiderComponent) if rider.is_driving]
    place = car.get(NetworkTransformComponent)
    start, drowned = place.translation, swimmer.drown_counter

    with Client(GAME.PREFABS, connect(recovered.listener.join_string)) as client:
        both = server, client
        play(*both, until=lambda: client.entities.keys() == server.entities.keys())
        # A body with a hit history takes a few updates to replay its hits.
        play(*both, until=lambda: GAME.derived(client) == GAME.derived(server))
        assert GAME.derived(client) == EXPECTED["derived"]
        play(*both, until=lambda: place.translation.distance(start) > 1)
        play(*both, until=lambda: swimmer.drown_counter > drowned)

        # Damage adds to what was stored, and a new entity's id is new.
        for body in server.each(Deformable):
            assert body.controller.apply_hit((-2.2, 0, 0.6), (1, 0, 0), 12)
        assert fence.controller.break_unit(1)
        assert list(fence.levels) == [0, 2, 0, 0, 3, 0]
        assert str(server.spawn("rider").id) not in EXPECTED["stored"]
        play(*both, until=lambda: GAME.derived(client) == GAME.derived(server))
        dents, stored = GAME.derived(client), EXPECTED["derived"]
        for id in (str(body.entity.id) for body in server.each(Deformable)):
            assert dents[id]["lattice"] != stored[id]["lattice"]

        # The stored player's client is gone, so the new player takes the driver over.
        server.set_owner(driver.entity, client.id)
        rider = client.entities[driver.entity.id].get(RiderComponent)
        play(*both, until=lambda: rider.is_played_here)
        assert rider.request_dismount() is None
        play(*both, until=lambda: driver.state.phase is MountPhase.ON_FOOT)
        assert driver.mount is None and car.owner is None
