"""Random play on a bad link, checked at every tick against a plain model.

The model is a dict of values for each entity, copied at the end of each tick, and a
list of the calls made. A second game predicts neighbours and spawns, and pauses. A third,
in `container_model.py`, edits containers.
AUTOGEN_MODEL_SEEDS=1000 runs the long mode.
"""

import os
from collections import defaultdict

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autogen.columns import Columns
from autogen.runtime import Prefab, Removal, ReplicationHooks, limits
from autogen.testing import snapshot
from tests.game.arena import Arena, move, x_of
from tests.game.behaviour import LedgerController
from tests.game.generated.lab import Item
from tests.game.market import Market
from tests.game.prefabs import Ledger, Transform, at, play
from tests.runtime.container_model import ContainerGame
from tests.sizes import size

PUBLIC = ("level", "label", "slots", "items", "pages")
PRIVATE = ("secret", "notes")
RADIUS = 10
SEEDS = int(os.environ.get("AUTOGEN_MODEL_SEEDS", "0"))

some = st.integers(0, 11)


class Reporter(Ledger, ReplicationHooks):
    def on_activate(self, migrating):
        self.known = state_of(self)

    def on_replicated(self, changed):
        self.world.context.replicated(self, changed)

    def handle_announce(self, sender, number):
        self.world.context.handled(self, number)

    handle_flash = handle_announce


class ReporterController(LedgerController):
    def handle_whisper(self, sender, number):
        self.world.context.handled(self.component, number)

    def handle_request(self, sender, number):
        self.world.context.requests[sender].append(number)


MARKET = Market()


class Seller(MARKET.game.StallController):
    def handle_buy(self, sender, amount):
        self.world.context.purchases.append((sender, amount))
        return -amount


THING = Prefab(
    "thing",
    Transform,
    Reporter.configure(controller=ReporterController),
    MARKET.Stall.configure(controller=Seller),
)


def state_of(ledger):
    names = PUBLIC + PRIVATE if ledger.is_autonomous else PUBLIC
    values = {name: getattr(ledger, name) for name in names}
    plain = {n: v if isinstance(v, int | str) else list(v) for n, v in values.items()}
    return plain | {"x": ledger.entity.get(Transform).translation.x}


class Player:
    """One client, and what the model allows it to have seen."""

    def __init__(self, game):
        self.game = game
        self.client = game.session.connect(context=self, wait=False)
        self.hidden = set()
        self.reached = defaultdict(int)
        self.by_events = {}
        self.wire = bytearray()
        self.forbidden = []
        self.received, self.promised, self.requested = [], [], []
        self.replies, self.ended = {}, []
        game.session.link(self.client).to_client.intercept = self.tap
        self.client.entity_added.connect(self.follow_events)
        self.client.entity_removed.connect(self.check_final_values)
        self.first_call = len(game.calls)

    def tap(self, datagram):
        self.wire += datagram
        return datagram

    def follow_events(self, entity):
        ledger = entity.get(Ledger)
        copy = self.by_events[entity] = {
            "level": ledger.level,
            "items": list(ledger.items),
        }

        @ledger.level_changed.connect
        def level_changed(level):
            assert copy["level"] != level == ledger.level
            copy["level"] = level

        @ledger.items_changed.connect
        def item_changed(index, item):
            assert copy["items"][index : index + 1] != [item]
            assert copy["level"] == ledger.level, "events come in declaration order"
            copy["items"][index : index + 1] = [item]

        @ledger.items_resized.connect
        def resized(length):
            del copy["items"][length:]

    def check_events(self, entity):
        ledger = entity.get(Ledger)
        assert self.by_events[entity] == {
            "level": ledger.level,
            "items": list(ledger.items),
        }
        state = state_of(ledger)
        assert all(ledger.known[n] == state[n] for n in PUBLIC), "on_replicated is due"

    def replicated(self, ledger, changed):
        before, ledger.known = ledger.known, state_of(ledger)
        differing = {name for name in PUBLIC if before[name] != ledger.known[name]}
        assert changed and changed - set(PRIVATE) == differing
        assert ledger.is_autonomous or changed == differing
        assert self.ticks_like(ledger), "the update is whole"

    def check_final_values(self, entity, reason):
        self.check_events(entity)
        if reason is Removal.DESPAWNED and entity.id not in self.game.ever_hidden:
            assert self.ticks_like(entity.get(Ledger))[-1] == max(
                self.game.past[entity.id]
            )

    def ticks_like(self, ledger, names=None):
        state = state_of(ledger)
        past = self.game.past[ledger.entity.id]
        return [
            t
            for t, truth in past.items()
            if all(truth[n] == state[n] for n in names or state)
        ]

    def handled(self, ledger, number):
        kind, id, tick, owner = self.game.calls[number]
        assert id == ledger.entity.id and number not in self.received
        assert number >= self.first_call, "a late joiner gets none"
        assert kind != "whisper" or owner == self.client.id
        self.received.append(number)
        if not (id in self.game.ever_hidden and kind == "whisper"):
            assert self.ticks_like(ledger, PUBLIC)[-1] >= tick, "the state comes first"

    def check(self):
        for entity in self.client.entities.values():
            ticks = [
                t
                for t in self.ticks_like(entity.get(Ledger))
                if t >= self.reached[entity.id]
            ]
            assert ticks, f"{entity} is torn, or has gone back"
            self.reached[entity.id] = ticks[0]
            self.check_events(entity)
        for secret in self.forbidden:
            assert secret not in self.wire
        del self.wire[:-100]


class Game(RuleBasedStateMachine):
    session = columns = None
    far_radius = None

    @initialize(
        seed=st.integers(0, 10**6),
        loss=st.sampled_from([0.3, 0.15, 0.0]),
        burst=st.sampled_from([1, 5]),
        budget=st.sampled_from([500_000, 4000]),
        latency=st.sampled_from([0.08, 0.02]),
    )
    def start(self, seed, loss, burst, budget, latency):
        self.session = play(
            THING,
            seed=seed,
            latency=latency,
            jitter=latency / 2,
            loss=loss,
            burst=burst,
            duplication=0.1,
            reordering=0.15,
            interest_radius=RADIUS,
            bytes_per_second=budget,
            timeout=60,
            resume_seconds=60,
            far_radius=self.far_radius,
        )
        self.server = self.session.server
        self.choose_storage()
        self.server.context = self
        self.purchases = []
        self.server.after_tick.connect(self.copy_model)
        self.model, self.past = {}, defaultdict(dict)
        self.players, self.calls, self.requests = [], [], defaultdict(list)
        self.ever_hidden, self.owner_changed = set(), set()
        self.counter = 0
        self.join(), self.join()
        for owner in range(3):
            self.spawn(owner, 0)

    def choose_storage(self):
        pass

    def set(self, entity, component, name, value):
        setattr(entity.get(component).controller, name, value)

    def copy_model(self, dt):
        for id, values in list(self.model.items()):
            self.past[id][self.server.tick] = {
                n: v.copy() if isinstance(v, list) else v for n, v in values.items()
            }
            if id not in self.server.entities:
                del self.model[id]

    def entity(self, choice):
        entities = list(self.server.entities.values())
        return entities[choice % len(entities)]

    def player(self, choice):
        return self.players[choice % len(self.players)]

    def owner(self, choice):
        return None if choice % 3 == 2 else self.player(choice).client.id

    def unique(self):
        self.counter += 1
        return self.counter

    has_entities = precondition(lambda self: self.server.entities)

    @rule(ticks=st.sampled_from([1, 1, 2, 5, 12]))
    def wait(self, ticks):
        for _ in range(ticks):
            self.session.step()
            for player in self.players:
                player.check()

    @precondition(lambda self: len(self.players) < 4)
    @rule()
    def join(self):
        player = Player(self)
        while not player.client.is_connected:
            assert player.client.ended is None
            self.wait(1)
        self.players.append(player)
        connection = self.server.connections[player.client.id]
        connection.viewpoint = (0, 0, 0)
        connection.filter = lambda entity: entity.id not in player.hidden

    @precondition(lambda self: len(self.players) > 1)
    @rule(who=some)
    def leave(self, who):
        player = self.player(who)
        self.players.remove(player)
        self.server.connections[player.client.id].disconnect()

    @precondition(lambda self: len(self.server.entities) < 6)
    @rule(owner=some, x=st.sampled_from([0, 50]))
    def spawn(self, owner, x):
        entity = self.server.spawn(THING, owner=self.owner(owner), init=at(x, 0, 0))
        self.model[entity.id] = {
            "level": 0,
            "label": "",
            "slots": [0] * 4,
            "items": [],
            "pages": [],
            "secret": "",
            "notes": [],
            "x": x,
        }

    @has_entities
    @rule(which=some)
    def despawn(self, which):
        self.server.despawn(self.entity(which))

    @has_entities
    @rule(
        which=some,
        name=st.sampled_from(PUBLIC + PRIVATE),
        index=some,
        ticks=st.sampled_from([0, 1, 1, 7]),
    )
    def write(self, which, name, index, ticks):
        entity, number = self.entity(which), self.unique()
        controller, model = entity.get(Ledger).controller, self.model[entity.id]
        if isinstance(model[name], list):
            element = {"items": Item(number), "pages": bytes([number % 256]) * 700}.get(
                name, number
            )
            for target in (getattr(controller, name), model[name]):
                if name == "slots":
                    target[index % 4] = element
                elif index < len(target) or len(target) == 4:
                    target[index % 4 : index % 4 + 1] = [element] * (index % 2)
                else:
                    target.append(element)
        else:
            model[name] = number if name == "level" else f"<{name} {number}>"
            self.set(entity, Ledger, name, model[name])
        controller.plan = "<the plan>"
        self.wait(ticks)

    @has_entities
    @rule(
        which=some, x=st.sampled_from([0, 0, 14, 50]), ticks=st.sampled_from([1, 3, 10])
    )
    def move(self, which, x, ticks):
        entity = self.entity(which)
        for tick in range(ticks):
            if entity.alive:
                self.model[entity.id]["x"] = x + tick / 4
                self.set(entity, Transform, "translation", (x + tick / 4, 0, 0))
            self.wait(1)

    @has_entities
    @rule(which=some)
    def keep_a_secret(self, which):
        """Write a value for the present owner alone, and replace it a tick later."""
        entity = self.entity(which)
        secret = f"<only {self.unique()}>"
        for player in self.players:
            if player.client.id != entity.owner:
                player.forbidden += [secret.encode(), b"<the plan>"]
        for value in (secret, ""):
            self.model[entity.id]["secret"] = entity.get(Ledger).controller.secret = (
                value
            )
            self.wait(bool(value))

    @has_entities
    @rule(which=some, owner=some)
    def hand_over(self, which, owner):
        entity = self.entity(which)
        self.owner_changed.add(entity.id)
        self.server.set_owner(entity, self.owner(owner))
        # An ex-owner may lose sight of it in the same tick, and is then told no more.
        self.ever_hidden.add(entity.id)

    @has_entities
    @rule(which=some, who=some)
    def hide_or_show(self, which, who):
        self.player(who).hidden ^= {self.entity(which).id}
        self.ever_hidden.add(self.entity(which).id)

    @rule(who=some, x=st.sampled_from([0, 50]))
    def look(self, who, x):
        self.server.connections[self.player(who).client.id].viewpoint = (x, 0, 0)
        self.ever_hidden.update(self.model)

    @has_entities
    @rule(
        which=some,
        kind=st.sampled_from(["announce", "whisper", "flash"]),
        ticks=st.sampled_from([1, 0]),
    )
    def call(self, which, kind, ticks):
        entity, number = self.entity(which), len(self.calls)
        self.calls.append((kind, entity.id, self.server.tick + 1, entity.owner))
        getattr(entity.get(Ledger).controller, kind)(number)
        self.wait(ticks)
        for player in self.players:
            is_owner = entity.owner == player.client.id
            is_addressed = kind == "announce" or (kind == "whisper" and is_owner)
            if ticks and is_addressed and self.must_have(player, entity):
                player.promised.append(number)

    @rule(who=some, which=some)
    def request(self, who, which):
        player = self.player(who)
        if owned := player.client.owned:
            entity, number = owned[which % len(owned)], self.unique()
            entity.get(Ledger).controller.request(number)
            player.requested.append((entity.id, number))

    @rule(who=some, which=some)
    def ask(self, who, which):
        player = self.player(who)
        if stalls := list(player.client.each(MARKET.Stall)):
            number = self.unique()
            reply = player.replies[number] = stalls[which % len(stalls)].buy(number)
            reply.add_done_callback(lambda reply: player.ended.append(number))

    @rule(who=some, is_cut=st.sampled_from([True, False, False]))
    def cut_or_mend(self, who, is_cut):
        """Later steps happen during the outage, which is long enough to be resumed."""
        self.session.link(self.player(who).client).partitioned = is_cut
        self.wait(45 * is_cut)
        if self.server.tick > 900:
            self.mend_all()

    def mend_all(self):
        for player in self.players:
            self.session.link(player.client).partitioned = False

    def check_replies(self, player):
        assert sorted(player.ended) == list(player.replies)
        for number, reply in player.replies.items():
            runs = [id for id, amount in self.purchases if amount == number]
            if reply.exception() is None:
                assert reply.result() == -number and runs == [player.client.id]
            elif reply.exception().cause == "timed_out":
                assert runs in ([], [player.client.id])
            else:
                assert reply.exception().cause in ("refused", "gone") and runs == []

    def distance(self, player, entity):
        connection = self.server.connections[player.client.id]
        eyes = [
            connection.viewpoint.x,
            *[self.model[e.id]["x"] for e in connection.owned],
        ]
        return min(abs(eye - self.model[entity.id]["x"]) for eye in eyes)

    def must_have(self, player, entity):
        near = (
            entity.id not in player.hidden and self.distance(player, entity) <= RADIUS
        )
        return near or entity.owner == player.client.id

    def is_settled(self, player):
        client = player.client
        for id, entity in self.server.entities.items():
            if id in client.entities:
                state = state_of(client.entities[id].get(Ledger))
                allowed = (
                    id not in player.hidden
                    and self.distance(player, entity) < 2 * RADIUS
                )
                if not (
                    state.items() <= self.model[id].items()
                    and client.entities[id].owner == entity.owner
                ):
                    return False
                if not (allowed or entity.owner == client.id):
                    return False
            elif self.must_have(player, entity):
                return False
        sure = {
            n
            for id, n in player.requested
            if id in self.server.entities and id not in self.owner_changed
        }
        return (
            set(client.entities) <= set(self.server.entities)
            and set(player.promised) <= set(player.received)
            and sure <= set(self.requests[client.id])
            and all(reply.done() for reply in player.replies.values())
        )

    def teardown(self):
        if self.session is None:
            return
        self.mend_all()
        for _ in range(60 * 30):
            self.wait(1)
            if all(map(self.is_settled, self.players)):
                break
        else:
            pytest.fail("the clients never converged")
        for player in self.players:
            reliable = [n for n in player.received if self.calls[n][0] != "flash"]
            assert reliable == sorted(reliable)
            requests = self.requests[player.client.id]
            assert requests == sorted(set(requests))
            self.check_replies(player)


class GameInColumns(Game):
    """Writes most numbers in bulk, and the rest singly."""

    def choose_storage(self):
        self.columns = Columns(self.server, THING)

    def set(self, entity, component, name, value):
        if isinstance(value, str) or self.server.tick % 5 == 0 or not entity.alive:
            super().set(entity, component, name, value)
        else:
            self.columns.write(
                component, name, value, where=self.columns.ids == entity.id
            )


class GameWithFarEntities(GameInColumns):
    far_radius = 0


ARENA = Arena(within=4)


class Predictor:
    """One client of the second game, and what its events have said."""

    def __init__(self, session):
        self.client = client = session.connect()
        self.hidden, self.added, self.heard = set(), {}, {}
        connection = session.server.connections[client.id]
        connection.filter = lambda entity: entity.id not in self.hidden
        client.entity_added.connect(self.add)
        client.entity_removed.connect(self.remove)
        for entity in client.entities.values():
            self.add(entity)

    def add(self, entity):
        assert entity not in self.added
        self.added[entity] = self.client.tick
        if entity.prefab.name == "walker":
            walker = entity.get(ARENA.Walker)
            heard = self.heard[entity] = {"steps": walker.steps, "score": walker.score}
            walker.steps_changed.connect(lambda steps: heard.update(steps=steps))
            walker.score_changed.connect(lambda score: heard.update(score=score))

    def remove(self, entity, reason):
        self.check_events(entity)
        del self.added[entity]

    def check_events(self, entity):
        if heard := self.heard.get(entity):
            walker = entity.get(ARENA.Walker)
            assert heard == {"steps": walker.steps, "score": walker.score}

    def check(self, last_id):
        client = self.client
        assert client.is_connected
        assert dict(client.entities) == {entity.id: entity for entity in self.added}
        for entity, tick in self.added.items():
            transform = entity.get(Transform)
            assert transform.is_autonomous == (entity.owner == client.id)
            assert transform.is_autonomous == (entity in client.owned)
            assert abs(transform.render_translation.x) < 1e4
            if entity.id > last_id:
                age = (client.tick - tick) * client.dt
                assert age < limits.PREDICTED_SPAWN_SECONDS + 0.1
            self.check_events(entity)


class PredictedGame(RuleBasedStateMachine):
    session = None

    @initialize(
        seed=st.integers(0, 10**6),
        loss=st.sampled_from([0.3, 0.1, 0.0]),
        burst=st.sampled_from([1, 5]),
        budget=st.sampled_from([500_000, 4000]),
        latency=st.sampled_from([0.08, 0.02]),
    )
    def start(self, seed, loss, burst, budget, latency):
        self.session = ARENA.play(
            seed=seed,
            latency=latency,
            jitter=latency / 2,
            loss=loss,
            burst=burst,
            duplication=0.1,
            reordering=0.15,
            bytes_per_second=budget,
            timeout=60,
        )
        self.server = self.session.server
        self.last_id = 0
        self.server.entity_added.connect(self.count)
        self.players = [Predictor(self.session), Predictor(self.session)]
        for owner in range(3):
            self.spawn(owner, 2 * owner)

    def count(self, entity):
        self.last_id = entity.id
        # Shots would pile up, and make every tick slower.
        for old in [each.entity for each in self.server.each(ARENA.Flight)][:-6]:
            self.server.despawn(old)

    def pick(self, choices, choice):
        choices = list(choices)
        return choices[choice % len(choices)] if choices else None

    def owner(self, choice):
        return None if choice % 3 == 2 else self.players[choice % 3].client.id

    def legs(self, who, which):
        owned = self.pick(self.players, who).client.owned
        walkers = [entity for entity in owned if entity.prefab.name == "walker"]
        return walkers and self.pick(walkers, which).get(ARENA.Walker).controller

    @rule(ticks=st.sampled_from([1, 1, 2, 5, 12]))
    def wait(self, ticks):
        for _ in range(ticks):
            before = {e: x_of(e) for e in self.server.entities.values()}
            self.session.step()
            if self.server.paused:
                assert {e: x_of(e) for e in before} == pytest.approx(before, abs=1e-3)
            for player in self.players:
                player.check(self.last_id)

    @precondition(lambda self: len(self.server.entities) < 10)
    @rule(owner=some, x=some)
    def spawn(self, owner, x):
        owner = self.owner(owner)
        prefab = "ball" if owner is None else "walker"
        self.server.spawn(prefab, owner=owner, init=at(x, 0, 0))

    @rule(who=some, which=some, push=st.sampled_from([-1, 0, 1]))
    def push(self, who, which, push):
        if legs := self.legs(who, which):
            legs.push = push
        self.wait(2)

    @rule(who=some, which=some, count=st.sampled_from([1, 2]), is_rpc=st.booleans())
    def fire(self, who, which, count, is_rpc):
        if legs := self.legs(who, which):
            if is_rpc:
                legs.throw(count)
            else:
                legs.fire = count
        self.wait(1)

    @rule(which=some, ammo=st.sampled_from(["shot", "mine", "ball", None]))
    def arm(self, which, ammo):
        """Have the server spawn what its owner may not expect, or nothing."""
        if walker := self.pick(self.server.each(ARENA.Walker), which):
            spawn = self.server.spawn
            walker.controller.launch = lambda init: ammo and spawn(ammo, init=init)

    @rule(which=some, distance=st.sampled_from([-3, 0.25, 3]))
    def nudge(self, which, distance):
        if walker := self.pick(self.server.each(ARENA.Walker), which):
            move(walker.entity, distance)
            walker.controller.score += 1

    @rule(which=some, owner=some)
    def hand_over(self, which, owner):
        if entity := self.pick(self.server.entities.values(), which):
            self.server.set_owner(entity, self.owner(owner))

    @rule(which=some)
    def despawn(self, which):
        if entity := self.pick(self.server.entities.values(), which):
            self.server.despawn(entity)

    @rule(which=some, who=some)
    def hide_or_show(self, which, who):
        self.pick(self.players, who).hidden ^= {self.pick(self.server.entities, which)}

    @rule(is_paused=st.sampled_from([False, False, True]))
    def pause(self, is_paused):
        self.server.paused = is_paused

    def has_converged(self, player):
        client = player.client
        expected = {
            id: state
            for id, state in snapshot(self.server).items()
            if id not in player.hidden or state["owner"] == client.id
        }
        return snapshot(client) == expected and all(
            entity.has_controllers == (entity in client.owned)
            and abs(entity.get(Transform).render_translation.x - x_of(entity)) < 0.01
            for entity in client.entities.values()
        )

    def teardown(self):
        if self.session is None:
            return
        # Predictions run ahead for as long as the game does.
        self.server.paused = True
        for _ in range(60 * 6):
            self.wait(5)
            if all(map(self.has_converged, self.players)):
                return
        pytest.fail("the clients never converged")


@pytest.mark.parametrize("number", range(SEEDS or size(5, 8)))
def test_state_audience_events_and_rpcs_match_the_model(number):
    run_with_seed(Game, number)


@pytest.mark.parametrize("game", [GameInColumns, GameWithFarEntities])
@pytest.mark.parametrize("number", range(SEEDS or 2))
def test_so_do_entities_in_columns_and_far_ones(game, number):
    run_with_seed(game, number)


@pytest.mark.parametrize("number", range(SEEDS or 3))
def test_neighbours_spawns_and_pauses_end_in_the_servers_state(number):
    run_with_seed(PredictedGame, number)


@pytest.mark.parametrize("number", range(SEEDS or 3))
def test_containers_match_lists_and_dicts(number):
    run_with_seed(ContainerGame, number)


def run_with_seed(game, number):
    options = settings(
        max_examples=3,
        stateful_step_count=120,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(seed(number)(lambda: game()), settings=options)
