"""A save, a checkpoint and two recordings, which every later release must open.

`freeze.py` has written them. Once they are released, never write them again.
"""

import json
import runpy
from types import SimpleNamespace

import pytest
from redis import Redis

from autogen.cluster import Cluster
from autogen.cluster.local import LocalRedis, find_redis
from autogen.runtime import Playback, Server
from autogen.runtime.recording.reader import Recording
from autogen.transport import listen
from tests.api.frozen import HERE, digest
from tests.api.test_frozen_checkpoint import load, play
from tests.game.prefabs import record
from tests.tooling.support import need

FOLDER = HERE / "format_2_stored"
GAME = SimpleNamespace(**runpy.run_path(str(FOLDER / "world.py")))
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
DIGESTS = json.loads((HERE / "digests.json").read_text("utf-8"))


def require_same(found, expected):
    """A later release may add properties."""
    assert found.keys() == expected.keys()
    for id, values in expected.items():
        assert {key: found[id][key] for key in values} == values


@pytest.mark.parametrize("name", DIGESTS)
def test_it_is_untouched(name):
    assert digest(HERE / name) == DIGESTS[name], "restore it, and mend the library"


def test_the_save_loads_whole():
    with Server(GAME.PREFABS, raise_errors=True) as server:
        owner = server.add_bot().id
        data = (FOLDER / "world.save").read_bytes()
        ids, dropped = server.load(data, owners={EXPECTED["player"][0]: owner})
        text = json.dumps([EXPECTED["stored"], EXPECTED["derived"]])
        # A cluster's ids are long enough to be no other number.
        for old, new in (*ids.items(), (EXPECTED["player"][0], owner)):
            text = text.replace(str(old), str(new))
        stored, derived = json.loads(text)
        require_same(GAME.stored(server), stored)
        assert GAME.derived(server) == derived and dropped == ()


def test_the_checkpoint_comes_back_whole():
    need(find_redis() or "redis-server")
    with LocalRedis() as local, Redis.from_url(local.url) as redis:
        load(redis, json.loads((FOLDER / "redis.json").read_text("utf-8")))
        # Otherwise it counts as restarted, and decides nothing for a whole lease.
        redis.hdel("autogen:{autogen}:state", "run")
        born = int(redis.hget("autogen:{autogen}:state", "born"))
        redis.hset("autogen:{autogen}:state", "last", born + 100 * 10**6)
        with Server(GAME.PREFABS, listen(), timeout=60, raise_errors=True) as server:
            homes, found = [zone.name for zone in GAME.ZONES], []
            cluster = Cluster(
                server, GAME.ZONES, home=homes, redis=local.url, lease_seconds=60
            )
            cluster.zone_gained.connect(lambda *_: found.append(GAME.stored(server)))
            play(server, until=lambda: len(found) == len(homes))
            require_same(found[-1], EXPECTED["stored"])
            [player] = server.connections.values()
            assert [player.id, player.token, [*player.viewpoint]] == EXPECTED["player"]


@pytest.mark.parametrize("side", ["server", "client"])
def test_the_recording_plays(side):
    moments, cries = EXPECTED[side], []
    with Playback(GAME.PREFABS, FOLDER / f"{side}.rec", raise_errors=True) as playback:

        @playback.entity_added.connect
        def listen_to(entity):
            if stall := entity.find(GAME.Stall):
                cries.append(record(stall.cry_received))

        checked = 0
        while playback.time < playback.end:
            playback.update(playback.dt)
            if str(playback.tick) in moments:
                require_same(GAME.shown(playback), moments[str(playback.tick)])
                checked += 1
        assert checked == len(moments) > 1 and cries == [["rope for sale"]]
        for tick, expected in moments.items():
            playback.seek(int(tick) * playback.dt)
            require_same(GAME.shown(playback), expected)


@pytest.mark.parametrize("side", ["server", "client"])
def test_the_recording_has_its_figures(side):
    with Recording(FOLDER / f"{side}.rec") as recording:
        figures = list(map(recording.figures, range(len(recording.ticks))))
        scene = recording.scene_at(len(figures) - 1)
    assert sum(sum(f.bytes_by_row.values()) for f in figures) == EXPECTED["bytes"][side]
    corrections = [[f.tick, c.entity_id] for f in figures for c in f.corrections]
    assert corrections == (EXPECTED["corrections"] if side == "client" else [])
    [stall] = [each for each in scene.entities.values() if each.layout.name == "stall"]
    assert ("close early" in stall.values) == (side == "server")
