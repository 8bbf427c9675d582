"""What a player fires is there at once, and the server's entity takes its place unseen."""

import math
from itertools import pairwise

import pytest

from autogen.cluster import Zone
from autogen.runtime import Removal, UsageError, limits
from tests.game.arena import SHOT_SPEED, Arena, move, x_of
from tests.game.builds import prop
from tests.game.prefabs import Transform, at, record

ARENA = Arena()
STEP = SHOT_SPEED / 30


class Range:
    """One player with a gun, and a log of what comes and goes on their client."""

    def __init__(self, arena=ARENA, client=None, x=0, **options):
        self.session = session = arena.play(**options)
        self.server = session.server
        self.client = session.connect(**client or {})
        self.walker = self.server.spawn("loner", owner=self.client.id, init=at(x, 0, 0))
        session.run_until(lambda: self.client.owned)
        session.run(1)
        self.truth = arena.legs(self.server, self.walker)
        self.mine = ARENA.legs(self.client, self.walker)
        self.added = record(self.client.entity_added)
        self.removed = record(self.client.entity_removed)
        self.spawned = record(self.server.entity_added)

    def fire(self, count=1, by="input"):
        if by == "input":
            self.mine.fire = count
        else:
            self.mine.throw(count)
        self.session.step()

    def steps_drawn(self, entity, ticks=60):
        """Return how far an entity is drawn to move in each of the next ticks."""
        places = []
        for _ in range(ticks):
            places.append(entity.get(Transform).render_translation.x)
            self.session.step()
        return [after - before for before, after in pairwise(places)]

    def assert_adopted(self):
        assert [e.id for e in self.added] == [e.id for e in self.spawned]
        assert all(self.client.entities[e.id] is e for e in self.added)
        assert set(self.client.entities) == set(self.server.entities)
        assert not self.removed


@pytest.mark.parametrize("is_plain", [False, True])
@pytest.mark.parametrize("by", ["input", "rpc"])
def test_a_shot_flies_at_once_and_is_adopted_without_a_jump(by, is_plain):
    game = Range()
    if is_plain:
        game.truth.launch = lambda init: game.server.spawn("shot", init=init)
    game.fire(by=by)
    (shot,) = game.added
    assert not game.spawned and x_of(shot) == pytest.approx(STEP)
    assert shot.has_controllers and not shot.get(ARENA.Flight).is_autonomous
    steps = game.steps_drawn(shot)
    game.assert_adopted()
    assert steps[:4] == pytest.approx([STEP] * 4)
    assert min(steps) > 0.4 * STEP and max(steps) < 1.5 * STEP
    assert steps[-1] == pytest.approx(STEP, rel=0.05)
    assert not shot.has_controllers and game.client.stats.corrections == 0


def test_adoption_keeps_the_course_of_a_shot_whose_speed_only_owners_are_sent():
    game = Range()
    game.mine.drag = game.truth.drag = 3.0
    game.fire()
    for tick in range(1, 13):
        assert x_of(game.added[0]) == pytest.approx(10 * (1 - 0.9**tick), abs=1e-3)
        game.session.step()
    game.assert_adopted()


def test_a_spawn_that_stands_still_blends_to_where_the_server_put_it():
    game = Range()
    game.mine.ammo = "mine"
    game.truth.launch = lambda init: game.server.spawn("mine", init=at(2, 0, 0))
    game.fire()
    steps = game.steps_drawn(game.added[0])
    game.assert_adopted()
    assert sum(steps) == pytest.approx(2) and 0 <= min(steps) <= max(steps) < 0.3
    assert not game.added[0].has_controllers


@pytest.mark.parametrize("ammo", ["mine", "shot", "loner"])
def test_a_spawn_that_the_server_gives_to_the_player_becomes_theirs(ammo):
    game = Range()
    place = at(20, 0, 0)
    game.mine.launch = lambda init: game.client.spawn_predicted(ammo, init=place)
    game.truth.launch = lambda init: game.server.spawn(
        ammo, owner=game.client.id, init=place
    )
    owners = record(game.client.owner_changed)
    game.fire()
    game.session.run(1)
    game.assert_adopted()
    (entity,) = game.added
    assert game.client.owned[1:] == (entity,) and owners == [(entity, None)]
    assert x_of(entity) == 20 and game.client.stats.corrections == 0
    if ammo == "loner":
        ARENA.legs(game.client, entity).push = 1
        game.session.run(1)
        assert x_of(entity) == pytest.approx(23, abs=0.01)
        assert 22 < x_of(game.spawned[0]) < 23 and game.client.stats.corrections == 0


@pytest.mark.parametrize("by", ["input", "rpc"])
def test_a_refused_shot_vanishes_after_one_round_trip(by):
    game = Range()
    game.truth.launch = lambda init: None
    game.fire(by=by)
    game.session.step(4)
    assert not game.removed
    game.session.step(5)
    assert game.removed == [(game.added[0], Removal.DESPAWNED)]
    assert set(game.client.entities) == {game.walker.id}


def test_a_replay_gets_the_same_shots_again():
    game = Range()
    launch, returned = game.mine.launch, []
    game.mine.launch = lambda init: returned.append(launch(init))
    move(game.walker, 0.5)
    game.session.step()
    game.fire(2)
    game.session.run(1)
    assert game.client.stats.corrections == 1 and returned == game.added * 2
    game.assert_adopted()


def test_a_shot_that_only_a_replay_fires_comes_from_the_server():
    game = Range()
    launch = game.mine.launch
    game.mine.launch = lambda init: x_of(game.mine.entity) and launch(init)
    move(game.walker, 0.5)
    game.session.step()
    game.fire()
    game.session.run_until(lambda: game.client.corrections)
    assert not game.added
    game.session.run(1)
    game.assert_adopted()


def test_unanswered_shots_are_bounded_in_number_and_lifetime():
    game = Range()
    game.session.link(game.client).to_server.intercept = lambda datagram: None
    game.mine.ammo = "mine"
    game.fire(200), game.fire(200)
    assert len(game.client.entities) == 1 + limits.MAX_PREDICTED_SPAWNS
    assert [e for e, _ in game.removed] == game.added[: -limits.MAX_PREDICTED_SPAWNS]
    game.session.run(limits.PREDICTED_SPAWN_SECONDS - 0.2)
    assert len(game.client.entities) == 1 + limits.MAX_PREDICTED_SPAWNS
    game.session.run(0.4)
    assert set(game.client.entities) == {game.walker.id}


@pytest.mark.parametrize("seed", range(3))
def test_volleys_on_a_bad_link_are_each_adopted_by_their_own(seed):
    game = Range(jitter=0.03, loss=0.2, duplication=0.1, reordering=0.1, seed=seed)
    marks = {}
    game.client.entity_added.connect(
        lambda entity: marks.update({entity: entity.get(ARENA.Flight).mark})
    )
    for volley in range(10):
        game.fire(3, by="rpc" if volley % 2 else "input")
        game.session.step(2)
    game.session.run(1.5)
    game.assert_adopted()
    assert [e.get(ARENA.Flight).mark for e in game.added] == [*marks.values()]
    assert [*marks.values()] == [0, 1, 2] * 10


def test_a_shot_that_bursts_at_once_is_still_one_object():
    game = Range()
    launch, bursts = game.truth.launch, []

    def burst_the_first(init):
        shot = launch(init)
        if len(game.spawned) <= 1 and not shot.get(ARENA.Flight).mark:
            shot.get(ARENA.Flight).controller.burst()
            game.server.despawn(shot)

    game.truth.launch = burst_the_first
    game.fire(2)
    first, second = game.added
    first.get(ARENA.Flight).burst_received.connect(lambda: bursts.append(first.id))
    game.session.run(1)
    assert game.added == [first, second] and bursts == [game.walker.id + 1]
    assert game.removed == [(first, Removal.DESPAWNED)]
    assert game.client.entities[game.walker.id + 2] is second


def test_a_shot_that_the_player_may_not_see_vanishes():
    game = Range()
    game.server.connections[game.client.id].filter = lambda entity: False
    game.fire()
    game.session.run(0.4)
    assert len(game.spawned) == 1
    assert game.removed == [(game.added[0], Removal.DESPAWNED)]


def test_a_shot_thrown_in_a_pause_waits_for_its_end():
    game = Range()
    game.server.paused = True
    game.session.run(0.5)
    game.fire(by="rpc")
    assert set(game.steps_drawn(game.added[0], 30)) == {0}
    game.assert_adopted()
    game.server.paused = False
    game.session.run(1)
    assert 20 < x_of(game.added[0]) < x_of(game.spawned[0])


def test_a_host_and_a_bot_spawn_the_real_thing():
    with ARENA.play(host_plays=True) as session:
        server, client = session.server, session.connect()
        owners = [server.id, server.add_bot().id]
        for x, owner in enumerate(owners):
            walker = server.spawn("loner", owner=owner, init=at(5 * x, 0, 0))
            ARENA.legs(server, walker).fire = 1
        session.step()
        assert [x_of(e.entity) for e in server.each(ARENA.Flight)] == [1, 6]
        session.run(0.5)
        assert set(client.entities) == set(server.entities)


def test_a_shot_is_adopted_across_a_version_patch():
    game = Range(
        Arena(prop("Extra")), {"prefabs": ARENA.prefabs, "version": 1}, version=2
    )
    game.fire(2)
    steps = game.steps_drawn(game.added[0])
    game.assert_adopted()
    assert min(steps) > 0.4 * STEP and max(steps) < 1.5 * STEP


def test_shots_refused_during_a_move_between_servers_do_not_linger():
    zones = [Zone("west", x=(-math.inf, 0)), Zone("east", x=(0, math.inf))]
    game = Range(zones=zones, x=-2, latency=0.05)
    game.mine.launch = lambda init: game.client.spawn_predicted("mine")
    east = game.session.servers["east"]
    game.mine.push = 1
    predict = game.mine.predict_throw
    # Only the client fires, and it stops as it leaves the first server.
    game.mine.predict_throw = lambda count: predict(not east.connections)
    game.session.run_until(lambda: east.connections)
    game.session.run(1)
    assert len(game.added) > 20 and set(game.client.entities) == {game.walker.id}


@pytest.mark.parametrize("when", ["waiting", "before", "init", "added", "step"])
def test_closing_the_client_leaves_no_shot_behind(when):
    game = Range()
    client = game.client
    if when == "before":
        game.mine.launch = lambda init: (client.close(), client.spawn_predicted("shot"))
    elif when == "init":
        game.mine.aim = lambda mark: lambda entity: client.close()
    elif when == "added":
        client.entity_added.connect(lambda entity: client.close())
    game.fire()
    if when == "step":
        flight = game.added[0].get(ARENA.Flight).controller
        flight.on_unowned_step = lambda dt: client.close()
        game.session.step()
    client.close()
    game.session.run(0.5)
    assert not client.entities and not any(e.alive for e in game.added)
    assert game.removed[1:] == [(e, Removal.DISCONNECTED) for e in game.added]


def test_a_spawn_outside_a_step_is_refused():
    with pytest.raises(UsageError, match="belongs in process_input"):
        Range().client.spawn_predicted("shot")
