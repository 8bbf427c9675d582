"""Which moment a client draws: its own entities now, and all others in the past."""

from collections.abc import Callable
from typing import Any

from ..schema.roles import AUTONOMOUS_BIT
from ..simulation.clock import Clock
from ..simulation.dispatcher import Dispatcher
from ..simulation.drawing import Drawing
from ..simulation.state import EntityState
from .replicas.fades import faded
from .replicas.records import ReplicaStore
from .replicas.replica import Replica

_UNSEEN = 0.02


class ClientDrawing(Drawing):
    """Draws a predicted entity on the client's clock, and any other on the server's."""

    def __init__(
        self,
        clock: Clock,
        dispatcher: Dispatcher,
        replicas: ReplicaStore,
        view_tick: Callable[[], float],
    ) -> None:
        super().__init__(clock, dispatcher)
        self._replicas = replicas
        self._view_tick = view_tick

    def known_tick(self, entity: EntityState) -> int:
        """Return the latest tick of which this world has news, on the entity's clock."""
        is_predicted = entity.roles & AUTONOMOUS_BIT
        return self.clock.tick if is_predicted else self._replicas.newest

    def drawn_tick(self, entity: EntityState) -> float:
        """Return the moment at which an entity is drawn in this frame."""
        is_predicted = entity.roles & AUTONOMOUS_BIT
        return super().drawn_tick(entity) if is_predicted else self._view_tick()

    def has_drawn(self, entity: EntityState, tick: int) -> bool:
        """A removed entity has also to reach its last place, behind any fading offset."""
        assert isinstance(entity, Replica)
        if not entity.alive and entity.fades:
            if any(fade.weight() > _UNSEEN for fade in entity.fades):
                return False
            entity.fades = None
        return super().has_drawn(entity, tick)

    def values(self, entity: EntityState, slots: list[int]) -> list[Any]:
        """Return some of one component's slots as they should be drawn in this frame."""
        assert isinstance(entity, Replica)
        tick = (
            super().drawn_tick(entity)
            if entity.roles & AUTONOMOUS_BIT
            else self._view_tick()
        )
        values = entity.values_at(slots, tick)
        if not entity.fades:
            return values
        snaps = entity.layout.part_of[slots[0]].snaps
        drawn_snaps = entity.values_at(snaps, tick) if snaps else []
        return faded(entity.fades, entity.layout, slots, values, drawn_snaps)
