"""Crowds, floods, malformed bytes and slow readers."""

import errno
import itertools
import socket
import sys
from random import Random

import pytest

from autogen.runtime import Cause, Client, Disconnect, Server
from autogen.runtime.limits import MAX_DATAGRAM
from autogen.transport import connect, listen
from autogen.transport.websocket import listener
from tests.game.prefabs import BOOK, PREFABS, Ledger, logged, on
from tests.sizes import size
from tests.transport.websocket.peers import (
    BINARY,
    CLOSE,
    CONTINUATION,
    PING,
    TEXT,
    Bare,
    Raw,
    bare_server,
    frame,
    open_raw,
    request,
    sockets_of,
)

FULL = 4004, "too many players are joining at once"


def stall(net, server, count, source="127.0.0.1"):
    """Return some peers that have sent all of a request but its last byte."""
    peers = [Raw(server.transport, request()[:-1], source) for _ in range(count)]
    for peer in peers:
        net.add(peer)
    net.step(2)
    return peers


def finish(net, peer):
    peer.send(b"\n")
    net.until(lambda: peer.heard)
    return peer


def test_a_handshake_has_five_seconds(net):
    server = bare_server(net)
    (peer,) = stall(net, server, 1)
    net.step(140)
    assert not peer.has_ended
    net.until(lambda: peer.has_ended, ticks=20)
    assert server.events == [] and not sockets_of(server.transport)


def test_a_handshake_has_a_size(net):
    server = bare_server(net)
    long = request(**{f"X{number}": "x" * 4000 for number in range(34)})
    peer = net.add(Raw(server.transport, b""))
    for start in range(0, len(long), 1 << 14):
        peer.send(long[start : start + (1 << 14)])
        net.step()
    net.until(lambda: peer.has_ended, ticks=20)
    assert server.events == []


def test_a_crowd_is_bounded_and_the_latest_are_told_why(net, monkeypatch):
    monkeypatch.setattr(listener, "_MAX_HANDSHAKES", 4)
    monkeypatch.setattr(listener, "_MAX_TURNED_AWAY", 2)
    server = bare_server(net)
    peers = stall(net, server, 10)
    assert sockets_of(server.transport) == 6
    assert finish(net, peers[-1]).goodbye == FULL
    assert finish(net, peers[0]).frames == [] and len(server.opened) == 1


@pytest.mark.skipif(sys.platform == "darwin", reason="it has one loopback address")
def test_one_host_cannot_shut_out_another(net, monkeypatch):
    monkeypatch.setattr(listener, "_MAX_HANDSHAKES", 4)
    server = bare_server(net)
    (early,) = stall(net, server, 1, "127.0.0.2")
    crowd = stall(net, server, 8)
    (late,) = stall(net, server, 1, "127.0.0.3")
    assert finish(net, early).frames == finish(net, late).frames == []
    assert finish(net, crowd[0]).goodbye == FULL


def test_handshakes_get_a_share_of_each_poll(net, monkeypatch):
    server = bare_server(net)
    peers = stall(net, server, 20)
    for peer in peers:
        peer.send(b"\n")
    clock = itertools.count(net.now, 0.001)
    monkeypatch.setattr(listener, "perf_counter", clock.__next__)
    net.until(lambda: server.opened)
    assert len(server.opened) < 5
    net.until(lambda: len(server.opened) == 20)


def test_a_process_out_of_files_frees_a_handshake(net, monkeypatch, caplog):
    server, accept = bare_server(net), socket.socket.accept
    (idle,) = stall(net, server, 1)

    def accept_one(accepting):
        if sockets_of(server.transport):
            raise OSError(errno.EMFILE, "Too many open files")
        return accept(accepting)

    monkeypatch.setattr(socket.socket, "accept", accept_one)
    open_raw(net, server)
    assert idle.has_ended and len(server.opened) == 1 and "ulimit" in caplog.text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (frame(BINARY, bytes(MAX_DATAGRAM + 1))[:8], Cause.PROTOCOL),
        (
            frame(BINARY, bytes(MAX_DATAGRAM), False) + frame(CONTINUATION, b"x"),
            Cause.PROTOCOL,
        ),
        (b"\x82\x01x", Cause.PROTOCOL),
        (frame(PING) * 1100, Cause.OVERLOADED),
        (frame(TEXT) * 1100, Cause.OVERLOADED),
        (
            frame(BINARY, b"", False) + frame(CONTINUATION, b"", False) * 1100,
            Cause.OVERLOADED,
        ),
    ],
    ids=["long", "long in parts", "unmasked", "pings", "texts", "empty parts"],
)
def test_bad_frames_end_the_connection(net, data, cause):
    server = bare_server(net)
    raw = open_raw(net, server)
    raw.send(frame(BINARY, bytes(MAX_DATAGRAM)) + data)
    net.until(lambda: raw.has_ended)
    assert server.datagrams == [bytes(MAX_DATAGRAM)]
    assert [ending.cause for ending in server.endings] == [cause]
    net.step(160)
    assert not sockets_of(server.transport)


def test_a_long_datagram_cannot_be_sent(net):
    server = bare_server(net)
    open_raw(net, server)
    with pytest.raises(ValueError, match="1151 bytes"):
        server.transport.send(server.opened[0].peer, bytes(MAX_DATAGRAM + 1))


def test_a_flood_is_read_in_parts_and_others_have_their_turn(net):
    server = bare_server(net)
    flooder, player = open_raw(net, server), open_raw(net, server)
    assert flooder.send(frame(BINARY) * 9000) == 6 * 9000
    player.send(frame(BINARY, b"me"))
    net.until(lambda: server.datagrams)
    assert len(server.datagrams) < 5000 and b"me" in server.datagrams
    net.until(lambda: len(server.datagrams) == 9001)


def test_no_corrupt_conversation_raises_or_leaks(net):
    server, random = bare_server(net), Random(1)
    frames = frame(BINARY, b"a"), frame(PING), frame(TEXT, b"b"), frame(CLOSE)
    for _ in range(size(300, 50_000)):
        hello = request(Origin="http://localhost", X_Forwarded_For="[::1]:1")
        data = bytearray(
            hello + b"".join(random.choices(frames, k=random.randrange(4)))
        )
        for _ in range(random.randrange(4)):
            data[random.randrange(len(data))] = random.randrange(256)
        peer = Raw(server.transport, data)
        net.step(2)
        peer.close()
    net.until(lambda: not sockets_of(server.transport))
    assert len(server.opened) == len(server.endings) > 20


# Slow readers.


@pytest.fixture(params=["ws", "wss"])
def pair(request, net, certify, tmp_path):
    """A listener, and a dialer that the system lets read ahead by only a little."""
    is_secure = request.param == "wss"
    listening = listen(websocket_port=0, **(certify() if is_secure else {}))
    trust = tmp_path / "ca.pem" if is_secure else None
    dialer = connect(listening.web_join_string, trust=trust)
    net.until(lambda: dialer.poll() or dialer._channel, ticks=5000)
    dialer._channel.stream.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    return listening, dialer


def open_bare(net, pair):
    server, client = (net.add(Bare(end)) for end in pair)
    net.until(lambda: server.opened and client.opened)
    return server, client


def numbered(number):
    return number.to_bytes(4) * 250


def test_a_python_that_lacks_the_name_of_the_limit_on_unsent_bytes_serves(
    net, monkeypatch
):
    monkeypatch.delattr(socket, "TCP_NOTSENT_LOWAT", raising=False)
    server = bare_server(net)
    finish(net, *stall(net, server, 1))
    assert len(server.opened) == 1


def test_a_stalled_reader_is_owed_little_and_then_gets_the_newest(net, pair):
    server, client = open_bare(net, pair)
    peer = server.opened[0].peer
    channel = server.transport._web._open[peer]
    net.members.remove(client)
    for first in range(0, 10_000, 20):  # 10 MB
        for number in range(first, first + 20):
            server.transport.send(peer, numbered(number))
        net.step()
        assert len(channel.stream.unsent) < 10_000
        assert len(channel._queued) + len(channel._dropped) <= 20
    net.members.append(client)

    def hears_the_newest():
        server.transport.send(peer, numbered(10_000))
        return numbered(10_000) in client.datagrams

    net.until(hears_the_newest)
    stale = client.datagrams[: client.datagrams.index(numbered(10_000))]
    assert 0 < len(stale) < 300 and server.endings == []
    assert all(each == numbered(int.from_bytes(each[:4])) for each in stale)


def test_a_stalled_player_catches_up_and_loses_no_call(net, pair):
    server = net.add(Server(PREFABS, pair[0], context=[], raise_errors=True))
    client = net.add(Client(PREFABS, pair[1], context=[], raise_errors=True))
    entity = server.spawn(BOOK)
    book = entity.get(Ledger).controller
    net.until(lambda: entity.id in client.entities)
    (channel,) = pair[0]._web._open.values()

    def play(tick):
        book.level = tick
        book.announce(tick)
        for _ in range(14):
            book.download(bytes(1000))
        net.step()

    net.members.remove(client)
    dropped = 0
    for tick in range(120):
        play(tick)
        dropped += len(channel._dropped)
    assert dropped
    net.members.append(client)
    for tick in range(120, 210):
        play(tick)
        assert tick < 140 or on(client, entity, Ledger).level >= tick - 1
    net.step(2)
    assert logged(client, "announce") == list(range(210))


@pytest.mark.parametrize("is_flushed", [False, True])
@pytest.mark.parametrize("side", [0, 1], ids=["server", "client"])
def test_the_last_calls_are_not_dropped(net, pair, side, is_flushed):
    ends = open_bare(net, pair)
    leaving, staying = ends[side], ends[1 - side]
    peer, last = leaving.opened[0].peer, list(map(numbered, range(300)))
    for datagram in last:
        leaving.transport.send(peer, datagram)
    if is_flushed:
        leaving.transport.flush()
    leaving.transport.disconnect(peer, Disconnect(Cause.CLOSED, "bye"))
    net.until(lambda: staying.endings)
    assert staying.datagrams == last and staying.endings == [(Cause.CLOSED, "bye")]
