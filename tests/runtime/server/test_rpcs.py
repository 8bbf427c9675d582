import pytest

from autogen.runtime import Prefab, RoleError, Server
from tests.game.behaviour import LedgerController
from tests.game.generated.lab import Mover
from tests.game.prefabs import (
    BAD,
    BOOK,
    PLAYER,
    PREFABS,
    Ledger,
    drop_next,
    join,
    logged,
    on,
    play,
    record,
)


def test_reliable_calls_arrive_once_and_in_order_across_entities():
    with play(**BAD) as session:
        client = join(session)
        entities = [session.server.spawn(BOOK, owner=client.id) for _ in range(2)]
        session.run(2)
        for number in range(600):
            entity = entities[number % 2]
            entity.get(Ledger).controller.announce(number)
            on(client, entity, Ledger).controller.request(number)
            session.step(number % 7 == 0)
        session.run(5)
        assert (
            logged(client, "announce")
            == logged(session.server, "request")
            == list(range(600))
        )


def test_unreliable_calls_arrive_at_most_once():
    with play(**BAD | {"duplication": 0.5}) as session:
        client = join(session)
        entity = session.server.spawn(BOOK, owner=client.id)
        session.run(2)
        for number in range(200):
            entity.get(Ledger).controller.flash(number)
            on(client, entity, Ledger).controller.nudge(number)
            session.step()
        session.run(2)
        for arrived in (logged(client, "flash"), logged(session.server, "nudge")):
            assert 80 < len(arrived) == len(set(arrived)) < 200


def test_a_call_is_handled_after_the_state_of_its_tick():
    with play(**BAD) as session:
        client = join(session)
        entity = session.server.spawn(BOOK)
        session.run(2)
        seen, ledger, levels = (
            on(client, entity, Ledger),
            entity.get(Ledger).controller,
            [],
        )
        seen.announce_received.connect(
            lambda number: levels.append(seen.level - number)
        )
        for number in range(1, 100):
            ledger.announce(number)
            ledger.level = number
            session.step(number % 8)
        session.run(3)
        assert len(levels) == 99
        assert min(levels) >= 0


class Greeter(LedgerController):
    def on_activate(self, migrating):
        if self.is_authority:
            self.announce(1)
            self.whisper(2)

    def on_deactivate(self, migrating):
        if self.is_authority:
            self.announce(3)


@pytest.mark.parametrize("lifetime", [0, 20])
def test_calls_from_the_hooks_arrive_although_the_spawn_is_lost(lifetime):
    greeter = Prefab("greeter", Ledger.configure(controller=Greeter))
    with play(greeter, latency=0.05, host_plays=True) as session:
        client = join(session)
        drop_next(session.link(client).to_client, 1)
        entity = session.server.spawn(greeter, owner=client.id)
        session.step(lifetime)
        session.server.despawn(entity)
        session.run(1)
        assert [entry[2] for entry in client.context] == [1, 2, 3]
        assert logged(session.server, "announce") == [1, 3]
        assert not client.entities


def test_a_late_joiner_gets_no_calls():
    with play() as session:
        ledger = session.server.spawn(BOOK).get(Ledger).controller
        late = session.connect(context=[], wait=False)
        session.step()
        ledger.announce(1)
        session.run(1)
        assert late.entities and late.context == []


def test_a_listen_server_routes_every_direction():
    with play(host_plays=True) as session:
        server = session.server
        remote, spectator = join(session, 2)
        hosts, remotes = (server.spawn(BOOK, owner=id) for id in (server.id, remote.id))
        session.step(2)
        for number, entity, player in [(1, hosts, server), (2, remotes, remote)]:
            entity.get(Ledger).controller.announce(number)
            entity.get(Ledger).controller.whisper(number)
            entity.get(Ledger).audit(number)
            on(player, entity, Ledger).controller.request(number)
        assert server.context == [], "local calls are queued like the rest"
        session.step(3)
        announcements = [("announce", None, 1), ("announce", None, 2)]
        assert spectator.context == announcements
        assert remote.context == [*announcements, ("whisper", None, 2)]
        assert sorted(server.context, key=lambda entry: (entry[0], entry[2])) == [
            *announcements,
            ("audit", None, 1),
            ("audit", None, 2),
            ("request", server.id, 1),
            ("request", remote.id, 2),
            ("whisper", None, 1),
        ]


def test_a_dedicated_server_handles_only_its_own_calls():
    server = Server(PREFABS, context=[])
    ledger = server.spawn(BOOK).get(Ledger).controller
    ledger.announce(1), ledger.whisper(2), ledger.audit(3)
    server.update(server.dt)
    assert server.context == [("audit", None, 3)]


def test_to_narrows_the_recipients():
    with play(host_plays=True) as session:
        first, second = join(session, 2)
        ledger = session.server.spawn(BOOK).get(Ledger).controller
        ledger.announce(1, to=first.id)
        ledger.announce(2, to=[second.id, session.server.id])
        ledger.announce(3, to=[])
        session.step(2)
        assert [logged(w, "announce") for w in (first, second, session.server)] == [
            [1],
            [2],
            [2],
        ]


def test_a_call_from_the_wrong_role_or_with_a_bad_argument_raises():
    with play() as session:
        client = join(session)
        entity = session.server.spawn(BOOK, owner=client.id)
        session.step()
        mine, truth = on(client, entity, Ledger), entity.get(Ledger)
        for call in (mine.controller.announce, mine.audit, truth.controller.request):
            with pytest.raises(RoleError, match="is invoked from"):
                call(1)
        with pytest.raises(ValueError, match=r"Ledger\.request\.number"):
            mine.controller.request(-1)


def test_a_message_larger_than_a_packet_arrives_whole():
    data = bytes(range(256)) * 200
    with play(**BAD) as session:
        client = join(session)
        entity = session.server.spawn(BOOK, owner=client.id)
        session.run(2)
        on(client, entity, Ledger).controller.upload(data)
        entity.get(Ledger).controller.download(data)
        session.run(15)
        assert logged(session.server, "upload") == logged(client, "download") == [data]


def test_an_owners_calls_keep_their_place_among_its_inputs():
    with play(**BAD) as session:
        client = join(session)
        entity = session.server.spawn(PLAYER, owner=client.id)
        session.run(2)
        mine = on(client, entity, Mover).controller
        for _ in range(100):
            mine.footstep(mine.steps)
            session.step()
        session.run(3)
        steps = [entry[1:] for entry in session.server.context]
        assert len(steps) == 100
        assert all(claimed == actual for claimed, actual in steps)


def test_a_call_made_just_before_leaving_is_handled():
    with play() as session:
        client = join(session)
        entity = session.server.spawn(BOOK, owner=client.id)
        session.step()
        left = record(session.server.disconnected)
        on(client, entity, Ledger).controller.request(5)
        client.close()
        session.step()
        assert (logged(session.server, "request"), len(left)) == ([5], 1)
