"""on_pre_replicate and on_replicated."""

import pytest

from autogen.runtime import Role
from tests.game.prefabs import BAD
from tests.runtime.hooks.probes import ZONES, join, move, x_of


def changes(world):
    """Return each `changed` since the last call, without what every input writes."""
    found = [names - {"steps"} for *_, names in world.context.take("replicated")]
    return [names for names in found if names]


def order(world, *names):
    return [name for name, *_ in world.context.take(*names)]


def test_pre_replicate_runs_after_after_tick_and_is_sent_in_that_tick(kit):
    with kit.session() as session:
        server, alice = session.server, join(session)
        entity = kit.spawn(server)
        session.step(2)
        log, controller = server.context, kit.controller(server, entity)
        server.after_tick.connect(lambda dt: log.note("after_tick", controller))
        log.once("pre_replicate", lambda _: setattr(controller, "level", 7))
        log.take()
        session.step()
        expected = ["after_tick", "pre_replicate", "event"]
        assert order(server, *expected, "replicated") == expected
        assert alice.entities[entity.id].get(kit.Probe).level == 7


@pytest.mark.parametrize("owner", ["nobody", "client", "host", "bot"])
def test_the_authority_gets_only_pre_replicate_once_a_tick_whoever_owns(kit, owner):
    with kit.session(host_plays=owner == "host") as session:
        server, alice = session.server, join(session)
        owners = {"client": alice, "host": server, "bot": server.add_bot()}
        entity, first = kit.spawn(server, owner=owners.get(owner)), server.tick + 1
        for level in range(5):
            kit.controller(server, entity).level = level
            session.step()
        assert server.context.values("pre_replicate") == [*range(first, first + 5)]
        assert not server.context.take("replicated", "save", "restore")
        assert not alice.context.values("pre_replicate")
        assert changes(alice) == [{"level"}] * 4


def test_changed_has_the_python_names_that_this_peer_received(kit):
    with kit.session() as session:
        server, owner, spectator = session.server, join(session), join(session)
        entity = kit.spawn(server, x=3, owner=owner)
        truth = kit.controller(server, entity)
        truth.level = truth.secret = 1
        session.step(5)
        assert changes(owner) == changes(spectator) == [], "the initial state"

        truth.total_mass, truth.secret, truth.plan = 0.1, 2, 2
        truth.marks.append(0.1)
        session.step(3)
        assert changes(owner) == [{"total_mass", "marks", "secret"}]
        assert changes(spectator) == [{"total_mass", "marks"}]

        truth.level = 2
        truth.level = 1
        truth.total_mass += 1e-12
        late = join(session)
        session.step(3)
        assert changes(owner) == changes(spectator) == changes(late) == []

        move(entity, 4)
        session.step(3)
        assert changes(spectator) == [{"translation"}] * (kit.style == "local")


def test_it_comes_with_the_whole_update_before_rpcs_events_and_removal(kit):
    with kit.session(latency=0.05) as session:
        server, alice = session.server, join(session)
        entity = kit.spawn(server)
        session.step(5)
        copy, seen = alice.entities[entity.id].get(kit.Probe), []
        alice.context.does["replicated"] = lambda member: seen.append(
            (copy.level, list(copy.marks), x_of(member))
        )
        truth = kit.controller(server, entity)
        for level, last in ((1, []), (2, ["deactivate"])):
            truth.level, truth.marks = level, [level]
            move(entity, level)
            truth.ping()
            if last:
                server.despawn(entity)
            session.step(5)
            expected = ["replicated", "ping", "event", *last]
            assert order(alice, *expected) == expected
        assert seen == [(1, [1], 1), (2, [2], 2)]


def test_the_owner_hears_of_a_correction_and_not_of_its_own_predictions(kit):
    with kit.session(latency=0.1) as session:
        alice = join(session)
        entity = kit.spawn(session.server, owner=alice)
        session.run(1)
        kit.controller(alice, entity).wish = 3
        session.run(1)
        assert alice.context.values("replicated") == []
        kit.controller(session.server, entity).offset = 5
        session.run(1)
        assert alice.context.values("replicated") == [{"offset"}]


def test_the_authority_hears_of_the_owners_write_before_the_call_after_it(kit):
    with kit.session(latency=0.05) as session:
        server, alice = session.server, join(session)
        entity = kit.spawn(server, owner=alice)
        session.run(1)
        mine = kit.controller(alice, entity)
        mine.wish = 3
        mine.bump()
        session.run(1)
        assert server.context.values("replicated") == [{"wish"}]
        assert order(server, "replicated", "bump") == ["replicated", "bump"]


def test_what_the_authority_writes_meanwhile_is_not_in_changed(kit):
    with kit.session() as session:
        server, alice = session.server, join(session)
        entities = [kit.spawn(server, owner=alice) for _ in range(2)]
        session.step(3)

        def raise_levels(member):
            for entity in entities:
                kit.controller(server, entity).level += 1

        server.context.does["replicated"] = raise_levels
        for entity in entities:
            kit.controller(alice, entity).wish = 1
        session.step(3)
        assert changes(server) == [{"wish"}, {"wish"}]


def test_private_values_that_come_or_go_with_ownership_are_no_change(kit):
    with kit.session() as session:
        server, alice, bob = session.server, join(session), join(session)
        entity = kit.spawn(server, owner=alice)
        truth = kit.controller(server, entity)
        truth.secret = 1
        session.step(3)
        kit.controller(alice, entity).wish = 1
        session.step(3)
        truth.level = 1
        server.set_owner(entity, bob.id)
        session.step(3)
        assert changes(alice) == changes(bob) == [{"level"}]
        truth.secret = 2
        session.step(3)
        assert (changes(alice), changes(bob)) == ([], [{"secret"}])


def test_coming_back_into_interest_is_an_initial_state(kit):
    with kit.session() as session:
        server, alice = session.server, join(session)
        entity = kit.spawn(server)
        for level, is_visible in enumerate([True, False, False, True]):
            server.connections[alice.id].filter = lambda _, shown=is_visible: shown
            kit.controller(server, entity).level = level if level != 1 else 0
            session.step(3)
        assert alice.entities[entity.id].get(kit.Probe).level == 3
        assert changes(alice) == []


def test_on_a_bad_link_changed_is_exactly_what_differs_from_the_last_call(kit):
    names = ("level", "total_mass", "marks", "offset")

    def read(world):
        probe = world.entities[entity.id].get(kit.Probe)
        values = (probe.level, probe.total_mass, list(probe.marks), probe.offset)
        return dict(zip(names, values, strict=True))

    def compare(member):
        world = member.world
        before, mirrors[world] = mirrors[world], read(world)
        differing = {name for name in names if before[name] != mirrors[world][name]}
        assert world.context.values("replicated")[-1] - {"steps"} == differing

    with kit.session(seed=3, **BAD) as session:
        clients = [join(session), join(session)]
        entity = kit.spawn(session.server, owner=clients[0])
        session.run_until(lambda: all(client.entities for client in clients))
        mirrors = {client: read(client) for client in clients}
        for client in clients:
            client.context.does["replicated"] = compare
        truth = kit.controller(session.server, entity)
        for tick in range(90):
            truth.level, truth.total_mass = tick // 3 % 2, tick // 5
            truth.marks, truth.offset = [1] * (tick // 7 % 4), tick // 11
            session.step()
            assert mirrors == {client: read(client) for client in clients}
        session.run(2)
        assert list(mirrors.values()) == [read(session.server)] * 2


def test_a_proxy_receives_and_a_hand_over_swaps_the_hooks(kit):
    with kit.session(zones=ZONES, latency=0.03) as session:
        west, east = session.servers.values()
        alice = join(session, server=east)
        entity = kit.spawn(west, x=-5)
        truth = kit.controller(west, entity)
        truth.total_mass, truth.marks = 0.1, [0.1]  # The wire rounds these.
        session.run(1)
        assert not east.context.take("replicated", "pre_replicate")
        truth.level = truth.plan = 1
        session.run(1)
        assert (changes(east), changes(alice)) == ([{"level", "plan"}], [{"level"}])

        west.context.take()
        west.context.once("pre_replicate", lambda _: setattr(truth, "level", 2))
        session.clusters["west"].hand_over(entity, "east")
        session.run(1)
        assert east.entities[entity.id].role is Role.AUTHORITY
        [last] = west.context.values("pre_replicate")
        ticks = east.context.values("pre_replicate")
        assert last <= ticks[0] and ticks == [*range(ticks[0], east.tick + 1)]
        assert (changes(west), changes(east)) == ([], [{"level"}])

        kit.controller(east, entity).level = 3
        session.run(1)
        assert (changes(west), changes(east)) == ([{"level"}], [])
        assert changes(alice) == [{"level"}] * 2


def test_a_player_who_moves_to_another_server_hears_only_real_changes(kit):
    with kit.session(zones=ZONES, latency=0.03) as session:
        west, east = session.servers.values()
        alice = join(session, server=west)
        mine, other = kit.spawn(west, x=-5, owner=alice), kit.spawn(west, x=-6)
        for entity in (mine, other):
            kit.controller(west, entity).total_mass = 0.1
        session.run(1)
        kit.controller(west, other).level = 1
        session.clusters["west"].hand_over(mine, "east")
        session.run(2)
        assert alice.id in east.connections
        assert changes(alice) == [{"level"}]
        assert kit.trail(alice, mine) == (*range(1, len(kit.trail(alice, mine)) + 1),)
