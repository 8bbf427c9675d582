"""What a recording holds, as its reader gives it without the game's classes."""

from collections import Counter
from io import BytesIO
from math import inf

import pytest

from autogen.cluster import Zone
from autogen.runtime import Prefab, Quaternion, Server
from autogen.runtime.recording import writer
from autogen.runtime.recording.reader import Recording
from autogen.runtime.recording.traffic import Row
from autogen.testing import Session
from tests.game.arena import Arena
from tests.game.builds import build, prop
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
    capture,
    join,
    on,
    play,
    record,
)
from tests.game.recorded import Match, live_values, recorded_values
from tests.sizes import size


@pytest.fixture(autouse=True)
def short_keyframes(monkeypatch):
    monkeypatch.setattr(writer, "_KEYFRAME_BYTES", 100_000)


def follow(world):
    """Return a dict that gets the world's values after each of its ticks."""
    seen = {}
    world.after_update.connect(lambda dt: seen.update({world.tick: live_values(world)}))
    return seen


def check(file, seen):
    """Compare every tick, as played in order and as sought."""
    recording = Recording(file)
    scene, checked = recording.scene_at(0), 0
    for index, tick in enumerate(recording.ticks[1:], 1):
        recording.advance(scene)
        if tick in seen:
            checked += 1
            assert recorded_values(recording, scene) == seen[tick], tick
            if index % 7 == 0:
                sought = recording.scene_at(index)
                assert recorded_values(recording, sought) == seen[tick], tick
    assert checked > 20


def bytes_by_row(file):
    recording, found = Recording(file), Counter()
    for index in range(len(recording.ticks)):
        for row, count in recording.figures(index).bytes_by_row.items():
            found[recording.rows[row]] += count
    return found


@pytest.mark.parametrize("seed", range(size(2, 100)))
def test_every_tick_has_what_its_recorder_had(seed):
    match = Match(seed, **BAD)
    seen = {"server": follow(match.server), "client": follow(match.client)}
    for _ in range(150):
        match.step()
    for side, file in match.files.items():
        check(file, seen[side])


def test_a_seek_reads_only_from_a_keyframe():
    match = Match()
    for _ in range(100):
        match.step()
    recording, read = Recording(match.files["server"]), []
    advance = recording.advance
    recording.advance = lambda scene: read.append(advance(scene))
    assert len(recording.scene_at(95).entities) > 5
    assert len(read) < 30


def test_the_rows_add_up_to_all_that_was_sent():
    match = Match(**BAD)
    links = [each.link for each in match.server._loop_.players.remote.values()]
    for _ in range(150):
        match.step()
    # It leaves with messages that are queued, and that will never be sent.
    match.server.connections[match.other.id].bytes_per_second = 2000
    match.session.step(3)
    for _ in range(20):
        match.bag.deal([0] * 200)
    match.session.step()
    assert links[1].endpoint.outgoing.unsent
    match.client.close(), match.server.close()
    sent, received = map(bytes_by_row, match.files.values())
    assert sent.total() == sum(link.stats.bytes_sent for link in links)
    assert received.total() == match.client.stats.bytes_received
    for rows in sent, received:
        assert max(rows.values()) < rows.total() / 2
        assert rows[Row("protocol", "acknowledgements")] > 0
    assert sent[Row("protocol", "resends")] > 0


def test_each_property_has_the_bytes_that_measure_finds():
    file = BytesIO()
    match = Match(record=file)
    with match.server.measure() as traffic:
        for _ in range(100):
            match.step()
        match.session.run(1)
    rows, found = bytes_by_row(file), Counter()
    for row, count in rows.items():
        if row.kind == "property":
            found[f"{row.component.split('::')[-1]}.{row.name}"] += count
    # What an owner writes is measured as it comes in, and is never sent.
    for name in "Ledger.sensitivity", "Bag.keys", "Bag.pins":
        del traffic.properties[name]
    assert found == traffic.properties and len(found) > 8
    assert rows[Row("protocol", "resends")] == 0
    assert {row.name for row in rows if row.kind == "rpc"} == {"announce", "flash"}


def test_it_has_the_figures_and_the_corrections():
    match = Match(latency=0.05, loss=0.1)
    corrections = record(match.client.corrected)
    for _ in range(100):
        match.step()
    server, client = map(Recording, match.files.values())
    for recording, stats in (
        (server, match.server.connections[1].stats),
        (client, match.client.stats),
    ):
        last = recording.figures(len(recording.ticks) - 1).players[0]
        counts = stats.corrections, stats.bytes_sent, stats.bytes_received
        assert last == pytest.approx((1, stats.round_trip, stats.loss, *counts))
        assert min(last) > 0
    found = [
        (figures.tick, c.entity_id, c.cause, [pair for _, *pair in c.differences])
        for figures in map(client.figures, range(len(client.ticks)))
        for c in figures.corrections
    ]
    assert found == [
        (c.tick, c.entity_id, c.cause, [pair for _, *pair in c.differences])
        for c in corrections
    ]


def test_a_child_has_its_place_in_the_world():
    with Server(PREFABS, record=(file := BytesIO())) as server:
        ship, mast = server.spawn(ROCK, init=at(9, 0, 0)), server.spawn(ROCK)
        book = server.spawn("book")
        mast.get(Transform).controller.attach(ship)
        ship.get(Transform).controller.rotation = Quaternion.from_yaw(1)
        ship.get(Transform).controller.scale = 2
        server.update(server.dt)
        place = mast.get(Transform).world_translation
    scene = Recording(file).scene_at(0)
    assert scene.position(scene.entities[mast.id]) == pytest.approx(place, abs=1e-4)
    assert scene.parent(scene.entities[mast.id]).id == ship.id
    assert scene.position(scene.entities[book.id]) is None


def test_a_client_has_only_what_it_was_sent():
    files = BytesIO(), BytesIO()
    with play(record=files[0], interest_radius=10) as session:
        client = join(session, record=files[1])
        session.server.spawn(PLAYER, owner=client.id).get(Ledger).controller.secret = (
            "mine"
        )
        near = session.server.spawn(CRATE).get(Ledger).controller
        far = session.server.spawn(CRATE, init=at(900, 0, 0)).get(Ledger).controller
        session.step()
        near.label, near.secret, near.plan, far.label = (
            "seen",
            "theirs",
            "plotted",
            "afar",
        )
        session.run(1)
    words = b"mine", b"seen", b"theirs", b"plotted", b"afar"
    assert [w for w in words if w in files[0].getvalue()] == list(words)
    assert [w for w in words if w in files[1].getvalue()] == [b"mine", b"seen"]


def test_a_client_goes_on_recording_after_a_reconnect():
    match = Match(resume_seconds=30)
    seen, resumed = follow(match.client), record(match.client.resumed)
    link = match.session.link(match.client)
    secret = match.client._loop_.reconnector.ticket.secret
    for tick in range(130):
        if tick in (10, 90):
            for lane in link.to_client, link.to_server:
                lane.set(loss=float(tick == 10))
        match.step()
    assert resumed
    check(match.files["client"], seen)
    assert not any(secret in file.getvalue() for file in match.files.values())


def test_a_cluster_records_its_proxies_and_no_secret():
    zones = [Zone("westmarch", x=(-inf, 0)), Zone("eastmarch", x=(0, inf))]
    files, mine = {zone.name: BytesIO() for zone in zones}, BytesIO()
    with Session(PREFABS, zones=zones, record=files, interest_radius=30) as session:
        client = session.connect(token="my password", record=mine)
        wire = capture(session.link(client).to_client)
        west, east = session.servers.values()
        player = west.spawn(PLAYER, owner=client.id, init=at(-2, 0, 0))
        east.spawn(CRATE, init=at(3, 3, 0))
        seen = [follow(world) for world in (west, east, client)]
        session.run_until(lambda: client.owned)
        on(client, player, Mover).controller.forward = 1
        session.run_until(lambda: client.id in east.connections)
        session.run(1)
        secrets = [b"my password", b"westmarch", b"eastmarch"]
        secrets.append(client._loop_.failover._roster.ticket)
        assert any(b"eastmarch" in datagram for datagram in wire)
        for file, values in zip([*files.values(), mine], seen, strict=True):
            check(file, values)
            assert len(values[max(values)]) == 2
            assert [each for each in secrets if each in file.getvalue()] == []
        assert bytes_by_row(files["westmarch"])[
            Row("protocol", "messages between servers")
        ]


def test_a_cluster_cannot_share_one_file():
    with pytest.raises(ValueError, match="record is a dict of files"):
        Session(PREFABS, zones=[Zone("all")], record=BytesIO())


def test_each_room_has_its_own_recording():
    files = {}

    def open_room(name, transport):
        return Server(PREFABS, transport, record=files.setdefault(name, BytesIO()))

    with play() as session:
        rooms = session.add_rooms(on_demand=open_room)
        for name in "crate", "rock":
            session.connect(join_string=rooms.join_string(name))
            rooms[name].spawn(name)
        session.step(3)
        for name, file in files.items():
            recording = Recording(file)
            scene = recording.scene_at(len(recording.ticks) - 1)
            assert [each.layout.name for each in scene.entities.values()] == [name]


def test_a_client_of_another_build_records_in_its_own_terms():
    hand = prop("Hand", "int32", Container="Vector", Count=9)
    new = build(Card=prop("Added") + prop("Rank", "int32") + hand).Card
    old = build(Card=hand + prop("Rank", "int32") + prop("Gone")).Card
    prefabs = [Prefab("added", new), Prefab("card", new)]
    with Session(prefabs, version=2, oldest_client=1, **BAD) as session:
        file = BytesIO()
        client = session.connect(prefabs=[Prefab("card", old)], version=1, record=file)
        seen = follow(client)
        cards = [session.server.spawn(each).get(new).controller for each in prefabs * 2]
        for tick in range(80):
            card = cards[tick % 7 % 4]
            card.rank, card.added = tick, tick
            card.hand = [*card.hand[:8], tick] if tick % 3 else card.hand[:4]
            session.step()
        check(file, seen)
    rows = bytes_by_row(file)
    assert rows.total() == client.stats.bytes_received
    assert rows[Row("property", "added", "added", "Game::Card")] > 0


def test_a_client_records_its_predicted_neighbours_and_spawns():
    arena, file = Arena(), BytesIO()
    with Session(arena.prefabs, latency=0.08, loss=0.05) as session:
        clients = session.connect(record=file), session.connect()
        seen = follow(clients[0])
        for client in clients:
            session.server.spawn("walker", owner=client.id)
        session.run_until(lambda: all(client.owned for client in clients))
        legs = [client.owned[0].get(arena.Walker).controller for client in clients]
        for tick in range(120):
            legs[0].fire, legs[1].push = tick % 20 == 0, 1
            session.step()
        assert any(id > 1 << 60 for values in seen.values() for id in values)
        check(file, seen)
