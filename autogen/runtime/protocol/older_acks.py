"""Acknowledging the packets that an ordinary header cannot reach.

A header acknowledges the newest 64 packets. On a fast link more than that arrive in a
tick, and under jitter a packet can arrive more than 64 places late. The sender would take
those for lost. So they are acknowledged by extra packets, which have only a header and
name an older packet in it. Every release reads such a header.
"""

from ..limits import MAX_EXTRA_ACKS, PACKETS_PER_EXTRA_ACK, SEEN_WINDOW
from .packet import ACK_BITS, ACK_MASK


class OlderAcks:
    """Sees to it that each packet is acknowledged twice, since one ack may be lost.

    In every mask here, bit n stands for the packet that is n before the newest.
    """

    def __init__(self) -> None:
        self._newest = self._seen = 0
        self._owed_twice = self._owed_once = 0
        self._received = 0
        self._credit = 0.0

    def due(self, newest: int, seen: int, received: int) -> list[tuple[int, int]]:
        """Return the acks and their bits to send after a tick's ordinary packets.

        `seen` is the mask of what has arrived, and `received` a running count of it.
        """
        shift = newest - self._newest
        if shift > SEEN_WINDOW:
            shift = SEEN_WINDOW
        fresh = seen ^ (self._seen << shift & seen)
        twice = self._owed_twice << shift & seen | fresh
        once = self._owed_once << shift & seen
        self._newest, self._seen = newest, seen
        if twice | once <= ACK_MASK:  # As in nearly every tick.
            self._owed_twice, self._owed_once = 0, twice
            return []
        earned = max(received - self._received, 0) / PACKETS_PER_EXTRA_ACK
        self._credit = min(self._credit + earned, MAX_EXTRA_ACKS)
        self._received = received
        acks, covered = [], ACK_MASK
        for owed in twice, once:
            while self._credit >= 1 and (owed := owed & ~covered):
                # The oldest go first, as the sender will give up on them first.
                start = max(owed.bit_length() - ACK_BITS, 0)
                while not seen >> start & 1:  # An ack names a packet that has arrived.
                    start += 1
                acks.append((newest - start, seen >> start & ACK_MASK))
                covered |= ACK_MASK << start
                self._credit -= 1
        self._owed_twice = twice & ~covered
        self._owed_once = twice & covered | once & ~covered
        return acks
