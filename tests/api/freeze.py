"""Write format_2's generated code, and the files of format_2_stored.

    python -m tests.api.freeze

Run it only until these formats are released. After that, copy it for the next ones.
It plays a few seconds on a real Redis, and takes what it expects from the live worlds.
"""

import json
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

from redis import Redis

from autogen.cluster import Cluster
from autogen.cluster.local import LocalRedis
from autogen.components.mounting import VehicleComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Server
from autogen.transport import connect, listen
from tests.api.frozen import HERE, digest

PROJECT, STORED = HERE / "format_2", HERE / "format_2_stored"
GAME = SimpleNamespace(**runpy.run_path(str(STORED / "world.py")))
sys.path.insert(0, str(HERE / "format_1_checkpoint"))
SCRIPT = SimpleNamespace(**runpy.run_path(str(HERE / "format_1_checkpoint/write.py")))


def generate():
    shutil.rmtree(PROJECT / "generated", ignore_errors=True)
    before = set(PROJECT.iterdir())
    subprocess.run(
        [sys.executable, "-m", "autogen", "generate"], cwd=PROJECT, check=True
    )
    assert set(PROJECT.iterdir()) - before == {PROJECT / "generated"}


def watch(world):
    """Return a dict that gets what a world has at the end of each tick."""
    seen = {}
    world.after_update.connect(
        lambda dt: seen.setdefault(world.tick, GAME.shown(world))
    )
    return seen


def haggle(server, client):
    stall = server.spawn("stall").get(GAME.Stall).controller
    stall.prices = {"rope": 3, "map": 12, "é": 1}
    SCRIPT.play(server, client, seconds=0.3)
    stall.prices["rope"], stall.sign, stall.plan = 4, (1, 2, 3), "close early"
    del stall.prices["map"]
    stall.cry("rope for sale")
    [car] = server.each(VehicleComponent)
    car.entity.get(NetworkTransformComponent).controller.translation += (0, 1, 0)
    SCRIPT.play(server, client, seconds=0.5)


def copy(redis):
    text, sets = SCRIPT.text, {}
    for key in [key for key in sorted(redis.keys()) if redis.type(key) == b"set"]:
        sets[text(key)] = sorted(map(text, redis.smembers(key)))
        redis.delete(key)  # The first release had no sets, so its script knows none.
    return SCRIPT.copy(redis) | {"sets": sets}


def store():
    for name in "server.rec", "client.rec":
        (STORED / name).unlink(missing_ok=True)
    with LocalRedis() as local, Redis.from_url(local.url) as redis:
        listener = listen()
        with Server(
            GAME.PREFABS, listener, raise_errors=True, record=STORED / "server.rec"
        ) as server:
            cluster = Cluster(server, GAME.ZONES, home=["sea", "land"], redis=local.url)
            SCRIPT.play(server, until=lambda: len(cluster.zones) == 2)
            SCRIPT.flood(server)
            SCRIPT.wreck_the_scenery(server)
            transport, path = connect(listener.join_string), STORED / "client.rec"
            client = Client(GAME.PREFABS, transport, token="ticket 7", record=path)
            SCRIPT.play(server, client, until=lambda: client.is_connected)
            seen = {"server": watch(server), "client": watch(client)}
            SCRIPT.go_for_a_drive(server, client)
            haggle(server, client)
            player = server.connections[client.id]
            (STORED / "world.save").write_bytes(server.save())
            expected = {
                "player": [player.id, player.token, player.viewpoint],
                "stored": GAME.stored(server),
                "derived": GAME.derived(server),
                "corrections": [[c.tick, c.entity_id] for c in client.corrections],
            }
        client.close()
        seconds, microseconds = redis.time()
        keys = {"copied at": seconds * 10**6 + microseconds} | copy(redis)
    assert expected["corrections"]
    expected["bytes"] = {
        "server": player.stats.bytes_sent,
        "client": client.stats.bytes_received,
    }
    for side, ticks in seen.items():
        chosen = sorted(ticks)[-2:5:-60]
        expected[side] = {str(tick): ticks[tick] for tick in chosen}
    for name, value in ("redis.json", keys), ("expected.json", expected):
        (STORED / name).write_text(SCRIPT.lines(value, 3) + "\n")


if __name__ == "__main__":
    generate()
    store()
    digests = {folder.name: digest(folder) for folder in (PROJECT, STORED)}
    (HERE / "digests.json").write_text(json.dumps(digests, indent=2) + "\n")
