"""Joining, playing and leaving over WebSockets."""

import selectors
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as connect_with_library

from autogen.cluster import Cluster, Zone
from autogen.runtime import Cause, Client, Disconnect, Server, UsageError
from autogen.transport import Listener, Rooms, connect, impair, listen
from autogen.transport.websocket import listener as web_listener
from autogen.transport.websocket import tcp
from autogen.transport.websocket.urls import split_room
from tests.game.prefabs import record
from tests.transport.quic.loopback import PREFABS
from tests.transport.websocket.peers import (
    BINARY,
    CLOSE,
    CONTINUATION,
    PING,
    PONG,
    TEXT,
    Bare,
    bare_server,
    frame,
    open_raw,
    sockets_of,
    tcp_port,
)


def serve(net, **settings):
    net.serve(listen(websocket_port=0), **settings)
    return net.listener.web_join_string


def test_one_server_takes_both_kinds_of_player(net):
    url = serve(net)
    assert isinstance(net.listener, Listener)
    assert url == f"ws://127.0.0.1:{tcp_port(net.listener)}"
    web, native = net.join(url), net.join()
    marker = net.server.spawn("marker")
    net.until(lambda: marker.id in web.entities and marker.id in native.entities)
    web.close()
    net.until(lambda: net.left and not sockets_of(net.listener))
    assert net.left[0].cause is Cause.CLOSED
    assert list(net.server.connections) == [native.id]


def test_both_kinds_meet_in_a_room(net):
    listener = listen(websocket_port=0)
    rooms = net.add(Rooms(listener))
    room = rooms.open("café #1", lambda transport: Server(PREFABS, transport))
    web = net.join(f"{listener.web_join_string}#café #1")
    native = net.join(rooms.join_string("café #1"))
    assert list(room.connections) == [web.id, native.id]
    assert net.join(f"{listener.web_join_string}#bar").ended.cause is Cause.REFUSED


def test_an_impaired_listener_takes_web_players(net):
    net.serve(impair(listen(websocket_port=0), latency=0.05, loss=0.1, seed=1))
    assert net.join(net.listener.web_join_string).is_connected


def test_sockets_are_watched_in_groups_where_there_is_only_select(net, monkeypatch):
    monkeypatch.setattr(selectors, "DefaultSelector", selectors.SelectSelector)
    monkeypatch.setattr(tcp, "_SELECT_SIZE", 2)
    url = serve(net)
    assert all(net.join(url).is_connected for _ in range(4))


def test_a_long_reason_arrives_whole(net):
    client = net.join(serve(net))
    net.server.connections[client.id].disconnect("😀" * 300)
    net.until(lambda: client.ended)
    assert client.ended == (Cause.KICKED, "😀" * 200)


def test_a_full_server_and_a_closing_one_say_so(net):
    url = serve(net, max_connections=1)
    first, second = net.join(url), net.join(url)
    assert second.ended.cause is Cause.FULL
    net.server.close()
    net.until(lambda: first.ended)
    assert first.ended == (Cause.CLOSED, "the server has shut down")


def test_a_player_resumes_after_the_connection_breaks(net):
    transport = connect(serve(net, resume_seconds=30))
    client, resumed = net.join(transport), record(net.server.resumed)
    net.step(5)
    transport._channel.stream.socket.shutdown(socket.SHUT_RDWR)
    marker = net.server.spawn("marker")
    net.until(lambda: resumed and marker.id in client.entities)
    assert list(net.server.connections) == [client.id] and net.left == []


def test_the_bytes_are_as_documented(net):
    server = bare_server(net)
    raw = open_raw(net, server)
    assert raw.heard.startswith(b"HTTP/1.1 101") and b"autogen.1\r\n" in raw.heard
    raw.send(frame(BINARY, b"one") + frame(BINARY, b"tw", is_final=False))
    raw.send(frame(PING, b"?") + frame(CONTINUATION, b"o"))
    net.until(lambda: len(server.datagrams) == 2)
    assert server.datagrams == [b"one", b"two"]
    peer = server.opened[0].peer
    server.transport.send(peer, b"last")
    server.transport.disconnect(peer, Disconnect(Cause.KICKED, "bye"))
    net.until(lambda: raw.has_ended)
    assert raw.frames[:2] == [(PONG, b"?"), (BINARY, b"last")]
    assert raw.goodbye == (4001, "bye") and server.endings == []


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        (4006, (Cause.OVERLOADED, "why")),
        (1000, (Cause.CLOSED, "")),
        (1001, (Cause.TIMED_OUT, "the connection was lost")),
        (4999, (Cause.PROTOCOL, "the WebSocket was closed with the code 4999")),
    ],
)
def test_a_close_code_gives_the_cause(net, code, ending):
    server = bare_server(net)
    open_raw(net, server).send(frame(TEXT, b"why") + frame(CLOSE, code.to_bytes(2)))
    net.until(lambda: server.endings)
    assert server.endings == [ending]


def test_the_librarys_own_client_hears_a_shutdown(net, monkeypatch):
    monkeypatch.setattr(web_listener, "_SHUTDOWN_SECONDS", 30)
    server = bare_server(net)

    def play(url):
        with connect_with_library(url, subprotocols=["autogen.1"], proxy=None) as link:
            link.send(b"hello")
            heard = [link.recv(10), link.recv(10)]
            with pytest.raises(ConnectionClosed):
                link.recv(10)
            return heard, link.close_code

    with ThreadPoolExecutor() as threads:
        result = threads.submit(play, server.transport.web_join_string)
        net.until(lambda: server.datagrams, ticks=5000)
        server.transport.send(server.opened[0].peer, b"welcome")
        server.close()
        assert result.result() == ([b"welcome", "the server has shut down"], 4000)


def test_no_server_is_unreachable(net):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        ending = net.join(f"ws://127.0.0.1:{unused.getsockname()[1]}").ended
    assert ending.cause is Cause.UNREACHABLE and "no server is listening" in str(ending)


@pytest.mark.parametrize(
    ("answer", "cause", "words"),
    [
        (b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n", Cause.PROTOCOL, "HTTP 404"),
        (b"HTTP/1.1 502 No\r\nContent-Length: 0\r\n\r\n", Cause.UNREACHABLE, "proxy"),
        (b"HTTP/1.1 404 No\r\n\r\nuntil the end", Cause.PROTOCOL, "HTTP 404"),
        (b"SSH-2.0\r\n", Cause.PROTOCOL, "HTTP"),
        (b"", Cause.UNREACHABLE, "without an answer"),
    ],
)
def test_another_kind_of_server_is_named(net, answer, cause, words):
    other = net.enter_context(socket.create_server(("127.0.0.1", 0)))
    client = net.add(Bare(connect(f"ws://127.0.0.1:{other.getsockname()[1]}/a?b")))
    net.step(10)
    with other.accept()[0] as accepted:
        assert accepted.recv(4096).startswith(b"GET /a?b HTTP/1.1\r\n")
        accepted.sendall(answer)
    net.until(lambda: client.endings)
    assert client.endings[0].cause is cause and words in client.endings[0].reason


def test_a_slow_name_holds_up_no_update_and_a_dead_address_is_passed(net, monkeypatch):
    serve(net)
    dead = net.enter_context(socket.socket())
    dead.bind(("127.0.0.1", 0))
    addresses = dead.getsockname(), ("127.0.0.1", tcp_port(net.listener))
    answered = threading.Event()

    def look_up(*arguments, **options):
        assert answered.wait(10)
        return [(socket.AF_INET, address) for address in addresses]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    client = net.add(Client(PREFABS, connect("ws://game.test")))
    net.step(5)
    assert not (client.is_connected or client.ended)
    answered.set()
    net.until(lambda: client.is_connected)


@pytest.mark.parametrize(
    ("text", "url", "room"),
    [
        (" WSS://example.com:443/play?a=1#x#y\n", "wss://example.com/play?a=1", "x#y"),
        ("ws://[::1]:443", "ws://[::1]:443", None),
        ("ws://bücher.example", "ws://xn--bcher-kva.example", None),
    ],
)
def test_urls(text, url, room):
    server, name = split_room(text)
    assert (str(server), name) == (url, room)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("https://localhost", "ws:// or wss://"),
        ("ws://", "host is missing"),
        ("ws://localhost:0", "port"),
        ("ws://me:secret@localhost", "password"),
        ("ws://localhost/a\r\nb: c", "its path"),
        ("ws://localhost#", "empty"),
    ],
)
def test_a_malformed_url_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        connect(text)


@pytest.mark.parametrize("wrap", [lambda listener: listener, impair])
def test_a_cluster_refuses_a_websocket_port(net, wrap):
    server = net.serve(wrap(listen(websocket_port=0)))
    with pytest.raises(UsageError, match="without a websocket_port"):
        Cluster(server, [Zone("all")], redis="redis://127.0.0.1:1")


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_a_native_web_client_loads_no_quic():
    done = run("""import sys
from autogen.transport import connect
connect("ws://127.0.0.1:1#room").close()
print(sorted({"qh3", "cryptography", "websockets"} & set(sys.modules)))""")
    assert done.stdout == "['websockets']\n", done.stderr


def test_a_browser_loads_no_socket():
    done = run("""import sys, types
sys.platform = "emscripten"
sys.modules["autogen.transport.websocket.browser"] = types.SimpleNamespace(dial=print)
from autogen.transport import connect
connect("wss://localhost/play#room")
print({"qh3", "cryptography", "websockets", "ssl", "socket"} & set(sys.modules))
connect("localhost:1")""")
    assert done.stdout == "wss://localhost/play\nset()\n"
    assert "needs the server's web_join_string" in done.stderr


def test_without_the_extra_quic_works_and_websockets_say_how_to_install():
    done = run("""import sys
sys.modules["websockets"] = None
from autogen.transport import connect, listen
listen().close()
for call in lambda: listen(websocket_port=0), lambda: connect("ws://127.0.0.1:1"):
    try:
        call()
    except ImportError as error:
        print(error)""")
    assert done.stdout.count("[websocket]") == 2, done.stderr
