"""A client that breaks the rules harms only itself."""

import math
import struct
from collections import deque
from itertools import cycle
from random import Random

import pytest

from autogen.runtime import Cause, limits
from autogen.runtime.protocol import packet, upstream
from autogen.runtime.wire import varint
from tests.game.generated.lab import Mover
from tests.game.prefabs import (
    PLAYER,
    Ledger,
    Transform,
    capture,
    join,
    logged,
    on,
    play,
)

REQUEST, NUDGE, ANNOUNCE = (
    next(
        n for n, each in enumerate(PLAYER._layout_.procedures) if each.rpc.name == name
    )
    for name in ("request", "nudge", "announce")
)


class Scene:
    def __init__(self, session):
        self.session, self.server = session, session.server
        self.cheat, self.honest = join(session, 2)
        self.his, self.hers = (
            self.server.spawn(PLAYER, owner=c.id) for c in (self.cheat, self.honest)
        )
        session.run(1)
        on(self.honest, self.hers, Mover).controller.forward = 1.0
        self.link = session.link(self.cheat)
        self.drops = self.server.connections[self.cheat.id].stats.drops
        self.outbox = self.cheat._loop_.outbox

    def call(self, entity, number, payload, reliable=True):
        self.outbox.add_call(
            self.cheat._loop_.sync.view_tick(), entity.id, number, payload, reliable
        )

    def send_section(self, section):
        self.cheat._loop_.link.endpoint.add(section)


@pytest.fixture
def scene():
    with play(latency=0.03) as session:
        scene = Scene(session)
        yield scene
        session.run(0.5)
        mine = on(scene.honest, scene.hers, Mover).controller
        assert scene.honest.stats.corrections == 0
        assert mine.created - scene.hers.get(Mover).steps <= 2


def test_every_truncation_of_a_packet_is_counted_and_changes_nothing(scene):
    for to_server, lane in [
        (True, scene.link.to_server),
        (False, scene.link.to_client),
    ]:
        held = []
        lane.intercept = held.append
        on(scene.cheat, scene.his, Ledger).controller.request(7)
        scene.his.get(Ledger).controller.label = str(to_server)
        scene.session.step()
        drops = scene.drops if to_server else scene.cheat.stats.drops
        for length in range(len(held[0])):
            scene.link.inject(held[0][:length], to_server=to_server)
            scene.session.step(length % 8 == 0)
        scene.session.step()
        assert drops["malformed packet"] == len(held[0])
        if to_server:
            assert logged(scene.server, "request") == []
        else:
            assert on(scene.cheat, scene.his, Ledger).label == "True"
        lane.intercept = None
        scene.session.run(1)


def test_garbage_and_oversized_datagrams_are_counted(scene):
    random = Random(1)
    for _ in range(200):
        scene.link.inject(
            random.randbytes(random.choice([0, 5, 30, 1150, 1151, 60000]))
        )
        scene.session.step()
    assert scene.drops == {"malformed packet": 200}


def test_a_good_section_before_a_bad_one_is_not_applied(scene):
    command = scene.outbox._next(
        scene.cheat._loop_.sync.view_tick(), REQUEST, [(scene.his.id, bytes(4))]
    )
    scene.send_section(upstream.pack_command_section(command))
    scene.send_section(varint(packet.REPORTS) + varint(10**9))
    scene.session.run(1)
    assert scene.drops == {"malformed packet": 1}
    assert logged(scene.server, "request") == []


def test_a_replayed_packet_does_nothing(scene):
    wire = capture(scene.link.to_server)
    on(scene.cheat, scene.his, Ledger).controller.request(1)
    on(scene.cheat, scene.his, Ledger).controller.nudge(2)
    scene.session.step(10)
    for datagram in wire:
        scene.link.inject(datagram)
    scene.session.step(3)
    assert [entry[2] for entry in scene.server.context] == [1, 2]
    assert scene.drops == {"repeated packet": 10}


def test_values_that_do_not_fit_are_refused(scene):
    nan, layout = struct.pack("<f", math.nan), PLAYER._layout_
    scene.call(scene.his, NUDGE, nan)
    scene.outbox.add_frame(0, [(scene.his.id, nan + bytes(13))])
    scene.outbox.add_frame(0, [(scene.his.id, bytes(4) + b"\xff" + bytes(12))])
    for state in (varint(layout.owner_written) + nan, varint(1) + bytes(12)):
        scene.cheat._loop_.link.endpoint.outgoing.write(
            upstream.Write(scene.his.id, state).pack()
        )
    scene.session.run(1)
    assert scene.drops["invalid value"] == 5
    assert scene.server.context == []
    assert scene.his.get(Transform).translation == (0, 0, 0)


def test_another_players_entity_and_the_authoritys_rpcs_are_out_of_reach(scene):
    scene.call(scene.hers, REQUEST, bytes(4))
    scene.outbox.add_frame(
        scene.cheat._loop_.sync.view_tick(), [(scene.hers.id, bytes(17)), (999, b"")]
    )
    state = varint(PLAYER._layout_.owner_written) + struct.pack("<f", 3)
    scene.cheat._loop_.link.endpoint.outgoing.write(
        upstream.Write(scene.hers.id, state).pack()
    )
    scene.call(scene.his, ANNOUNCE, bytes(4))
    scene.call(scene.his, 500, b"")
    scene.session.run(1)
    assert scene.drops == {"not the owner": 4, "RPC from the wrong role": 2}
    assert (scene.server.context, scene.hers.get(Ledger).sensitivity) == ([], 0)


def test_one_frame_moves_an_entity_once(scene):
    before = (
        on(scene.cheat, scene.his, Mover).controller.created
        - scene.his.get(Mover).steps
    )
    scene.outbox.add_frame(
        scene.cheat._loop_.sync.view_tick(), [(scene.his.id, bytes(17))] * 20
    )
    scene.session.run(
        11
    )  # The extra frame looks late, so the buffer grows for a while.
    assert (
        on(scene.cheat, scene.his, Mover).controller.created
        - scene.his.get(Mover).steps
        == before - 1
    )
    assert scene.drops == {"repeated input": 19}


@pytest.mark.parametrize("shift", [-(10**4), 10**12])
def test_a_claim_from_the_far_past_or_the_future_is_clamped(scene, shift):
    scene.session.step(40)
    seen = []
    ledger = scene.his.get(Ledger).controller
    ledger.handle_request = lambda sender, number: seen.append(
        (
            scene.server.tick - scene.server._loop_.clock.rewind.tick,
            ledger.input_tick - scene.server.tick,
        )
    )
    command = scene.outbox._next(0, REQUEST, [(scene.his.id, bytes(4))])
    scene.outbox._send_reliably(
        command._replace(tick=max(0, command.tick + shift), lag=0)
    )
    scene.session.run(1)
    ((rewound_by, input_lead),) = seen
    assert rewound_by == (30 if shift < 0 else 0)
    assert -5 <= input_lead <= 30
    assert scene.drops["rewind clamped"] == 1


def test_an_input_far_ahead_is_refused_and_play_goes_on(scene):
    command = upstream.Command(
        scene.outbox.serial + 30_000,
        0,
        0,
        scene.cheat.tick,
        0,
        None,
        [(scene.his.id, bytes(17))],
    )
    scene.send_section(upstream.pack_command_section(command))
    scene.session.run(1)
    assert scene.drops == {"command from the future": 1}
    assert (
        on(scene.cheat, scene.his, Mover).controller.created
        - scene.his.get(Mover).steps
        <= 2
    )


def test_a_packet_flood_is_cut_to_a_rate(scene):
    for _ in range(10):
        for _ in range(1000):
            scene.link.inject(b"junk")
        scene.session.step()
    assert (
        scene.drops["malformed packet"]
        <= limits.PACKET_BURST + 10 * limits.PACKETS_PER_TICK
    )
    assert scene.drops["packet flood"] > 9000


def test_an_rpc_flood_is_held_to_a_rate_and_then_ends_the_connection(scene):
    mine = on(scene.cheat, scene.his, Ledger).controller
    while scene.cheat.is_connected:
        before = len(scene.server.context)
        for number in range(300):
            mine.request(number)
        scene.session.step()
        assert len(scene.server.context) - before <= limits.CALLS_PER_TICK
    assert scene.cheat.ended.cause is Cause.OVERLOADED


def test_a_message_over_the_limit_ends_the_connection_before_it_is_buffered(scene):
    scene.cheat._loop_.link.endpoint.outgoing.write(bytes(1 << 20))
    scene.session.step(5)
    assert scene.cheat.ended.cause is Cause.PROTOCOL


def test_a_client_that_cannot_keep_up_is_dropped(scene):
    scene.link.to_client.set(bandwidth=2000)
    left = []
    scene.server.disconnected.connect(lambda connection, why: left.append(why.cause))
    for _ in range(200):
        scene.his.get(Ledger).controller.download(bytes(60000), to=scene.cheat.id)
    scene.session.step(2)
    assert left == [Cause.OVERLOADED]


def test_a_flood_of_bare_acks_is_held_to_the_same_rate(scene):
    stats = scene.server.connections[scene.cheat.id].stats
    endpoint, before = scene.cheat._loop_.link.endpoint, stats.packets_received
    for _ in range(20):
        for _ in range(100):
            endpoint.finish()
        scene.session.step()
    most = limits.PACKET_BURST + 21 * limits.PACKETS_PER_TICK
    assert limits.PACKET_BURST < stats.packets_received - before <= most


def test_strangers_who_never_finish_are_capped_and_dropped(scene):
    for _ in range(500):
        scene.session._network.join()
    scene.session.step()
    assert len(scene.server._loop_.links.by_peer) == 2 + 256 + limits.MAX_HANDSHAKES
    assert join(scene.session).is_connected
    scene.session.run(limits.HANDSHAKE_SECONDS + 1)
    assert len(scene.server._loop_.links.by_peer) == 3


def test_messages_saved_up_behind_a_gap_are_read_over_many_ticks(scene):
    stream = scene.cheat._loop_.link.endpoint.outgoing
    for _ in range(10_000):
        stream.write(upstream.Write(scene.hers.id, b"\0").pack())
    first, *rest = [section for _, section in iter(lambda: stream.take(1000), None)]
    for section in [*rest, first]:
        scene.send_section(section)
    most = 0
    for _ in range(15):
        before = scene.drops["not the owner"]
        scene.session.step()
        most = max(most, scene.drops["not the owner"] - before)
    assert scene.drops["not the owner"] == 10_000
    assert most <= math.ceil(limits.MESSAGE_BYTES_PER_TICK / 3)  # Each has 3 bytes.


def test_messages_sent_faster_than_they_are_read_end_the_connection(scene):
    endpoint = scene.cheat._loop_.link.endpoint
    for _ in range(1200):
        for _ in range(limits.PACKETS_PER_TICK - 1):
            endpoint.outgoing.write(upstream.Write(scene.hers.id, bytes(1100)).pack())
        endpoint.add_reliable(reserve=-math.inf)
        scene.session.step()
        if scene.cheat.ended:
            break
    assert scene.cheat.ended.cause is Cause.OVERLOADED


def test_acknowledgements_that_fall_ever_further_behind_hold_no_more_memory(scene):
    held, turns = deque(), cycle([True, False])

    def at_half_speed(datagram):
        held.append(datagram)
        return held.popleft() if next(turns) else None

    scene.link.to_client.intercept = at_half_speed
    scene.session.run(30)
    endpoint = scene.server._loop_.players.remote[scene.cheat.id].link.endpoint
    assert len(endpoint._sent) * scene.server.dt <= limits.LOST_AFTER_SECONDS + 1


@pytest.mark.parametrize("kind", ["frames", "payloads", "writes"])
def test_a_client_that_keeps_wasting_the_servers_time_is_dropped(scene, kind):
    endpoint = scene.cheat._loop_.link.endpoint
    write = upstream.Write(
        scene.his.id, varint(PLAYER._layout_.owner_written) + bytes(4)
    )
    for _ in range(90):
        if not scene.cheat.is_connected:
            break
        for _ in range(6):
            if kind == "writes":
                for _ in range(100):
                    endpoint.outgoing.write(write.pack())
                continue
            payloads = [(scene.his.id, b"")] * (500 if kind == "payloads" else 0)
            frames = [
                scene.outbox._next(0, None, payloads)
                for _ in range(1 if payloads else 70)
            ]
            endpoint.add(
                upstream.pack_inputs_section(
                    0, 0, [(f.serial, f.pack()) for f in frames]
                )
            )
            endpoint.finish()
        scene.session.step()
    assert scene.cheat.ended == (
        Cause.OVERLOADED,
        "this client keeps sending what is refused",
    )
