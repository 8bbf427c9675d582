"""The index behind `world.near`, built when a game first asks.

It is a grid on the ground plane. An entity stays listed in the squares that it has
left for as long as a rewind could put it back there, so a query at any moment finds
its candidates in the squares that it overlaps, and then measures each.
"""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

from ..limits import REWIND_TICKS
from ..prefabs.layout import SINCE
from ..values import INVALID_ENTITY_ID, Vector3
from .changes import ChangeLog
from .clock import Clock
from .state import EntityState

_SQUARE = 16.0

# None is where a child, or an entity in the middle of a long jump, is listed: their
# positions cannot be told from one value. Every query looks there.
Square = tuple[int, int] | None


def _square_of(entity: EntityState) -> Square:
    layout, values = entity.layout, entity.values
    assert layout.position is not None
    if layout.parent is not None and values[layout.parent] != INVALID_ENTITY_ID:
        return None
    position = values[layout.position]
    return int(position[0] // _SQUARE), int(position[1] // _SQUARE)


def _crossed(old: Square, new: Square) -> Iterable[Square]:
    """Return the squares that a blend from `old` to `new` can be in."""
    if (
        old is None
        or new is None
        or max(abs(old[0] - new[0]), abs(old[1] - new[1])) > 1
    ):
        return old, None
    return old, (old[0], new[1]), (new[0], old[1])


class ProximityIndex:
    """Finds the entities near a point, now or at a rewound moment."""

    def __init__(
        self, entities: Mapping[int, EntityState], changes: ChangeLog[Any], clock: Clock
    ) -> None:
        self._entities = entities
        self._changes = changes
        self._clock = clock
        self._is_built = False
        self._home: dict[EntityState, Square] = {}
        self._listed: dict[Square, dict[EntityState, float]] = {}
        """For each square, its entities and the last tick at which each was in it."""
        self._departures: deque[tuple[int, Square, EntityState]] = deque()

    def add(self, entity: EntityState) -> None:
        """List a new entity, if it has a position."""
        if not self._is_built or entity.layout.position is None:
            return
        self._home[entity] = home = _square_of(entity)
        self._listed.setdefault(home, {})[entity] = math.inf
        if entity.history:  # It has moved before the index was there to see it.
            self._list_until(None, entity, self._clock.writing)

    def remove(self, entity: EntityState) -> None:
        """Stop listing an entity."""
        if entity in self._home:
            self._unlist(self._home.pop(entity), entity)

    def end_tick(self) -> None:
        """Take in the tick's moves, and forget the squares that no rewind can reach."""
        if not self._is_built:
            return
        self._catch_up()
        horizon = self._clock.tick - REWIND_TICKS - 1
        while self._departures and self._departures[0][0] < horizon:
            tick, square, entity = self._departures.popleft()
            if self._listed.get(square, {}).get(entity) == tick:
                self._unlist(square, entity)

    def near(self, point: Vector3, radius: float) -> list[EntityState]:
        """Return the entities within `radius` of a point, nearest first."""
        if not self._is_built:
            self._is_built = True
            for entity in self._entities.values():
                self.add(entity)
        self._catch_up()
        moment, viewer = self._clock.rewind.tick, self._clock.rewind.viewer
        since = math.inf if moment is None else moment
        distances: dict[EntityState, float] = {}
        for square in self._squares(point, radius):
            for entity, until in self._listed[square].items():
                if until < since or entity in distances or not entity.alive:
                    continue
                own = viewer is not None and entity.owner == viewer
                if moment is None or own or entity.born <= moment:
                    part = entity.layout.spatial
                    assert part is not None
                    position = entity.components[part.position].locate()
                    distances[entity] = math.dist(position, point)
        found = [entity for entity, distance in distances.items() if distance <= radius]
        return sorted(found, key=lambda entity: (distances[entity], entity.id))

    def _squares(self, point: Vector3, radius: float) -> list[Square]:
        if 2 * radius / _SQUARE + 1 > math.sqrt(len(self._listed)):
            return list(self._listed)
        xs, ys = (
            range(
                int((middle - radius) // _SQUARE), int((middle + radius) // _SQUARE) + 1
            )
            for middle in point[:2]
        )
        squares: list[Square] = [None, *[(x, y) for x in xs for y in ys]]
        return [square for square in squares if square in self._listed]

    def _catch_up(self) -> None:
        for entity in self._changes.read_new():
            if entity in self._home:
                self._move(entity)

    def _move(self, entity: EntityState) -> None:
        old, new = self._home[entity], _square_of(entity)
        if old == new:
            return
        self._home[entity] = new
        self._listed.setdefault(new, {})[entity] = math.inf
        for square in _crossed(old, new):
            self._list_until(square, entity, entity.values[SINCE])

    def _list_until(self, square: Square, entity: EntityState, tick: int) -> None:
        if square != self._home[entity]:
            self._listed.setdefault(square, {})[entity] = tick
            self._departures.append((tick, square, entity))

    def _unlist(self, square: Square, entity: EntityState) -> None:
        del self._listed[square][entity]
        if not self._listed[square]:
            del self._listed[square]
