"""What is drawn when the server moves, gives away, or attaches an entity."""

import pytest

from autogen.runtime import Prefab
from autogen.runtime.stats import Correction, Difference
from autogen.testing import Session
from tests.game.builds import build, field, net_input, prop, struct
from tests.game.prefabs import ROCK, Transform, at, on

GAME = build(Cart=net_input("Push"))


class Rolling(GAME.CartController):
    def process_input(self, input, dt):
        self.entity.get(Transform).controller.translation += (15 * dt, 0, 0)


class Standing(GAME.CartController):
    def process_input(self, input, dt):
        for other in self.world.each(Transform):
            if other.entity.prefab is ROCK:
                self.entity.get(Transform).controller.translation = other.translation


def cart(controller=None):
    return Prefab("cart", Transform, GAME.Cart.configure(controller=controller))


def film(session, seconds):
    for _ in range(round(seconds * 60)):
        session.frame(1 / 60)


@pytest.mark.parametrize("latency", [0, 0.125])
def test_a_change_of_owner_is_blended_on_every_screen(latency):
    with Session(
        [cart(Rolling)], latency=latency, jitter=latency / 6, seed=1
    ) as session:
        old, new, bystander = (session.connect() for _ in range(3))
        entity = session.server.spawn("cart", owner=old.id)
        film(session, 2)
        trace = session.trace(entity)
        session.server.set_owner(entity, new.id)
        film(session, 3)
        assert max(trace[each].largest_jump for each in (old, new, bystander)) <= 0.6
        first, second = (
            on(c, entity, Transform).render_translation for c in (old, bystander)
        )
        assert first.distance(second) < 0.8


def test_an_owner_who_hears_late_that_it_has_lost_an_entity_sees_no_jump():
    with Session([cart(Rolling)], latency=0.125) as session:
        old = session.connect()
        entity = session.server.spawn("cart", owner=old.id)
        bot = session.server.add_bot()
        film(session, 2)
        trace, stream = session.trace(entity), old._loop_.link.endpoint.incoming
        stream.next_message = (
            lambda: None
        )  # As if the message were lost again and again.
        session.server.set_owner(entity, bot.id)
        film(session, 0.7)
        del stream.next_message
        session.server.spawn("cart")  # Its segment makes the client read on.
        film(session, 2)
        assert not old.owned and trace[old].largest_jump <= 0.3


def test_an_owner_glides_when_the_server_moves_it_in_every_tick():
    with Session([cart()], latency=0.06, jitter=0.02, loss=0.02, seed=1) as session:
        client = session.connect()
        entity = session.server.spawn("cart", owner=client.id)
        truth = entity.get(Transform).controller

        @session.server.before_tick.connect
        def convey(dt):
            truth.translation += (0, 3 * dt, 0)

        film(session, 3)
        trace = session.trace(entity, moved_by_server=True)
        film(session, 5)
        assert trace[client].uneven < 0.01
        assert "in every tick" in str(client.corrections[-1])


def test_a_spectator_who_runs_out_of_states_waits_and_does_not_jump():
    with Session([cart(Rolling)], latency=0.05) as session:
        owner, spectator = session.connect(), session.connect()
        entity = session.server.spawn("cart", owner=owner.id)
        film(session, 2)
        trace, lane = session.trace(entity), session.link(spectator).to_client
        film(session, 0.5)
        lane.intercept = lambda datagram: None
        film(session, 0.2)
        lane.intercept = None
        film(session, 1)
        assert trace[spectator].uneven > 0
        assert trace[spectator].largest_jump < 0.3


def test_a_player_who_reads_a_rounded_value_is_not_corrected():
    with Session([cart(Standing), ROCK], latency=0.05) as session:
        client, lift = session.connect(), session.server.spawn(ROCK).get(Transform)
        session.server.spawn("cart", owner=client.id)

        @session.server.before_tick.connect
        def rise(dt):
            lift.controller.translation += (0, 0, 0.13)

        film(session, 2)
        before = client.stats.corrections
        film(session, 3)
        assert client.stats.corrections == before


def test_a_host_never_draws_a_new_entity_before_it_was_placed():
    with Session([ROCK], host_plays=True) as session:
        rock = session.server.spawn(ROCK).get(Transform)
        rock.controller.translation = (100, 0, 0)
        for _ in range(12):
            assert rock.render_translation == (100, 0, 0)
            session.frame(1 / 120)


@pytest.mark.parametrize("ending", ["detach", "despawn", "setting"])
def test_ancestors_are_in_interest_for_as_long_as_a_child_is(ending):
    with Session([ROCK], interest_radius=30) as session:
        client, server = session.connect(), session.server
        ship, mast, beacon, crate = (
            server.spawn(ROCK, init=at(500, 0, 0)) for _ in range(4)
        )
        beacon.always_relevant = True
        for child, parent in (mast, ship), (crate, ship), (beacon, mast):
            child.get(Transform).controller.attach(parent)
        session.step(3)
        assert set(client.entities) == {ship.id, mast.id, beacon.id}
        if ending == "detach":
            beacon.get(Transform).controller.detach()
        elif ending == "despawn":
            server.despawn(beacon)
        else:
            beacon.always_relevant = False
        session.step(3)
        assert set(client.entities) == ({beacon.id} if ending == "detach" else set())


def ship_with(server, beacons):
    ship, crate, *flags = (server.spawn(ROCK) for _ in range(2 + beacons))
    for child in crate, *flags:
        child.always_relevant = child is not crate
        child.get(Transform).controller.attach(ship)
    return ship, crate, flags


def test_cargo_travels_with_a_parent_that_another_child_makes_relevant():
    with Session([ROCK], interest_radius=30) as session:
        here, there, server = session.connect(), session.connect(), session.server
        server.spawn(ROCK, owner=here.id)
        server.spawn(ROCK, owner=there.id, init=at(500, 0, 0))
        ship, crate, _ = ship_with(server, beacons=1)
        session.step(3)
        assert crate.id in here.entities and crate.id not in there.entities
        ship.get(Transform).controller.translation = (500, 0, 0)
        session.step(3)
        assert crate.id in there.entities and crate.id not in here.entities


def test_a_parent_leaves_interest_when_its_relevant_children_go_in_one_tick():
    with Session([ROCK], interest_radius=30) as session:
        client = session.connect()
        ship, _, flags = ship_with(session.server, beacons=2)
        session.step(3)
        assert ship.id in client.entities
        for flag in flags:
            flag.get(Transform).controller.detach()
        session.step(3)
        assert set(client.entities) == {flag.id for flag in flags}


def test_a_correction_prints_its_first_difference_in_one_short_line():
    item = build(
        struct("Item", field("Size"), field("Label", "string")), Bag=prop("A")
    ).Item
    bag = (item(),) * 200
    changed = (*bag[:7], item(label="x\n" * 99), *bag[8:])
    others = [Difference("Bag.b", 1.0, 2.0)] * 30
    text = str(
        Correction(9, 4, (Difference("Bag.items", bag, changed), *others), 3, "luck")
    )
    assert text.startswith(
        "tick 9, entity 4: Bag.items[7].label was predicted as '' and is 'x\\n"
    )
    assert text.endswith(", and 30 more (3 replayed). Likely cause: luck")
    assert len(text) < 200 and "\n" not in text


def test_a_spawn_that_an_older_client_skips_does_not_adopt_anothers():
    class Shooter(GAME.CartController):
        has_fired = False

        def process_input(self, input, dt):
            if not self.has_fired:
                self.has_fired = True
                self.world.spawn_predicted("spark" if self.is_authority else "rock")
                if self.is_authority:
                    self.world.after_tick.connect(self.drop_a_rock)

        def drop_a_rock(self, dt):
            self.world.after_tick.disconnect(self.drop_a_rock)
            self.world.spawn("rock")

    prefabs = [cart(Shooter), ROCK]
    with Session([*prefabs, Prefab("spark")], latency=0.05, version=2) as session:
        client = session.connect(prefabs=prefabs, version=1)
        # Without an answer in between, only the id tells the two spawns apart.
        client._loop_.outbox.await_spawns = lambda serial: None
        session.server.spawn("cart", owner=client.id)
        session.run_until(lambda: len(client.entities) == 2)
        [_, predicted] = client.entities.values()
        session.run(4)
        assert not predicted.alive and len(client.entities) == 2
