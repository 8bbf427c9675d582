"""`drawn_transforms` against each entity's own `render_transform`."""

from io import BytesIO
from random import Random

import numpy as np
import pytest

from autogen.columns import drawn_transforms
from autogen.runtime import Playback, Prefab, Quaternion, Server
from autogen.testing import Session
from tests.game.prefabs import BOOK, PLAYER, ROCK, Transform, at


class Hovering(Transform):
    @property
    def render_transform(self):
        return super().render_transform._replace(scale=9.0)


KITE = Prefab("kite", Hovering)


def one_by_one(world):
    return {
        each.entity.id: [*pose.translation, *pose.rotation, pose.scale]
        for each in world.each(Transform)
        if (pose := each.render_transform)
    }


def film(draw, seed, frame, **link):
    """Return what a client draws in each frame of a seeded game."""
    random, frames = Random(seed), []
    with Session([ROCK, KITE, PLAYER, BOOK], seed=seed, **link) as session:
        server, client = session.server, session.connect(context=[])
        server.context = []
        server.spawn(BOOK), server.spawn(KITE), server.spawn(PLAYER, owner=client.id)
        rocks = [server.spawn(ROCK, init=at(n, 0, 0)) for n in range(12)]

        @server.before_tick.connect
        def play(dt):
            for rock in rocks[:8]:
                placing = rock.get(Transform).controller
                placing.translation += (0.3, random.random(), 0)
                if random.random() < 0.7:
                    turn = Quaternion.from_yaw(random.uniform(-4, 4) ** 3)
                    placing.rotation = turn
            rock, roll = random.choice(rocks[1:]), random.randrange(40)
            placing = rock.get(Transform).controller
            if roll == 0:
                placing.teleport((random.uniform(0, 50), 0, 0))
            elif roll == 1:
                placing.attach(rocks[0])
            elif roll in (2, 3, 4):
                placing.detach()
            elif roll == 5:
                server.set_owner(rock, None if rock.owner else client.id)
            elif roll == 6:
                placing.scale = random.uniform(1, 2)
            elif roll == 7:
                rocks[rocks.index(rock)] = server.spawn(ROCK)
                server.despawn(rock)

        for _ in range(round(12 / frame)):
            session.frame(frame)
            frames.append(draw(client))
    return frames


def in_bulk(world):
    ids, poses = drawn_transforms(world)
    return dict(zip(ids.tolist(), poses.tolist(), strict=True))


@pytest.mark.parametrize(
    ("frame", "link"),
    [
        (1 / 60, {"latency": 0.05}),
        (1 / 50, {"latency": 0.06, "jitter": 0.04, "loss": 0.15, "burst": 3}),
        (1 / 12, {"latency": 0.05, "loss": 0.05}),
        (1 / 40, {"latency": 0.15, "tick_rate": 120}),
    ],
)
def test_the_array_has_what_each_entity_would_be_drawn_at(frame, link):
    expected, got = (film(draw, 4, frame, **link) for draw in (one_by_one, in_bulk))
    assert len(expected[-1]) == 14
    for single, bulk in zip(expected, got, strict=True):
        assert list(bulk) == list(single)
        np.testing.assert_allclose(
            list(bulk.values()), list(single.values()), atol=1e-9
        )


def test_a_playback_is_drawn_alike_after_each_seek():
    bird, file = Prefab("bird", Transform.configure(compact_updates=True)), BytesIO()
    with Server([bird], record=file) as server:
        birds = [server.spawn(bird).get(Transform).controller for _ in range(200)]
        for tick in range(90):
            for each in birds:
                each.translation += (1, 0, 0)
                each.rotation = Quaternion.from_yaw(tick / 10)
            server.update(server.dt)
    with Playback([bird], file) as playback:
        for tick in range(80, 10, -8):
            playback.seek(tick / 30)
            for _ in range(5):
                playback.update(1 / 60)
                bulk, single = in_bulk(playback), one_by_one(playback)
                np.testing.assert_allclose(
                    [bulk[id] for id in single], list(single.values()), atol=1e-6
                )


def test_plain_entities_are_not_asked_one_by_one(monkeypatch):
    with Session([ROCK], latency=0.05, loss=0.05) as session:
        client = session.connect()
        rock = session.server.spawn(ROCK).get(Transform).controller
        for tick in range(90):
            if tick == 30:
                monkeypatch.setattr(Transform, "interpolated", None)
            rock.translation += (1, 0, 0)
            session.step()
            _, poses = drawn_transforms(client)
        assert 80 < poses[0, 0] < 89


def test_a_server_and_an_empty_world_are_drawn_too():
    with Session([ROCK]) as session:
        assert [each.shape for each in drawn_transforms(session.server)] == [
            (0,),
            (0, 8),
        ]
        rock = session.server.spawn(ROCK, init=at(1, 2, 3))
        assert in_bulk(session.server) == {rock.id: [1, 2, 3, 0, 0, 0, 1, 1]}
