"""Holding a player's inputs just long enough to run one in every tick.

Jitter and loss make inputs arrive unevenly, and every spectator would see that. An input's
*transit* is the tick at which it could first run, minus the tick that the client made it
in. The buffer runs each input at the longest transit of the last seconds. So on a steady
link nothing waits, and each new worst case costs one empty tick, once.

An input that is later than the buffer may cover is part of a *hitch*. That teaches the
buffer nothing, and the backlog is run a little faster than it was made.
"""

import math
from collections import deque

from ...simulation.clock import Clock

# Shrinking runs two inputs in a tick, and growing again runs none. Both show, so be slow.
_MEMORY_SECONDS = 10.0
_FASTEST_SECONDS = 2.0
_LONG_BACKLOG_SECONDS = 0.5


class InputBuffer:
    """Says when each of one player's frames should run."""

    def __init__(self, clock: Clock, most_seconds: float) -> None:
        self._clock = clock
        self._most = clock.ticks(most_seconds)
        self._last_seen: dict[int, int] = {}
        """For each transit that the buffer covers, the last tick at which it occurred."""
        self._fastest: deque[tuple[int, int]] = deque()
        """Recent ticks with their least transit, of which only rising ones are kept."""
        self._floor = self._delay = 0
        """The least recent transit, and the one at which inputs are run."""
        self._fastest_ticks = clock.ticks(_FASTEST_SECONDS)
        self._memory_ticks = clock.ticks(_MEMORY_SECONDS)
        self.long_backlog = clock.ticks(_LONG_BACKLOG_SECONDS)
        """With more frames than this waiting, three may run in a tick, and otherwise two."""

    def observe(self, made: list[int]) -> None:
        """Take in the client's ticks of the frames that have come since the last tick."""
        tick, fastest, last_seen = self._clock.tick, self._fastest, self._last_seen
        made.sort()
        shortest, longest = tick - made[-1], tick - made[0]
        while fastest and fastest[-1][1] >= shortest:
            fastest.pop()
        fastest.append((tick, shortest))
        while fastest[0][0] < tick - self._fastest_ticks:
            fastest.popleft()
        floor, oldest = fastest[0][1], tick - self._memory_ticks
        if longest <= floor + self._most:
            last_seen[longest] = tick
            if longest > self._delay:
                self._delay = longest
        if floor != self._floor or last_seen.get(self._delay, -math.inf) < oldest:
            self._forget(floor, oldest)

    def _forget(self, floor: int, oldest: int) -> None:
        """Keep only the transits that are recent, and that a buffer above `floor` covers."""
        self._last_seen = {
            transit: seen
            for transit, seen in self._last_seen.items()
            if seen >= oldest and floor <= transit <= floor + self._most
        }
        self._floor, self._delay = floor, max(self._last_seen, default=floor)

    def is_due(self, made: int, arrived: int) -> bool:
        """Return whether a frame has waited long enough."""
        tick = self._clock.tick
        return tick - made >= self._delay or tick - arrived >= self._most
