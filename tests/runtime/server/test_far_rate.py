"""Far entities at a lower rate."""

from itertools import pairwise

import pytest

from autogen.runtime import Prefab, Server
from autogen.testing import Session, snapshot
from tests.game.builds import build, rpc
from tests.game.prefabs import ROCK, Transform, at, on


class Field:
    """A spectator at the origin, and rocks that go north."""

    def __init__(self, xs, prefab=ROCK, **settings):
        self.session = session = Session([prefab], interest_radius=200, **settings)
        self.client = session.connect()
        session.server.connections[self.client.id].viewpoint = (50, 50, 0)
        self.rocks = [session.server.spawn(prefab, init=at(x, 10, 0)) for x in xs]
        self.is_moving = True
        session.server.before_tick.connect(self.move)
        session.run(2)

    def move(self, dt):
        for rock in self.rocks if self.is_moving else ():
            rock.get(Transform).controller.translation += (0, 6 * dt, 0)

    def film(self, seconds):
        for _ in range(round(seconds * 60)):
            self.session.frame(1 / 60)


@pytest.mark.parametrize("every", [2, 3, 4])
def test_a_far_entity_comes_less_often_and_is_drawn_as_evenly(every):
    field = Field([50, 220], far_radius=20, far_every=every, latency=0.05)
    heard = {rock: [] for rock in field.rocks}
    for rock, places in heard.items():
        on(field.client, rock, Transform).translation_changed.connect(places.append)
    traces = [field.session.trace(rock) for rock in field.rocks]
    field.film(4)
    assert [len(each) for each in heard.values()] == [120, 120 // every]
    for trace in traces:
        assert trace[field.client].uneven == 0
        assert trace[field.client].largest_jump == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("phase", range(4))
def test_a_far_entity_stops_where_it_should_without_a_jump(phase):
    field = Field([220], far_radius=20, far_every=4, latency=0.05)
    trace = field.session.trace(field.rocks[0])
    field.film(1 + phase / 30)
    field.is_moving = False
    field.film(0.5)
    assert snapshot(field.client) == snapshot(field.session.server)
    assert trace[field.client].largest_jump < 0.11


@pytest.mark.parametrize("phase", range(4))
def test_a_far_entity_sets_off_without_a_dash(phase):
    field = Field([220], far_radius=20, far_every=4, latency=0.05)
    field.is_moving = False
    field.film(1 + phase / 30)
    trace = field.session.trace(field.rocks[0])
    field.is_moving = True
    field.film(0.6)
    assert 0.09 < trace[field.client].largest_jump < 0.11


def test_a_far_entitys_reliable_calls_do_not_shake_it():
    game = build(Horn=rpc("Honk", source="Authority", to="Client", IsReliable="true"))
    car = Prefab("car", Transform, game.Horn)
    field = Field([220], car, far_radius=20, far_every=4, latency=0.05)
    trace = field.session.trace(field.rocks[0])
    for _ in range(8):
        field.rocks[0].get(game.Horn).controller.honk()
        field.film(5 / 30)
    assert trace[field.client].uneven == 0
    assert trace[field.client].largest_jump == pytest.approx(0.1, abs=0.01)


def test_it_saves_most_of_the_far_entities_bytes():
    def sent(**settings):
        field = Field([220] * 40, **settings)
        with field.session.server.measure() as traffic:
            field.session.run(1)
        return traffic.components.total()

    assert sent(far_radius=20) == sent() / 3


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"far_radius": 5}, "needs an interest_radius"),
        ({"far_radius": 50, "interest_radius": 40}, "0 to 40"),
        ({"far_every": 5}, "from 2 to 4"),
        ({"far_every": 2.5}, "from 2 to 4"),
    ],
)
def test_a_bad_setting_is_refused(settings, words):
    with pytest.raises(ValueError, match=words):
        Server([ROCK], **settings)


@pytest.mark.parametrize("every", [2, 4])
def test_a_far_entity_catches_up_after_a_loss_without_a_jump(every):
    field = Field([220], far_radius=20, far_every=every, latency=0.05, loss=0.1, seed=2)
    trace = field.session.trace(field.rocks[0])
    field.film(15)
    seen = [each.position.y for each in trace[field.client].samples]
    steps = [after - before for before, after in pairwise(seen)]
    assert min(steps) >= -1e-6 and max(steps) < 0.17
    assert sum(steps) == pytest.approx(6 * 15, abs=1.5)
