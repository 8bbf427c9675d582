"""Following the server's clock, and choosing how far behind it to draw.

Neither time ever steps back. Errors are removed by running a little fast or slow,
and only a client that has fallen far behind jumps.
"""

_SMOOTHING = 1 / 32
_OUTLIER_SECONDS = 0.1
_FAR_SECONDS = 0.5
_PATIENCE_SECONDS = 1.0
_GENTLE_RATE = 0.05
_FIRM_RATE = 0.5
_DELAY_RATE = 0.1
_DELAY_DECAY = 0.02
"""Seconds of jitter buffer given back for each calm second."""
_MOST_EXTRA_DELAY = 0.3


def _clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


class Sync:
    def __init__(
        self, dt: float, sent: float, arrived: float, round_trip: float
    ) -> None:
        self._dt = dt
        self._offset = sent - arrived
        """The server's time in a packet, less the local time at which it arrives."""
        self._round_trip = round_trip
        self._late_since: float | None = None
        self._worst_staleness = 0.0
        self.delay = self._wanted_delay()
        """How far behind the present other entities are drawn."""

    def server_time(self, now: float) -> float:
        return now + self._offset + self._round_trip / 2

    def observe(self, sent: float, arrived: float, round_trip: float) -> None:
        self._round_trip = round_trip
        error = sent - arrived - self._offset
        if error > -_FAR_SECONDS:
            self._late_since = None
        elif self._late_since is None:
            self._late_since = arrived
        elif arrived - self._late_since > _PATIENCE_SECONDS:
            # No chance delay lasts so long: the server's clock has stood still.
            self._offset += error
            return
        if (
            error > _FAR_SECONDS
        ):  # A packet can be late by chance, but never this early.
            self._offset += error
        else:
            self._offset += _clamp(error, _OUTLIER_SECONDS) * _SMOOTHING

    def observe_staleness(self, seconds: float) -> None:
        """Note how old the newest state was when a tick began."""
        # No buffer covers an outage, so one must not leave a long delay behind.
        seconds = min(seconds, self._round_trip / 2 + _MOST_EXTRA_DELAY)
        self._worst_staleness = max(
            seconds, self._worst_staleness - _DELAY_DECAY * self._dt
        )

    def advance(self, seconds: float, now: float, time: float) -> float:
        """Return by how much `time` should move in a frame of `seconds`."""
        error = self.server_time(now) - time - seconds
        if error > _FAR_SECONDS:
            elapsed = seconds + error
        else:
            rate = _FIRM_RATE if error < -_FAR_SECONDS / 2 else _GENTLE_RATE
            elapsed = seconds + _clamp(error * min(seconds, 1.0), rate * seconds)
        self.delay += _clamp(self._wanted_delay() - self.delay, _DELAY_RATE * elapsed)
        return elapsed

    def _wanted_delay(self) -> float:
        # A tick's worth must be in hand at each tick, to be drawn until the next.
        return max(
            self._worst_staleness + self._dt, self._round_trip / 2 + 2 * self._dt
        )
