"""When the server runs a player's inputs: evenly, after a hitch, in silence, in a pause."""

from collections import Counter
from itertools import pairwise

import pytest

from autogen.cluster import Zone
from autogen.runtime import PredictionHooks, Prefab, Server, UsageError
from autogen.runtime.protocol.upstream import Command
from autogen.runtime.server.players.input_buffer import InputBuffer
from autogen.runtime.server.players.input_queue import InputQueue
from autogen.runtime.simulation.clock import Clock
from autogen.testing import Session
from tests.game.builds import archetype, build, net_input, prop, rpc
from tests.game.prefabs import on, record

STEPS = prop("Steps", "uint32", IsPredictable="true") + net_input("Push")
GAME = build(
    Legs=STEPS + rpc("Shout"), Wings=STEPS + archetype("InputTimeout", Init=0.5)
)


class Legs(GAME.LegsController):
    def process_input(self, input, dt):
        self.steps += 1
        self.view = self.world.input_view_tick


class Wings(GAME.WingsController, PredictionHooks):
    def process_input(self, input, dt):
        self.steps += 1

    def on_missing_input(self, dt):
        self.steps += 1


def start(timeout=0.5, **options):
    wings = GAME.Wings.configure(controller=Wings, input_timeout=timeout)
    session = Session(
        [Prefab("bird", GAME.Legs.configure(controller=Legs), wings)], **options
    )
    client = session.connect()
    entity = session.server.spawn("bird", owner=client.id)
    session.run(1)
    return session, client, entity.get(GAME.Legs), entity.get(GAME.Wings)


def steps_in_each_tick(session, counter, seconds):
    counts = [counter.steps]
    for _ in range(round(seconds / session.server.dt)):
        session.step()
        counts.append(counter.steps)
    return [after - before for before, after in pairwise(counts)]


def waiting(session, client):
    return session.server.connections[client.id].stats.input_buffer


@pytest.mark.parametrize("latency", [0, 0.05, 0.13])
def test_nothing_waits_on_a_clean_link(latency):
    runs = [start(latency=latency, max_input_delay=delay) for delay in (0, 0.15)]
    for session, client, legs, _ in runs:
        assert set(steps_in_each_tick(session, legs, 2)) == {1}
        assert waiting(session, client) == 0
    assert runs[0][2].steps == runs[1][2].steps


@pytest.mark.parametrize("tick_rate", [20, 30, 60])
def test_jitter_and_loss_are_evened_out(tick_rate):
    uneven = []
    for delay in 0, 0.15:
        link = {"latency": 0.1, "jitter": 0.02, "loss": 0.05, "seed": 1}
        session, client, legs, _ = start(
            tick_rate=tick_rate, max_input_delay=delay, **link
        )
        counts = steps_in_each_tick(session, legs, 30)
        uneven.append(sum(count != 1 for count in counts) / len(counts))
        assert client.stats.corrections == 0
    assert uneven[0] > 0.2 and uneven[1] < 0.01


def test_the_buffer_stays_within_its_bound_and_empties_when_the_link_is_calm():
    session, client, legs, _ = start(
        latency=0.15, jitter=0.12, max_input_delay=0.1, seed=2
    )
    depths = []
    for _ in range(300):
        session.step()
        depths.append(waiting(session, client))
    assert 1 <= sorted(depths)[150] <= 3
    session.link(client).set(jitter=0)
    session.run(13)
    assert waiting(session, client) == 0
    assert set(steps_in_each_tick(session, legs, 1)) == {1}


@pytest.mark.parametrize(("seconds", "fastest"), [(0.3, 2), (1.5, 3)])
def test_a_hitch_is_caught_up_gently_and_leaves_no_delay(seconds, fastest):
    session, client, legs, _ = start(latency=0.05)
    session.link(client).partitioned = True
    counts = steps_in_each_tick(session, legs, seconds)
    session.link(client).partitioned = False
    counts += steps_in_each_tick(session, legs, 2)
    assert (max(counts), sum(counts)) == (fastest, len(counts))


def test_time_in_the_buffer_does_not_count_against_the_rewind_limit():
    clamped = []
    for delay in 0, 0.15:
        session, client, legs, _ = start(
            latency=0.05, max_rewind=0.3, max_input_delay=delay
        )
        session.link(client).to_server.intercept = lambda datagram: None
        session.run(1)
        session.link(client).to_server.intercept = None
        session.run(2)
        clamped.append(
            session.server.connections[client.id].stats.drops["rewind clamped"]
        )
        assert 3 < session.server.tick - legs.controller.view < 9
        assert session.server.input_view_tick is None
    assert 0 < clamped[1] <= clamped[0] < 30


def test_slipping_frames_in_before_a_call_earns_it_no_more_rewind():
    clock = Clock(30)
    queue = InputQueue(clock, Counter(), 0, InputBuffer(clock, 0.15))
    queue.add(Command(1000, 0, 0, 0, 0, 0, []))
    queue.add(Command(1, 0, 0, -4, 0, None, []))  # It makes the others look early.
    held = {}
    for serial in range(2, 120):
        if serial < 100:
            queue.add(Command(serial, 0, 0, clock.tick, 0, None, []))
        clock.begin_tick()
        held |= {command.serial: ticks for command, ticks in queue.due()}
        clock.close_tick()
    assert held[1000] <= clock.ticks(0.15)


def test_leaving_runs_what_is_buffered():
    session, client, legs, _ = start(latency=0.05)
    session.link(client).partitioned = True
    session.run(0.4)
    session.link(client).partitioned = False
    session.step(4)
    assert waiting(session, client) > 4
    made = on(client, legs.entity, GAME.Legs).steps
    client.close()
    session.step(3)
    assert not legs.entity.alive and legs.steps == made


@pytest.mark.parametrize("timeout", [0.5, 0.2])
def test_only_the_controller_that_covered_a_silence_skips_its_inputs(timeout):
    session, client, legs, wings = start(timeout, latency=0.05)
    session.link(client).partitioned = True
    counts = steps_in_each_tick(session, wings, 1.5)
    assert counts.count(0) == round(timeout * 30) - 1 and counts[-1] == 1
    session.link(client).partitioned = False
    session.run(3)
    assert wings.steps == legs.steps
    assert (
        on(client, legs.entity, GAME.Wings).steps
        == on(client, legs.entity, GAME.Legs).steps
    )


@pytest.mark.parametrize("lies", [False, True])
def test_outages_gain_no_steps_whatever_ticks_the_late_inputs_claim(lies, monkeypatch):
    session, client, legs, wings = start(latency=0.05)
    server, add = session.server, InputQueue.add
    if lies:
        monkeypatch.setattr(
            InputQueue, "add", lambda q, c: add(q, c._replace(tick=server.tick))
        )
    for _ in range(6):
        for session.link(client).partitioned in True, False:
            session.run(1.8)
    assert 0 <= wings.steps - legs.steps <= (60 if lies else 0)


def test_a_pause_stops_the_game_everywhere_and_resuming_causes_no_burst():
    session, client, legs, wings = start(latency=0.1, host_plays=True)
    server = session.server
    hosts = server.spawn("bird", owner=server.id).get(GAME.Legs)
    server.paused = True
    before = legs.steps, wings.steps, server.tick
    session.run(0.5)
    joiner, shouts = session.connect(), record(legs.shout_received)
    ticks = [record(w.before_tick) for w in (server, client, joiner)]
    mine = on(client, legs.entity, GAME.Legs)
    mine.controller.shout()
    session.run(3)
    assert (legs.steps, wings.steps, hosts.steps, mine.steps) == (
        *before[:2],
        0,
        before[0],
    )
    assert ticks == [[], [], []] and len(shouts) == 1 and server.tick > before[2] + 100
    assert client.paused and joiner.paused and legs.entity.id in joiner.entities
    assert client.corrections[-1].cause == "the server has paused"
    server.paused = False
    assert set(steps_in_each_tick(session, legs, 2)) == {0, 1}
    assert wings.steps == legs.steps > before[0] + 50
    assert not client.paused and all(ticks)


def test_a_cluster_refuses_to_pause():
    with Session([], zones=[Zone("all")]) as session:
        with pytest.raises(UsageError, match="cannot pause"):
            session.server.paused = True
        assert not session.server.paused


def test_a_bad_bound_is_named():
    with pytest.raises(ValueError, match="max_input_delay"):
        Server([], max_input_delay=150)
