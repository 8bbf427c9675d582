"""One WebSocket connection, on the sans-I/O layer of the websockets library.

TCP delivers everything in order, however late. The runtime wants the opposite, and
resends what matters. So a channel drops whole datagrams while its socket is backed up,
and the runtime sees that as loss.
"""

from __future__ import annotations

import logging
import ssl
from collections.abc import Callable
from typing import NamedTuple

from autogen.runtime import Cause, Closed, Disconnect, Opened, Received
from autogen.runtime.limits import MAX_DATAGRAM, MAX_REASON_LENGTH

from .closing import LOST, SUBPROTOCOL, read_close, write_close
from .stream import Stream
from .urls import WebAddress

try:
    from websockets.client import ClientProtocol
    from websockets.frames import Frame, Opcode
    from websockets.http11 import Request, Response
    from websockets.protocol import Protocol, State
    from websockets.server import ServerProtocol
    from websockets.typing import Subprotocol
    from websockets.uri import WebSocketURI
except ImportError:
    from autogen._installation import how_to_install

    raise ImportError(
        f"WebSockets need the websockets library: {how_to_install('websocket')}"
    ) from None

Events = list[Opened | Received | Closed]

FRAMES_PER_POLL = 4096
"""A flood cannot hold up the game's loop for much longer than this many frames take."""

_MAX_HANDSHAKE_BYTES = 128 << 10
_WRITE_SIZE = 8 << 10
"""Datagrams are written in batches of about this size. One batch at most has to wait."""
_MAX_UNSENT_BYTES = 64 << 10
_MAX_EXTRA_FRAMES_PER_SECOND = 1024
_SUBPROTOCOLS = [Subprotocol(SUBPROTOCOL)]
_NOT_AUTOGEN = "what answered is not an autogen server"
_GATEWAY_ERRORS = 502, 503, 504

# The library would log every connection, and a stranger could fill the log.
_unheard = logging.Logger(__name__, logging.CRITICAL)


class Hello(NamedTuple):
    """Holds the headers of a client's request that decide who it is."""

    origins: list[str]
    forwarded_for: list[str]


class Channel:
    """Runs one connection. Once it has an `ending`, it neither sends nor receives."""

    def __init__(self, stream: Stream, protocol: Protocol, peer: int) -> None:
        self.stream = stream
        self.peer = peer
        self.is_open = False
        self.ending: Disconnect | None = None
        self._protocol = protocol
        self._queued: list[bytes] = []
        self._dropped: list[bytes] = []
        """By the last `transmit`. If `close` comes next, these were the last calls."""
        self._message = b""
        self._is_text = False
        self._reason = ""
        self._extra_frames = 0
        self._counted_since = 0.0

    def receive(self, events: Events, now: float) -> int:
        """Read the socket once, and append what came. Return the number of frames."""
        stream, protocol = self.stream, self._protocol
        try:
            data = stream.read()
        except ssl.SSLError as error:
            self.ending = _tls_failure(error)
            return 0
        if not self.is_open and stream.bytes_read > _MAX_HANDSHAKE_BYTES:
            self.ending = Disconnect(Cause.PROTOCOL, "the handshake is too long")
            return 0
        if data:
            protocol.receive_data(data)
        if stream.has_ended and not self.is_open and protocol.reader.buffer:
            protocol.receive_eof()  # An HTTP error may end only with its connection.
        arrivals = protocol.events_received()
        for arrival in arrivals:
            if self.ending is not None:
                break
            if isinstance(arrival, Frame):
                self._take_frame(arrival, events, now)
            else:
                self._take_handshake(arrival, events)
        if self.ending is None:
            if fault := protocol.parser_exc or protocol.handshake_exc:
                why = f"the peer broke the WebSocket protocol: {fault}"
                self.ending = Disconnect(Cause.PROTOCOL, why[:MAX_REASON_LENGTH])
            elif stream.has_ended:
                self.ending = LOST
        # These are answers to pings and closes. A peer that does not read gets no pong.
        answers = b"".join(protocol.data_to_send())
        if answers and (self.ending is not None or not stream.unsent):
            stream.write(answers)
        if len(stream.unsent) > _MAX_UNSENT_BYTES and self.ending is None:
            self.ending = Disconnect(Cause.OVERLOADED, "too much is left unread")
        return len(arrivals)

    def send(self, datagram: bytes) -> None:
        """Queue a datagram for `transmit`. Raise ValueError if it is too long."""
        if len(datagram) > MAX_DATAGRAM:
            raise ValueError(
                f"a datagram of {len(datagram)} bytes is over {MAX_DATAGRAM}"
            )
        self._queued.append(datagram)

    def transmit(self) -> None:
        """Send the queued datagrams until the socket backs up, and drop the rest."""
        queued, self._queued = self._queued, []
        size = 0
        if self.stream.flush() and self._can_send():
            for index, datagram in enumerate(queued):
                self._protocol.send_binary(datagram)
                size += len(datagram)
                if size >= _WRITE_SIZE:
                    size = 0
                    self._write()
                    if self.stream.unsent:
                        self._dropped = queued[index + 1 :]
                        return
            self._write()
            queued = []
        self._dropped = queued

    def close(self, disconnect: Disconnect) -> None:
        """Send what is queued, and then the reason and the cause."""
        if self._can_send():
            self.stream.widen()
            self._queued[:0] = self._dropped
            self.transmit()
            reason, code = write_close(disconnect)
            self._protocol.send_text(reason.encode())
            self._protocol.send_close(code)
            self._write()
        self.ending = self.ending or disconnect

    def _take_handshake(self, message: Request | Response, events: Events) -> None:
        raise NotImplementedError

    def _take_frame(self, frame: Frame, events: Events, now: float) -> None:
        opcode = frame.opcode
        if not self.is_open:
            return
        if opcode is Opcode.BINARY and frame.fin:
            events.append(Received(self.peer, bytes(frame.data)))
        elif opcode is Opcode.CLOSE:
            assert self._protocol.close_rcvd is not None
            self.ending = read_close(self._protocol.close_rcvd.code, self._reason)
        elif not self._count_extra_frame(now):
            self.close(Disconnect(Cause.OVERLOADED, "too many frames hold no datagram"))
        elif opcode not in (Opcode.PING, Opcode.PONG):
            # A browser or a proxy may split any message. The library bounds the sum.
            if opcode is not Opcode.CONT:
                self._message, self._is_text = b"", opcode is Opcode.TEXT
            self._message += frame.data
            if frame.fin and self._is_text:
                self._reason = self._message.decode(errors="replace")
            elif frame.fin:
                events.append(Received(self.peer, self._message))

    def _count_extra_frame(self, now: float) -> bool:
        """Count a frame that the runtime's limits never see. Return whether it may pass."""
        if now - self._counted_since >= 1:
            self._extra_frames, self._counted_since = 0, now
        self._extra_frames += 1
        return self._extra_frames <= _MAX_EXTRA_FRAMES_PER_SECOND

    def _can_send(self) -> bool:
        return self.ending is None and self._protocol.state is State.OPEN

    def _write(self) -> None:
        if data := b"".join(self._protocol.data_to_send()):
            self.stream.write(data)


class ServerChannel(Channel):
    """Answers a client's request. `admit` returns the player's address, or a refusal."""

    def __init__(
        self, stream: Stream, peer: int, admit: Callable[[int, Hello], str | Disconnect]
    ) -> None:
        self._server = ServerProtocol(
            subprotocols=_SUBPROTOCOLS, max_size=MAX_DATAGRAM, logger=_unheard
        )
        self._admit = admit
        super().__init__(stream, self._server, peer)

    def _take_handshake(self, message: Request | Response, events: Events) -> None:
        assert isinstance(message, Request)
        if self._server.eof_sent:
            self.ending = Disconnect(Cause.PROTOCOL, "frames came before the answer")
            return
        try:
            response = self._server.accept(message)
        except UnicodeError:  # websockets 15 cannot quote a bad header in its answer.
            response = self._server.reject(400, "A header is malformed.\n")
        self._server.send_response(response)
        self._write()
        if response.status_code != 101:
            self.ending = Disconnect(Cause.PROTOCOL, "the request is not for autogen")
        else:
            # A page cannot read an HTTP error, so even a refusal begins by accepting.
            header = message.headers.get_all
            hello = Hello(header("Origin"), header("X-Forwarded-For"))
            answer = self._admit(self.peer, hello)
            if isinstance(answer, Disconnect):
                self.close(answer)
            else:
                self.is_open = True
                events.append(Opened(self.peer, answer))


class ClientChannel(Channel):
    """Sends the request, and checks the answer. `address` is the one that it reached."""

    def __init__(self, stream: Stream, server: WebAddress, address: str) -> None:
        path, _, query = server.path.partition("?")
        client = ClientProtocol(
            WebSocketURI(server.is_secure, server.host, server.port, path, query),
            subprotocols=_SUBPROTOCOLS,
            max_size=MAX_DATAGRAM,
            logger=_unheard,
        )
        super().__init__(stream, client, 0)
        self._address = address
        client.send_request(client.connect())
        self._write()

    def _take_handshake(self, message: Request | Response, events: Events) -> None:
        assert isinstance(message, Response)
        status = message.status_code
        if status in _GATEWAY_ERRORS:
            why = f"the proxy cannot reach the server (HTTP {status})"
            self.ending = Disconnect(Cause.UNREACHABLE, why)
        elif status != 101:
            self.ending = Disconnect(Cause.PROTOCOL, f"{_NOT_AUTOGEN} (HTTP {status})")
        elif self._protocol.subprotocol != SUBPROTOCOL:
            self.close(Disconnect(Cause.PROTOCOL, _NOT_AUTOGEN))
        else:
            self.is_open = True
            events.append(Opened(self.peer, self._address))


def _tls_failure(error: ssl.SSLError) -> Disconnect:
    if isinstance(error, ssl.SSLCertVerificationError):
        why = f"the server's certificate is not trusted: {error.verify_message}"
        return Disconnect(Cause.UNTRUSTED, why[:MAX_REASON_LENGTH])
    if error.reason == "WRONG_VERSION_NUMBER":
        return Disconnect(
            Cause.PROTOCOL, "what answered has no TLS, which wss:// needs"
        )
    return Disconnect(Cause.PROTOCOL, f"TLS failed: {error.reason}")
