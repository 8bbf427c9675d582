"""Handlers that spawn, despawn, hand over, kick or close in the middle of something."""

import gc
import weakref

import pytest

from autogen.runtime import MAX_PARENT_DEPTH, LocalComponent, Prefab, UsageError
from tests.game.behaviour import LedgerController, MoverController
from tests.game.generated.lab import Mover
from tests.game.prefabs import (
    BOOK,
    PLAYER,
    ROCK,
    Ledger,
    Transform,
    join,
    logged,
    on,
    play,
    record,
)


class Scripted(MoverController):
    """Runs `script` inside each input."""

    script = None

    def process_input(self, input, dt):
        super().process_input(input, dt)
        if self.script:
            self.script(self)


ACTOR = Prefab("actor", Transform, Mover.configure(controller=Scripted), Ledger)


@pytest.mark.parametrize("radius", [None, 50])
def test_a_child_despawned_right_after_its_parent_is_released(radius):
    with play(interest_radius=radius) as session:
        server = session.server
        parent, child = server.spawn(ROCK), server.spawn(ROCK)
        child.get(Transform).controller.attach(parent)
        session.step()
        server.despawn(parent)
        server.despawn(child)
        session.step(2)
        reference = weakref.ref(child)
        del parent, child
        gc.collect()
        assert reference() is None


def test_calls_made_by_an_init_that_fails_reach_nobody():
    with play(host_plays=True) as session:
        server, client = session.server, join(session)
        made = []

        def init(entity):
            made.append(entity)
            entity.get(Ledger).controller.announce(1)
            entity.get(Ledger).controller.audit(2)
            raise KeyError("no such level")

        with pytest.raises(KeyError):
            server.spawn(BOOK, owner=client.id, init=init)
        session.step(3)
        assert (dict(client.entities), client.context, server.context) == ({}, [], [])
        assert not made[0].alive


@pytest.mark.parametrize("closes", [False, True])
def test_an_init_that_ends_the_owner_or_the_server_spawns_nothing(closes):
    with play() as session:
        server, client = session.server, join(session)
        end = server.close if closes else server.connections[client.id].disconnect
        with pytest.raises(UsageError):
            server.spawn(
                BOOK, owner=None if closes else client.id, init=lambda e: end()
            )
        session.step(2)
        assert not server.entities


@pytest.mark.parametrize("side", ["server", "client"])
def test_only_what_was_activated_is_deactivated(side):
    class Logging(LocalComponent):
        runs_on = side

        def on_activate(self, migrating):
            self.world.context.append(("on", type(self)))

        def on_deactivate(self, migrating):
            self.world.context.append(("off", type(self)))

    class Quitter(Logging):
        def on_activate(self, migrating):
            super().on_activate(migrating)
            if self.world.is_server:
                self.world.despawn(self.entity)
            else:
                self.world.close()

    class Late(Logging):
        pass

    brief = Prefab("brief", Quitter, Late)
    with play(brief) as session:
        client = join(session)
        world = client if side == "client" else session.server
        added, removed = record(world.entity_added), record(world.entity_removed)
        session.server.spawn(brief)
        session.step(2)
        assert world.context == [("on", Quitter), ("off", Quitter)]
        assert added == removed == []


def test_a_client_closed_by_a_constructor_keeps_no_entity():
    class Quitter(LocalComponent):
        runs_on = "client"

        def __init__(self):
            self.world.close()

    brief = Prefab("brief", Quitter)
    with play(brief) as session:
        client = join(session)
        session.server.spawn(brief, owner=client.id)
        session.step(2)
        assert (dict(client.entities), client.owned) == ({}, ())


def test_a_controller_that_closes_on_losing_its_entity_is_deactivated_once():
    class Sore(LedgerController):
        def on_deactivate(self, migrating):
            if not self.is_authority:
                self.world.context.append("off")
                self.world.close()

    diary = Prefab("diary", Ledger.configure(controller=Sore))
    with play(diary) as session:
        client = join(session)
        entity = session.server.spawn(diary, owner=client.id)
        session.step()
        session.server.set_owner(entity, None)
        session.step()
        assert client.context == ["off"]


def test_a_host_gives_no_input_to_an_entity_that_it_has_just_lost():
    with play(ACTOR, host_plays=True) as session:
        server = session.server
        driver, car = (server.spawn(p, owner=server.id) for p in (ACTOR, PLAYER))
        driver.get(Mover).controller.script = lambda _: server.set_owner(car, None)
        session.step()
        assert car.get(Mover).controller.steps == 0


def test_a_despawn_does_not_reorder_a_hosts_calls():
    with play(host_plays=True) as session:
        server, client = session.server, join(session)
        stays, goes = server.spawn(BOOK), server.spawn(BOOK)
        for number, entity in enumerate([stays, goes, stays]):
            entity.get(Ledger).controller.announce(number)
        server.despawn(goes)
        session.step(2)
        assert logged(server, "announce") == logged(client, "announce") == [0, 1, 2]


def test_too_many_calls_inside_an_input_fail_in_the_call_and_not_in_update():
    with play(ACTOR, raise_errors=False) as session:
        client = join(session)
        entity = session.server.spawn(ACTOR, owner=client.id)
        session.step()
        errors, ticks = record(client.error), record(client.after_tick)
        on(client, entity, Mover).controller.script = lambda controller: [
            controller.footstep(0) for _ in range(2049)
        ]
        session.step()
        assert ([type(error) for error in errors], len(ticks)) == ([UsageError], 1)


def test_closing_in_a_replay_ends_the_replay():
    with play(ACTOR, latency=0.1) as session:
        client = join(session)
        entity = session.server.spawn(ACTOR, owner=client.id)
        session.run(1)
        controller = on(client, entity, Mover).controller
        controller.script = lambda c: c.is_replaying and client.close()
        entity.get(Transform).controller.teleport((5, 0, 0))
        while client.is_connected and client.tick < 100:
            controller.toggle()
            session.step()
        assert controller.replayed == 1


def test_a_kick_with_a_reason_that_is_not_text_changes_nothing():
    with play() as session:
        server, client = session.server, join(session)
        with pytest.raises(TypeError, match="reason"):
            server.connections[client.id].disconnect(ValueError("cheating"))
        assert client.id in server.connections


def test_a_player_kicked_while_filters_are_asked_is_released():
    with play(interest_radius=50, raise_errors=False) as session:
        server = session.server
        first, second = (server.connections[c.id] for c in join(session, 2))
        server.spawn(ROCK)
        first.viewpoint = second.viewpoint = (0, 0, 0)
        first.filter = lambda entity: 1 / 0
        server.error.connect(lambda error: [c.disconnect() for c in kicked])
        kicked, reference = [second], weakref.ref(second)
        session.step()
        kicked.clear()
        del second
        session.step(2)
        gc.collect()
        assert reference() is None


def test_attaching_counts_the_levels_below_the_child_too():
    with play() as session:
        chain = [session.server.spawn(ROCK) for _ in range(MAX_PARENT_DEPTH + 2)]
        controllers = [entity.get(Transform).controller for entity in chain]
        for child, parent in zip(controllers[:-2], chain[1:], strict=False):
            child.attach(parent)
        with pytest.raises(UsageError, match="nest at most"):
            controllers[-2].attach(chain[-1])
