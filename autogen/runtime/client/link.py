"""The client's end of its connection: the transport, and the packets on it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from .. import limits
from ..descriptions.description import Description
from ..protocol import upstream
from ..protocol.endpoint import Endpoint
from ..simulation.clock import Clock
from ..stats import ConnectionStats
from ..transport import Cause, Closed, Disconnect, Offline, Opened, Received, Transport

HANDSHAKE_RATE = 30
"""Ticks a second, until the server has given its own rate."""
# Half of what a server takes from one client, whatever the tick rate.
_BYTES_PER_TICK = limits.PACKETS_PER_TICK // 2 * limits.MAX_DATAGRAM
_LAST_BYTES = limits.PACKET_BURST // 2 * limits.MAX_DATAGRAM


class ServerLink:
    """Exchanges datagrams with one server, and notes when and why that ends."""

    def __init__(
        self,
        transport: Transport,
        prefabs: Description,
        clock: Clock,
        hello: upstream.Hello,
    ) -> None:
        self.transport = transport
        self.peer: int | None = None
        """The server's number in the transport, once it has answered."""
        self.inbox: deque[tuple[bytes, float]] = deque(
            maxlen=limits.MAX_BUFFERED_PACKETS
        )
        """Datagrams that wait for the next tick, with their times of arrival."""
        self.ending: Disconnect | None = None
        """Set when the connection cannot go on."""
        self.is_closed = False
        self.stats = ConnectionStats()
        self.endpoint: Endpoint[list[int]] = Endpoint(
            self._send,
            self.stats,
            bytes_per_second=_BYTES_PER_TICK * HANDSHAKE_RATE,
            largest_message=0,
            now=clock.now,
        )
        self.endpoint.outgoing.write(hello.pack())
        self._clock = clock
        self.set_limits(prefabs)

    def set_limits(self, prefabs: Description) -> None:
        """Make room for the largest messages that the server's prefabs allow."""
        backlog = limits.MAX_BACKLOG_BYTES
        self.endpoint.incoming.largest = backlog + prefabs.largest_from_server
        self._most_backlog = backlog + prefabs.largest_from_client

    def poll(self) -> None:
        """Take the transport's events."""
        self.take(self.transport.poll())

    def take(self, events: Iterable[Opened | Received | Closed]) -> None:
        """Take events that have come from the transport."""
        for event in events:
            if type(event) is Received:
                self.inbox.append((event.datagram, self._clock.now - event.waited))
            elif isinstance(event, Opened):
                self.peer = event.peer
            elif isinstance(event, Closed):
                self.ending = self.ending or event.disconnect

    def set_tick_rate(self, rate: float) -> None:
        """Scale the byte budget to the server's tick rate."""
        self.endpoint.budget.limit = self.endpoint.budget.rate = _BYTES_PER_TICK * rate

    def begin_packet(self, repairs: list[tuple[int, int]] | None = None) -> None:
        """Start this tick's packet, with any requests for repair."""
        self.endpoint.begin(self._clock.tick, self._clock.now, self._clock.dt)
        if repairs:
            self.endpoint.add(upstream.pack_reports_section(repairs))

    def finish_packet(self) -> None:
        """Send this tick's packet."""
        self.endpoint.finish()
        if self.endpoint.outgoing.backlog > self._most_backlog:
            self.ending = Disconnect(
                Cause.OVERLOADED, "this client sends more than its link carries"
            )

    def send_reliable_only(self, repairs: list[tuple[int, int]] | None = None) -> None:
        """Send a packet for a peer that has no inputs: the hello and acknowledgements."""
        if self.peer is not None:
            self.begin_packet(repairs)
            self.endpoint.repeat_reliable()
            self.endpoint.add_reliable()
            self.finish_packet()

    def check_silence(self, seconds: float, is_unknown: bool = False) -> None:
        """Set `ending` if nothing has come for longer than this.

        `is_unknown` means that other servers have answered, and none has the player.
        """
        is_silent = self._clock.now - self.endpoint.last_heard > seconds
        if self.ending is not None or self.inbox or not is_silent:
            return
        if is_unknown:
            reason = "no server of the cluster has this player any more: join again"
            self.ending = Disconnect(Cause.UNREACHABLE, reason)
        elif self.peer is None:
            reason = f"no server answered in {seconds:g} s"
            self.ending = Disconnect(Cause.UNREACHABLE, reason)
        else:
            reason = f"the server was silent for {seconds:g} s"
            self.ending = Disconnect(Cause.TIMED_OUT, reason)

    def hang_up(self, disconnect: Disconnect) -> None:
        """Tell the server why this client goes, and release the transport."""
        if self.peer is not None:
            reason = disconnect.reason[: limits.MAX_REASON_LENGTH]
            self.transport.disconnect(self.peer, Disconnect(disconnect.cause, reason))
        self.transport.close()

    def leave(self, disconnect: Disconnect) -> None:
        """Hang up, and stay open with no server until `switch_to`."""
        self.hang_up(disconnect)
        self.transport, self.peer = Offline(), None

    def switch_to(self, other: ServerLink) -> None:
        """Go on with another link's server, after `leave`. The statistics carry over."""
        endpoint = other.endpoint
        endpoint.inherit_figures(self.endpoint)
        endpoint.send, endpoint.last_heard = self._send, self._clock.now
        self.transport, self.peer = other.transport, other.peer
        self.endpoint, self.inbox = endpoint, other.inbox

    def send_last(self) -> None:
        """Give what was called just before leaving one chance to arrive."""
        if self.endpoint.outgoing.backlog:
            self.endpoint.send_last(_LAST_BYTES)
        self.transport.flush()

    def _send(self, datagrams: list[bytes]) -> None:
        if self.peer is not None:
            for datagram in datagrams:
                self.transport.send(self.peer, datagram)
