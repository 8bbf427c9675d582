"""One QUIC connection that carries only datagrams. All that is private in qh3 is here.

qh3's QuicConnection runs TLS in Python over a native core. It is used until the
handshake is confirmed, and then the core is driven directly: the wrapper slows every
packet, logs a warning for each goodbye and reports it only three timeouts later.
pyproject.toml holds qh3 to the series that this was checked against.

What the core leaves to its caller:
- A datagram that fits no packet blocks its queue for good, so sizes are checked.
- The queue has no bound. It only fails to empty while a peer's new address is being
  validated, and until it does, further datagrams are dropped.
- Datagrams bypass congestion control. The runtime's budget does that job.
- A client that lacks part of the server's hello falls silent, and the server's resends
  back off so fast that three losses outlast the handshake. So the hello is repeated.
- Time must never go back. Every `now` comes from `perf_counter`.

Both ends send every tick, so QUIC's acknowledgements ride on the game's packets, and
an established connection needs its timers only now and then.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from qh3.quic import events as quic_events
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection
from qh3.quic.packet import QuicErrorCode
from qh3.tls import AlertDescription

from autogen.runtime import MAX_DATAGRAM, Cause, Closed, Disconnect, Opened, Received
from autogen.runtime.limits import MAX_REASON_LENGTH

from .addresses import SocketAddress, format_address
from .trust import explain_distrust

Events = list[Opened | Received | Closed]
Emit = Callable[[bytes, SocketAddress], object]

ID_SIZE = 8
PACKET_SIZE = 1200
"""What QUIC requires of every path. MAX_DATAGRAM fits in it."""
TIMER_SECONDS = 0.25

_MAX_HANDSHAKE_BYTES = 128 << 10
_MAX_UNACKNOWLEDGED_BYTES = 16 << 20
_GOODBYE_COPIES = 3
_HELLO_INTERVAL = 0.25
_CAUSES = {cause.value: cause for cause in Cause}
_TLS_ALERTS = range(QuicErrorCode.CRYPTO_ERROR, QuicErrorCode.CRYPTO_ERROR + 256)
_WRONG_PROTOCOL = QuicErrorCode.CRYPTO_ERROR + AlertDescription.no_application_protocol
_BAD_SIGNATURE = QuicErrorCode.CRYPTO_ERROR + AlertDescription.decrypt_error
_STREAM_EVENTS = ("stream_data", "stream_reset", "stop_sending")


def configure(**settings: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=["autogen"],
        connection_id_length=ID_SIZE,
        idle_timeout=0,  # None: the runtime times peers out, as the game has set it to.
        initial_rtt=0.1,
        max_data=0,
        max_stream_data=0,
        max_datagram_frame_size=PACKET_SIZE,
        max_datagram_size=PACKET_SIZE,
        probe_datagram_size=False,
        **settings,
    )


class Packet(NamedTuple):
    data: bytes
    address: SocketAddress


class Channel:
    """Appends Opened and Received to `events`. Its owner drops it once it has an `ending`."""

    def __init__(
        self,
        quic: QuicConnection,
        peer: int,
        address: SocketAddress,
        emit: Emit,
        events: Events,
        routes: dict[bytes, Channel],
    ) -> None:
        self.peer = peer
        self.address = address
        self.is_open = False
        self.ending: Disconnect | None = None
        self.goodbye: Packet | None = None
        """The packet that told the peer of the ending, if it was this side's doing."""
        self.ids: set[bytes] = set()
        """The connection ids under which it stands in `routes`."""
        self._handshake: QuicConnection | None = quic
        self._core: Any = quic._core
        self._is_client = quic.configuration.is_client
        self._emit = emit
        self._events = events
        self._routes = routes
        self._handshake_bytes = 0
        self._hello: list[bytes] = []
        self._hello_due = 0.0
        self._unsent = 0
        self._is_blocked = False
        self.add_id(quic.host_cid)

    @property
    def is_established(self) -> bool:
        return self._handshake is None

    def add_id(self, id: bytes) -> None:
        self.ids.add(id)
        self._routes[id] = self

    def receive(self, packet: bytes, address: SocketAddress, now: float) -> None:
        try:
            if self._handshake is not None:
                self._shake_hands(self._handshake, packet, address, now)
                return
            core = self._core
            core.receive_datagram(packet, address, now)
            while (event := core.next_event()) is not None:
                if event[0] == "datagram":
                    self._events.append(Received(self.peer, event[1]))
                else:
                    self._note(event, now)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in native code is no Exception.
            self._fail(error, now)

    def send(self, datagram: bytes) -> None:
        size = len(datagram)
        if size > MAX_DATAGRAM:
            raise ValueError(f"a datagram of {size} bytes is over {MAX_DATAGRAM}")
        if not self._is_blocked:
            try:
                self._core.send_datagram(datagram)
                self._unsent += size
            except RuntimeError:
                self.ending = Disconnect(Cause.PROTOCOL, "the peer takes no datagrams")

    def transmit(self, now: float) -> None:
        poll, emit, unsent = self._core.poll_transmit, self._emit, self._unsent
        try:
            while (packet := poll(now)) is not None:
                unsent -= len(packet[0])
                try:  # noqa: SIM105 (suppress is slow)
                    emit(packet[0], packet[1])
                except OSError:  # A full buffer or a missing route is a loss.
                    pass
        except RuntimeError:  # An unvalidated address may not be sent this much yet.
            pass
        self._is_blocked = unsent > 0
        self._unsent = unsent if unsent > 0 else 0

    def run_timers(self, now: float) -> None:
        """Resend what QUIC itself has lost, and send what is due."""
        core = self._core
        if core is None:
            return
        if core.bytes_in_flight > _MAX_UNACKNOWLEDGED_BYTES:
            self.close(Disconnect(Cause.OVERLOADED, "too much is unacknowledged"), now)
            return
        try:
            core.handle_timer(now)
        except RuntimeError as error:
            self._fail(error, now)
            return
        if self.is_open or self._is_client:
            self.transmit(now)
        else:
            self._transmit_hello(now)

    def close(self, disconnect: Disconnect, now: float) -> None:
        """Send what is queued, and then the cause and reason in QUIC's own close."""
        if self.ending is None and self._core is not None:
            self.transmit(now)
            reason = disconnect.reason[:MAX_REASON_LENGTH].encode(errors="replace")
            with suppress(RuntimeError):
                self._core.close(disconnect.cause.value, None, reason)
        self._end(disconnect, now)

    def release(self) -> None:
        for id in self.ids:
            self._routes.pop(id, None)
        self._drop_handshake()
        self._core = None

    def _shake_hands(
        self, quic: QuicConnection, packet: bytes, address: SocketAddress, now: float
    ) -> None:
        if not self.is_open:
            # TLS would buffer a message of any length.
            self._handshake_bytes += len(packet)
            if self._handshake_bytes > _MAX_HANDSHAKE_BYTES:
                self.close(Disconnect(Cause.PROTOCOL, "the handshake is too long"), now)
                return
        try:
            quic.receive_datagram(packet, address, now)
        finally:
            # The first packet makes it, and a Retry replaces it.
            self._core = quic._core
        closed = quic._close_event
        while (event := quic.next_event()) is not None:
            if isinstance(event, quic_events.HandshakeCompleted) and closed is None:
                self.is_open = True
                self._events.append(Opened(self.peer, format_address(self.address)))
            elif isinstance(event, quic_events.DatagramFrameReceived) and self.is_open:
                self._events.append(Received(self.peer, event.data))
            elif isinstance(event, quic_events.ConnectionIdIssued):
                self.add_id(event.connection_id)
            elif isinstance(event, quic_events.ConnectionIdRetired):
                self._retire_id(event.connection_id)
        if closed is not None:
            self._end(_handshake_failure(quic, closed), now)
        elif quic._handshake_confirmed:
            self._drop_handshake()

    def _transmit_hello(self, now: float) -> None:
        """Send a server's side of the handshake, only to the address that was proved."""
        flight = []
        with suppress(RuntimeError):
            while (packet := self._core.poll_transmit(now)) is not None:
                flight.append(packet[0])
        # The rest are acknowledgements, and resends of its parts.
        if sum(map(len, flight)) > sum(map(len, self._hello)):
            self._hello, self._hello_due = flight, now + _HELLO_INTERVAL
        elif now >= self._hello_due:
            flight += self._hello
            self._hello_due = now + _HELLO_INTERVAL
        for data in flight:
            with suppress(OSError):
                self._emit(data, self.address)

    def _drop_handshake(self) -> None:
        self._hello = []
        if self._handshake is not None:
            # It is part of a cycle, and would hold the core until a full collection.
            self._handshake._core = self._handshake._tls = None
            self._handshake = None

    def _note(self, event: tuple[Any, ...], now: float) -> None:
        match event:
            case ("connection_id_issued", id, *_):
                self.add_id(id)
            case ("connection_id_retired", id, *_):
                self._retire_id(id)
            case ("peer_migration", _):
                # The new address may be sent little, so its challenge must go first.
                self.transmit(now)
            case ("peer_closed", _, code, frame, reason):
                text = reason.decode(errors="replace")
                self._end(_disconnect(code, frame, text), now)
            case ("protocol_error", code, frame, reason):
                self._end(_disconnect(code, frame or 0, reason), now)
            case ("connection_terminated", *_):
                self._end(Disconnect(Cause.CLOSED, "the connection was reset"), now)
            case (kind, *_) if kind in _STREAM_EVENTS:
                self.close(Disconnect(Cause.PROTOCOL, "streams are not used"), now)

    def _retire_id(self, id: bytes) -> None:
        self.ids.discard(id)
        self._routes.pop(id, None)

    def _fail(self, error: BaseException, now: float) -> None:
        self.close(Disconnect(Cause.PROTOCOL, f"QUIC failed: {error!r}"), now)

    def _end(self, disconnect: Disconnect, now: float) -> None:
        if self.ending is not None:
            return
        self.ending = disconnect
        with suppress(RuntimeError, OSError):
            if self._core is not None and (packet := self._core.poll_transmit(now)):
                self.goodbye = Packet(*packet[:2])
                # Nothing acknowledges it, and this process may be about to exit.
                for _ in range(_GOODBYE_COPIES):
                    self._emit(*self.goodbye)


def _disconnect(code: int, frame: int | None, reason: str) -> Disconnect:
    """Read a close. One that names no frame is the application's, and its code a Cause."""
    reason = reason[:MAX_REASON_LENGTH]
    if frame is None:
        return Disconnect(_CAUSES.get(code, Cause.PROTOCOL), reason)
    if code == _WRONG_PROTOCOL:
        return Disconnect(Cause.PROTOCOL, "what answered is not an autogen server")
    return Disconnect(Cause.PROTOCOL, f"QUIC error {code:#x}: {reason}")


def _handshake_failure(
    quic: QuicConnection, closed: quic_events.ConnectionTerminated
) -> Disconnect:
    certificate, expected = quic.get_peercert(), quic.configuration.assert_fingerprint
    if certificate is None or closed.error_code not in _TLS_ALERTS:
        return _disconnect(closed.error_code, closed.frame_type, closed.reason_phrase)
    if expected and sha256(certificate.public_bytes()).hexdigest() != expected:
        return Disconnect(
            Cause.UNTRUSTED,
            "the server's certificate does not have the fingerprint in the join "
            "string: ask for the server's current join string",
        )
    if expected or closed.error_code == _BAD_SIGNATURE:
        why = f"is not trusted: {closed.reason_phrase or 'its proof is wrong'}"
    else:
        why = explain_distrust(certificate, quic.configuration.server_name or "")
    reason = f"the server's certificate {why}"
    return Disconnect(Cause.UNTRUSTED, reason[:MAX_REASON_LENGTH])
