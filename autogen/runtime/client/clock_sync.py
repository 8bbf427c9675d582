"""Following the server's clock, and choosing the interpolation delay.

Other players' entities are drawn a little in the past, so that the next state has arrived
when it is needed. Neither the client's time nor that drawn time ever steps back. An error
is removed by running a little fast or slow, and only a client that is far behind jumps.
"""

from ..simulation.clock import Clock

_SMOOTHING = 1 / 32
_OUTLIER_SECONDS = 0.1
_FAR_SECONDS = 0.5
_RESYNC_AFTER_SECONDS = 1.0
_GENTLE_RATE = 0.05
_FIRM_RATE = 0.5
_DELAY_RATE = 0.1
_DELAY_DECAY = 0.02
"""Seconds of jitter buffer given back for each calm second."""
_MOST_EXTRA_DELAY = 0.3


def _clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


class ClockSync:
    """Steers a client's clock to the server's, from the packets' ticks and arrivals."""

    def __init__(self, clock: Clock) -> None:
        self.lockstep = False
        """Makes ticks follow `update` exactly, for tests. Only `time` is then steered."""
        self.ticks_between_states = 1
        """Of the entities that the server sends least often."""
        self._clock = clock
        self._lead = 0.0
        """In lockstep, the seconds of correction that `time` has and the ticks do not."""
        self._delay = 0.0
        """How far behind the present other entities are drawn."""
        self._offset = 0.0
        """The server's time in a packet, less the local time at which it arrives."""
        self._round_trip = 0.0
        self._late_since: float | None = None
        self._worst_staleness = 0.0
        self._last_view = 0.0

    @property
    def time(self) -> float:
        """The client's estimate of the server's present time, in seconds."""
        return self._clock.time + self._lead

    def view_tick(self) -> float:
        """Return the server's tick at which other players' entities are drawn."""
        clock = self._clock
        return clock.tick + clock.fraction + (self._lead - self._delay) / clock.dt

    def start(self, rate: float, tick: int, arrived: float, round_trip: float) -> None:
        """Set the clock from the packet that brought the server's welcome."""
        clock = self._clock
        clock.dt = 1 / rate
        self._offset = tick * clock.dt - arrived
        self._round_trip = round_trip
        self._delay = self._wanted_delay()
        clock.fraction = 0.0
        clock.jump_to(round(self._server_time() / clock.dt))

    def observe(self, tick: int, arrived: float, round_trip: float) -> None:
        """Take in when the packet of the newest tick arrived."""
        self._round_trip = round_trip
        error = tick * self._clock.dt - arrived - self._offset
        if error > -_FAR_SECONDS:
            self._late_since = None
        elif self._late_since is None:
            self._late_since = arrived
        elif arrived - self._late_since > _RESYNC_AFTER_SECONDS:
            # No chance delay lasts so long: the server's clock has stood still.
            self._offset += error
            return
        # A packet can be late by chance, but never this early.
        if error > _FAR_SECONDS:
            self._offset += error
        else:
            self._offset += _clamp(error, _OUTLIER_SECONDS) * _SMOOTHING

    def observe_staleness(self, newest_tick: int) -> None:
        """Note how old the newest state is, as a tick begins."""
        dt = self._clock.dt
        # No buffer covers an outage, so one must not leave a long delay behind.
        seconds = min(
            self.time - newest_tick * dt, self._round_trip / 2 + _MOST_EXTRA_DELAY
        )
        self._worst_staleness = max(seconds, self._worst_staleness - _DELAY_DECAY * dt)

    def advance(self, seconds: float) -> float:
        """Return how far the clock should move in a frame of `seconds`."""
        error = self._server_time() - self.time - seconds
        if error > _FAR_SECONDS:
            elapsed = seconds + error
        else:
            rate = _FIRM_RATE if error < -_FAR_SECONDS / 2 else _GENTLE_RATE
            elapsed = seconds + _clamp(error * min(seconds, 1.0), rate * seconds)
        self._delay += _clamp(self._wanted_delay() - self._delay, _DELAY_RATE * elapsed)
        if self.lockstep:
            self._lead += elapsed - seconds
            return seconds
        return elapsed

    def wait_for_state(self, newest_tick: int) -> None:
        """Stop the drawn time at the newest state, so that nothing jumps when more comes."""
        dt = self._clock.dt
        room = self._round_trip / 2 + _MOST_EXTRA_DELAY - self._delay
        room += self.ticks_between_states * dt
        view = self.view_tick()
        overrun = (view - max(newest_tick, self._last_view)) * dt
        self._delay += max(min(overrun, room), 0.0)
        self._last_view = self.view_tick()

    def _server_time(self) -> float:
        return self._clock.now + self._offset + self._round_trip / 2

    def _wanted_delay(self) -> float:
        # At each tick, there must be enough state to draw until the next.
        dt = self._clock.dt
        newest_age = max(self._worst_staleness, self._round_trip / 2 + dt)
        return newest_age + self.ticks_between_states * dt
