import math
from itertools import pairwise

import pytest

from autogen.runtime import Quaternion, UsageError, Vector3
from autogen.runtime import Transform as Pose
from tests.game.generated.lab import Health, Mover
from tests.game.prefabs import CRATE, PLAYER, ROCK, Transform, at, join, on, play

FRAME = 1 / 144


def drive(server, entity, speed=6.0):
    transform = entity.get(Transform).controller

    @server.before_tick.connect
    def move(dt):
        transform.translation += (speed * dt, 0, 0)


def film(session, read, seconds=1.0):
    frames = []
    for _ in range(round(seconds / FRAME)):
        session.frame(FRAME)
        frames.append(read())
    return frames


def speeds(positions):
    return [(b - a) / FRAME for a, b in pairwise(positions)]


def test_a_proxy_and_a_host_draw_smoothly_at_any_frame_rate():
    with play(latency=0.05, jitter=0.02, loss=0.05, host_plays=True) as session:
        client, entity = join(session, drift=0.001), session.server.spawn(CRATE)
        drive(session.server, entity)
        session.run(5)
        for world in (client, session.server):
            seen = on(world, entity, Transform)
            drawn = speeds(
                film(session, lambda seen=seen: seen.render_translation.x, 2)
            )
            assert 5 < min(drawn) <= max(drawn) < 7


def test_any_property_can_be_interpolated():
    with play(host_plays=True) as session:
        client = join(session)
        health = session.server.spawn(CRATE).get(Health)
        session.server.before_tick.connect(
            lambda dt: setattr(health.controller, "glow", health.glow + dt)
        )
        session.run(1)
        for seen in (health, on(client, health.entity, Health)):
            drawn = speeds(film(session, lambda seen=seen: seen.interpolated("glow")))
            assert 0.8 < min(drawn) <= max(drawn) < 1.2
        with pytest.raises(
            UsageError, match="no network property 'glw'; it has hit_points"
        ):
            health.interpolated("glw")


def test_a_teleport_snaps_in_every_role():
    with play(latency=0.05, host_plays=True) as session:
        owner, other = join(session, 2)
        entity = session.server.spawn(PLAYER, owner=owner.id)
        session.run(1)
        copies = [
            on(world, entity, Transform) for world in (session.server, owner, other)
        ]
        entity.get(Transform).controller.teleport((50, 0, 0))
        frames = film(session, lambda: [copy.render_translation.x for copy in copies])
        assert {x for frame in frames for x in frame} == {0, 50}
        assert frames[-1] == [50, 50, 50]


def test_a_correction_is_eased_on_the_owner():
    with play(latency=0.05) as session:
        client = join(session)
        entity = session.server.spawn(PLAYER, owner=client.id)
        session.run(1)
        on(client, entity, Mover).controller.forward = 1.0
        mine = on(client, entity, Transform)
        entity.get(Transform).controller.translation += (0, 1, 0)
        frames = film(session, lambda: (mine.translation.y, mine.render_translation.y))
        assert {y for y, _ in frames} == {0, 1}
        steps = [b[1] - a[1] for a, b in pairwise(frames)]
        assert 0 <= min(steps) <= max(steps) < 0.11
        assert frames[-1][1] == 1


def test_time_is_smooth_and_the_same_on_every_peer():
    with play(latency=0.08, jitter=0.03, loss=0.1) as session:
        client = join(session, drift=0.005)
        session.run(5)
        frames = film(
            session, lambda: (client.time, client.view_time, session.server.time), 3
        )
        assert max(abs(time - truth) for time, _, truth in frames) < 0.03
        rates, view_rates = (speeds([frame[i] for frame in frames]) for i in (0, 1))
        assert 0.8 < min(rates) <= max(rates) < 1.2
        # The view waits when the states run out, and never goes back or jumps.
        assert -1e-9 < min(view_rates) <= max(view_rates) < 1.2
        assert sum(rate < 0.8 for rate in view_rates) < 0.03 * len(view_rates)


def test_a_step_is_one_tick_on_every_peer():
    with play(latency=0.1, jitter=0.09, loss=0.2) as session:
        client = join(session)
        for _ in range(300):
            before = client.tick
            session.step()
            assert client.tick == before + 1
        assert abs(client.tick - session.server.tick) <= 3


def test_a_child_is_drawn_on_its_parent_with_no_lag():
    with play(latency=0.05, jitter=0.02) as session:
        server, clients = session.server, join(session, 2)
        car, rider = server.spawn(CRATE), server.spawn(PLAYER, owner=clients[0].id)
        rider.get(Transform).controller.attach(car, Pose(Vector3(0, 1, 0)))
        drive(server, car)
        session.run(2)
        for world in (server, *clients):
            parent, child = on(world, car, Transform), on(world, rider, Transform)
            gaps = film(
                session,
                lambda p=parent, c=child: c.render_translation - p.render_translation,
                0.2,
            )
            assert all(gap == pytest.approx((0, 1, 0)) for gap in gaps)


def test_attaching_and_losing_a_parent_keep_the_place_in_the_world():
    with play() as session:
        server = session.server
        parent, child = (server.spawn(ROCK, init=at(10, y, 0)) for y in (0, 2))
        above, below = parent.get(Transform), child.get(Transform)
        above.controller.rotation = Quaternion.from_yaw(math.pi / 2)
        below.controller.attach(parent)
        assert below.translation == pytest.approx((2, 0, 0))
        assert below.rotation.yaw() == pytest.approx(-math.pi / 2)
        session.step(2)
        for rotation in (below.world_rotation, below.render_rotation):
            assert rotation == pytest.approx(Quaternion())
        with pytest.raises(UsageError, match="its own ancestor"):
            above.controller.attach(child)
        above.controller.translation = (20, 0, 0)
        server.despawn(parent)
        assert below.parent is None
        assert below.translation == pytest.approx((20, 2, 0))


def test_a_child_may_arrive_before_its_parent():
    with play() as session:
        server, client = session.server, join(session)
        parent, child = server.spawn(ROCK, init=at(5, 0, 0)), server.spawn(
            ROCK, init=at(6, 0, 0)
        )
        child.get(Transform).controller.attach(parent)
        server.connections[client.id].filter = lambda entity: entity is not parent
        session.step(2)
        seen = on(client, child, Transform)
        assert (seen.is_placed, seen.render_translation) == (False, (1, 0, 0))
        server.connections[client.id].filter = None
        session.step(2)
        assert (seen.is_placed, seen.render_translation) == (True, (6, 0, 0))


def test_a_child_is_drawn_in_its_place_while_its_parent_is_despawned():
    with play(latency=0.05) as session:
        server, client = session.server, join(session)
        parent = server.spawn(ROCK, init=at(50, 0, 0))
        child = server.spawn(ROCK, init=at(51, 0, 0))
        child.get(Transform).controller.attach(parent)
        session.run(1)
        seen = on(client, child, Transform)
        server.despawn(parent)
        assert set(film(session, lambda: seen.render_translation)) == {(51, 0, 0)}


@pytest.mark.parametrize("role", ["server", "owner", "other"])
def test_when_drawn_waits_until_a_removed_entity_is_drawn_at_its_end(role):
    with play(latency=0.1, jitter=0.02, seed=2) as session:
        server, (owner, other) = session.server, join(session, 2)
        world = {"server": server, "owner": owner, "other": other}[role]
        rock = server.spawn(ROCK, owner=owner.id)
        truth = rock.get(Transform).controller
        session.run(1)
        seen, at_removal, at_cue = on(world, rock, Transform), [], []

        @server.before_tick.connect
        def fly(dt):
            if rock.alive:
                truth.translation += (1, 0, 0)
                if truth.translation.x == 20:
                    server.despawn(rock)

        @world.entity_removed.connect
        def burst_on_time(entity, why):
            at_removal.append(seen.render_translation.x)
            entity.when_drawn(lambda: at_cue.append(seen.render_translation.x))

        frames = film(session, lambda: (seen.render_translation.x, len(at_cue)), 2)
        assert at_removal[0] < 19.9 and at_cue == [20]
        assert all(cues == (x == 20) for x, cues in frames)


@pytest.mark.parametrize("role", ["host", "client"])
def test_when_drawn_waits_for_news_of_an_entity_that_stands_still(role):
    with play(latency=0.05, host_plays=True) as session:
        server, client = session.server, join(session)
        world = server if role == "host" else client
        mine = server.spawn(ROCK)
        session.run(1)
        waits = []

        @world.entity_removed.connect
        def explode(entity, why):
            entity.when_drawn(lambda: waits.append(world.view_time - then))

        then = (server.tick + 1) * server.dt
        server.before_tick.connect(lambda dt: server.despawn(mine))
        film(session, lambda: None)
        assert waits == [pytest.approx(FRAME / 2, abs=FRAME * 0.6)]


def test_when_drawn_is_dropped_in_a_replay_and_never_lost_to_a_close(monkeypatch):
    with play(latency=0.1) as session:
        client = join(session)
        player = session.server.spawn(PLAYER, owner=client.id)
        session.run(1)
        mover, cues, replaying = on(client, player, Mover).controller, [], []
        process = mover.process_input

        def process_and_cue(input, dt):
            process(input, dt)
            replaying.append(client.is_replaying)
            mover.entity.when_drawn(lambda: cues.append(None))

        monkeypatch.setattr(mover, "process_input", process_and_cue)
        player.get(Transform).controller.teleport((5, 0, 0))
        session.step(20)
        assert True in replaying and len(cues) < 20
        client.close()
        assert len(cues) == replaying.count(False) == 20
        mover.entity.when_drawn(cues.clear)
        assert cues == []
