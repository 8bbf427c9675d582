"""Traces of motions whose figures are known, most of them drawn by a formula."""

import math
from random import Random

import pytest
from pytest import approx

from autogen.cluster import Zone
from autogen.components.transform import NetworkTransformComponent as Transform
from autogen.runtime import Prefab, Spatial, UsageError
from autogen.testing import Session
from tests.game.builds import build, prop
from tests.game.prefabs import BOOK, PREFABS, ROCK, at

FRAME = 1 / 60


def walk(t):
    return 6 * t, 0, 0


def still(t):
    return 1, 2


def stop_and_go(t):
    return 6 * (t // 1 * 0.5 + min(t % 1, 0.5)), 0, 0


def accelerate(t):
    return 4 * t * t, 0, 0


def circle(t):
    return math.cos(5 * t), math.sin(5 * t)  # A lap is shorter than the longest delay.


def to_and_fro(t):
    return 6 * abs(t % 1.1 - 0.55), 0, 0


def late(path, seconds=0.2):
    return lambda t: path(t - seconds)


class Stage:
    """A rock, which each peer draws where its own function of time says."""

    def __init__(self, server, *clients, owner=None, **options):
        self.session = Session([ROCK])
        self.server = self.session.server
        self.clients = [self.session.connect() for _ in clients]
        self.paths = dict(
            zip([self.server, *self.clients], [server, *clients], strict=True)
        )
        owner = None if owner is None else self.clients[owner].id
        self.rock = self.server.spawn(ROCK, owner=owner)
        self.session.step(3)
        self.time = 0.0
        self.trace = self.session.trace(
            self.rock, lambda copy: self.paths[copy.world](self.time), **options
        )

    def play(self, seconds, frame=lambda: FRAME):
        end = self.time + seconds - 1e-9
        while self.time < end:
            length = frame()
            self.time += length
            self.session.frame(length)
        return [self.trace[peer] for peer in self.paths]


@pytest.mark.parametrize("path", [walk, stop_and_go, accelerate, circle, to_and_fro])
@pytest.mark.parametrize("rates", [(30, 30), (144, 144), (30, 144)])
def test_a_late_copy_of_any_motion_is_even(path, rates):
    random = Random(1)
    server, client = Stage(path, late(path, 0.21)).play(
        2.5, lambda: 1 / random.uniform(*rates)
    )
    assert (server.uneven, client.uneven) == (0, 0)
    assert server.delay == approx(0, abs=1e-9)
    assert client.delay == approx(0.21, abs=0.002)


def test_samples_give_each_frame():
    _, client = Stage(walk, late(walk)).play(1)
    first, *_, last = client.samples
    assert len(client.samples) == 61
    assert (first.speed, first.true_speed, first.delay) == (None, None, None)
    assert last.time - first.time == approx(1)
    assert last.position == approx((4.8, 0, 0))
    assert (last.speed, last.true_speed, last.delay) == approx((6, 6, 0.2))
    assert client.largest_jump == approx(0.1)


def stutter(share):
    """Walk, but let one frame in ten fall short by a share of a step, which the next makes up."""
    return lambda t: walk(t - share * FRAME * (round(t / FRAME) % 10 == 5))


@pytest.mark.parametrize(("share", "uneven"), [(0.45, 0), (0.55, 0.2), (1, 0.2)])
def test_a_frame_is_uneven_beyond_half_the_true_speed(share, uneven):
    _, client = Stage(walk, stutter(share)).play(2)
    assert client.uneven == approx(uneven)
    assert client.largest_jump == approx(0.1 * (1 + share))


def test_a_step_back_at_the_right_speed_is_uneven():
    _, client = Stage(walk, lambda t: walk(t - 2 * FRAME * (t > 0.51))).play(1)
    (back,) = [sample for sample in client.samples if sample.is_uneven]
    assert back.speed == approx(6)


def test_standing_still_does_not_dilute_the_share():
    paths = [lambda t, path=path: path(min(t, 1)) for path in (walk, stutter(1))]
    assert Stage(*paths).play(3)[1].uneven == approx(0.2)


def test_a_still_entity_has_no_delay_and_is_uneven_only_if_it_shakes():
    def shake(t):
        return 1 + 0.005 * (round(t / FRAME) % 2), 2

    _, calm, shaky = Stage(still, still, shake).play(1)
    assert (calm.uneven, calm.largest_jump, calm.delay) == (0, 0, None)
    assert (shaky.uneven, shaky.delay) == (1, None)


def test_a_peer_that_never_reaches_the_path_is_judged_all_the_same():
    _, client = Stage(walk, lambda t: (0, 5, 0)).play(3)
    assert client.uneven == 1


def test_an_uneven_server_does_not_excuse_a_spectator_who_copies_it():
    stage = Stage(stutter(1), walk, late(stutter(1), 10 * FRAME), owner=0)
    server, owner, spectator = stage.play(3)
    assert owner.uneven == 0
    assert (server.uneven, spectator.uneven) == approx((0.2, 0.2), abs=0.005)


def test_an_owner_is_not_excused_its_own_jump():
    _, owner = Stage(walk, lambda t: walk(t + 0.5 * (t > 0.51)), owner=0).play(1)
    assert (owner.uneven, owner.largest_jump) == approx((1 / 60, 3.1))


def test_an_owners_jumps_are_not_taken_for_the_true_speed():
    def jumpy(t):
        return walk(t + 0.1 * (round(t / FRAME + 1) // 3))

    _, owner = Stage(walk, jumpy, owner=0).play(2)
    assert owner.uneven == approx(1 / 3, abs=0.02)
    assert [each.true_speed for each in owner.samples[6:-6]] == approx([6] * 109)


def test_an_owner_can_be_judged_against_the_server():
    stage = Stage(late(walk), walk, owner=0, moved_by_server=True)
    server, owner = stage.play(4)
    assert (server.delay, owner.delay) == approx((0, -0.2))


def test_the_true_path_follows_a_change_of_owner():
    stage = Stage(late(walk, 0.1), walk, late(walk), late(walk), owner=0)
    old, new, _ = stage.clients
    stage.play(1)
    stage.server.set_owner(stage.rock, new.id)
    stage.paths |= {old: late(walk), new: walk}
    _, old, new, bystander = stage.play(3)
    assert (old.largest_jump, new.largest_jump) == approx((1.1, 1.3))
    assert (old.delay, new.delay, bystander.delay) == approx((0.2, 0, 0.2))
    assert [sum(s.is_uneven for s in each.samples) for each in (old, new)] == [1, 1]
    assert bystander.uneven == 0


@pytest.mark.parametrize("stalled", [0, 1])
def test_a_stall_is_one_long_frame(stalled):
    stage = Stage(walk, walk, late(walk), owner=0)
    stage.play(1)
    stage.session.stall(stage.clients[stalled], 0.49)
    _, *clients = stage.play(1)
    assert [each.uneven for each in clients] == [0, 0]
    assert len(clients[stalled].samples) == 121 - 29
    assert clients[stalled].largest_jump == approx(3)
    assert clients[1 - stalled].largest_jump == approx(0.1)


def test_hidden_frames_empty_frames_and_those_after_stop_are_left_out():
    stage = Stage(walk, lambda t: None if 0.26 < t < 0.51 else walk(t))
    stage.play(0.75)
    stage.session.frame(0)
    stage.play(0.25)
    stage.trace.stop()
    server, client = stage.play(1)
    assert (len(server.samples), len(client.samples)) == (61, 46)
    assert (client.uneven, client.largest_jump) == approx((0, 0.1))


def rolling(session, **options):
    """Spawn a rock that whichever server has it moves at 6 m/s."""
    rock = session.server.spawn(ROCK, **options)
    for server in session.servers.values() or [session.server]:

        @server.before_tick.connect
        def roll(dt, server=server):
            copy = server.entities.get(rock.id)
            if copy and copy.role.name == "AUTHORITY":
                copy.get(Transform).controller.translation += (6 * dt, 0, 0)

    return rock


def test_peers_may_join_leave_and_lose_the_entity():
    with Session(PREFABS, latency=0.05, interest_radius=10) as session:
        early, rock = session.connect(), rolling(session)
        eye = session.server.spawn(ROCK, owner=early.id)
        session.run(0.5)
        trace = session.trace(rock)
        joiner = session.connect()
        session.server.spawn(ROCK, owner=joiner.id, init=at(8, 0, 0))
        session.run(1)
        joiner.close()
        session.run_until(lambda: rock.id not in early.entities)
        session.run(1)
        eye.get(Transform).controller.teleport(rock.get(Transform).translation)
        session.run(1)
    assert list(trace) == [session.server, early, joiner]
    assert trace[early].samples[-1].position.x > 20
    assert sum(sample.speed is None for sample in trace[early].samples) == 2
    for peer in trace.values():
        assert peer.largest_jump == approx(0.2, abs=0.03)


def test_a_teleport_is_no_jump_but_a_plain_write_is():
    with Session(PREFABS, latency=0.05) as session:
        session.connect()
        rock, child = rolling(session), session.server.spawn(ROCK)
        child.get(Transform).controller.attach(rock)
        session.run(1)
        traces = session.trace(rock), session.trace(child)
        session.run(1)
        rock.get(Transform).controller.teleport((100, 0, 0))
        session.run(1)
        peers = [peer for trace in traces for peer in trace.values()]
        assert [peer.largest_jump for peer in peers] == approx([0.2] * 4, abs=0.03)
        assert [peer.uneven for peer in peers] == [0] * 4
        rock.get(Transform).controller.translation += (50, 0, 0)
        session.run(1)
        assert traces[0][session.server].largest_jump == approx(50.2, abs=0.01)


def test_a_jump_counts_when_the_parent_changes_or_a_child_is_teleported():
    stage = Stage(lambda t: (0, 0))
    place = stage.rock.get(Transform).controller
    parent = stage.server.spawn(ROCK)
    stage.paths[stage.server] = lambda t: (
        place.component.interpolated("parent_entity_id") == parent.id,
        place.component.interpolated("reset_count"),
    )
    place.attach(parent)
    stage.play(0.2)
    place.teleport((0, 0, 0))
    (server,) = stage.play(0.2)
    assert [each.speed for each in server.samples if each.speed] == approx([60, 60])


class Dot(build(Point=prop("Translation", "Vector3")).Point, Spatial):
    position_property = "translation"


def test_a_games_own_spatial_is_traced_between_ticks():
    with Session([Prefab("dot", Dot)]) as session:
        client, dot = session.connect(), session.server.spawn("dot")

        @session.server.before_tick.connect
        def move(dt):
            dot.get(Dot).controller.translation += (6 * dt, 0, 0)

        session.run(1)
        trace = session.trace(dot)
        for _ in range(60):
            session.frame(FRAME)
    assert (trace[client].uneven, trace[client].largest_jump) == approx(
        (0, 0.1), abs=0.01
    )


def test_an_entity_without_a_position_needs_a_function():
    with Session(PREFABS, context=[]) as session:
        book = session.server.spawn(BOOK)
        with pytest.raises(UsageError, match="no Spatial component"):
            session.trace(book)
        trace = session.trace(book, lambda copy: (1, 2))
        session.step()
    assert trace[session.server].samples[-1].position == (1, 2, 0)


def test_the_true_path_goes_on_across_a_handover():
    zones = [Zone("west", x=(-math.inf, 0)), Zone("east", x=(0, math.inf))]
    with Session(PREFABS, zones=zones) as session:
        trace = session.trace(rolling(session, init=at(-3, 0, 0)))
        session.run(4)
    last = trace[session.servers["east"]].samples[-1]
    assert (last.true_speed, last.delay) == approx((6, 0), abs=0.01)
    assert "server east" in str(trace)
