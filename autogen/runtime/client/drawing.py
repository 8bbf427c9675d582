"""Which moment a client draws: its own entities now, and all others in the past."""

from collections.abc import Callable, Mapping
from typing import Any

from ..schema.roles import AUTONOMOUS_BIT
from ..simulation.clock import Clock
from ..simulation.dispatcher import Dispatcher
from ..simulation.drawing import Drawing
from ..simulation.state import EntityState
from .prediction.prediction import Prediction
from .replicas.records import ReplicaStore


class ClientDrawing(Drawing):
    """Draws a predicted entity on the client's clock, and any other on the server's."""

    def __init__(
        self,
        clock: Clock,
        dispatcher: Dispatcher,
        replicas: ReplicaStore,
        predictions: Mapping[Any, Prediction],
        view_tick: Callable[[], float],
    ) -> None:
        super().__init__(clock, dispatcher)
        self._replicas = replicas
        self._predictions = predictions
        self._view_tick = view_tick

    def known_tick(self, entity: EntityState) -> int:
        """Return the latest tick of which this world has news, on the entity's clock."""
        is_predicted = entity.roles & AUTONOMOUS_BIT
        return self.clock.tick if is_predicted else self._replicas.newest

    def drawn_tick(self, entity: EntityState) -> float:
        """Return the moment at which an entity is drawn in this frame."""
        is_predicted = entity.roles & AUTONOMOUS_BIT
        return super().drawn_tick(entity) if is_predicted else self._view_tick()

    def values(self, entity: EntityState, slots: list[int]) -> list[Any]:
        """Return some of one component's slots as they should be drawn in this frame."""
        if not entity.roles & AUTONOMOUS_BIT:
            return entity.values_at(slots, self._view_tick())
        values = super().values(entity, slots)
        prediction = self._predictions.get(entity)  # A removed entity has none.
        return list(map(prediction.smoothed, slots, values)) if prediction else values
