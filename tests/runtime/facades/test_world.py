import logging
import subprocess
import sys

import pytest

from autogen.runtime import (
    EntityReference,
    LocalComponent,
    Prefab,
    Removal,
    Server,
    UsageError,
)
from tests.game.behaviour import LedgerController, note
from tests.game.prefabs import BOOK, CRATE, PREFABS, Ledger, join, on, play, record


class Hooks:
    def on_activate(self, migrating):
        note(self, "activate", type(self).__name__)

    def on_deactivate(self, migrating):
        note(self, "deactivate", type(self).__name__)

    def on_tick(self, dt):
        note(self, "tick", type(self).__name__)


class Front(Hooks, Ledger): ...


class Back(Hooks, LedgerController): ...


class Local(Hooks, LocalComponent): ...


HOOKED = Prefab("hooked", Front.configure(controller=Back), Local)


def test_a_tick_runs_in_the_documented_order():
    server = Server([HOOKED], context=[])
    log = server.context
    entity = server.spawn(HOOKED)
    server.before_tick.connect(lambda dt: log.append(("before",)))
    server.after_tick.connect(lambda dt: log.append(("after",)))
    entity.get(Ledger).level_changed.connect(lambda level: log.append(("changed",)))
    entity.get(Ledger).controller.level = 1
    entity.get(Ledger).audit(7)
    server.update(server.dt)
    server.despawn(entity)
    names = ["Front", "Back", "Local"]
    assert log == [
        *[("activate", name) for name in names],
        ("audit", None, 7),
        ("before",),
        *[("tick", name) for name in names],
        ("after",),
        ("changed",),
        *[("deactivate", name) for name in reversed(names)],
    ]


def test_ticks_follow_time_whatever_the_frame_rate():
    server = Server([], tick_rate=50)
    ticks = record(server.after_tick)
    for _ in range(144):
        server.update(1 / 144)
    assert (server.tick, len(ticks), server.time) == (50, 50, pytest.approx(1))
    server.update(60)
    assert (server.tick, len(ticks)) == (3050, 200), "a long stall is skipped, not run"


def test_spawning_and_despawning_while_iterating_is_safe():
    server = Server(PREFABS)
    first, second, third = (server.spawn(BOOK) for _ in range(3))
    visited = []
    for entity in server.entities.values():
        visited.append(entity)
        server.despawn(second)
        server.spawn(CRATE)
    assert visited == [first, third]
    for ledger in server.each(Ledger):
        server.despawn(ledger.entity)
    assert not server.entities


def test_a_failed_init_spawns_nothing():
    with play() as session:
        client = join(session)
        with pytest.raises(ZeroDivisionError):
            session.server.spawn(BOOK, owner=client.id, init=lambda entity: 1 / 0)
        with pytest.raises(UsageError, match="99 is not one of"):
            session.server.spawn(BOOK, owner=99)
        session.step(2)
        assert not (session.server.entities or client.entities)


def test_an_exception_is_logged_and_the_tick_goes_on(caplog):
    server = Server(PREFABS)
    server.before_tick.connect(lambda dt: 1 / 0)
    ticks = record(server.before_tick)
    with caplog.at_level(logging.ERROR, "autogen"):
        server.update(2 * server.dt)
    assert len(ticks) == 2
    assert "ZeroDivisionError" in caplog.text


def test_a_session_raises_an_exception_after_a_whole_tick():
    with play() as session:
        client = join(session)
        entity = session.server.spawn(BOOK)
        faulty = session.server.before_tick.connect(lambda dt: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            session.step()
        session.server.before_tick.disconnect(faulty)
        assert entity.id in client.entities


def test_a_reference_follows_an_entity_that_comes_late_and_goes():
    with play() as session:
        client = join(session)
        connection = session.server.connections[client.id]
        connection.filter = lambda entity: False
        target = session.server.spawn(BOOK)
        reference = EntityReference(client)
        found, lost = record(reference.found), record(reference.lost)
        removed = record(client.entity_removed)
        reference.id = target.id
        session.step(3)
        assert (reference.entity, found) == (None, [])
        connection.filter = None
        session.step(3)
        assert found == [reference.entity] == [on(client, target, Ledger).entity]
        session.server.despawn(target)
        session.step(3)
        assert (reference.entity, lost) == (None, found)
        assert removed == [(found[0], Removal.DESPAWNED)]


def test_two_servers_in_one_process_do_not_meet():
    one, two = Server(PREFABS), Server(PREFABS)
    entity = one.spawn(BOOK)
    assert two.spawn(BOOK).id == entity.id
    assert (
        one.service(EntityReference)
        is one.service(EntityReference)
        is not two.service(EntityReference)
    )
    with pytest.raises(UsageError, match="not an entity of this server"):
        two.despawn(entity)


def test_a_game_loads_none_of_the_compilers_libraries():
    code = (
        "import sys, autogen.testing, autogen.components.transform;"
        "print(*{'lxml', 'jinja2', 'pydantic', 'click', 'black', 'autogen.compiler'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
    )
