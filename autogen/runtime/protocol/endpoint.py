"""One end of a connection: numbering packets, acknowledging them and noticing loss.

Nothing is tracked per entity. A sender attaches receipts to the sections that it adds,
and gets them back when their packet is known to have arrived or been lost. Both ends
send at least one packet a tick, so acknowledgements never need a timer.

A packet that arrived may still be taken for lost; the reverse never happens. So all
that follows from a loss must be harmless to repeat. When its ack comes after all, the
endpoint learns to wait longer.

This runs for every player in every tick. So sets of packets are masks, in which bit n
stands for the packet that is n before the newest, and an ack is compared with all at once.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from ..errors import ProtocolError
from ..limits import LOST_AFTER_SECONDS, MAX_DATAGRAM, SEEN_WINDOW, WIRE_VERSION
from ..stats import ConnectionStats
from .budget import Budget
from .older_acks import OlderAcks
from .packet import (
    ACK_MASK,
    COUNTER_MASK,
    HEADER,
    MAX_BODY,
    Header,
    read_header,
)
from .stream import SEGMENT_OVERHEAD, StreamReader, StreamWriter

Receipt = TypeVar("Receipt")
_Sent = tuple[float, int, tuple[int, ...], tuple[Receipt, ...], tuple[bytes, ...]]
"""A packet's time, tick, reliable segments, receipts and sections.

The garbage collector runs when many more containers have been made than freed. So these are
tuples, which Python recycles, and old ones are freed just before a new one is made.
"""

_SEEN_MASK = (1 << SEEN_WINDOW) - 1
_LOSS_SMOOTHING = 0.01
_SILENCE_SECONDS = 1.0
_LONGEST_WAIT = LOST_AFTER_SECONDS - _SILENCE_SECONDS
_REPEATED_BYTES = 256
_MOST_PATIENCE = 0.5
_PATIENCE_FADE_SECONDS = 30.0


class Endpoint(Generic[Receipt]):
    """Builds one connection's packets, and learns which of them arrived."""

    # With this many attributes, Python would fall back to a slow dict for each player.
    __slots__ = (
        "__weakref__",
        "_doubted",
        "_in_flight",
        "_leaving",
        "_measured",
        "_newest",
        "_newest_acked",
        "_newest_at",
        "_now",
        "_older_acks",
        "_patience",
        "_rate_mark",
        "_receipts",
        "_reliable",
        "_room",
        "_sections",
        "_seen",
        "_segments",
        "_sent",
        "_sequence",
        "_tick",
        "_written_off",
        "budget",
        "incoming",
        "last_heard",
        "on_arrived",
        "on_lost",
        "outgoing",
        "send",
        "sent_sections",
        "stats",
    )

    def __init__(
        self,
        send: Callable[[list[bytes]], None],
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
        self.on_lost: (
            Callable[[int, Iterable[Receipt], Iterable[bytes]], None] | None
        ) = None
        """Gets the tick at which the packet was sent, its receipts and its sections."""
        self.last_heard = now
        self.sent_sections: list[bytes] | None = None
        """If set, it gets every section that is sent, and b"" for each header."""

        self._sequence = 0
        self._sent: deque[_Sent[Receipt]] = deque()
        """Each packet since the oldest that is in flight."""
        self._in_flight = self._reliable = self._doubted = 0
        """Those that await an ack, those with segments, and those of `_written_off`."""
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
        self._segments: tuple[int, ...] = ()
        self._receipts: list[Receipt] = []
        self._room = MAX_BODY
        self._leaving: list[bytes] = []
        """The packets that are full, and that `finish` sends."""

    def take_over(self, other: Endpoint[Receipt]) -> None:
        """Go on with the conversation of an endpoint that has sent no data yet."""
        other.incoming.largest = self.incoming.largest
        self.incoming, self.last_heard = other.incoming, other.last_heard
        assert not self._sent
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
        self._in_flight = self._reliable = self._doubted = 0
        self._sent.clear()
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
        header = read_header(datagram, self._newest, self._sequence)
        if header.ack_bits and not 0 <= header.ack < self._sequence:
            raise ProtocolError("acknowledges a packet that was never sent")
        behind = self._newest - header.sequence
        if -(1 << 20) < behind < 0 or not self._seen:
            return header
        if not 0 <= behind < SEEN_WINDOW or self._seen >> behind & 1:
            self.stats.drops["repeated packet"] += 1
            return None
        return header

    def accept(self, header: Header, size: int, arrived: float) -> None:
        """Take in a packet that has been parsed to its end."""
        sequence, ack, ack_bits, ack_delay, _ = header
        stats = self.stats
        stats.packets_received += 1
        stats.bytes_received += size
        self.last_heard = arrived
        ahead = sequence - self._newest
        if not self._seen:
            self._seen, self._newest = 1, sequence & COUNTER_MASK
            self._newest_at = arrived
        elif ahead >= SEEN_WINDOW:
            self._seen, self._newest, self._newest_at = 1, sequence, arrived
        elif ahead > 0:
            self._seen = (self._seen << ahead | 1) & _SEEN_MASK
            self._newest, self._newest_at = sequence, arrived
        else:
            self._seen |= 1 << -ahead
        if ack_bits:
            self._take_acks(ack, ack_bits, arrived - ack_delay / 1000, arrived)

    def _take_acks(self, ack: int, bits: int, unheld: float, arrived: float) -> None:
        """`unheld` is when the ack would have come, if the peer had sent it at once."""
        age = self._sequence - 1 - ack
        in_flight, doubted = self._in_flight >> age, self._doubted >> age
        if in_flight & 1:
            self._measure(unheld - self._sent[~age][0])
        elif doubted & 1:
            self._measure(unheld - self._written_off[ack][0])
        if late := doubted & bits:
            self._take_late_acks(late << age, arrived)
        if ack > self._newest_acked:
            self._newest_acked = ack
        if acked := in_flight & bits:
            count = acked.bit_count()
            self.budget.arrived += count
            self.stats.loss *= (1 - _LOSS_SMOOTHING) ** count
            self._in_flight ^= (acked := acked << age)
            if awaited := acked if self.on_arrived else acked & self._reliable:
                self._report_arrivals(awaited)

    def _report_arrivals(self, packets: int) -> None:
        self._reliable &= ~packets
        for age in _oldest_first(packets):
            _, _, segments, receipts, _ = self._sent[~age]
            for number in segments:
                self.outgoing.acknowledge(number)
            if self.on_arrived:
                self.on_arrived(receipts)

    def _take_late_acks(self, packets: int, arrived: float) -> None:
        self._doubted ^= packets
        for age in _oldest_first(packets):
            sent, was_overtaken = self._written_off.pop(self._sequence - 1 - age)
            if was_overtaken:
                overrun = min(arrived - sent - self._usual_wait(), _MOST_PATIENCE)
                self._patience = max(self._patience, overrun)

    def _usual_wait(self) -> float:
        return self.stats.round_trip * 1.125 + 4 * self.stats.jitter

    def _measure(self, seconds: float) -> None:
        stats, sample = self.stats, seconds if seconds > 0 else 0.0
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
        stats, budget, sent = self.stats, self.budget, self._sent
        budget.refill(dt, stats.round_trip)
        budget.allowance -= HEADER.size
        stats.budget = budget.rate
        if self._rate_mark is None or now - self._rate_mark[0] >= 1:
            self._measure_rates(now)
            self._forget_written_off(now - LOST_AFTER_SECONDS)
        self._patience *= 1 - dt / _PATIENCE_FADE_SECONDS
        wait = _LONGEST_WAIT
        if self._measured:  # Until then, the link may be as slow as any.
            usual = self._usual_wait() + 1.5 * dt + self._patience
            wait = usual if usual < wait else wait
        while self._in_flight and sent[-self._in_flight.bit_length()][0] < now - wait:
            if not self._write_off_oldest(now - wait):
                break

    def _write_off_oldest(self, overdue: float) -> bool:
        """Take an overdue packet for lost, unless nothing is heard at all. Return if it was."""
        stats, age = self.stats, self._in_flight.bit_length() - 1
        sent, tick, segments, receipts, sections = self._sent[~age]
        sequence = self._sequence - 1 - age
        overtaken = sequence < self._newest_acked
        if not overtaken and sent >= overdue - _SILENCE_SECONDS:
            return False
        self._in_flight ^= 1 << age
        self._reliable &= self._in_flight
        self._doubted |= 1 << age
        self._written_off[sequence] = sent, overtaken
        stats.packets_lost += 1
        stats.loss += (1 - stats.loss) * _LOSS_SMOOTHING
        self.budget.lost += 1
        for number in segments:
            self.outgoing.lose(number)
        if self.on_lost:
            self.on_lost(tick, receipts, sections)
        return True

    def _forget_written_off(self, before: float) -> None:
        for sequence, (sent, _) in list(self._written_off.items()):
            if sent >= before:
                break
            del self._written_off[sequence]
            self._doubted ^= 1 << self._sequence - 1 - sequence

    def _measure_rates(self, now: float) -> None:
        stats = self.stats
        if self._rate_mark is not None:
            began, sent, received = self._rate_mark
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

    def add_all(self, sections: list[bytes], ends: list[int], receipt: Receipt) -> None:
        """Add many sections, without a step for each. `ends` is their running size.

        Each packet that has any of them gets the receipt.
        """
        start = used = 0
        while True:
            stop = bisect_right(ends, used + self._room, start)
            if stop > start:
                self._sections += sections[start:stop]
                self._receipts.append(receipt)
                self._room -= ends[stop - 1] - used
                start, used = stop, ends[stop - 1]
            if stop == len(ends):
                break
            self._next_packet()
        self.budget.allowance -= used

    def add_reliable(self, reserve: float = 0.0) -> None:
        """Send from the reliable channel until only `reserve` of the allowance is left."""
        while self.outgoing.has_work and self.budget.allowance > reserve:
            room = self._room if self._room > 4 * SEGMENT_OVERHEAD else MAX_BODY
            segment = self.outgoing.take(room)
            if segment is None:
                return
            self.add(segment[1])
            self._segments += (segment[0],)

    def repeat_reliable(self) -> None:
        """Repeat a little of what is unacknowledged, so that a loss costs no round trip."""
        for number, section in self.outgoing.oldest(_REPEATED_BYTES):
            self.add(section)
            self._segments += (number,)

    def _next_packet(self) -> None:
        self._close_packet(self._newest, self._seen & ACK_MASK)
        self.budget.allowance -= HEADER.size

    def finish(self) -> None:
        """Send the tick's packets, and the acks that they have no room for."""
        newest, seen, stats = self._newest, self._seen, self.stats
        self._close_packet(newest, seen & ACK_MASK)
        for ack, bits in self._older_acks.due(newest, seen, stats.packets_received):
            self._close_packet(ack, bits)
        leaving, self._leaving = self._leaving, []
        size = sum(map(len, leaving))
        stats.packets_sent += len(leaving)
        stats.bytes_sent += size
        self.budget.sent_bytes += size
        self.send(leaving)

    def _close_packet(self, ack: int, ack_bits: int) -> None:
        sections, now, segments = self._sections, self._now, self._segments
        held = int((now - self._newest_at) * 1000 + 0.5)
        if self.sent_sections is not None:
            sections[0] = b""
            self.sent_sections += sections
        sections[0] = HEADER.pack(
            WIRE_VERSION,
            MAX_DATAGRAM - self._room,
            self._sequence & COUNTER_MASK,
            ack & COUNTER_MASK,
            ack_bits,
            held if held < 0xFFFF else 0xFFFF,
            self._tick & COUNTER_MASK,
        )
        self._leaving.append(b"".join(sections))
        sent, receipts = self._sent, tuple(self._receipts)
        while len(sent) > self._in_flight.bit_length():
            sent.popleft()
        sent.append((now, self._tick, segments, receipts, tuple(sections)))
        self._in_flight = self._in_flight << 1 | 1
        self._doubted <<= 1
        if segments or self._reliable:
            self._reliable = self._reliable << 1 | (segments != ())
        del sections[1:], self._receipts[:]
        self._segments = ()
        self._sequence += 1
        self._room = MAX_BODY


def _oldest_first(packets: int) -> Iterator[int]:
    """Yield how many packets are newer than each of those in a mask."""
    while packets:
        yield (age := packets.bit_length() - 1)
        packets ^= 1 << age
