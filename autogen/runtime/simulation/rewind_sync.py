"""`world.sync_rewind`: moving what components keep outside properties into the past.

Rewinding only changes what properties read. A physics body has to be moved, which costs
time, so a game asks for that where it needs it. Two rules hold for every component:

- `on_rewind_begin` and `on_rewind_end` alternate, even if one raises.
- Leaving a rewound scope puts each entity back at the moment that it had on entering.
"""

from collections.abc import Iterable, Mapping
from functools import partial

from ..rewind.scope import RewindScope
from ..values import Vector3
from .dispatcher import Dispatcher
from .proximity import ProximityIndex
from .state import EntityState

_Moment = tuple[float, int | None] | None
"""A tick and a viewer, or None for the present."""


class RewindSync:
    """Calls the rewind hooks of the entities near a point, and undoes that afterwards."""

    def __init__(
        self, scope: RewindScope, proximity: ProximityIndex, dispatcher: Dispatcher
    ) -> None:
        self._scope = scope
        self._proximity = proximity
        self._dispatcher = dispatcher
        self._moments: dict[EntityState, _Moment] = {}
        self._begun: dict[EntityState, list[int]] = {}
        """For each entity in the past, the positions of the components owed an end."""

    def sync(self, point: Vector3, radius: float) -> None:
        """Move the entities near a point to the moment that is being read."""
        tick, viewer = self._scope.tick, self._scope.viewer
        moment = None if tick is None else (tick, viewer)
        entities: Iterable[EntityState] = self._moments
        if moment:  # The viewer's own entities read the present, so they stay there.
            entities = [
                entity
                for entity in self._proximity.near(point, radius)
                if entity.layout.rewinders
                and (viewer is None or entity.owner != viewer)
            ]
        moves = {e: moment for e in entities if self._moments.get(e) != moment}
        if moves:
            back = {entity: self._moments.get(entity) for entity in reversed(moves)}
            self._scope.on_leaving(partial(self._move, back))
            self._move(moves)

    def end(self, entity: EntityState) -> None:
        """Bring an entity back to the present, if it is in the past."""
        self._moments.pop(entity, None)
        begun = self._begun.get(entity)
        while begun:
            self._call(entity, begun.pop(), "on_rewind_end", None)
        self._begun.pop(entity, None)

    def _move(self, moves: Mapping[EntityState, _Moment]) -> None:
        with self._dispatcher.operation():
            for entity, moment in moves.items():
                self.end(entity)
                if moment and entity.alive:
                    self._begin(entity, moment)

    def _begin(self, entity: EntityState, moment: tuple[float, int | None]) -> None:
        begun: list[int] = []
        self._moments[entity], self._begun[entity] = moment, begun
        for position in entity.layout.rewinders:
            if self._begun.get(entity) is not begun:
                return  # A hook has removed the entity, or has begun it again.
            if getattr(entity.components[position], "_active_", False):
                begun.append(position)
                self._call(entity, position, "on_rewind_begin", moment)

    def _call(
        self, entity: EntityState, position: int, hook: str, moment: _Moment
    ) -> None:
        if position in entity.layout.hooks[hook]:
            # In a scope of its own, so that what the hook syncs is undone as it returns.
            with self._scope.at(*moment or (None, None)):
                self._dispatcher.call(getattr(entity.components[position], hook))
