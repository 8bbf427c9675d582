"""The server's end of one network connection: its packets in, and its packets out.

A link parses what arrives and enforces the limits on one peer. It knows nothing of
entities: once the peer is admitted, a handler gets the content and fills the packets.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol

from ... import limits
from ...catalog import Catalog
from ...errors import ProtocolError
from ...protocol import upstream
from ...protocol.endpoint import Endpoint
from ...protocol.packet import HEADER, other_version
from ...protocol.session import Claim, read_claim
from ...simulation.clock import Clock
from ...stats import ConnectionStats
from ...transport import SERVER_IS_OLDER, UPDATE_THE_GAME, Cause, Disconnect, Transport
from .traffic import TrafficMeter

_LARGEST_HELLO = 2 * limits.MAX_TOKEN_BYTES
_MOST_ACKS = 2 * limits.MAX_EXTRA_ACKS


class LinkHandler(Protocol):
    """Takes what an admitted peer sends, and says what it is sent."""

    is_new: Callable[[int], bool]
    """Says whether the command with some serial is still wanted."""

    def receive_sections(self, sections: upstream.Sections) -> None:
        """Take a packet's commands and requests for repair."""

    def receive_message(self, message: upstream.PlayerMessage) -> Disconnect | None:
        """Take a reliable message. Return why the connection must end, if it must."""

    def needless_writes(self) -> int:
        """Return how many more writes came in this tick than an honest client sends."""

    def fill(self) -> None:
        """Add this tick's sections to the link's endpoint."""

    def queue_reliable(self) -> None:
        """Write this tick's reliable messages and drop the rest, while the peer is away."""

    def has_waiting_calls(self) -> bool:
        """Return whether any of the peer's reliable RPCs have yet to run."""


class Link:
    """Exchanges packets with one peer of the transport."""

    def __init__(
        self,
        transport: Transport,
        peer: int,
        address: str,
        clock: Clock,
        catalog: Catalog,
        meter: TrafficMeter,
        bytes_per_second: float,
    ) -> None:
        self.peer = peer
        self.address = address
        self.clock = clock
        self.meter = meter
        self.stats = ConnectionStats()
        self.endpoint: Endpoint[Any] = Endpoint(
            self._send,
            self.stats,
            bytes_per_second=bytes_per_second,
            largest_message=_LARGEST_HELLO,
            now=clock.now,
        )
        self.opened_at = clock.now
        self.hello: upstream.Hello | None = None
        self.has_adapted = False
        """Whether the peer has said that it can play by the server's description."""
        self.claim: Claim | None = None
        """What the peer has sent in place of a hello, to resume a session."""
        self.is_muted = False
        """Whether nothing is sent: the peer is away, or may yet turn out to be resuming."""
        self.handler: LinkHandler | None = None
        """None until the peer is admitted."""
        self.on_end: Callable[[Disconnect], object] = lambda disconnect: None
        self.fault: Disconnect | None = None
        """Set when the connection cannot go on."""
        self._transport = transport
        self._most_backlog = limits.MAX_BACKLOG_BYTES + catalog.largest_from_server
        self._inbox: list[tuple[bytes, float]] = []
        self._packet_bank = limits.PACKET_BURST
        self._ack_bank = 0.0
        """Extra acks that the peer may send, for the packets that it has been sent."""
        self._waste = self._dropped = 0
        self._least_call_cost = 0
        self._calls_end = 0
        """Where the last RPC or reply ends in the reliable channel."""
        self._message_room = limits.MESSAGE_BYTES_PER_TICK

    @property
    def is_first_release(self) -> bool:
        """Whether the peer would take any message that was added since for a malformed one."""
        return self.hello is not None and not self.hello.full_hash

    @property
    def has_undelivered_calls(self) -> bool:
        """Whether an RPC or a reply has been written, and is not known to have arrived."""
        return self.endpoint.outgoing.delivered < self._calls_end

    @property
    def has_unhandled_calls(self) -> bool:
        """Whether more has arrived than one tick could read and run."""
        is_unread = self._message_room <= 0
        return self.handler is not None and (
            is_unread or self.handler.has_waiting_calls()
        )

    def hold(self, datagram: bytes, arrived: float) -> None:
        """Keep a datagram for the next tick, unless this peer is flooding."""
        if len(datagram) == HEADER.size and self._ack_bank >= 1:
            self._ack_bank -= 1
            self._inbox.append((datagram, arrived))
        elif self._packet_bank:
            self._packet_bank -= 1
            self._inbox.append((datagram, arrived))
        else:
            self.stats.drops["packet flood"] += 1

    def receive(self) -> None:
        """Read the datagrams that have come since the last tick."""
        bank = self._packet_bank + limits.PACKETS_PER_TICK
        self._packet_bank = bank if bank < limits.PACKET_BURST else limits.PACKET_BURST
        was_cut_short = self._message_room <= 0
        self._message_room = limits.MESSAGE_BYTES_PER_TICK
        if was_cut_short:
            self._receive_segments([])
        for datagram, arrived in self._inbox:
            if self.fault is None:
                self._receive_packet(datagram, arrived)
        self._inbox.clear()
        needless = self.handler.needless_writes() if self.handler else 0
        if needless or self._waste or self.stats.drops:
            self._limit_waste(needless)

    # Sending a tick's packets. Unless the link is muted, there is always at least one.

    def begin_sending(self) -> None:
        """Take the first step: learn what was lost, and how much may be sent."""
        if not self.is_muted:
            clock = self.clock
            self.endpoint.begin(clock.tick, clock.now, clock.dt)

    def fill(self) -> None:
        """Take the second step: add the sections."""
        if self.handler is None:
            if not self.is_muted:
                self.endpoint.add_reliable()
        elif self.is_muted:
            self.handler.queue_reliable()
        else:
            self.handler.fill()

    def finish_sending(self) -> None:
        """Take the last step: give the packets to the transport."""
        endpoint = self.endpoint
        if not self.is_muted:
            endpoint.finish()
        if endpoint.outgoing.backlog > self._most_backlog:
            self.fault = Disconnect(
                Cause.OVERLOADED,
                "the server has more reliable data for this client than its link carries",
            )

    def send_last(self) -> None:
        """Send the calls that have not arrived. There will be no resend, so send them twice."""
        if self.has_undelivered_calls:
            self.endpoint.begin(self.clock.tick, self.clock.now, self.clock.dt)
            self.endpoint.send_last(math.inf)
            self.endpoint.send_last(math.inf)

    def send_datagram(self, datagram: bytes) -> None:
        """Send something that is no packet, to a peer that is not admitted."""
        self._transport.send(self.peer, datagram)

    def pace_calls(self) -> None:
        """Read no more RPCs in a tick than it runs, since an outage can save up thousands."""
        self._least_call_cost = (
            limits.MESSAGE_BYTES_PER_TICK // limits.CALLS_PER_TICK + 1
        )

    def write(self, message: bytes) -> None:
        """Send a reliable message."""
        if self.meter.running:
            self.meter.count_message(message)
        self.endpoint.outgoing.write(message)

    def write_call(self, message: bytes) -> None:
        """Send an RPC or a reply, for which a goodbye will wait."""
        self.write(message)
        self._calls_end = self.endpoint.outgoing.written

    def _limit_waste(self, needless: int) -> None:
        """End a peer that keeps sending what is refused, since refusing takes time too."""
        drops = self.stats.drops
        dropped = drops.total() - drops["unreliable RPC over budget"]
        wasted = dropped - self._dropped + needless
        self._waste = max(self._waste + wasted - limits.REFUSED_ITEMS_PER_TICK, 0)
        self._dropped = dropped
        if self._waste > limits.REFUSED_ITEMS_BURST:
            self.fault = Disconnect(
                Cause.OVERLOADED, "this client keeps sending what is refused"
            )

    def _send(self, datagrams: list[bytes]) -> None:
        if self._ack_bank < _MOST_ACKS:
            # Twice the extra acks that an honest peer sends, since they come unevenly.
            earned = 2 * len(datagrams) / limits.PACKETS_PER_EXTRA_ACK
            self._ack_bank = min(self._ack_bank + earned, _MOST_ACKS)
        send, peer = self._transport.send, self.peer
        for datagram in datagrams:
            if self.meter.running:
                self.meter.count_datagram(datagram)
            send(peer, datagram)

    def _receive_packet(self, datagram: bytes, arrived: float) -> None:
        endpoint, handler = self.endpoint, self.handler
        try:
            header = endpoint.inspect(datagram)
            if header is None:
                return
            is_new = handler.is_new if handler else lambda serial: False
            sections = upstream.Sections(datagram, endpoint.incoming, is_new)
        except ProtocolError:
            self._receive_other(datagram)
            return
        endpoint.accept(header, len(datagram), arrived)
        if sections.segments:
            self._receive_segments(sections.segments)
        if handler:
            handler.receive_sections(sections)

    def _receive_other(self, datagram: bytes) -> None:
        if claim := read_claim(datagram):
            # A client repeats its claim until it is answered.
            self.claim = claim if self.hello is None else None
            return
        self.stats.drops["malformed packet"] += 1
        if self.hello is None and (version := other_version(datagram)):
            self.fault = _wrong_wire(version)

    def _receive_segments(self, segments: list[tuple[int, bytes]]) -> None:
        stream = self.endpoint.incoming
        for segment in segments:
            stream.add(*segment)
        if stream.unread > stream.largest + limits.MAX_QUEUED_COMMAND_BYTES:
            self.fault = Disconnect(
                Cause.OVERLOADED, "this client sends more than the server reads"
            )
        # One late segment can complete hundreds of messages. Some wait for later ticks.
        while self.fault is None and self._message_room > 0:
            try:
                data = stream.next_message()
            except ProtocolError as error:
                self.stats.drops["malformed message"] += 1
                self.fault = Disconnect(Cause.PROTOCOL, str(error))
                return
            if data is None:
                return
            try:
                message = upstream.read_message(data)
                least = self._least_call_cost * isinstance(message, upstream.Command)
                self._message_room -= max(len(data), least)
                self._receive_message(message)
            except ProtocolError as error:
                # Nothing that follows can be trusted to be in order.
                self.stats.drops["malformed message"] += 1
                self.fault = Disconnect(Cause.PROTOCOL, f"a malformed message: {error}")

    def _receive_message(
        self,
        message: upstream.Hello | upstream.Adapted | upstream.PlayerMessage,
    ) -> None:
        if isinstance(message, upstream.Hello):
            if self.hello is not None:
                raise ProtocolError("a second hello")
            self.hello = message
        elif isinstance(message, upstream.Adapted):
            if self.has_adapted or self.handler:
                raise ProtocolError("an answer to no description")
            self.has_adapted = True
        elif self.handler is None:
            raise ProtocolError("sent before the welcome")
        else:
            self.fault = self.handler.receive_message(message)


def _wrong_wire(version: int) -> Disconnect:
    """Return a refusal that any release can read, since the transport carries it."""
    if version == limits.ROOM_VERSION:
        reason = "this server has no rooms: remove # and the name from the join string"
        return Disconnect(Cause.REFUSED, reason)
    ours = limits.WIRE_VERSION
    advice = UPDATE_THE_GAME if version < ours else SERVER_IS_OLDER
    detail = f"its wire format is version {version}, and the server's is {ours}"
    return Disconnect(Cause.MISMATCH, f"{advice}: {detail}")
