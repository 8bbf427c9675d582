"""A server's end: one socket, and a channel for each client.

Players come first. Their packets are handled as they are read. A stranger's cost little
until it has proved its address, and then wait in a bounded queue that gets a few
milliseconds of each poll.
"""

from __future__ import annotations

import ipaddress
import os
import socket
from collections import Counter, deque
from contextlib import suppress
from itertools import count
from time import perf_counter
from typing import NamedTuple

from qh3._hazmat import Buffer, Certificate
from qh3.quic.configuration import QuicConfiguration
from qh3.quic.connection import QuicConnection
from qh3.quic.packet import (
    PACKET_LONG_HEADER,
    QuicHeader,
    QuicPacketType,
    QuicProtocolVersion,
    encode_quic_retry,
    pull_quic_header,
)

from autogen.runtime import Cause, Closed, Disconnect
from autogen.runtime.limits import HANDSHAKE_SECONDS, MAX_HANDSHAKES

from . import certificates, udp
from .addresses import JoinString, SocketAddress, is_numeric, parse_address
from .channel import ID_SIZE, PACKET_SIZE, TIMER_SECONDS, Channel, Events, configure
from .farewells import Farewells
from .retry import RetryTokens
from .trust import find_fault

_VERSION = QuicProtocolVersion.VERSION_1
_MAX_WAITING_PACKETS = 1024
_MAX_RETRIES_PER_POLL = 256
_HANDSHAKE_SECONDS_PER_POLL = 0.004
_HANDSHAKE_GRACE_SECONDS = 1.0


def listen(
    port: int = 0,
    *,
    host: str = "127.0.0.1",
    public_address: str | None = None,
    identity: str | os.PathLike[str] | None = None,
    certificate: str | os.PathLike[str] | None = None,
    key: str | os.PathLike[str] | None = None,
) -> Listener:
    """Open a UDP port for a Server. Port 0 picks a free one.

    `host` is the IP address to listen on: "0.0.0.0" or "::" lets other machines in.
    `public_address` is the "host" or "host:port" to put in the join string instead.

    The certificate is self-signed and new for each run. `identity` names a file to keep
    it in; `certificate` and `key` name the PEM files of your own.

    Raise OSError if the port or a file cannot be had, and ValueError for a bad value.
    """
    public_host = public_port = None
    if public_address is not None:
        public_host, public_port = _parse_public_address(public_address)
    credentials = certificates.choose(identity, certificate, key)
    fingerprint: str | None = credentials.fingerprint
    if public_host is not None and not credentials.is_self_signed:
        # An authority vouches for the name, and such a join string outlives a renewal.
        fingerprint = None
        if fault := find_fault(Certificate(credentials.certificate_der), public_host):
            raise ValueError(
                f"no client could join: the certificate in {certificate or identity} "
                f"{fault}"
            )
    configuration = configure(is_client=False)
    configuration.load_cert_chain(credentials.chain_pem, credentials.key_pem)

    bound = udp.bind(host, port)
    join_string = JoinString(
        public_host or udp.reachable_host(bound),
        public_port or bound.getsockname()[1],
        fingerprint,
    )
    return Listener(bound, configuration, str(join_string))


def _parse_public_address(text: str) -> tuple[str, int | None]:
    if not isinstance(text, str):
        raise TypeError(f'public_address is text, "host" or "host:port", not {text!r}')
    try:
        host, port = parse_address(text)
        if is_numeric(host) and ipaddress.ip_address(host).is_unspecified:
            raise ValueError("players cannot reach that. To listen on it, pass host=")
    except ValueError as error:
        raise ValueError(f"public_address {text!r}: {error}") from None
    return host, port


class _Waiting(NamedTuple):
    """A handshake's packet. `original_id` is from its token, if it begins one."""

    id: bytes
    original_id: bytes | None
    packet: bytes
    address: SocketAddress


class Listener:
    """A server's transport, as `listen` returns it. Closing the Server closes it."""

    def __init__(
        self, bound: socket.socket, configuration: QuicConfiguration, join_string: str
    ) -> None:
        self.join_string = join_string
        """All that `connect` needs: where the server is, and how to recognise it."""
        self.port: int = bound.getsockname()[1]
        self._socket = bound
        self._configuration = configuration
        self._tokens = RetryTokens(perf_counter())
        self._peers = count(1)
        self._events: Events = []
        self._routes: dict[bytes, Channel] = {}
        self._open: dict[int, Channel] = {}
        self._written: set[Channel] = set()
        self._handshakes: dict[Channel, float] = {}
        """When each began, oldest first."""
        self._waiting: deque[_Waiting] = deque()
        self._farewells = Farewells(bound.sendto)
        self._retries_left = 0
        self._timers_due = 0.0

    def poll(self) -> Events:
        if self._socket.fileno() < 0:
            return []
        now = perf_counter()
        self._retries_left = _MAX_RETRIES_PER_POLL
        read, route = self._socket.recvfrom, self._routes.get
        for _ in range(udp.READS_PER_POLL):
            try:
                packet, address = read(udp.READ_SIZE)
            except BlockingIOError:
                break
            except OSError:  # Windows reports a peer that has gone, or a long datagram.
                continue
            # A long header may match by chance, but only by knowing the id.
            channel = route(packet[1 : 1 + ID_SIZE])
            if channel is not None and channel.is_open:
                channel.receive(packet, address, now)
                if channel.ending is not None:
                    self._drop(channel, now)
            else:
                self._screen(packet, address, now)
        if self._waiting or self._handshakes:
            self._shake_hands(now)
        events = self._events.copy()
        self._events.clear()
        return events

    def send(self, peer: int, datagram: bytes) -> None:
        channel = self._open.get(peer)
        if channel is not None:
            channel.send(datagram)
            self._written.add(channel)

    def flush(self) -> None:
        now = perf_counter()
        written, self._written = self._written, set()
        for channel in written:
            channel.transmit(now)
        if now >= self._timers_due:
            self._timers_due = now + TIMER_SECONDS
            self._run_timers(now)

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        channel = self._open.pop(peer, None)
        if channel is not None:
            self._dismiss(channel, disconnect, perf_counter())

    def close(self) -> None:
        now = perf_counter()
        channels = [*self._open.values(), *self._handshakes]
        self._open.clear()
        ending = Disconnect(Cause.CLOSED, "the server has shut down")
        for channel in channels:
            self._dismiss(channel, ending, now)
        self._socket.close()

    # Strangers.

    def _screen(self, packet: bytes, address: SocketAddress, now: float) -> None:
        """Queue, answer or ignore a packet that is not a player's, cheaply."""
        header, id, original_id = None, packet[1 : 1 + ID_SIZE], None
        if packet and packet[0] & PACKET_LONG_HEADER:
            try:
                header = pull_quic_header(Buffer(data=packet), ID_SIZE)
            except ValueError:
                return
            id = header.destination_cid
        if id in self._farewells.by_id:
            self._farewells.repeat(id, now)
            return
        if id not in self._routes:
            if header is None or not _may_begin(header, packet):
                return
            if not header.token:
                self._send_retry(header, address, now)
                return
            original_id = self._tokens.redeem(header.token, address, id, now)
            if original_id is None:
                return
        if len(self._waiting) < _MAX_WAITING_PACKETS:
            self._waiting.append(_Waiting(id, original_id, packet, address))

    def _send_retry(
        self, header: QuicHeader, address: SocketAddress, now: float
    ) -> None:
        if self._retries_left:
            self._retries_left -= 1
            original_id, id = header.destination_cid, os.urandom(ID_SIZE)
            token = self._tokens.issue(address, original_id, id, now)
            retry = encode_quic_retry(
                _VERSION, id, header.source_cid, original_id, token
            )
            with suppress(OSError):
                self._socket.sendto(retry, address)

    def _shake_hands(self, now: float) -> None:
        deadline = perf_counter() + _HANDSHAKE_SECONDS_PER_POLL
        while self._waiting and perf_counter() < deadline:
            id, original_id, packet, address = self._waiting.popleft()
            channel = self._routes.get(id)
            if channel is None and original_id and id not in self._farewells.by_id:
                channel = self._begin(id, original_id, address, now)
            if channel is None:
                continue
            channel.receive(packet, address, now)
            if channel.is_open and channel in self._handshakes:
                del self._handshakes[channel]
                self._open[channel.peer] = channel
                self._written.add(channel)
            if channel.ending is not None:
                self._drop(channel, now)
        late = Disconnect(Cause.TIMED_OUT, "the handshake was not finished")
        for channel, began in list(self._handshakes.items()):
            if now - began > HANDSHAKE_SECONDS:
                channel.close(late, now)
            else:
                channel.run_timers(now)
            if channel.ending is not None:
                self._drop(channel, now)

    def _begin(
        self, id: bytes, original_id: bytes, address: SocketAddress, now: float
    ) -> Channel | None:
        if len(self._handshakes) >= MAX_HANDSHAKES and not self._evict(address, now):
            return None
        quic = QuicConnection(
            configuration=self._configuration,
            original_destination_connection_id=original_id,
            retry_source_connection_id=id,
        )
        peer, emit = next(self._peers), self._socket.sendto
        channel = Channel(quic, peer, address, emit, self._events, self._routes)
        channel.add_id(id)
        self._handshakes[channel] = now
        return channel

    def _evict(self, newcomer: SocketAddress, now: float) -> bool:
        """End the oldest handshake of the host with the most, so none can shut others out.

        A crowd from one host is not made to evict itself: its latecomers ask again.
        """
        hosts = Counter(channel.address[0] for channel in self._handshakes)
        ((busiest, most),) = hosts.most_common(1)
        oldest = next(c for c in self._handshakes if c.address[0] == busiest)
        is_young = now - self._handshakes[oldest] < _HANDSHAKE_GRACE_SECONDS
        if is_young and hosts[newcomer[0]] + 1 >= most:
            return False
        busy = Disconnect(Cause.FULL, "too many players are joining at once")
        self._dismiss(oldest, busy, now)
        return True

    # Endings.

    def _run_timers(self, now: float) -> None:
        for channel in list(self._open.values()):
            channel.run_timers(now)
            if channel.ending is not None:
                self._drop(channel, now)
        self._farewells.expire(now)

    def _dismiss(self, channel: Channel, disconnect: Disconnect, now: float) -> None:
        channel.close(disconnect, now)
        self._drop(channel, now)

    def _drop(self, channel: Channel, now: float) -> None:
        if self._open.pop(channel.peer, None) and channel.ending is not None:
            self._events.append(Closed(channel.peer, channel.ending))
        self._handshakes.pop(channel, None)
        self._written.discard(channel)
        channel.release()
        self._farewells.add(channel, now)


def _may_begin(header: QuicHeader, packet: bytes) -> bool:
    return (
        header.packet_type is QuicPacketType.INITIAL
        and header.version == _VERSION
        and len(header.destination_cid) >= ID_SIZE
        and len(packet) >= PACKET_SIZE
    )
