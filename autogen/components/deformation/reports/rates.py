"""Limits the rate of reports, in the same way on the client and on the server."""

from autogen.runtime import World

EPSILON = 1e-6
"""Keeps three ticks of 1/30 s from falling short of 0.1 s."""


def tick_time(world: World) -> float:
    """Return a time that moves in ticks, so that limits do not depend on frames."""
    return world.tick * world.dt


class TokenBucket:
    """Allows `rate` a second, and starts full with `seconds` of that."""

    def __init__(self, world: World, rate: float, seconds: float = 1.0) -> None:
        self._world = world
        self._rate = rate
        self._tokens = self._depth = max(rate, 1.0) * seconds
        self._filled_at = tick_time(world)

    def take(self) -> bool:
        """Spend one token. Return False if none is left."""
        now = tick_time(self._world)
        earned = max(now - self._filled_at, 0.0) * self._rate
        self._tokens, self._filled_at = min(self._tokens + earned, self._depth), now
        if self._tokens < 1 - EPSILON:
            return False
        self._tokens -= 1
        return True
