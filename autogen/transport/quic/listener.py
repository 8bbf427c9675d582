"""A server's end: one socket, and a channel for each client.

Connected players come first, so their packets are handled as they are read. Any other
sender costs little until it has proved its address with a Retry token. Its packets then
wait in a bounded queue, which gets a few milliseconds of each poll.
"""

from __future__ import annotations

import os
import socket
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import count
from time import perf_counter

from autogen.runtime import Cause, Closed, Disconnect
from autogen.runtime.limits import HANDSHAKE_SECONDS

from . import udp
from .addresses import SocketAddress
from .batching import BatchSender
from .closing import ClosingConnections
from .handshake_queue import HandshakeQueue, Waiting
from .qh3_adapter import (
    ID_SIZE,
    TIMER_SECONDS,
    Channel,
    Configuration,
    Events,
    Header,
    encode_retry,
    may_begin_handshake,
    read_long_header,
    server_handshake,
)
from .retry import RetryTokens

_LONG_HEADER_BIT = 0x80  # RFC 9000, section 17.2.
_MAX_HANDSHAKES = 512
_MAX_RETRIES_PER_POLL = 256
_HANDSHAKE_SHARE = 1 / 8
"""Of the time since the last poll, so that a slow loop lets as many in as a fast one."""
_HANDSHAKE_SECONDS_PER_POLL = 0.004, 0.025
_HANDSHAKE_GRACE_SECONDS = 1.0


class Listener:
    """Carries a server's datagrams. `listen` makes it, and closing the Server closes it."""

    def __init__(
        self, bound: socket.socket, configuration: Configuration, join_string: str
    ) -> None:
        self.join_string = join_string
        """All that `connect` needs: where the server is, and how to recognise it."""
        self.port: int = bound.getsockname()[1]
        self._socket = bound
        self._batches = BatchSender(bound)
        self._configuration = configuration
        self._tokens = RetryTokens(perf_counter())
        self._peers = count(1)
        self._events: Events = []
        self._routes: dict[bytes, Channel] = {}
        self._open: dict[int, Channel] = {}
        self._written: set[Channel] = set()
        self._handshakes: dict[Channel, float] = {}
        """When each began, oldest first."""
        self._waiting = HandshakeQueue()
        self._polled_at = perf_counter()
        self._closing = ClosingConnections(bound.sendto)
        self._retries_left = 0
        self._timers_due = 0.0

    @cached_property
    def web_join_string(self) -> str:
        """The `ws://` or `wss://` URL for browsers, if `listen` had a `websocket_port`."""
        raise AttributeError(
            "there is no web_join_string: give listen() a websocket_port"
        )

    def poll(self) -> Events:
        """Return what has opened, arrived or closed since the last call."""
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
            # A short header has the id here. A long header can match too, but only
            # if its sender knows the id.
            channel = route(packet[1 : 1 + ID_SIZE])
            if channel is not None and channel.is_open:
                channel.receive(packet, address, now)
                if channel.ending is not None:
                    self._drop(channel, now)
            else:
                self._receive_unconnected(packet, address, now)
        if self._waiting or self._handshakes:
            self._run_handshakes(now)
        self._polled_at = now
        events = self._events.copy()
        self._events.clear()
        return events

    def send(self, peer: int, datagram: bytes) -> None:
        """Queue a datagram for the next `flush`. For an unknown peer, it is dropped."""
        channel = self._open.get(peer)
        if channel is not None:
            channel.send(datagram)
            self._written.add(channel)

    def flush(self) -> None:
        """Send what is queued, and run QUIC's timers when they are due."""
        now = perf_counter()
        written, self._written = self._written, set()
        for channel in written:
            channel.transmit(now)
        if now >= self._timers_due:
            self._timers_due = now + TIMER_SECONDS
            self._run_timers(now)

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        """End one connection, and tell the peer why."""
        channel = self._open.pop(peer, None)
        if channel is not None:
            self._close_channel(channel, disconnect, perf_counter())

    def close(self) -> None:
        """Tell every peer that the server has shut down, and close the socket."""
        now = perf_counter()
        channels = [*self._open.values(), *self._handshakes]
        self._open.clear()
        ending = Disconnect(Cause.CLOSED, "the server has shut down")
        for channel in channels:
            self._close_channel(channel, ending, now)
        self._socket.close()

    # Senders that are not connected yet.

    def _receive_unconnected(
        self, packet: bytes, address: SocketAddress, now: float
    ) -> None:
        """Queue, answer or ignore a packet that is not a player's, cheaply."""
        header, id, original_id = None, packet[1 : 1 + ID_SIZE], None
        if packet and packet[0] & _LONG_HEADER_BIT:
            try:
                header = read_long_header(packet)
            except ValueError:
                return
            id = header.destination_cid
        if id in self._closing.by_id:
            self._closing.repeat(id, now)
            return
        if id not in self._routes:
            if header is None or not may_begin_handshake(header, packet):
                return
            if not header.token:
                self._send_retry(header, address, now)
                return
            original_id = self._tokens.redeem(header.token, address, id, now)
            if original_id is None:
                return
        self._waiting.add(Waiting(id, original_id, packet, address))

    def _send_retry(self, header: Header, address: SocketAddress, now: float) -> None:
        if self._retries_left:
            self._retries_left -= 1
            original_id, id = header.destination_cid, os.urandom(ID_SIZE)
            token = self._tokens.issue(address, original_id, id, now)
            with suppress(OSError):
                self._socket.sendto(encode_retry(header, id, token), address)

    def _run_handshakes(self, now: float) -> None:
        least, most = _HANDSHAKE_SECONDS_PER_POLL
        share = (now - self._polled_at) * _HANDSHAKE_SHARE
        deadline = perf_counter() + min(max(share, least), most)
        # One newcomer goes first, or a flood of other packets could keep them all out.
        is_first = True
        while self._waiting and perf_counter() < deadline:
            for waiting in self._waiting.take(newcomer_first=is_first):
                self._receive_handshake(waiting, now)
            is_first = False
        late = Disconnect(Cause.TIMED_OUT, "the handshake was not finished")
        for channel, began in list(self._handshakes.items()):
            if now - began > HANDSHAKE_SECONDS:
                channel.close(late, now)
            else:
                channel.run_timers(now)
            if channel.ending is not None:
                self._drop(channel, now)

    def _receive_handshake(self, waiting: Waiting, now: float) -> None:
        id, original_id, packet, address = waiting
        channel = self._routes.get(id)
        if channel is None and original_id and id not in self._closing.by_id:
            channel = self._begin_handshake(id, original_id, address, now)
        if channel is None:
            return
        channel.receive(packet, address, now)
        if channel.is_open and channel in self._handshakes:
            del self._handshakes[channel]
            self._open[channel.peer] = channel
            self._written.add(channel)
        if channel.ending is not None:
            self._drop(channel, now)

    def _begin_handshake(
        self, id: bytes, original_id: bytes, address: SocketAddress, now: float
    ) -> Channel | None:
        if len(self._handshakes) >= _MAX_HANDSHAKES and not self._make_room(
            address, now
        ):
            return None
        quic = server_handshake(self._configuration, original_id, id)
        peer, emit = next(self._peers), self._socket.sendto
        channel = Channel(
            quic, peer, address, emit, self._events, self._routes, self._batches
        )
        channel.add_id(id)
        self._handshakes[channel] = now
        return channel

    def _make_room(self, newcomer: SocketAddress, now: float) -> bool:
        """End the oldest handshake of the host with the most. Return whether it did.

        So no host can shut the others out. Many players behind one address do not end
        each other's recent handshakes: the later ones are ignored, and ask again.
        """
        hosts = Counter(channel.address[0] for channel in self._handshakes)
        ((busiest, most),) = hosts.most_common(1)
        oldest = next(c for c in self._handshakes if c.address[0] == busiest)
        is_young = now - self._handshakes[oldest] < _HANDSHAKE_GRACE_SECONDS
        if is_young and hosts[newcomer[0]] + 1 >= most:
            return False
        busy = Disconnect(Cause.FULL, "too many players are joining at once")
        self._close_channel(oldest, busy, now)
        return True

    # Timers and closing.

    def _run_timers(self, now: float) -> None:
        for channel in list(self._open.values()):
            channel.run_timers(now)
            if channel.ending is not None:
                self._drop(channel, now)
        self._closing.expire(now)

    def _close_channel(
        self, channel: Channel, disconnect: Disconnect, now: float
    ) -> None:
        channel.close(disconnect, now)
        self._drop(channel, now)

    def _drop(self, channel: Channel, now: float) -> None:
        if self._open.pop(channel.peer, None) and channel.ending is not None:
            self._events.append(Closed(channel.peer, channel.ending))
        self._handshakes.pop(channel, None)
        self._written.discard(channel)
        channel.release()
        self._closing.add(channel, now)
