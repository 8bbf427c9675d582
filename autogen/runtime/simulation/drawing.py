"""The moment at which an entity is drawn, and the callbacks that wait for that moment."""

from collections.abc import Callable
from typing import Any

from ..prefabs.layout import SINCE
from .clock import Clock
from .dispatcher import Dispatcher
from .state import EntityState


class Drawing:
    """Draws every entity between the last two ticks, as a server does.

    A client overrides the first four methods, in `client/drawing.py`.
    """

    def __init__(self, clock: Clock, dispatcher: Dispatcher) -> None:
        self.clock = clock
        self._dispatcher = dispatcher
        self._waiting: list[tuple[EntityState, int, Callable[[], object]]] = []
        """Callbacks, each with the entity and the tick that must be drawn first."""

    def known_tick(self, entity: EntityState) -> int:
        """Return the latest tick of which this world has news, on the entity's clock."""
        return self.clock.tick

    def drawn_tick(self, entity: EntityState) -> float:
        """Return the moment at which an entity is drawn in this frame."""
        return self.clock.tick - 1 + self.clock.fraction

    def values(self, entity: EntityState, slots: list[int]) -> list[Any]:
        """Return some of one component's slots as they should be drawn in this frame."""
        return entity.values_at(slots, self.drawn_tick(entity))

    def has_drawn(self, entity: EntityState, tick: int) -> bool:
        """Return whether the picture of an entity has got as far as a tick."""
        return self.drawn_tick(entity) >= tick

    def when_drawn(self, entity: EntityState, callback: Callable[[], object]) -> None:
        """Call `callback` once drawing has caught up with the entity's present."""
        if self._dispatcher.is_closed:
            self._dispatcher.call(callback)
        elif not self.clock.replaying:
            tick = max(entity.values[SINCE], self.known_tick(entity))
            self._waiting.append((entity, tick, callback))

    def run_all_callbacks(self) -> None:
        """Call them all now, because the picture is about to jump."""
        waiting, self._waiting = self._waiting, []
        for _, _, callback in waiting:
            self._dispatcher.call(callback)

    def run_callbacks(self) -> None:
        """Call those whose moment has come. In a closed world, call them all."""
        waiting, self._waiting = self._waiting, []
        for entity, tick, callback in waiting:
            if self._dispatcher.is_closed or self.has_drawn(entity, tick):
                self._dispatcher.call(callback)
            else:
                self._waiting.append((entity, tick, callback))
