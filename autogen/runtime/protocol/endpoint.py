"""One end of a connection: numbering packets, acknowledging them and noticing loss.

Nothing is tracked per entity. A sender attaches receipts to the sections that it adds,
and gets them back when their packet is known to have arrived or been lost. Both ends
send at least one packet a tick, so acknowledgements never need a timer.

A packet that arrived may still be taken for lost; the reverse never happens. So all
that follows from a loss must be harmless to repeat. When its ack comes after all, the
endpoint learns to wait longer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from ..errors import ProtocolError
from ..limits import LOST_AFTER_SECONDS, MAX_DATAGRAM, SEEN_WINDOW, WIRE_VERSION
from ..stats import ConnectionStats
from .budget import Budget
from .older_acks import OlderAcks
from .packet import (
    ACK_BITS,
    ACK_MASK,
    COUNTER_MASK,
    HEADER,
    MAX_BODY,
    Header,
    read_header,
    widen,
)
from .stream import SEGMENT_OVERHEAD, StreamReader, StreamWriter

Receipt = TypeVar("Receipt")

_SEEN_MASK = (1 << SEEN_WINDOW) - 1
_LOSS_SMOOTHING = 0.01
_SILENCE_SECONDS = 1.0
_REPEATED_BYTES = 256
_MOST_PATIENCE = 0.5
_PATIENCE_FADE_SECONDS = 30.0


class Endpoint(Generic[Receipt]):
    """Builds one connection's packets, and learns which of them arrived."""

    def __init__(
        self,
        send: Callable[[bytes], None],
        stats: ConnectionStats,
        *,
        bytes_per_second: float,
        largest_message: int,
        now: float,
    ) -> None:
        self.send = send
        self.stats = stats
        self.budget = Budget(bytes_per_second)
        self.outgoing = StreamWriter()
        self.incoming = StreamReader(largest_message)
        self.on_arrived: Callable[[Iterable[Receipt]], None] | None = None
        self.on_lost: Callable[[int, Iterable[Receipt]], None] | None = None
        """Gets the tick at which the packet was sent, and its receipts."""
        self.last_heard = now
        self.sent_sections: list[bytes] | None = None
        """If set, it gets every section that is sent, and b"" for each header."""

        self._sequence = 0
        self._in_flight: dict[
            int, tuple[float, int, tuple[int, ...], tuple[Receipt, ...]]
        ] = {}
        self._written_off: dict[int, tuple[float, bool]] = {}
        """Recent packets that were taken for lost: when each left, and if it was overtaken."""
        self._patience = 0.0
        """Seconds added to the wait for an ack, because this path reorders packets."""
        self._newest_acked = -1
        self._measured = False
        self._newest = 0
        self._newest_at = now
        self._seen = 0
        self._older_acks = OlderAcks()
        self._rate_mark: tuple[float, int, int] | None = None
        """When this second of measuring began, and the bytes sent and received by then."""

        self._now, self._tick = now, 0
        self._sections = [b""]  # The header takes the first place.
        self._segments: list[int] = []
        self._receipts: list[Receipt] = []
        self._room = MAX_BODY

    def take_over(self, other: Endpoint[Receipt]) -> None:
        """Go on with the conversation of an endpoint that has sent no data yet."""
        other.incoming.largest = self.incoming.largest
        self.incoming, self.last_heard = other.incoming, other.last_heard
        self._sequence, self._seen = other._sequence, other._seen
        self._newest, self._newest_at = other._newest, other._newest_at

    def inherit_figures(self, other: Endpoint[Receipt]) -> None:
        """Go on with the statistics and the budget of an endpoint that this replaces."""
        self.stats, self.budget = other.stats, other.budget
        self._rate_mark = other._rate_mark

    def restart(self) -> None:
        """Start afresh after an outage. Reliable data that was in flight is sent again.

        No receipt comes back, so the caller must doubt whatever else it has sent.
        """
        self._in_flight.clear()
        self._written_off.clear()
        self.outgoing.lose_all()
        self.budget.restart()

    def send_last(self, most_bytes: float) -> None:
        """Send the unacknowledged reliable data now, whatever the budget, before a close."""
        self.outgoing.lose_all()
        self.budget.allowance = most_bytes
        self.add_reliable()
        self.finish()

    # Receiving: `inspect` changes nothing, so that a malformed packet leaves no trace.

    def inspect(self, datagram: bytes) -> Header | None:
        """Return a packet's header, or None if the packet is a repeat or very old."""
        header = read_header(datagram)
        if (
            header.ack_bits
            and not 0 <= widen(header.ack, self._sequence) < self._sequence
        ):
            raise ProtocolError("acknowledges a packet that was never sent")
        behind = self._newest - widen(header.sequence, self._newest)
        if not self._seen or -(1 << 20) < behind < 0:
            return header
        if not 0 <= behind < SEEN_WINDOW or self._seen >> behind & 1:
            self.stats.drops["repeated packet"] += 1
            return None
        return header

    def accept(self, header: Header, size: int, arrived: float) -> None:
        """Take in a packet that has been parsed to its end."""
        stats = self.stats
        stats.packets_received += 1
        stats.bytes_received += size
        self.last_heard = arrived
        if not self._seen:
            self._newest = header.sequence - 1
        ahead = widen(header.sequence, self._newest) - self._newest
        if ahead > 0:
            self._seen = (self._seen << min(ahead, SEEN_WINDOW) | 1) & _SEEN_MASK
            self._newest += ahead
            self._newest_at = arrived
        else:
            self._seen |= 1 << -ahead
        if header.ack_bits:
            self._take_acks(header, arrived)

    def _take_acks(self, header: Header, arrived: float) -> None:
        ack, bits, in_flight = (
            widen(header.ack, self._sequence),
            header.ack_bits,
            self._in_flight,
        )
        if named := in_flight.get(ack) or self._written_off.get(ack):
            self._measure(max(0.0, arrived - named[0] - header.ack_delay / 1000))
        if self._written_off:
            self._take_late_acks(ack, bits, arrived)
        if ack > self._newest_acked:
            self._newest_acked = ack
        oldest = max(next(iter(in_flight), ack), ack - ACK_BITS + 1)
        acked = [
            s for s in range(oldest, ack + 1) if s in in_flight and bits >> ack - s & 1
        ]
        self.budget.arrived += len(acked)
        self.stats.loss *= (1 - _LOSS_SMOOTHING) ** len(acked)
        for sequence in acked:
            _, _, segments, receipts = in_flight.pop(sequence)
            for number in segments:
                self.outgoing.acknowledge(number)
            if self.on_arrived:
                self.on_arrived(receipts)

    def _take_late_acks(self, ack: int, bits: int, arrived: float) -> None:
        late = []
        for sequence in reversed(self._written_off):
            if sequence <= ack - ACK_BITS:
                break
            if sequence <= ack and bits >> ack - sequence & 1:
                late.append(sequence)
        for sequence in late:
            sent, was_overtaken = self._written_off.pop(sequence)
            if was_overtaken:
                overrun = min(arrived - sent - self._usual_wait(), _MOST_PATIENCE)
                self._patience = max(self._patience, overrun)

    def _usual_wait(self) -> float:
        return self.stats.round_trip * 1.125 + 4 * self.stats.jitter

    def _measure(self, sample: float) -> None:
        stats = self.stats
        if self._measured:
            stats.jitter += (abs(sample - stats.round_trip) - stats.jitter) / 8
            stats.round_trip += (sample - stats.round_trip) / 16
        else:
            self._measured = True
            stats.round_trip = sample
        self.budget.observe(sample)

    # Sending: `begin`, any number of additions, `finish`.

    def begin(self, tick: int, now: float, dt: float) -> None:
        """Start a tick's packets: refill the budget, and give up on overdue packets."""
        self._tick, self._now = tick, now
        stats = self.stats
        self.budget.refill(dt, stats.round_trip)
        stats.budget = self.budget.rate
        self._measure_rates(now)
        self.budget.allowance -= HEADER.size
        self._write_off_overdue(now, dt)

    def _write_off_overdue(self, now: float, dt: float) -> None:
        stats, in_flight, written_off = self.stats, self._in_flight, self._written_off
        while written_off:
            sequence = next(iter(written_off))
            if written_off[sequence][0] >= now - LOST_AFTER_SECONDS:
                break
            del written_off[sequence]
        self._patience *= 1 - dt / _PATIENCE_FADE_SECONDS
        overdue = now - LOST_AFTER_SECONDS + _SILENCE_SECONDS
        if self._measured:  # Until then, the link may be as slow as any.
            wait = self._usual_wait() + 1.5 * dt + self._patience
            overdue = max(overdue, now - wait)
        while in_flight:
            sequence = next(iter(in_flight))
            sent, sent_tick, segments, receipts = in_flight[sequence]
            overtaken = sequence < self._newest_acked
            if sent >= (overdue if overtaken else overdue - _SILENCE_SECONDS):
                break
            del in_flight[sequence]
            written_off[sequence] = sent, overtaken
            stats.packets_lost += 1
            stats.loss += (1 - stats.loss) * _LOSS_SMOOTHING
            self.budget.lost += 1
            for number in segments:
                self.outgoing.lose(number)
            if self.on_lost:
                self.on_lost(sent_tick, receipts)

    def _measure_rates(self, now: float) -> None:
        stats = self.stats
        if self._rate_mark is not None:
            began, sent, received = self._rate_mark
            if now - began < 1:
                return
            stats.send_rate = (stats.bytes_sent - sent) / (now - began)
            stats.receive_rate = (stats.bytes_received - received) / (now - began)
        self._rate_mark = now, stats.bytes_sent, stats.bytes_received

    def add(self, section: bytes, receipt: Receipt | None = None) -> None:
        """Add a section, in a new packet if it does not fit this one."""
        size = len(section)
        if size > self._room:
            self._next_packet()
        self._sections.append(section)
        self._room -= size
        self.budget.allowance -= size
        if receipt is not None:
            self._receipts.append(receipt)

    def add_all(self, chunks: Iterable[tuple[bytes, Receipt]]) -> None:
        """Add many sections with their receipts, faster than `add` would."""
        sections, receipts = self._sections, self._receipts
        room, spent = self._room, 0
        for section, receipt in chunks:
            size = len(section)
            if size > room:
                self._room = room
                self._next_packet()
                room = MAX_BODY
            sections.append(section)
            receipts.append(receipt)
            room -= size
            spent += size
        self._room = room
        self.budget.allowance -= spent

    def add_reliable(self, reserve: float = 0.0) -> None:
        """Send from the reliable channel until only `reserve` of the allowance is left."""
        while self.outgoing.has_work and self.budget.allowance > reserve:
            room = self._room if self._room > 4 * SEGMENT_OVERHEAD else MAX_BODY
            segment = self.outgoing.take(room)
            if segment is None:
                return
            self.add(segment[1])
            self._segments.append(segment[0])

    def repeat_reliable(self) -> None:
        """Repeat a little of what is unacknowledged, so that a loss costs no round trip."""
        for number, section in self.outgoing.oldest(_REPEATED_BYTES):
            self.add(section)
            self._segments.append(number)

    def _next_packet(self) -> None:
        self._send_packet(self._newest, self._seen & ACK_MASK)
        self.budget.allowance -= HEADER.size

    def finish(self) -> None:
        """Send the packet that is being filled, and the acks that it has no room for."""
        newest, seen = self._newest, self._seen
        self._send_packet(newest, seen & ACK_MASK)
        for ack, bits in self._older_acks.due(
            newest, seen, self.stats.packets_received
        ):
            self._send_packet(ack, bits)

    def _send_packet(self, ack: int, ack_bits: int) -> None:
        sections, stats, now = self._sections, self.stats, self._now
        size = MAX_DATAGRAM - self._room
        held = int((now - self._newest_at) * 1000 + 0.5)
        if self.sent_sections is not None:
            sections[0] = b""
            self.sent_sections += sections
        sections[0] = HEADER.pack(
            WIRE_VERSION,
            size,
            self._sequence & COUNTER_MASK,
            ack & COUNTER_MASK,
            ack_bits,
            held if held < 0xFFFF else 0xFFFF,
            self._tick & COUNTER_MASK,
        )
        self.send(b"".join(sections))
        self._in_flight[self._sequence] = (
            now,
            self._tick,
            tuple(self._segments),
            tuple(self._receipts),
        )
        del sections[1:]
        self._segments.clear()
        self._receipts.clear()
        self._sequence += 1
        self._room = MAX_BODY
        stats.packets_sent += 1
        stats.bytes_sent += size
        self.budget.sent_bytes += size
