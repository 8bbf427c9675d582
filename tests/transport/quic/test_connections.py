"""A server and its clients in one process, with no thread, over real sockets."""

import errno
import socket
import subprocess
import sys
import threading
from itertools import count
from random import Random

import pytest

from autogen.runtime import MAX_DATAGRAM, Cause, Client, Disconnect, Received
from autogen.transport import connect, impair, listen
from autogen.transport.quic import udp
from tests.transport.quic.loopback import PREFABS, Relay, local_socket, via


def resolve_to(monkeypatch, *addresses):
    found = [(socket.AF_INET, socket.SOCK_DGRAM, 0, "", each) for each in addresses]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)


def named(listener):
    return listener.join_string.replace("127.0.0.1", "game.test")


def test_calling_both_updates_is_enough_to_play(net):
    threads = set(threading.enumerate())
    entity = net.serve().spawn("marker")
    client = net.join()
    net.until(lambda: entity.id in client.entities)
    assert net.listener.join_string.startswith(f"127.0.0.1:{net.listener.port}/")
    assert net.server.connections[client.id].address.startswith("127.0.0.1:")
    assert set(threading.enumerate()) <= threads


def test_ipv6(net):
    try:
        net.serve(listen(host="::1"))
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    assert net.listener.join_string.startswith("[::1]:")
    assert net.server.connections[net.join().id].address.startswith("[::1]:")


def test_a_kick_carries_its_cause_and_the_longest_reason(net):
    net.serve()
    client = net.join()
    net.server.connections[client.id].disconnect("🚣" * 300)
    net.until(lambda: client.ended)
    assert client.ended == Disconnect(Cause.KICKED, "🚣" * 200)


def test_either_side_closes_cleanly(net, caplog):
    net.serve()
    leaver, stayer = net.join(), net.join()
    stayer.disconnected.connect(lambda why: None)
    leaver.close()
    net.until(lambda: net.left, ticks=5)
    assert net.left == [Disconnect(Cause.CLOSED, "the player left")]
    net.server.close()
    net.until(lambda: stayer.ended, ticks=5)
    assert stayer.ended == Disconnect(Cause.CLOSED, "the server has shut down")
    assert not caplog.records
    listen(net.listener.port).close()


def test_a_lost_goodbye_is_repeated(net):
    net.serve()
    relay = net.add(Relay(net.listener.join_string))
    client = net.join(relay.join_string)
    relay.drop_to_client = lambda packet: True
    net.server.connections[client.id].disconnect("cheating")
    net.step(15)
    assert client.is_connected
    relay.drop_to_client = lambda packet: False
    net.until(lambda: client.ended, ticks=15)
    assert client.ended == Disconnect(Cause.KICKED, "cheating")


def test_the_games_timeout_is_the_only_one(net):
    net.serve(timeout=60)
    relay = net.add(Relay(net.listener.join_string))
    client = net.join(relay.join_string, timeout=60)
    relay.drop_to_client = relay.drop_to_server = lambda packet: True
    net.step(59 * 30)
    assert client.is_connected and not net.left
    net.step(2 * 30)
    assert client.ended.cause is net.left[0].cause is Cause.TIMED_OUT


@pytest.mark.parametrize("seed", range(8))
def test_the_handshake_survives_loss(net, seed):
    net.serve()
    relay, random = net.add(Relay(net.listener.join_string)), Random(seed)
    relay.drop_to_client = relay.drop_to_server = lambda _: random.random() < 0.2
    assert net.join(relay.join_string).is_connected


def test_a_hello_whose_start_is_lost_again_and_again_is_repeated(net):
    net.serve()
    relay = net.add(Relay(net.listener.join_string))
    started, answers = net.now, count()

    def is_lost(packet):
        # The second packet gets through, so the client knows that it was heard.
        is_initial = packet[0] & 0xF0 == 0xC0
        return is_initial and next(answers) != 1 and net.now - started < 2

    relay.drop_to_client = is_lost
    assert net.join(relay.join_string).is_connected
    assert 2 < net.now - started < 2.6


def test_a_player_whose_port_changes_plays_on(net):
    net.serve(timeout=2)
    relay = net.add(Relay(net.listener.join_string))
    client = net.join(relay.join_string, timeout=2)
    for _ in range(3):
        relay.rebind()
        entities = [net.server.spawn("marker") for _ in range(500)]
        net.step(90)
        assert entities[-1].id in client.entities
    assert not net.left


def test_a_burst_of_the_largest_datagrams_arrives(ends):
    server, client, peer = ends
    burst = [bytes([n]) * MAX_DATAGRAM for n in range(50)]
    with pytest.raises(ValueError, match="1151 bytes"):
        server.send(peer, bytes(MAX_DATAGRAM + 1))
    for datagram in burst:
        server.send(peer, datagram)
    server.flush()
    assert [event.datagram for event in client.poll()] == burst


def test_what_was_sent_before_a_disconnect_arrives_before_it(ends):
    server, client, peer = ends
    client.send(0, b"last words")
    client.disconnect(0, Disconnect(Cause.MISMATCH, "why"))
    assert server.poll() == [
        Received(peer, b"last words"),
        (peer, Disconnect(Cause.MISMATCH, "why")),
    ]
    server.send(peer, b"ignored")
    server.flush()
    assert server.poll() == client.poll() == []


def test_a_read_that_raises_as_on_windows_loses_nothing(ends):
    server, client, peer = ends

    class Resetting:
        def __init__(self, real):
            self.real = real
            self.errors = [ConnectionResetError(), OSError(errno.EMSGSIZE, "too long")]

        def recvfrom(self, size):
            if self.errors:
                raise self.errors.pop()
            return self.real.recvfrom(size)

        def __getattr__(self, name):
            return getattr(self.real, name)

    server._socket = Resetting(server._socket)
    client.send(0, b"still here")
    client.flush()
    assert server.poll() == [Received(peer, b"still here")]


def test_a_silent_address_is_unreachable(net):
    net.serve()
    silent = net.enter_context(local_socket())
    target = via(silent.getsockname()[1], net.listener.join_string)
    ended = net.join(target, timeout=1).ended
    assert ended == Disconnect(Cause.UNREACHABLE, "no server answered in 1 s")


def test_every_address_of_a_name_is_tried(net, monkeypatch):
    net.serve()
    silent = net.enter_context(local_socket())
    with local_socket() as closed:
        refusing = closed.getsockname()
    working = "127.0.0.1", net.listener.port
    resolve_to(monkeypatch, refusing, silent.getsockname(), working)
    assert net.join(named(net.listener)).is_connected


def test_a_slow_lookup_does_not_hold_up_the_loop(net, monkeypatch):
    net.serve()
    answer = threading.Event()

    def fail_slowly(*_, **__):
        answer.wait(10)
        raise socket.gaierror(socket.EAI_NONAME, "Name not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail_slowly)
    client = net.add(Client(PREFABS, connect(named(net.listener))))
    net.step(30)
    assert client.ended is None
    answer.set()
    net.until(lambda: client.ended)
    assert client.ended == Disconnect(
        Cause.UNREACHABLE, "cannot find the host 'game.test': Name not known"
    )


def test_a_wildcard_listener_names_the_routed_address(monkeypatch):
    class Fake:
        family = socket.AF_INET
        host = "0.0.0.0"

        def __init__(self, *_):
            pass

        def connect(self, address):
            self.host = "10.1.2.3"

        def getsockname(self):
            return self.host, 1

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

    monkeypatch.setattr(socket, "socket", Fake)
    assert udp.reachable_host(Fake()) == "10.1.2.3"


@pytest.mark.parametrize("side", ["server", "client"])
def test_either_side_can_be_impaired(net, side):
    listener = listen()
    ends = {"server": listener, "client": connect(listener.join_string)}
    impaired = ends[side] = impair(ends[side], latency=0.1, seed=1)
    net.serve(ends["server"])
    client = net.join(ends["client"])
    net.step(120)
    assert 0.19 < client.stats.round_trip < 0.28
    assert client.stats.packets_lost == 0
    impaired.set(loss=0.3)
    net.step(120)
    assert client.stats.packets_lost > 15
    impaired.set(loss=1)
    net.server.connections[client.id].disconnect("bye")
    net.until(lambda: client.ended, ticks=15)
    assert client.ended == Disconnect(Cause.KICKED, "bye")


def test_an_impaired_client_reports_failure_and_says_goodbye(net):
    net.serve()
    wrong = f"127.0.0.1:{net.listener.port}/{'0' * 64}"
    assert net.join(impair(connect(wrong), latency=0.1)).ended.cause is Cause.UNTRUSTED
    net.join(impair(connect(net.listener.join_string), latency=0.1)).close()
    net.until(lambda: net.left, ticks=5)
    assert net.left[0].cause is Cause.CLOSED


@pytest.mark.parametrize(
    ("statement", "loaded"),
    [
        ("import autogen.testing", "[]"),
        ("from autogen.transport import connect", "[]"),
        ("import autogen.transport.quic.dialer", "['qh3']"),
    ],
)
def test_libraries_load_only_when_needed(statement, loaded):
    report = "import sys; print(sorted({'qh3', 'cryptography'} & set(sys.modules)))"
    command = [sys.executable, "-c", f"{statement}; {report}"]
    assert subprocess.check_output(command, text=True).strip() == loaded
