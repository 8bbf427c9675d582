"""The only module that imports qh3, and so the only one that uses its private API.

The other modules use this interface:

- `configure` makes the settings, and `client_handshake` or `server_handshake` starts a
  connection with them.
- `Channel` runs that connection, which carries only datagrams.
- `read_long_header`, `may_begin_handshake` and `encode_retry` are for packets that
  belong to no connection yet.
- `read_certificate` reads what `trust` needs.

These parts of qh3 are private. Any release may change them, so pyproject.toml pins the one
that they were checked against. tests/transport/quic/test_qh3.py tests what we rely on.

- `QuicConnection._core`, with its methods and the tuples that it gives as events.
- `QuicConnection._tls`, `._close_event` and `._handshake_confirmed`.
- `qh3._hazmat.Buffer`, `.Certificate` and `.X25519KeyExchange`.

qh3's QuicConnection runs TLS in Python over a native core. A Channel uses it until the
handshake is confirmed, and then drives the core directly. The wrapper would slow every
packet, log a warning for each close, and report the close only three timeouts later.

The core leaves these things to its caller:

- A datagram that fits no packet blocks the send queue for good, so sizes are checked.
- The send queue has no limit. It fails to empty only while a peer's new address is
  being validated, so further datagrams are dropped until it is empty.
- Datagrams bypass congestion control, although RFC 9221 says that they should not. We
  rely on that: a game's datagram must leave in its tick. The runtime's byte budget backs
  off instead.
- Keys are updated only on request, so a Channel counts its packets and asks.
- It follows a peer's change of address only in part. `migration` explains what we do.
- A client that lacks part of the server's hello sends nothing more, and the server's
  resends slow down so fast that three losses time the handshake out. So a Channel
  repeats the hello at a fixed interval.
- Time must never go back. Every `now` comes from `perf_counter`.

Both ends send every tick, so QUIC's acknowledgements travel in the game's packets, and
an established connection needs its timers only a few times a second.
"""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from qh3._hazmat import Buffer, Certificate, X25519KeyExchange
from qh3.quic import events as quic_events
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection
from qh3.quic.packet import (
    QuicErrorCode,
    QuicHeader,
    QuicPacketType,
    QuicProtocolVersion,
    encode_quic_retry,
    pull_quic_header,
)
from qh3.tls import AlertDescription

from autogen.runtime import MAX_DATAGRAM, Cause, Closed, Disconnect, Opened, Received
from autogen.runtime.limits import MAX_REASON_LENGTH

from .addresses import SocketAddress, format_address
from .batching import (
    LEAST_BATCH,
    OWN_PREFIX,
    PADDED_PREFIX,
    BatchSender,
    equalize,
    unpadded,
)
from .migration import AMPLIFICATION, CHALLENGE_PREFIX, AddressChallenges
from .trust import CertificateInfo, explain_distrust

Configuration = QuicConfiguration
Header = QuicHeader
Events = list[Opened | Received | Closed]
Emit = Callable[[bytes, SocketAddress], object]

ID_SIZE = 8
"""The bytes in a connection id of ours."""
PACKET_SIZE = 1200
"""What QUIC requires of every path. MAX_DATAGRAM fits in it."""
TIMER_SECONDS = 0.25
"""How often an established channel needs `run_timers`."""

_new: Any = tuple.__new__
"""Makes a named tuple in a third of the time."""
_VERSION = QuicProtocolVersion.VERSION_1
_PROTOCOL = "autogen/2"
_FIRST_PROTOCOL = "autogen"
"""The first release's, which has no address challenges and no padding."""
_PACKETS_PER_KEY = 1 << 20
_MAX_PACKETS_PER_KEY = 1 << 22
"""Half of what RFC 9001, section 6.6, allows AES-GCM, as it is checked only now and then."""
_ALTERNATIVE_NAME = re.compile(r"(DNSName|IPAddress)\((.*)\)")
_MAX_HANDSHAKE_BYTES = 128 << 10
_MAX_UNACKNOWLEDGED_BYTES = 16 << 20
_CLOSE_PACKET_COPIES = 3
_HELLO_INTERVAL = 0.25
_CAUSES = {cause.value: cause for cause in Cause}
_TLS_ALERTS = range(QuicErrorCode.CRYPTO_ERROR, QuicErrorCode.CRYPTO_ERROR + 256)
_WRONG_PROTOCOL = QuicErrorCode.CRYPTO_ERROR + AlertDescription.no_application_protocol
_BAD_SIGNATURE = QuicErrorCode.CRYPTO_ERROR + AlertDescription.decrypt_error
_STREAM_EVENTS = ("stream_data", "stream_reset", "stop_sending")


def configure(**settings: Any) -> Configuration:
    """Return our QUIC settings, with further keywords of qh3's QuicConfiguration."""
    # A process's first key takes tens of milliseconds, so keep that out of `update`.
    X25519KeyExchange()
    return QuicConfiguration(
        alpn_protocols=[_PROTOCOL, _FIRST_PROTOCOL],
        connection_id_length=ID_SIZE,
        idle_timeout=0,  # Off: the runtime applies the game's own timeout.
        initial_rtt=0.1,
        max_data=0,
        max_stream_data=0,
        max_datagram_frame_size=PACKET_SIZE,
        max_datagram_size=PACKET_SIZE,
        probe_datagram_size=False,
        **settings,
    )


def client_handshake(
    configuration: Configuration, address: SocketAddress, now: float
) -> QuicConnection:
    """Start a client's connection, for a Channel to run."""
    quic = QuicConnection(configuration=configuration)
    quic.connect(address, now)
    return quic


def server_handshake(
    configuration: Configuration, original_id: bytes, retry_id: bytes
) -> QuicConnection:
    """Start a server's connection to a client that has answered a Retry."""
    return QuicConnection(
        configuration=configuration,
        original_destination_connection_id=original_id,
        retry_source_connection_id=retry_id,
    )


def read_long_header(packet: bytes) -> Header:
    """Parse the header of a handshake's packet. Raise ValueError if it is malformed."""
    return pull_quic_header(Buffer(data=packet), ID_SIZE)


def may_begin_handshake(header: Header, packet: bytes) -> bool:
    """Return whether a packet has the type, version and size of a client's first one."""
    return (
        header.packet_type is QuicPacketType.INITIAL
        and header.version == _VERSION
        and len(header.destination_cid) >= ID_SIZE
        and len(packet) >= PACKET_SIZE
    )


def encode_retry(header: Header, retry_id: bytes, token: bytes) -> bytes:
    """Return the packet that tells a client to begin again with a new id and a token."""
    return encode_quic_retry(
        _VERSION, retry_id, header.source_cid, header.destination_cid, token
    )


def read_certificate(der: bytes) -> CertificateInfo:
    """Parse a certificate with qh3, so that a client need not load `cryptography`."""
    certificate = Certificate(der)
    return CertificateInfo(
        certificate.self_signed,
        certificate.not_valid_before,
        certificate.not_valid_after,
        _names(certificate),
    )


class Packet(NamedTuple):
    """Holds an encrypted packet and the address to send it to."""

    data: bytes
    address: SocketAddress


class Channel:
    """Runs one QUIC connection, and appends Opened and Received to `events`.

    It sends through `emit`, or `batches` if it has that, and keeps its ids in `routes`.
    Once it has an `ending`, its owner must call `release` and drop it.
    """

    def __init__(
        self,
        quic: QuicConnection,
        peer: int,
        address: SocketAddress,
        emit: Emit,
        events: Events,
        routes: dict[bytes, Channel],
        batches: BatchSender | None = None,
    ) -> None:
        self.peer = peer
        self.address = address
        """The peer's, as last proved by a handshake or by one of our challenges."""
        self.is_open = False
        self.ending: Disconnect | None = None
        self.close_packet: Packet | None = None
        """The packet that told the peer, if this side closed the connection."""
        self.ids: set[bytes] = set()
        """The connection ids that lead to this channel in `routes`."""
        self._handshake: QuicConnection | None = quic
        self._core: Any = quic._core
        self._is_client = quic.configuration.is_client
        self._emit = emit
        self._batches = batches
        self._events = events
        self._routes = routes
        self._handshake_bytes = 0
        self._hello: list[bytes] = []
        self._hello_due = 0.0
        self._queued: list[bytes] = []
        self._unsent = 0
        self._is_blocked = False
        self._packets_with_key = 0
        self._first_address = address
        self._challenges: AddressChallenges | None = None
        """A server's, if the client answers them. The core then sees only the first address."""
        self.add_id(quic.host_cid)

    @property
    def is_established(self) -> bool:
        """Whether the handshake is confirmed, which may be a little after `is_open`."""
        return self._handshake is None

    def add_id(self, id: bytes) -> None:
        """Route the packets with this connection id to this channel."""
        self.ids.add(id)
        self._routes[id] = self

    def receive(self, packet: bytes, address: SocketAddress, now: float) -> None:
        """Process one packet. An error in QUIC ends the channel, and is not raised."""
        try:
            if self._handshake is not None:
                self._receive_handshake(self._handshake, packet, address, now)
                return
            core = self._core
            challenges = self._challenges
            core.receive_datagram(
                packet, self._first_address if challenges else address, now
            )
            # The core gives datagrams only from a packet that is genuine and no repeat.
            has_datagram = False
            while (event := core.next_event()) is not None:
                if event[0] != "datagram":
                    self._handle_core_event(event, now)
                elif event[1][:1] == OWN_PREFIX:
                    has_datagram |= self._take_marked(event[1], address, now)
                else:
                    has_datagram = True
                    self._events.append(_new(Received, (self.peer, event[1], 0.0)))
            if challenges and has_datagram and address != self.address:
                self._challenge(challenges, address, len(packet), now)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in native code is no Exception.
            self._fail(error, now)

    def send(self, datagram: bytes) -> None:
        """Queue a datagram for `transmit`. Raise ValueError if it is too long."""
        if len(datagram) > MAX_DATAGRAM:
            size = len(datagram)
            raise ValueError(f"a datagram of {size} bytes is over {MAX_DATAGRAM}")
        if not self._is_blocked:
            self._queued.append(datagram)

    def transmit(self, now: float) -> None:
        """Encrypt and send all that is queued."""
        core, queued, packets = self._core, self._queued, []
        # A peer without challenges is of the first release, and knows no padding either.
        batches = self._batches if self._challenges else None
        if len(queued) >= LEAST_BATCH and batches and batches.can_batch:
            equalize(queued)
        try:
            for datagram in queued:
                core.send_datagram(datagram)
        except RuntimeError:
            self.ending = Disconnect(Cause.PROTOCOL, "the peer takes no datagrams")
        try:
            while packet := core.poll_transmit(now):
                packets.append(packet[0])
                if not batches:
                    with suppress(OSError):  # A full buffer or no route is a loss.
                        self._emit(packet[0], packet[1])
        except RuntimeError:  # An unvalidated address may not be sent this much yet.
            pass
        self._packets_with_key += len(packets)
        if batches:  # The core thinks that the address never changes, so it sends all.
            batches.send(packets, self.address)
        else:
            unsent = self._unsent + sum(map(len, queued)) - sum(map(len, packets))
            self._unsent, self._is_blocked = max(unsent, 0), unsent > 0
        queued.clear()

    def run_timers(self, now: float) -> None:
        """Resend what QUIC itself has lost, and send what is due."""
        core = self._core
        if core is None:
            return
        if core.bytes_in_flight > _MAX_UNACKNOWLEDGED_BYTES:
            self.close(Disconnect(Cause.OVERLOADED, "too much is unacknowledged"), now)
            return
        if self._packets_with_key >= _PACKETS_PER_KEY:
            self._update_keys(now)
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
        """Remove the channel's routes, and free its native memory."""
        for id in self.ids:
            self._routes.pop(id, None)
        self._drop_handshake()
        self._core = None

    def _receive_handshake(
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
            # The first packet creates the core, and a Retry replaces it.
            self._core = quic._core
        closed = quic._close_event
        while (event := quic.next_event()) is not None:
            if isinstance(event, quic_events.HandshakeCompleted) and closed is None:
                self.is_open = True
                if event.alpn_protocol == _PROTOCOL and not self._is_client:
                    self._challenges = AddressChallenges()
                self._events.append(Opened(self.peer, format_address(self.address)))
            elif isinstance(event, quic_events.DatagramFrameReceived) and self.is_open:
                self._take_marked(event.data, address, now)
            elif isinstance(event, quic_events.ConnectionIdIssued):
                self.add_id(event.connection_id)
            elif isinstance(event, quic_events.ConnectionIdRetired):
                self._retire_id(event.connection_id)
        if closed is not None:
            self._end(_handshake_failure(quic, closed), now)
        elif quic._handshake_confirmed:
            self._drop_handshake()

    def _update_keys(self, now: float) -> None:
        """Change the keys of both directions. The peer follows by itself."""
        try:
            self._core.request_key_update()
            self._packets_with_key = 0
        except ValueError:  # The peer has not acknowledged the last change yet.
            if self._packets_with_key >= _MAX_PACKETS_PER_KEY:
                why = "the peer does not follow a change of keys"
                self.close(Disconnect(Cause.PROTOCOL, why), now)

    def _challenge(
        self,
        challenges: AddressChallenges,
        address: SocketAddress,
        size: int,
        now: float,
    ) -> None:
        """Answer a packet of some size from a new address with a challenge, and no more."""
        self.transmit(now)
        if self.ending is None and not self._is_blocked:
            with suppress(RuntimeError, OSError):
                self._core.send_datagram(challenges.challenge(address))
                packet = self._core.poll_transmit(now)
                self._packets_with_key += 1
                if packet and len(packet[0]) <= AMPLIFICATION * size:
                    self._emit(packet[0], address)

    def _take_marked(self, data: bytes, address: SocketAddress, now: float) -> bool:
        """Take a datagram that may be a challenge, or padded. Return if it is the game's."""
        if not data.startswith(CHALLENGE_PREFIX):
            is_padded = self._is_client and data.startswith(PADDED_PREFIX)
            data = unpadded(data) if is_padded else data
            self._events.append(Received(self.peer, data))
            return True
        if self._is_client:
            self.send(data)
            self.transmit(now)
        elif self._challenges and self._challenges.redeem(data, address):
            self.address = address
        return False

    def _transmit_hello(self, now: float) -> None:
        """Send a server's side of the handshake, only to the address that was proved."""
        flight = []
        with suppress(RuntimeError):
            while (packet := self._core.poll_transmit(now)) is not None:
                flight.append(packet[0])
        # The largest flight is the hello. Others are acknowledgements or parts of it.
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
            # Break the wrapper's reference cycle, or it would keep the core alive until
            # a full garbage collection.
            self._handshake._core = self._handshake._tls = None
            self._handshake = None

    def _handle_core_event(self, event: tuple[Any, ...], now: float) -> None:
        match event:
            case ("connection_id_issued", id, *_):
                self.add_id(id)
            case ("connection_id_retired", id, *_):
                self._retire_id(id)
            case ("peer_migration", _):
                # QUIC limits what an unvalidated address is sent: the challenge goes first.
                self.transmit(now)
            case ("peer_closed", _, code, frame, reason):
                text = reason.decode(errors="replace")
                self._end(_read_close(code, frame, text), now)
            case ("protocol_error", code, frame, reason):
                self._end(_read_close(code, frame or 0, reason), now)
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
                address = self.address if self._challenges else packet[1]
                self.close_packet = Packet(packet[0], address)
                # Send copies: a close is never acknowledged, and this process may exit.
                for _ in range(_CLOSE_PACKET_COPIES):
                    self._emit(*self.close_packet)


def _read_close(code: int, frame: int | None, reason: str) -> Disconnect:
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
        return _read_close(closed.error_code, closed.frame_type, closed.reason_phrase)
    if expected and sha256(certificate.public_bytes()).hexdigest() != expected:
        return Disconnect(
            Cause.UNTRUSTED,
            "the server's certificate does not have the fingerprint in the join "
            "string: ask for the server's current join string",
        )
    if expected or closed.error_code == _BAD_SIGNATURE:
        why = f"is not trusted: {closed.reason_phrase or 'its proof is wrong'}"
    else:
        why = explain_distrust(
            read_certificate(certificate.public_bytes()),
            quic.configuration.server_name or "",
        )
    reason = f"the server's certificate {why}"
    return Disconnect(Cause.UNTRUSTED, reason[:MAX_REASON_LENGTH])


def _names(certificate: Certificate) -> list[str]:
    names = []
    for entry in certificate.get_subject_alt_names():
        if match := _ALTERNATIVE_NAME.fullmatch(entry.decode(errors="replace")):
            kind, name = match.groups()
            if kind == "IPAddress":
                name = _read_ip_address(name)
            names.append(name.lower())
    return names


def _read_ip_address(text: str) -> str:
    """Convert an address from qh3's form: bytes in hexadecimal, between colons."""
    try:
        return str(ipaddress.ip_address(bytes.fromhex(text.replace(":", ""))))
    except ValueError:
        return text
