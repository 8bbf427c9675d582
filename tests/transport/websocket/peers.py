"""A listener with a WebSocket port on loopback, and a client that is written by hand."""

import socket
from contextlib import contextmanager, suppress

import pytest

from autogen.runtime import Closed, Opened, Received
from autogen.transport import listen
from tests.transport.quic.loopback import manual_loopback

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10


@contextmanager
def web_loopback():
    with pytest.MonkeyPatch.context() as patch, manual_loopback() as loopback:
        for module in "websocket.listener", "websocket.dialer", "connecting":
            patch.setattr(
                f"autogen.transport.{module}.perf_counter", lambda: loopback.now
            )
        # Clients in this thread cannot answer while a closing listener waits for them.
        patch.setattr("autogen.transport.websocket.listener._SHUTDOWN_SECONDS", 0)
        yield loopback


def tcp_port(listener):
    return listener._web._socket.getsockname()[1]


def sockets_of(listener):
    """Return how many connections a listener holds, in any state."""
    return len(listener._web._watcher._selector.get_map()) - 1


def request(**headers):
    fields = {
        "Host": "localhost",
        "Upgrade": "websocket",
        "Connection": "Upgrade",
        "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Protocol": "autogen.1",
    } | {name.replace("_", "-"): value for name, value in headers.items()}
    lines = [f"{name}: {value}" for name, value in fields.items() if value is not None]
    return "\r\n".join(["GET / HTTP/1.1", *lines, "", ""]).encode("latin-1")


def frame(opcode, data=b"", is_final=True):
    """Return a client's frame. Its mask is zero."""
    size = len(data)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    return bytes([is_final << 7 | opcode]) + length + bytes(4) + data


class Bare:
    """Polls a transport as a world would, and keeps its events."""

    def __init__(self, transport):
        self.transport, self.events = transport, []
        self.close = transport.close

    def update(self, dt=None):
        self.events += self.transport.poll()
        self.transport.flush()

    @property
    def opened(self):
        return [event for event in self.events if isinstance(event, Opened)]

    @property
    def datagrams(self):
        return [event.datagram for event in self.events if isinstance(event, Received)]

    @property
    def endings(self):
        return [event.disconnect for event in self.events if isinstance(event, Closed)]


def bare_server(net, **options):
    return net.add(Bare(listen(websocket_port=0, **options)))


class Raw:
    """Speaks RFC 6455 with no library, so it checks the bytes themselves."""

    def __init__(self, listener, first=None, source="127.0.0.1"):
        address = "127.0.0.1", tcp_port(listener)
        self.socket = socket.create_connection(address, 5, (source, 0))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.sendall(request() if first is None else first)
        self.socket.setblocking(False)
        self.heard, self.has_ended = b"", False
        self.send, self.close = self.socket.send, self.socket.close

    def update(self, dt=None):
        with suppress(BlockingIOError):
            try:
                while data := self.socket.recv(1 << 16):
                    self.heard += data
            except ConnectionError:
                pass
            self.has_ended = True

    @property
    def frames(self):
        found, rest = [], self.heard.partition(b"\r\n\r\n")[2]
        while rest:
            start, size = (
                (2, rest[1]) if rest[1] < 126 else (4, int.from_bytes(rest[2:4]))
            )
            found.append((rest[0] & 15, rest[start : start + size]))
            rest = rest[start + size :]
        return found

    @property
    def goodbye(self):
        (text, reason), (close, code) = self.frames[-2:]
        assert (text, close) == (TEXT, CLOSE)
        return int.from_bytes(code), reason.decode()


def open_raw(net, server, **headers):
    raw = net.add(Raw(server.transport, request(**headers)))
    net.until(lambda: raw.heard)
    return raw
