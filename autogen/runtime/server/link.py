"""The server's end of one network connection: its packets in, and its packets out."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import limits
from ..errors import ProtocolError
from ..protocol import downstream, upstream
from ..protocol.endpoint import Endpoint
from ..protocol.fields import merged, read_fields, read_mask
from ..stats import ConnectionStats
from ..transport import Cause, Disconnect
from ..wire import Reader
from .commands import CommandQueue
from .interest import Interest
from .scheduler import Receipt, Scheduler
from .view import View

if TYPE_CHECKING:
    from .connection import Connection
    from .server import Server

_LARGEST_HELLO = 2 * limits.MAX_TOKEN_BYTES


class ClientLink:
    # These exist once the client is admitted.
    connection: Connection
    commands: CommandQueue
    view: View
    scheduler: Scheduler

    def __init__(self, server: Server, peer: int, address: str) -> None:
        self.peer = peer
        self.address = address
        self.clock = server._clock
        self.stats = ConnectionStats()
        self.endpoint: Endpoint[Receipt] = Endpoint(
            self._send,
            self.stats,
            bytes_per_second=server._settings.bytes_per_second,
            largest_message=_LARGEST_HELLO,
            now=self.clock.now,
        )
        self.opened_at = self.clock.now
        self.hello: upstream.Hello | None = None
        self.is_admitted = False
        self.on_end: Callable[[], None] | None = None
        """Set for a peer that is no player: another server, or one who has been handed over."""
        self.fault: Disconnect | None = None
        """Set when the connection cannot go on."""
        self._server = server
        self._inbox: list[tuple[bytes, float]] = []
        self._packet_bank = limits.PACKET_BURST
        self._waste = self._dropped = self._writes = 0
        self._message_room = limits.MESSAGE_BYTES_PER_TICK

    @property
    def is_player(self) -> bool:
        return self.is_admitted and self.on_end is None

    def admit(
        self,
        connection: Connection,
        view: Callable[[ClientLink, Interest], View] = View,
    ) -> None:
        largest = self._server._catalog.largest_from_client
        self.is_admitted = True
        self.connection = connection
        self.commands = CommandQueue(self.clock, self.stats.drops, largest)
        connection._link = self
        self.view = view(self, self._server._interest)
        self.scheduler = Scheduler(self)
        self.endpoint.on_lost = self.scheduler.on_lost
        self.endpoint.incoming.largest = largest
        rate = self._server._settings.tick_rate
        self.write(downstream.Welcome(connection.id, self.clock.tick, rate).pack())

    def hold(self, datagram: bytes, arrived: float) -> None:
        """Keep a datagram for the next tick, unless this peer is flooding."""
        if self._packet_bank:
            self._packet_bank -= 1
            self._inbox.append((datagram, arrived))
        else:
            self.stats.drops["packet flood"] += 1

    def receive(self) -> None:
        self._packet_bank = min(
            self._packet_bank + limits.PACKETS_PER_TICK, limits.PACKET_BURST
        )
        was_cut_short = self._message_room <= 0
        self._message_room = limits.MESSAGE_BYTES_PER_TICK
        if was_cut_short:
            self._receive_segments([])
        for datagram, arrived in self._inbox:
            if self.fault is None:
                self._receive_packet(datagram, arrived)
        self._inbox.clear()
        if self.stats.drops or self._writes:
            self._weigh_waste()

    def send(self) -> None:
        clock, endpoint = self.clock, self.endpoint
        endpoint.begin(clock.tick, clock.now, clock.dt)
        if self.is_admitted and self.connection._link:
            endpoint.budget.limit = self.connection._bytes_per_second
            self.scheduler.fill()
        else:
            endpoint.add_reliable()
        endpoint.finish()
        stream = endpoint.outgoing
        backlog = stream.written - stream.delivered
        if (
            backlog
            > limits.MAX_BACKLOG_BYTES + self._server._catalog.largest_from_server
        ):
            self.fault = Disconnect(
                Cause.OVERLOADED,
                "the server has more reliable data for this client than its link carries",
            )

    def write(self, message: bytes) -> None:
        """Send a reliable message."""
        for meter in self._server._meters:
            meter._count_message(message)
        self.endpoint.outgoing.write(message)

    def _weigh_waste(self) -> None:
        """Refusing things costs time too, which is the other players'."""
        drops = self.stats.drops
        dropped = drops.total() - drops["unreliable RPC over budget"]
        owned = len(self.connection._owned) if self.is_admitted else 0
        wasted = dropped - self._dropped + max(self._writes - owned, 0)
        self._waste = max(self._waste + wasted - limits.WASTE_PER_TICK, 0)
        self._dropped, self._writes = dropped, 0
        if self._waste > limits.WASTE_BURST:
            self.fault = Disconnect(
                Cause.OVERLOADED, "this client keeps sending what is refused"
            )

    def _send(self, datagram: bytes) -> None:
        for meter in self._server._meters:
            meter._count_datagram(datagram)
        self._server._gate.transport.send(self.peer, datagram)

    def _receive_packet(self, datagram: bytes, arrived: float) -> None:
        endpoint = self.endpoint
        try:
            header = endpoint.inspect(datagram)
            if header is None:
                return
            is_new = self.commands.is_new if self.is_admitted else lambda serial: False
            sections = upstream.Sections(datagram, endpoint.incoming, is_new)
        except ProtocolError:
            self.stats.drops["malformed packet"] += 1
            return
        endpoint.accept(header, len(datagram), arrived)
        if sections.segments:
            self._receive_segments(sections.segments)
        if not self.is_admitted:
            return
        for command in sections.commands:
            self.commands.add(command)
        if sections.expired:
            self.commands.expire(sections.expired)
        if sections.corrections > self.stats.corrections:
            self.stats.corrections = sections.corrections
        for id, held in sections.reports:
            entity = self._server._by_id.get(id)
            if entity is not None:
                self.view.mark_stale(entity, min(held, self.clock.tick - 1))

    def _receive_segments(self, segments: list[tuple[int, bytes]]) -> None:
        stream = self.endpoint.incoming
        for segment in segments:
            stream.add(*segment)
        if stream.unread > stream.largest + limits.MAX_QUEUED_COMMAND_BYTES:
            self.fault = Disconnect(
                Cause.OVERLOADED, "this client sends more than the server reads"
            )
        # A filled gap can release a whole window at once, so the rest must wait.
        while self.fault is None and self._message_room > 0:
            try:
                data = stream.next_message()
            except ProtocolError as error:
                self.stats.drops["malformed message"] += 1
                self.fault = Disconnect(Cause.PROTOCOL, str(error))
                return
            if data is None:
                return
            self._message_room -= len(data)
            try:
                self._receive_message(upstream.read_message(data))
            except ProtocolError as error:
                # Nothing that follows can be trusted to be in order.
                self.stats.drops["malformed message"] += 1
                self.fault = Disconnect(Cause.PROTOCOL, f"a malformed message: {error}")

    def _receive_message(
        self, message: upstream.Hello | upstream.Command | upstream.Write
    ) -> None:
        if isinstance(message, upstream.Hello):
            if self.hello is not None:
                raise ProtocolError("a second hello")
            self.hello = message
        elif not self.is_admitted:
            raise ProtocolError("sent before the welcome")
        elif isinstance(message, upstream.Write):
            self._write_properties(message)
        elif not self.commands.add_reliable(message):
            self.stats.drops["command over the limit"] += 1
            self.fault = Disconnect(
                Cause.OVERLOADED,
                f"more than {limits.CALLS_PER_TICK} RPCs a tick were sent for too long",
            )

    def _write_properties(self, write: upstream.Write) -> None:
        self._writes += 1
        entity = self._server._by_id.get(write.id)
        if entity is None or entity._owner != self.connection.id:
            self.stats.drops["not the owner"] += 1
            return
        layout, reader = entity._layout, Reader(write.state)
        try:
            mask = read_mask(reader, layout, layout.owner_written)
            values = merged(entity._values, mask, read_fields(reader, layout, mask))
            reader.finish()
        except ProtocolError:
            self.stats.drops["invalid value"] += 1
            return
        for meter in self._server._meters:
            meter._count_values(layout, values)
        for slot, value in values:
            entity._store(slot, value)
