"""Asking the server for changes that this client has missed.

A request names an entity and the tick of the copy held. It may be lost, and so may the
answer, so it is repeated until the copy is new enough.
"""

from ...limits import MAX_REPORTS_PER_PACKET
from ...simulation.clock import Clock
from ...stats import ConnectionStats
from .replica import Replica


class RepairRequests:
    """Keeps the entities that need repair, and says when to ask for each."""

    def __init__(self, clock: Clock, stats: ConnectionStats) -> None:
        self._clock = clock
        self._stats = stats
        self._wanted: dict[Replica, int] = {}
        self._asked_at: dict[Replica, float] = {}

    @property
    def retry_seconds(self) -> float:
        """The seconds within which an answer should come."""
        return self._stats.round_trip + 4 * self._stats.jitter + 3 * self._clock.dt

    def want(self, entity: Replica, tick: int) -> None:
        """Ask for repair until the copy is at least as new as `tick`."""
        self._wanted[entity] = max(tick, self._wanted.get(entity, 0))

    def clear(self) -> None:
        """Forget every request."""
        self._wanted.clear()
        self._asked_at.clear()

    def due(self) -> list[tuple[int, int]]:
        """Return the requests to send now, as ids with the ticks held."""
        now, retry_seconds = self._clock.now, self.retry_seconds
        due: list[tuple[int, int]] = []
        for entity, tick in list(self._wanted.items()):
            if entity.held >= tick or not entity.alive:
                del self._wanted[entity]
                self._asked_at.pop(entity, None)
            elif (
                len(due) < MAX_REPORTS_PER_PACKET
                and now >= self._asked_at.get(entity, -retry_seconds) + retry_seconds
            ):
                self._asked_at[entity] = now
                due.append((entity.id, entity.held))
                # To the back of the queue, so that the others get their turn.
                self._wanted[entity] = self._wanted.pop(entity)
        return due
