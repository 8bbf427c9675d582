"""Reliable calls that are made just before a kick or a close."""

import pytest

from autogen.runtime import Cause, Removal
from tests.game.prefabs import (
    BOOK,
    CRATE,
    PLAYER,
    Ledger,
    at,
    capture,
    drop_next,
    join,
    logged,
    on,
    play,
    record,
)


def kick(session, client):
    session.server.connections[client.id].disconnect("the match is over")


def close(session, client):
    session.server.close()


ENDINGS = pytest.mark.parametrize("end", [kick, close])


def scene(**options):
    session = play(**{"latency": 0.05} | options)
    alice = join(session)
    book = session.server.spawn(BOOK, owner=alice.id)
    session.run(seconds=1)
    return session, alice, book.get(Ledger).controller


@ENDINGS
@pytest.mark.parametrize("in_a_tick", [False, True])
def test_the_calls_arrive_first_and_see_their_state(end, in_a_tick):
    session, alice, book = scene()
    copy, seen = on(alice, book.entity, Ledger), []
    copy.announce_received.connect(
        lambda n: seen.append((copy.level, list(copy.slots)))
    )

    def finish(dt=0):
        session.server.after_tick.disconnect(finish)
        book.level, book.slots[2] = 7, 9
        book.announce(1), book.whisper(2), book.announce(3)
        end(session, alice)

    session.server.after_tick.connect(finish) if in_a_tick else finish()
    session.run_until(lambda: alice.ended, seconds=0.5)
    assert [entry[-1] for entry in alice.context] == [1, 2, 3]
    assert seen == [(7, [0, 0, 9, 0])] * 2
    assert alice.ended.cause is (Cause.KICKED if end is kick else Cause.CLOSED)


@ENDINGS
def test_a_call_whose_first_packet_was_lost_still_arrives(end):
    session, alice, book = scene()
    drop_next(session.link(alice).to_client, 2)
    book.announce(1)
    session.step()
    end(session, alice)
    session.run_until(lambda: alice.ended)
    assert logged(alice, "announce") == [1]


@ENDINGS
def test_a_new_entitys_call_reaches_only_those_who_may_see_it(end):
    session, alice, _ = scene(interest_radius=10)
    server = session.server
    server.connections[alice.id].viewpoint = (0, 0, 0)
    crates = [server.spawn(CRATE, init=at(x, 0, 0)) for x in (0, 1, 500)]
    server.connections[alice.id].filter = lambda entity: entity is not crates[1]
    for number, crate in enumerate(crates):
        crate.get(Ledger).controller.announce(number)
    end(session, alice)
    session.run_until(lambda: alice.ended)
    assert logged(alice, "announce") == [0]


def test_a_kick_is_immediate_for_the_game_and_tells_nothing_more():
    session, alice, book = scene()
    server, shared = session.server, session.server.spawn(BOOK).get(Ledger).controller
    left, removed = record(server.disconnected), record(alice.entity_removed)
    session.run(seconds=1)
    wire = capture(session.link(alice).to_client)
    shared.announce(1)
    on(alice, book.entity, Ledger).controller.request(5)
    kick(session, alice)
    assert len(left) == 1 and not book.entity.alive and not server.connections
    shared.label = "<afterwards>"
    shared.announce(2)
    session.run(seconds=1)
    assert logged(alice, "announce") == [1] and b"<afterwards>" not in b"".join(wire)
    assert len(left) == 1 and logged(server, "request") == []
    assert {reason for _, reason in removed} == {Removal.DISCONNECTED}


def test_a_kicked_link_lingers_for_a_second_at_most():
    session, alice, book = scene(latency=0)
    session.link(alice).to_server.intercept = lambda datagram: None
    book.announce(1)
    kick(session, alice)
    session.run(seconds=0.9)
    assert alice.is_connected
    session.run(seconds=0.2)
    assert alice.ended == (Cause.KICKED, "the match is over")


def test_a_kick_with_no_call_under_way_does_not_linger():
    session, alice, _ = scene(latency=0)
    kick(session, alice)
    session.step()
    assert alice.ended


def test_a_close_while_a_kick_lingers_keeps_the_kicks_reason():
    session, alice, book = scene()
    book.announce(1)
    kick(session, alice)
    close(session, alice)
    session.run_until(lambda: alice.ended)
    assert logged(alice, "announce") == [1] and alice.ended.cause is Cause.KICKED


def test_a_player_who_is_turned_away_on_arrival_gets_the_calls():
    session = play(latency=0.05)
    board = session.server.spawn(BOOK).get(Ledger).controller

    @session.server.connected.connect
    def turn_away(player):
        board.announce(1, to=player.id)
        player.disconnect("try another")

    alice = session.connect(context=[], wait=False)
    session.run_until(lambda: alice.ended)
    assert logged(alice, "announce") == [1] and alice.ended.reason == "try another"


def test_a_leaving_clients_calls_all_run_though_they_take_several_ticks():
    session, alice, book = scene()
    controller = on(alice, book.entity, Ledger).controller
    for number in range(1000):
        controller.request(number)
    alice.close()
    session.run_until(lambda: not session.server.connections, seconds=1)
    assert logged(session.server, "request") == [*range(1000)]


@pytest.mark.parametrize("trouble", ["hitch", "outage"])
def test_a_leaving_clients_call_runs_though_many_inputs_are_before_it(trouble):
    session, alice, book = scene()
    session.server.spawn(PLAYER, owner=alice.id)
    session.run(seconds=1)
    if trouble == "hitch":
        session.stall(alice, 0.89)
    session.link(alice).partitioned = trouble == "outage"
    session.run(seconds=0.9)
    session.link(alice).partitioned = False
    on(alice, book.entity, Ledger).controller.request(1)
    alice.close()
    session.run_until(lambda: not session.server.connections, seconds=0.5)
    assert logged(session.server, "request") == [1]


@ENDINGS
def test_the_last_calls_go_by_where_entities_are_now(end):
    session, alice, _ = scene(interest_radius=20)
    session.server.connections[alice.id].viewpoint = (0, 0, 0)
    crates = {x: session.server.spawn(CRATE, init=at(500 - x, 0, 0)) for x in (0, 500)}
    session.run(seconds=1)
    for x, crate in crates.items():
        at(x, 0, 0)(crate)
        crate.get(Ledger).controller.announce(x)
    end(session, alice)
    session.run_until(lambda: alice.ended)
    assert logged(alice, "announce") == [0]


@pytest.mark.parametrize("options", [{"tick_rate": 1}, {"resume_seconds": 30}])
def test_a_kick_reaches_a_slow_or_loading_player(options):
    session, alice, book = scene(**options)
    session.run(seconds=3)
    session.stall(alice, 8)
    session.run(seconds=4)
    book.announce(1)
    kick(session, alice)
    session.run_until(lambda: alice.ended)
    assert logged(alice, "announce") == [1] and alice.ended.cause is Cause.KICKED


def test_a_host_gets_the_calls_before_its_close():
    session = play(host_plays=True)
    session.server.spawn(BOOK).get(Ledger).controller.announce(1)
    session.close()
    assert logged(session.server, "announce") == [1]


def test_a_spawn_for_a_last_call_has_the_values_of_that_moment():
    session = play()
    _, bob = join(session, 2)
    session.server.connections[bob.id].filter = lambda entity: entity.get(Ledger).level
    book = session.server.spawn(BOOK).get(Ledger).controller
    session.run(seconds=0.5)  # The other player gets it as it was.
    seen = []
    bob.entity_added.connect(lambda entity: seen.append(entity.get(Ledger).level))
    session.server.connections[bob.id].filter = None
    book.level = 7
    book.announce(1)
    kick(session, bob)
    session.run_until(lambda: bob.ended, seconds=0.5)
    assert seen == [7]
