"""world.sync_rewind, on_rewind_begin and on_rewind_end."""

import math

import pytest

from autogen.runtime import Prefab
from tests.game.prefabs import Transform
from tests.runtime.hooks.probes import ZONES, join, move, x_of

EVERYWHERE = (0, 0, 0), math.inf


def calls(world):
    """Return each begin and end since the last call, with the id and the x that it read."""
    return world.context.take("begin", "end")


@pytest.fixture
def server(kit):
    """Return a server at tick 20, whose entities 1 and 2 are at x = tick and 100 + tick."""
    with kit.session() as session:
        server = session.server
        entities = {start: kit.spawn(server, start) for start in (0, 100)}
        for tick in range(1, 21):
            for start, entity in entities.items():
                move(entity, start + tick)
            session.step()
        yield server


def test_it_begins_what_was_then_in_the_radius_once_and_ends_it_on_leaving(server):
    with server.rewind(5.5):
        server.sync_rewind((20, 0, 0), 1)
        assert calls(server) == [], "it is there now, and was not then"
        server.sync_rewind((5, 0, 0), 1)
        assert calls(server) == [("begin", 1, 5.5)]
        server.sync_rewind(*EVERYWHERE)
        server.sync_rewind(*EVERYWHERE)
        assert calls(server) == [("begin", 2, 105.5)]
        move(server.entities[1], 50)
    assert calls(server) == [("end", 2, 120), ("end", 1, 50)]
    with server.rewind(5.5):
        assert calls(server) == []
        server.sync_rewind((5, 0, 0), 1)
    assert calls(server) == [("begin", 1, 5.5), ("end", 1, 50)]


def test_outside_a_rewind_it_does_nothing(server):
    server.sync_rewind(*EVERYWHERE)
    with server.rewind(None):
        server.sync_rewind(*EVERYWHERE)
    assert calls(server) == []


def test_an_entity_that_was_not_yet_spawned_is_not_begun(kit, server):
    kit.spawn(server, 5)
    with server.rewind(5):
        server.sync_rewind((5, 0, 0), 1)
        assert calls(server) == [("begin", 1, 5)]


def test_leaving_an_inner_scope_goes_back_to_the_outer_moment(server):
    with server.rewind(5):
        server.sync_rewind((5, 0, 0), 1)
        assert calls(server) == [("begin", 1, 5)]
        with server.rewind(5):
            server.sync_rewind((5, 0, 0), 1)
        assert calls(server) == []
        with server.rewind(9):
            server.sync_rewind(*EVERYWHERE)
            assert calls(server) == [("end", 1, 20), ("begin", 1, 9), ("begin", 2, 109)]
        assert calls(server) == [("end", 2, 120), ("end", 1, 20), ("begin", 1, 5)]
        with server.rewind(None):
            server.sync_rewind((500, 0, 0), 1)
            assert calls(server) == [("end", 1, 20)]
        assert calls(server) == [("begin", 1, 5)]
    assert calls(server) == [("end", 1, 20)]


def test_an_exception_in_the_scope_ends_them(server):
    with pytest.raises(KeyError), server.rewind(5):
        server.sync_rewind((5, 0, 0), 1)
        raise KeyError
    assert calls(server) == [("begin", 1, 5), ("end", 1, 20)]


def test_an_entity_that_is_despawned_is_ended_first_and_never_begun_again(server):
    with server.rewind(5):
        server.sync_rewind((5, 0, 0), 1)
        with server.rewind(9):
            server.sync_rewind((9, 0, 0), 1)
            server.context.take()
            server.despawn(server.entities[1])
            assert server.context.take("end", "deactivate") == [
                ("end", 1, 20),
                ("deactivate", 1, None),
            ]
        server.sync_rewind((5, 0, 0), 1)
    assert calls(server) == []


@pytest.mark.parametrize("hook", ["begin", "end"])
def test_a_hook_that_calls_sync_rewind_leaves_nothing_rewound(server, hook):
    server.context.once(hook, lambda _: server.sync_rewind(*EVERYWHERE))
    with server.rewind(5):
        server.sync_rewind(*EVERYWHERE)
    found = calls(server)
    for id, start in ((1, 0), (2, 100)):
        own = [(name, x - start) for name, each, x in found if each == id]
        assert own and own == [("begin", 5), ("end", 20)] * (len(own) // 2)


def test_a_begin_that_rewinds_its_own_entity_again_begins_no_component_twice(kit):
    class Second(kit.Local):
        depth = 0

        def on_rewind_begin(self):
            self.depth += 1
            assert self.depth == 1

        def on_rewind_end(self):
            self.depth -= 1

    def look_elsewhere(member):
        with server.rewind(2):
            server.sync_rewind(*EVERYWHERE)

    with kit.session(Prefab("two", Transform, *kit.parts, Second)) as session:
        server = session.server
        second = server.spawn("two").get(Second)
        session.step(3)
        server.context.once("begin", look_elsewhere)
        with server.rewind(1):
            server.sync_rewind(*EVERYWHERE)
            assert second.depth == 1
        assert second.depth == 0


def test_components_begin_in_activation_order_and_end_in_reverse(kit):
    class Second(kit.Local):
        def on_rewind_begin(self):
            self.world.context.note("begin", self, "second")

        def on_rewind_end(self):
            self.world.context.note("end", self, "second")

    with kit.session(Prefab("two", Transform, *kit.parts, Second)) as session:
        server = session.server
        server.spawn("two")
        session.step(2)
        with server.rewind(1):
            server.sync_rewind(*EVERYWHERE)
        assert [value for *_, value in calls(server)] == [0, "second", "second", 0]


@pytest.mark.parametrize("tick", [None, 5])
def test_bad_arguments_are_refused_in_a_rewind_or_not(server, tick):
    bad = [((0, 0, 0), -1), ((0, 0, 0), math.nan), ((math.inf, 0, 0), 1)]
    with server.rewind(tick):
        for point, radius in bad:
            with pytest.raises(ValueError, match=r"sync_rewind\(\) needs a finite"):
                server.sync_rewind(point, radius)
        for point, radius in [((0, 0, 0, 0), 1), (None, 1), ((0, 0, 0), "1")]:
            with pytest.raises(TypeError):
                server.sync_rewind(point, radius)
    assert calls(server) == []


def shoot(member):
    member.world.sync_rewind(*EVERYWHERE)


def start_range(kit, session, owner):
    """Return a player's entity, and a target that moves a metre in each tick."""
    server = session.server
    shooter, target = kit.spawn(server, owner=owner), kit.spawn(server)
    server.before_tick.connect(lambda dt: move(target, server.tick))
    session.run(1)
    return shooter, target


@pytest.mark.parametrize("step", ["input", "bump"])
def test_prediction_replay_and_server_begin_others_at_one_moment(kit, step):
    with kit.session(latency=0.1) as session:
        server, alice = session.server, join(session)
        shooter, target = start_range(kit, session, alice)
        kit.spawn(server, owner=alice)
        session.run(1)
        mine = kit.controller(alice, shooter)
        kit.controller(server, shooter).offset = 1  # Causes a replay.
        session.step()

        def shoot_once(member):
            is_first = member.entity.id == shooter.id
            if is_first and (step == "bump" or member.input_tick == tick):
                shoot(member)

        tick = alice.tick + 1
        server.context.does[step] = alice.context.does[step] = shoot_once
        mine.bump()
        session.run(1)
        (_, id, seen), (_, _, now) = on_server = calls(server)
        assert [name for name, *_ in on_server] == ["begin", "end"]
        assert id == target.id and seen < now - 6
        on_alice = calls(alice)
        assert [call[:2] for call in on_alice] == [("begin", id), ("end", id)] * 2
        assert [x for *_, x in on_alice[::2]] == [seen, seen]


@pytest.mark.parametrize("who", ["host", "bot", "no lag compensation"])
def test_a_player_who_is_not_rewound_begins_nothing(kit, who):
    with kit.session(host_plays=True, max_rewind=who in ("host", "bot")) as session:
        server = session.server
        owners = {"host": server, "bot": server.add_bot()}
        server.context.does["input"] = shoot
        start_range(kit, session, owners.get(who) or join(session))
        assert server.context.values("input") and calls(server) == []


def test_a_clients_own_rewind_leaves_out_its_own_entities(kit):
    with kit.session() as session:
        alice = join(session)
        _, target = start_range(kit, session, alice)
        now = x_of(alice.entities[target.id].get(Transform))
        with alice.rewind(now - 4):
            alice.sync_rewind(*EVERYWHERE)
        assert calls(alice) == [("begin", target.id, now - 4), ("end", target.id, now)]


def test_a_proxy_is_begun_like_any_entity(kit):
    with kit.session(zones=ZONES) as session:
        west, east = session.servers.values()
        entity = kit.spawn(west, -5)
        session.run(1)
        then = east.tick
        move(entity, -9)
        session.run(1)
        with east.rewind(then):
            east.sync_rewind((-5, 0, 0), 1)
        assert calls(east) == [("begin", entity.id, -5), ("end", entity.id, -9)]
