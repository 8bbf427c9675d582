"""A recording as a world."""

from io import BytesIO

import pytest

from autogen.columns import Columns, drawn_transforms
from autogen.runtime import Playback, Prefab, RoleError, SaveError, Server, UsageError
from autogen.runtime.recording.reader import Recording
from autogen.testing import Session, snapshot
from tests.game.arena import Arena
from tests.game.builds import build, enum, param, prop, rpc
from tests.game.generated.lab import Mover
from tests.game.prefabs import (
    BAD,
    CRATE,
    PLAYER,
    PREFABS,
    ROCK,
    Ledger,
    Transform,
    at,
    join,
    logged,
    on,
    play,
    record,
)
from tests.game.recorded import ALL, Match

DT = 1 / 30


def watch(file, prefabs=ALL, **options):
    return Playback(prefabs, file, context=[], raise_errors=True, **options)


def drawn(world):
    return {t.entity.id: t.render_translation for t in world.each(Transform)}


@pytest.fixture(scope="module")
def runner():
    """A crate's x is the tick, for 90 ticks. A rock exists from tick 31 to tick 60."""
    with Server(ALL, record=(file := BytesIO())) as server:
        crate = server.spawn(CRATE)
        for tick in range(1, 91):
            crate.get(Transform).controller.translation = (tick, 0, 0)
            crate.get(Ledger).controller.level = tick
            crate.get(Ledger).controller.announce(tick)
            if tick == 31:
                rock = server.spawn(ROCK, init=at(0, 5, 0))
            if tick == 61:
                server.despawn(rock)
            server.update(DT)
    return file


@pytest.mark.parametrize("side", ["server", "client"])
def test_it_has_the_values_and_runs_the_rpcs_that_the_recorder_did(side):
    match, seen = Match(**BAD if side == "client" else {}), {}
    world = getattr(match, side)
    for _ in range(120):
        match.step()
        seen[world.tick] = snapshot(world, owner=world.id)
    playback, checked = watch(match.files[side]), 0
    while playback.time < playback.end:
        playback.update(DT)
        if playback.tick in seen:
            checked += 1
            assert snapshot(playback, owner=playback.id) == seen[playback.tick]
    assert checked == 120
    heard = logged(match.client, "announce")
    assert heard and set(heard) <= set(logged(playback, "announce"))
    if side == "client":
        assert logged(playback, "announce") == heard
        assert logged(playback, "flash") == logged(match.client, "flash")
        assert {e.id for e in playback.owned} == {e.id for e in match.client.owned}
    for tick in sorted(seen)[::-9]:
        playback.seek(tick * DT)
        assert snapshot(playback, owner=playback.id) == seen[tick]


def test_it_draws_what_a_client_drew_on_a_bad_link():
    file, frames = BytesIO(), []
    with play(latency=0.08, jitter=0.03, loss=0.1) as session:
        client = join(session, record=file, drift=1e-6)
        player = session.server.spawn(PLAYER, owner=client.id)
        rock = session.server.spawn(ROCK).get(Transform).controller

        @session.server.after_tick.connect
        def move(dt):
            rock.translation += (5 * dt, 0, 0)

        session.run(2)
        on(client, player, Mover).controller.forward = 1
        for _ in range(200):
            session.frame(1 / 70)
            frames.append((client.time, drawn(client)))
    assert frames[-1][1][player.id].x > 1
    played, sought = watch(file), watch(file)
    played.seek(frames[0][0])
    for time, places in frames[:-3]:
        played.update(max(time - played.time, 0))
        sought.seek(time)
        for id, place in places.items():
            assert drawn(played)[id] == pytest.approx(place, abs=0.02)
            assert drawn(sought)[id] == pytest.approx(place, abs=0.02)


def test_a_predicted_spawn_stays_one_object():
    arena, file = Arena(), BytesIO()
    with Session(arena.prefabs, latency=0.08) as session:
        client = session.connect(record=file)
        session.server.spawn("walker", owner=client.id)
        session.run_until(lambda: client.owned)
        client.owned[0].get(arena.Walker).controller.fire = 1
        session.run(0.6)
    playback = watch(file, arena.prefabs)
    added = record(playback.entity_added)
    playback.update(playback.end)
    assert [(e.id, e.prefab.name) for e in added] == [(1, "walker"), (2, "shot")]


def test_pause_speed_and_the_end(runner):
    playback = watch(runner)
    assert (playback.start, playback.end) == pytest.approx((DT, 91 * DT))
    assert not playback.entities and not playback.is_server and playback.id is None
    playback.speed = 0.25
    playback.update(2.2)
    assert drawn(playback)[1].x == pytest.approx(16.5)
    assert playback.view_time == pytest.approx(16.5 * DT)
    playback.paused = True
    playback.update(1)
    assert drawn(playback)[1].x == pytest.approx(16.5)
    playback.paused, playback.speed = False, 4
    for _ in range(3):
        playback.update(0.5)
    assert playback.time == pytest.approx(playback.end) and drawn(playback)[1].x == 90
    assert logged(playback, "announce") == list(range(1, 91))


def test_a_seek_keeps_objects_and_runs_no_rpc(runner):
    playback = watch(runner)
    playback.seek(80 * DT)
    crate = playback.entities[1]
    added, removed = record(playback.entity_added), record(playback.entity_removed)
    levels = record(crate.get(Ledger).level_changed)
    for tick in 10.25, 70.5, 5.75:
        playback.seek(tick * DT)
        assert drawn(playback)[1].x == pytest.approx(tick - 1)
    assert playback.entities[1] is crate and levels == [10, 70, 5]
    assert added == removed == logged(playback, "announce") == []
    playback.seek(45 * DT)
    assert playback.near((0, 5, 0), 1) == added == [playback.entities[2]]
    assert playback.near((45, 0, 0), 1) == [crate]
    playback.seek(-100)
    assert playback.time == playback.start and len(removed) == 1


def test_a_seek_back_over_a_change_of_parent_leaves_no_blend():
    with Server(PREFABS, record=(file := BytesIO())) as server:
        ship = server.spawn(ROCK).get(Transform)
        mast = server.spawn(ROCK).get(Transform)
        server.update(1)
        mast.controller.attach(ship.entity)
        ship.controller.translation = (50, 0, 0)
        server.update(1)
    playback = watch(file)
    for time, x in (1.9, 50), (0.5, 0), (1.9, 50):
        playback.seek(time)
        assert drawn(playback)[2].x == x


def test_a_kill_cam_follows_a_recording_that_goes_on():
    with Server(ALL, record=(file := BytesIO())) as server:
        ledger = server.spawn(CRATE).get(Ledger).controller
        server.update(1)
        playback = watch(file)
        playback.seek(playback.end)
        for level in range(1, 20):
            ledger.level = level
            server.update(DT), playback.update(DT)
            assert playback.entities[1].get(Ledger).level == level


def test_an_rpc_for_one_player_is_not_played_from_a_servers_recording():
    with play(record=(file := BytesIO())) as session:
        client = join(session)
        ledger = session.server.spawn(CRATE, owner=client.id).get(Ledger).controller
        session.step()
        ledger.announce(1, to=client.id), ledger.whisper(2), ledger.announce(3)
        session.step()
    playback = watch(file)
    playback.update(1)
    assert playback.context == [("announce", None, 3)]


def test_it_plays_after_a_patch():
    ring = {"source": "Authority", "to": "Client"}
    old = build(
        enum("Metal", "Tin", "Gold"),
        Chest=prop("Coins", "int32", IsSaved="false")
        + prop("Metal", "Metal")
        + prop("Lock")
        + prop("Size")
        + rpc("Ring", param("Times", "uint8"), **ring),
    )
    new = build(
        enum("Metal", "Gold", "Iron", "Tin"),
        Chest=prop("Lid", Init="2")
        + prop("Size", "string")
        + prop("Metal", "Metal")
        + prop("Money", "int64", FormerName="Coins")
        + rpc("Creak", **ring)
        + rpc("Ring", param("Loud", "bool"), param("Times", "uint16"), **ring),
    )
    prefabs = [Prefab("barrel", old.Chest), Prefab("chest", old.Chest)]
    with Server(prefabs, record=(file := BytesIO())) as server:
        _, chest = [server.spawn(each).get(old.Chest).controller for each in prefabs]
        server.update(1)
        chest.coins, chest.metal, chest.size = 7, old.Metal.GOLD, 1.5
        chest.ring(3)
        server.update(1)
    today = [Prefab("chest", new.Chest)]
    with pytest.raises(SaveError, match=r"Chest.size is float .* pass a converter"):
        watch(file, today)
    playback = watch(file, today, converters={"Chest.size": str})
    playback.update(0)
    [chest] = playback.each(new.Chest)
    rings = record(chest.ring_received)
    playback.update(2)
    assert (chest.money, chest.lid, chest.size) == (7, 2, "1.5")
    assert chest.metal is new.Metal.GOLD and rings == [(False, 3)]


def test_it_refuses_what_it_cannot_do(runner):
    playback = watch(runner)
    with pytest.raises(ValueError, match="to go back, seek"):
        playback.speed = -1
    with pytest.raises(ValueError, match="nan"):
        playback.seek(float("nan"))
    with pytest.raises(RoleError):
        playback.spawn(ROCK)
    playback.after_tick.connect(lambda dt: playback.seek(0))
    with pytest.raises(UsageError, match="from a handler"):
        playback.update(DT)
    playback.close()
    assert not playback.entities and not runner.closed
    with pytest.raises(UsageError, match="closed"):
        playback.seek(0)


def test_a_handler_may_close_it(runner):
    playback = watch(runner)
    playback.entity_added.connect(lambda e: e.prefab is ROCK and playback.close())
    playback.update(3)
    assert not playback.entities and playback.tick == 31


@pytest.mark.parametrize("side", ["server", "client"])
def test_it_plays_compact_columns_and_draws_them_as_an_array(side):
    prefabs = [CRATE.with_component(Transform, compact_updates=True)]
    files, seen = {"server": BytesIO(), "client": BytesIO()}, {}
    settings = {"interest_radius": 30, "far_radius": 10, "record": files["server"]}
    with Session(prefabs, latency=0.05, **settings) as session:
        server, client = session.server, session.connect(record=files["client"])
        server.connections[client.id].viewpoint = (0, 0, 0)
        crates = Columns(server, prefabs[0])
        for x in 0, 25, 500:
            server.spawn(prefabs[0], init=at(x, 0, 0))
        world = server if side == "server" else client
        for _ in range(40):
            places = crates.read(Transform, "translation") + (0, 0.1, 0)  # noqa: RUF005
            crates.write(Transform, "translation", places)
            session.step()
            seen[world.tick] = {
                t.entity.id: t.translation for t in world.each(Transform)
            }
        total = server.connections[client.id].stats.bytes_sent
        figures = map(Recording(files["server"]).figures, range(server.tick))
        assert sum(sum(each.bytes_by_row.values()) for each in figures) == total
    playback = watch(files[side], prefabs)
    for tick in sorted(seen)[35], sorted(seen)[12], sorted(seen)[30]:
        playback.seek((tick + 0.5) * DT)
        assert playback.entities.keys() == seen[tick].keys()
        for id, pose in zip(*drawn_transforms(playback), strict=True):
            transform = playback.entities[id].get(Transform)
            assert transform.translation == pytest.approx(seen[tick][id], abs=0.02)
            assert tuple(pose[:3]) == pytest.approx(transform.render_translation)


def test_it_skips_a_long_stall():
    with Server(ALL, tick_rate=1, record=(file := BytesIO())) as server:
        server.spawn(ROCK)
        server.update(1), server.update(1000)
    playback = watch(file)
    playback.update(5), playback.update(5)
    assert playback.time == playback.end == 1002
