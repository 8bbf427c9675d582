"""Bulk writes that need more than encoding."""

import io

import pytest

from autogen.columns import Columns
from autogen.runtime import Prefab, wire
from autogen.testing import Session
from tests.columns.flock import BIRD, Bird
from tests.game.builds import build, prop
from tests.game.prefabs import Transform, at, on


def test_a_recording_has_a_private_value():
    file = io.BytesIO()
    with Session([BIRD], record=file) as session:
        columns, _ = Columns(session.server, BIRD), session.server.spawn(BIRD)
        session.run(0.2)
        columns.write(Bird, "plan", int.from_bytes(b"plot", "little"))
        session.run(0.2)
    assert b"plot" in file.getvalue()


def test_a_player_who_gains_the_entity_after_the_write_shares_its_rounding():
    with Session([BIRD]) as session:
        server, client = session.server, session.connect()
        columns, bird = Columns(server, BIRD), server.spawn(BIRD)
        session.run(0.2)
        columns.write(Transform, "translation", (0.1, 0, 0))
        server.set_owner(bird, client.id)
        session.run(0.2)
        seen = on(client, bird, Transform).translation
        assert bird.get(Transform).translation == seen


def test_what_clients_predict_is_rounded_as_it_is_sent():
    game = build(Ball=prop("Spin", IsPredictable="true"))

    class Rolling(game.BallController):
        def on_unowned_step(self, dt):
            pass

    ball = game.Ball.configure(controller=Rolling)
    prefab = Prefab("ball", Transform, ball, predict_within=5)
    with Session([prefab]) as session:
        columns, _ = Columns(session.server, prefab), session.server.spawn(prefab)
        columns.write(game.Ball, "spin", 0.1)
        session.step()
        assert columns.read(game.Ball, "spin").tolist() == [wire.FLOAT.round(0.1)]


@pytest.fixture
def field():
    """A spectator at the origin, a bird there, and two far away."""
    with Session([BIRD], interest_radius=20) as session:
        server, client = session.server, session.connect()
        server.connections[client.id].viewpoint = (0, 0, 0)
        columns = Columns(server, BIRD)
        for x in 0, 500, 500:
            server.spawn(BIRD, init=at(x, 0, 0))
        session.run(0.2)
        yield session, client, columns


def test_interest_follows_a_new_parent(field):
    session, client, columns = field
    near, far, _ = columns.entities
    columns.write(Transform, "parent_entity_id", far.id, where=[0])
    session.run(0.2)
    assert near.id not in client.entities


def test_children_follow_a_parent_that_is_everywhere_for_anothers_sake(field):
    session, client, columns = field
    beacon, root, child = columns.entities
    beacon.always_relevant = True
    for each in beacon, child:
        each.get(Transform).controller.attach(root)
    session.run(0.2)
    assert child.id not in client.entities
    columns.write(Transform, "translation", (0, 0, 0), where=[1])
    session.run(0.2)
    assert child.id in client.entities
