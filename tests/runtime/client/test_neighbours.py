"""A client predicts what is near its player, in one replay with what the player owns."""

import math
from itertools import pairwise

import pytest

from autogen.cluster import Zone
from autogen.runtime import PredictionHooks, Prefab, Removal, Role
from autogen.testing import Session, snapshot
from tests.game.arena import WALK_SPEED, Arena, move, x_of
from tests.game.builds import net_input, prop
from tests.game.prefabs import Transform, at, capture, on, record

ARENA = Arena()
Walker = ARENA.Walker
STEP = WALK_SPEED / 30


class Pair:
    """Two players with a walker each. `seen` is the second's walker on the first's client."""

    def __init__(self, gap=4, arena=ARENA, client=None, x=0, **options):
        self.session = session = arena.play(**options)
        self.server = server = session.server
        self.clients = [
            session.connect(**client or {}),
            session.connect(**client or {}),
        ]
        self.client = self.clients[0]
        self.walkers = [
            server.spawn("walker", owner=each.id, init=at(x + index * gap, 0, 0))
            for index, each in enumerate(self.clients)
        ]
        session.run_until(lambda: all(len(c.entities) == 2 for c in self.clients))
        session.run(1.5)
        self.legs = list(map(ARENA.legs, self.clients, self.walkers))
        self.other = self.walkers[1]
        self.seen = self.client.entities[self.other.id]

    def steps_drawn(self, ticks):
        places = []
        for _ in range(ticks):
            places.append(self.seen.get(Transform).render_translation.x)
            self.session.step()
        return [after - before for before, after in pairwise(places)]

    def assert_at_rest_as_on_the_server(self):
        for legs in self.legs:
            legs.push = 0
        self.session.run(2)
        for client in self.clients:
            for id, entity in client.entities.items():
                truth = x_of(self.server.entities[id])
                drawn = entity.get(Transform).render_translation.x
                assert (x_of(entity), drawn) == pytest.approx((truth, truth), abs=0.01)


def follow_steps(entity):
    """Return a function that says whether `steps_changed` has told of the present value."""
    walker = entity.get(Walker)
    heard = record(walker.steps_changed)
    return lambda: heard[-1] == walker.steps


@pytest.mark.parametrize(
    "link", [{}, {"jitter": 0.02, "loss": 0.1, "reordering": 0.1}], ids=["clean", "bad"]
)
def test_two_walkers_push_each_other_where_the_server_has_them(link):
    game = Pair(**link)
    game.legs[0].push, game.legs[1].push = 1, -0.5
    gaps = []
    for _ in range(90):
        game.session.step()
        for client in game.clients:
            first, second = (x_of(client.entities[e.id]) for e in game.walkers)
            gaps.append(second - first)
    assert min(gaps) > 0.85 and gaps[-1] == pytest.approx(1, abs=0.11)
    assert x_of(game.walkers[0]) > 4, "the stronger one has pushed the other back"
    game.assert_at_rest_as_on_the_server()


def test_a_steady_push_is_predicted_exactly():
    game = Pair(gap=2)
    game.legs[0].push = 1
    truth, seen = {}, {}
    for _ in range(60):
        game.session.step()
        truth[on(game.server, game.walkers[0], Walker).steps] = x_of(game.other)
        seen[game.legs[0].steps] = x_of(game.seen)
    both = truth.keys() & seen.keys()
    assert len(both) > 50 and all(truth[step] == seen[step] for step in both)
    assert x_of(game.other) > 6 and game.client.stats.corrections == 0


def test_a_ball_that_nobody_owns_rolls_as_soon_as_it_is_kicked():
    game = Pair(gap=-3)

    def init(entity):
        move(entity, 2)
        entity.get(ARENA.Flight).controller.drag = 4

    ball = game.server.spawn("ball", init=init)
    game.session.run(1)
    game.legs[0].push = 1
    game.session.run_until(lambda: x_of(game.client.entities[ball.id]) > 2)
    assert x_of(ball) == 2
    game.legs[0].push = 0
    truth, seen = {}, [{}, {}]
    for _ in range(40):
        game.session.step()
        steps = on(game.server, game.walkers[0], Walker).steps
        truth[steps] = x_of(ball)
        for places, client in zip(seen, game.clients, strict=True):
            steps = on(client, game.walkers[0], Walker).steps
            places[steps] = x_of(client.entities[ball.id])
    both = sorted(truth.keys() & seen[0].keys())
    assert len(both) > 30 and all(truth[step] == seen[0][step] for step in both)
    assert all(truth[step] == seen[1][step] for step in both[15:])
    assert x_of(ball) > 3
    game.assert_at_rest_as_on_the_server()


def test_only_near_players_get_predictable_private_values_and_nobody_the_rest():
    game = Pair()
    far = game.session.connect()
    game.server.spawn("walker", owner=far.id, init=at(50, 0, 0))
    loner = game.server.spawn("loner", owner=game.clients[1].id, init=at(-3, 0, 0))
    near_wire, far_wire = (
        capture(game.session.link(each).to_client) for each in (game.client, far)
    )
    truth = ARENA.legs(game.server, game.other)
    truth.motto, truth.secret = "<motto>", "<secret>"
    ARENA.legs(game.server, loner).motto = "<alone>"
    game.session.run(1)
    assert game.seen.get(Walker).controller.motto == "<motto>"
    assert b"<secret>" not in b"".join(near_wire + far_wire)
    assert b"<alone>" not in b"".join(near_wire + far_wire)
    assert b"<motto>" not in b"".join(far_wire)
    assert not far.entities[game.other.id].has_controllers
    assert not game.client.entities[loner.id].has_controllers

    game.server.connections[game.client.id].filter = lambda entity: False
    truth.motto = "<hidden>"
    game.session.run(0.5)
    assert b"<hidden>" not in b"".join(near_wire)


def test_a_neighbour_is_not_the_players_and_its_errors_are_no_corrections():
    game = Pair(gap=6)
    walker = game.seen.get(Walker)
    assert game.seen.has_controllers and game.seen.role is Role.CLIENT
    assert not (walker.is_autonomous or walker.controller.is_autonomous)
    assert game.seen not in game.client.owned
    for tick in range(30):
        game.legs[1].push = (-1) ** (tick // 3)
        move(game.other, 0.01)
        game.session.step()
    assert game.client.stats.corrections == 0 and not game.client.corrections
    game.assert_at_rest_as_on_the_server()


def test_a_neighbours_rpcs_and_spawns_do_nothing():
    game = Pair()
    game.seen.get(Walker).controller.is_noisy = True
    shouts = record(ARENA.legs(game.server, game.other).shout_received)
    added = record(game.client.entity_added)
    game.legs[1].fire = 1
    game.session.run(1)
    assert [entity.id for entity in added] == [game.other.id + 1]
    assert not shouts and not game.server.connections[game.client.id].stats.drops


def test_a_neighbour_replays_the_state_that_its_hooks_save():
    class Counter(ARENA.Legs, PredictionHooks):
        count = 0

        def process_input(self, input, dt):
            super().process_input(input, dt)
            self.count += 1

        def on_save_prediction(self):
            return self.count

        def on_restore_prediction(self, state):
            self.count = state

    arena = Arena()
    legs = Walker.configure(controller=Counter)
    arena.prefabs = [Prefab("walker", Transform, legs, predict_within=8)]
    game = Pair(arena=arena)
    controller = game.seen.get(Walker).controller
    before = controller.count
    for tick in range(30):
        game.legs[1].push = (-1) ** tick
        game.session.step()
    assert controller.count - before == 30


@pytest.mark.parametrize("start, push", [(12, -1), (6, 1)], ids=["enters", "leaves"])
def test_a_neighbour_enters_and_leaves_without_a_lurch(start, push):
    game = Pair(gap=start)
    assert game.seen.has_controllers == (push > 0)
    is_told, scores = follow_steps(game.seen), record(
        game.seen.get(Walker).score_changed
    )
    game.legs[1].push = push
    game.session.run(0.8)
    steps = []
    for score in range(1, 5):
        ARENA.legs(game.server, game.other).score = score
        steps += [step * push for step in game.steps_drawn(16)]
        assert is_told()
    assert min(steps) > 0.4 * STEP and max(steps) < 1.6 * STEP
    assert game.seen.has_controllers == (push < 0) and scores == [1, 2, 3, 4]
    game.assert_at_rest_as_on_the_server()


@pytest.mark.parametrize("to", ["viewer", "third", "nobody"])
def test_a_neighbour_changes_its_owner_without_a_jump(to):
    game = Pair(gap=2)
    third = game.session.connect()
    is_told = follow_steps(game.seen)
    game.legs[1].push = 1
    game.session.run(0.7)
    owner = {"viewer": game.client.id, "third": third.id, "nobody": None}[to]
    game.server.set_owner(game.other, owner)
    assert max(map(abs, game.steps_drawn(60))) < 2 * STEP
    assert game.seen.owner == owner and is_told()
    assert game.seen.has_controllers == (to != "nobody")
    assert game.seen.get(Walker).is_autonomous == (to == "viewer")
    game.assert_at_rest_as_on_the_server()


def test_a_walker_that_is_given_away_becomes_a_neighbour_without_a_jump():
    game = Pair(gap=2)
    game.server.set_owner(game.other, game.client.id)
    game.session.run(1)
    ARENA.legs(game.client, game.other).push = 1
    game.session.run(0.7)
    game.server.set_owner(game.other, game.clients[1].id)
    assert max(map(abs, game.steps_drawn(60))) < 2 * STEP
    assert game.seen.has_controllers and game.seen not in game.client.owned
    game.assert_at_rest_as_on_the_server()


@pytest.mark.parametrize("reason", [Removal.DESPAWNED, Removal.OUT_OF_INTEREST])
def test_a_neighbour_is_removed_with_the_servers_last_values(reason):
    game = Pair()
    game.legs[1].push = 1
    is_told, last = follow_steps(game.seen), []
    walker, truth = game.seen.get(Walker), ARENA.legs(game.server, game.other)
    game.client.entity_removed.connect(
        lambda entity, why: last.append((why, x_of(entity), walker.steps, walker.score))
    )
    game.session.run(0.5)
    if reason is Removal.DESPAWNED:
        truth.score = 7
    expected = reason, x_of(game.other), truth.steps, truth.score
    if reason is Removal.DESPAWNED:
        game.server.despawn(game.other)
    else:
        game.server.connections[game.client.id].filter = lambda entity: False
    game.session.run(0.5)
    assert last == [expected] and is_told()


def test_a_pause_stops_a_neighbour_where_the_server_has_it():
    game = Pair(gap=2)
    game.legs[1].push = 1
    game.session.run(0.7)
    game.server.paused = True
    assert max(map(abs, game.steps_drawn(60))) < 2 * STEP
    assert snapshot(game.client) == snapshot(game.server)
    assert set(game.steps_drawn(5)) == {0}
    game.server.paused = False
    assert max(map(abs, game.steps_drawn(30))) < 2 * STEP
    assert game.seen.has_controllers
    game.assert_at_rest_as_on_the_server()


def test_a_neighbour_whose_player_goes_silent_is_no_longer_predicted():
    game = Pair(gap=2)
    game.legs[1].push = 1
    game.session.run(0.5)
    game.session.kill(game.clients[1])
    game.session.run(1)
    assert not game.seen.has_controllers and x_of(game.seen) == x_of(game.other)


def test_neighbours_push_across_a_version_patch():
    newer = Arena(net_input("Gear") + prop("Extra", IsPredictable="true"))
    older = {"prefabs": ARENA.prefabs, "version": 1}
    game = Pair(gap=2, arena=newer, client=older, version=2)
    game.legs[1].push = -1
    game.session.run(2)
    assert x_of(game.seen) < x_of(game.other) - 2 * STEP < -3
    assert x_of(game.seen) - x_of(game.legs[0].entity) == pytest.approx(1, abs=0.11)
    game.assert_at_rest_as_on_the_server()


def test_neighbours_are_predicted_again_after_a_move_between_servers():
    zones = [Zone("west", x=(-math.inf, 0)), Zone("east", x=(0, math.inf))]
    game = Pair(gap=3, x=-6, zones=zones, latency=0.05, interest_radius=40)
    removed = record(game.client.entity_removed)
    game.legs[0].push = game.legs[1].push = 1
    game.session.run(0.5)
    # Nothing arrives for a few ticks of a move, so whatever is watched must catch up.
    assert max(map(abs, game.steps_drawn(180))) < 6 * STEP
    game.server = game.session.servers["east"]
    assert len(game.server.connections) == 2
    assert game.seen.has_controllers and not removed
    game.assert_at_rest_as_on_the_server()


@pytest.mark.parametrize("loss", [0, 0.2])
def test_two_owned_entities_that_push_each_other_settle_after_one_nudge(loss):
    with Session(ARENA.prefabs, latency=0.1, loss=loss) as session:
        server, client = session.server, session.connect()
        pair = [
            server.spawn("loner", owner=client.id, init=at(x, 0, 0)) for x in (0, 2)
        ]
        session.run_until(lambda: len(client.owned) == 2)
        first, second = (ARENA.legs(client, each) for each in pair)
        first.push, second.push = 1, -0.4
        session.run(2)
        assert client.stats.corrections == 0
        move(pair[0], 0.3)
        session.run(3)
        assert sorted(each.entity_id for each in client.corrections) == [1, 2]
        assert x_of(second.entity) - x_of(first.entity) == pytest.approx(1, abs=1e-4)
