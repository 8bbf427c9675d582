"""Keeping a server's time with the cluster's, which is the directory's clock."""

import math
from collections.abc import Callable

from autogen.runtime.internal import Clock

from ..directory.exchange import Reply

_FAR_SECONDS = 0.5
_GENTLE_RATE = 0.05
_FIRM_RATE = 0.5
_PROMPT_SECONDS = 0.25
"""A slower exchange says too little about the directory's clock."""


class ClusterClock:
    """Runs a server's clock a little fast or slow, or makes it jump when it is far behind."""

    def __init__(self, clock: Clock, now: Callable[[], float]) -> None:
        self._clock = clock
        self._now = now
        self._offset: float | None = None
        """The cluster's time less `now()`, once it is known."""

    def observe(self, reply: Reply, sent: float, arrived: float, dt: float) -> None:
        """Learn the cluster's time from a reply, in a frame of `dt`."""
        if reply.origin and (self._offset is None or arrived - sent < _PROMPT_SECONDS):
            self._offset = (reply.now - reply.origin) / 1e6 - (sent + arrived) / 2
            self._catch_up(self._offset, dt)

    def pace(self, dt: float) -> float:
        """Return how far a frame of `dt` moves the server's time."""
        if self._offset is None:
            # Time never goes back, so the server must not get ahead of the cluster.
            return 0.0
        error = self._catch_up(self._offset, dt)
        if error <= _FAR_SECONDS and abs(error) > 1.5 * self._clock.dt:
            rate = _GENTLE_RATE if error > -_FAR_SECONDS else _FIRM_RATE
            return dt * (1 + math.copysign(rate, error))
        return dt

    def _catch_up(self, offset: float, dt: float) -> float:
        """Return how far behind the server would be after `dt`, and skip that if it is far."""
        clock = self._clock
        behind = self._now() + offset - clock.time - dt
        if behind > _FAR_SECONDS:
            clock.jump_to(clock.tick + round(behind / clock.dt))
        return behind
