"""How many bytes a connection may send, and backing off when its path is congested.

Wi-Fi loses packets at any rate of sending, so light loss does not mean congestion. Heavy
loss does. So does a queue on the path, which makes even the fastest round trips longer.

A longer route and an outage look like congestion at first, so the rate falls for them too.
But a queue of our own drains when we send less, and a bottleneck always lets something
through. Once either is ruled out, the rate goes straight back to what it was.
"""

import math

from ..limits import MAX_DATAGRAM

_FLOOR = 16_000.0
_LIGHT_LOSS = 0.1
_HEAVY_LOSS = 0.25
_QUEUE_SECONDS = 0.08
_REVIEW_SECONDS = 0.25
_REVIEW_PACKETS = 32
_LEVEL_SECONDS = 0.03
_LEVEL_CUTS = 2
"""They halve the rate. That drains any queue which was not overflowing heavily."""


class Budget:
    """Limits one connection's bytes per tick, and lowers the rate under congestion."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.allowance = 0.0
        """Bytes left for this tick. One item may overdraw it, which the next repays."""
        self.restart()

    def restart(self) -> None:
        """Forget what was learnt of the path."""
        self.rate = self.limit
        self._base_round_trip = math.inf
        self._last_sample: float | None = None
        self._noise = 0.0
        """How much one round trip differs from the next. A queue adds little to it."""
        self._rate_before_cuts = 0.0
        self._had_outage = False
        self._level, self._level_cuts = math.inf, 0
        """A raised round trip, and how many cuts of the rate have not moved it."""
        self._start_review()

    def _start_review(self) -> None:
        self.arrived = self.lost = self.sent_bytes = 0
        self._best_round_trip = math.inf
        self._elapsed = 0.0

    def observe(self, round_trip: float) -> None:
        """Take one measured round trip."""
        if round_trip < self._best_round_trip:
            self._best_round_trip = round_trip
        if self._last_sample is not None:
            self._noise += (abs(round_trip - self._last_sample) - self._noise) / 32
        self._last_sample = round_trip

    def refill(self, dt: float, round_trip: float) -> None:
        """Add one tick's allowance, after adjusting the rate if that is due."""
        self._elapsed += dt
        if self._had_outage and self.arrived:
            self._raise_rate(restore=True)
            self._start_review()
        elif (
            self.arrived + self.lost >= _REVIEW_PACKETS
            and self._elapsed >= _REVIEW_SECONDS + round_trip
        ):
            self._review()
        if self.rate > self.limit:
            self.rate = self.limit
        earned = self.rate * dt
        most = 2 * earned if 2 * earned > MAX_DATAGRAM else MAX_DATAGRAM
        allowance = self.allowance + earned
        self.allowance = allowance if allowance < most else most

    def _review(self) -> None:
        best = self._best_round_trip
        queueing = best > self._base_round_trip + _QUEUE_SECONDS + self._noise
        loss = self.lost / (self.arrived + self.lost)
        losing = loss > _HEAVY_LOSS
        # The rate cannot fall below the floor, so there a full queue stays level too.
        may_overflow = losing or (self.rate <= _FLOOR and loss > _LIGHT_LOSS)
        self._had_outage |= not self.arrived
        self._track_level(best if queueing and not may_overflow else math.inf)
        if self._level_cuts >= _LEVEL_CUTS:
            self._base_round_trip = best
            self._raise_rate(restore=True)
        elif queueing or losing:
            self._cut_rate()
        else:
            self._raise_rate(restore=False)
        # The base rises slowly, so that one lucky round trip is forgotten.
        self._base_round_trip = min(best, self._base_round_trip + 0.002)
        self._start_review()

    def _track_level(self, raised: float) -> None:
        tolerance = _LEVEL_SECONDS + self._noise
        if raised < math.inf and abs(raised - self._level) < tolerance:
            self._level_cuts += 1
        else:
            self._level, self._level_cuts = raised, 0

    def _cut_rate(self) -> None:
        self._rate_before_cuts = max(self._rate_before_cuts, self.rate)
        used = self.sent_bytes / self._elapsed
        if used > _FLOOR:
            self.rate = max(_FLOOR, min(self.rate, used) * 0.7)

    def _raise_rate(self, restore: bool) -> None:
        self.rate = self.rate * 1.15 + 1000
        if restore:
            self.rate = max(self.rate, self._rate_before_cuts)
        self._rate_before_cuts, self._had_outage = 0.0, False
        self._track_level(math.inf)
