"""The grid that decides who is near whom.

Every entity is in one cell, and every client watches some cells. A cell's changes are
encoded once for all its watchers, which is why interest is only as fine as the grid:
a client has everything within the radius, and nothing beyond twice the radius.
Distance is measured on the ground plane, and a child is wherever its root is.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from ..limits import MAX_PARENT_DEPTH
from ..values import INVALID_ENTITY_ID

if TYPE_CHECKING:
    from .hosted import Hosted
    from .sharing import Chunk, Runs
    from .view import View

Point = tuple[float, float]

# As shares of the radius. An entity keeps its cell, and a client its cells, until they
# have moved this far, so that nothing flickers on a border.
_CELL = 0.5
_ENTITY_SLACK = 0.04
_EYE_SLACK = 0.08


class Cell:
    __slots__ = (
        "chunks",
        "east",
        "entities",
        "key",
        "north",
        "runs",
        "size",
        "south",
        "watchers",
        "west",
    )

    def __init__(self, key: tuple[int, int] | None = None) -> None:
        self.key = key
        self.west = self.south = -math.inf
        self.east = self.north = math.inf
        # Dicts, not sets, so that a seeded run repeats exactly.
        self.entities: dict[Hosted, None] = {}
        self.watchers: dict[View, None] = {}
        # This tick's changes.
        self.runs: Runs = {}
        self.chunks: list[Chunk] = []
        self.size = 0


class Interest:
    def __init__(self, radius: float | None, entities: Mapping[int, Hosted]) -> None:
        self.radius = radius
        self.everywhere = Cell()
        self.nowhere = Cell()
        """Holds an entity from its spawn to the end of that tick."""
        self.unplaced: list[Hosted] = []
        self.moved: list[Hosted] | None = None
        """If a list, it collects the entities that change cell."""
        self._entities = entities
        self._cells: dict[tuple[int, int], Cell] = {}
        self._children: dict[int, dict[Hosted, None]] = {}

    def update(self, changed: Iterable[Hosted]) -> None:
        """Put new and moved entities in their cells, and tell the clients concerned."""
        unplaced, self.unplaced = self.unplaced, []
        for entity in unplaced:
            self._place(entity)
        if self.radius is None:
            for entity in changed:
                if entity._dirty & entity._layout.parenting and entity._alive:
                    self._place(entity)
            return
        for entity in changed:
            layout = entity._layout
            if entity._dirty & layout.placing:
                cell = entity._cell
                position = entity._values[layout.position]  # type: ignore[index]
                inside = (
                    cell.west <= position[0] < cell.east
                    and cell.south <= position[1] < cell.north
                )
                if (not inside or entity._dirty & layout.parenting) and entity._alive:
                    self._place(entity)

    def remove(self, entity: Hosted) -> None:
        self._adopt(entity, None)
        entity._cell.entities.pop(entity, None)
        self._prune(entity._cell)
        entity._cell = self.nowhere
        # A despawned child is about to be removed too, and must not be put back.
        self.unplaced += [c for c in self._children.get(entity.id, ()) if c._alive]

    def ground_position(self, entity: Hosted) -> Point | None:
        root = entity if entity._parent is None else self.root_of(entity)
        if root._layout.position is None:
            return None
        position = root._values[root._layout.position]
        return position[0], position[1]

    def ancestors(self, entity: Hosted) -> Iterator[Hosted]:
        for _ in range(MAX_PARENT_DEPTH):
            parent = self._entities.get(self._parent_id(entity) or 0)
            if parent is None or parent._layout.position is None:
                return
            yield (entity := parent)

    def relatives(self, entity: Hosted) -> list[Hosted]:
        """Return an entity's parent and children."""
        parent = self._entities.get(entity._parent or 0)
        return [*([parent] if parent else []), *self._children.get(entity.id, ())]

    def has_moved(self, old: list[Point], new: list[Point]) -> bool:
        slack = (self.radius or 0) * _EYE_SLACK
        return len(old) != len(new) or any(d > slack for d in map(math.dist, old, new))

    def watch(self, view: View, eyes: Iterable[Point]) -> None:
        """Make a client watch the cells around these points, and no others."""
        keys = dict.fromkeys(key for eye in eyes for key in self._keys_around(eye))
        self._set_cells(
            view, dict.fromkeys([self.everywhere, *map(self._cell_at, keys)])
        )

    def forget(self, view: View) -> None:
        self._set_cells(view, {})

    def _set_cells(self, view: View, cells: dict[Cell, None]) -> None:
        for cell in view.cells:
            if cell not in cells:
                del cell.watchers[view]
                view.review.update(cell.entities)
                self._prune(cell)
        for cell in cells:
            if cell not in view.cells:
                cell.watchers[view] = None
                view.review.update(cell.entities)
        view.cells = cells

    def _keys_around(self, eye: Point) -> Iterator[tuple[int, int]]:
        assert self.radius is not None
        reach = (1 + _EYE_SLACK + _ENTITY_SLACK * math.sqrt(2)) / _CELL
        x, y = (part / (self.radius * _CELL) for part in eye)
        for column in range(math.floor(x - reach), math.floor(x + reach) + 1):
            across = max(column - x, x - column - 1, 0)
            along = math.sqrt(max(reach * reach - across * across, 0))
            for row in range(math.floor(y - along), math.floor(y + along) + 1):
                yield column, row

    def _cell_at(self, key: tuple[int, int]) -> Cell:
        cell = self._cells.get(key)
        if cell is None:
            assert self.radius is not None
            size, slack = self.radius * _CELL, self.radius * _ENTITY_SLACK
            cell = self._cells[key] = Cell(key)
            cell.west, cell.south = key[0] * size - slack, key[1] * size - slack
            cell.east, cell.north = (key[0] + 1) * size + slack, (
                key[1] + 1
            ) * size + slack
        return cell

    def _prune(self, cell: Cell) -> None:
        if cell.key is not None and not cell.entities and not cell.watchers:
            del self._cells[cell.key]

    def _parent_id(self, entity: Hosted) -> int | None:
        slot = entity._layout.parent
        parent: int = INVALID_ENTITY_ID if slot is None else entity._values[slot]
        return None if parent == INVALID_ENTITY_ID else parent

    def root_of(self, entity: Hosted) -> Hosted:
        *_, root = entity, *self.ancestors(entity)
        return root

    def _adopt(self, entity: Hosted, parent: int | None) -> None:
        if entity._parent is not None:
            siblings = self._children[entity._parent]
            del siblings[entity]
            if not siblings:
                del self._children[entity._parent]
        entity._parent = parent
        if parent is not None:
            self._children.setdefault(parent, {})[entity] = None

    def _place(self, entity: Hosted, depth: int = 0) -> None:
        self._adopt(entity, self._parent_id(entity))
        old, new = entity._cell, self._home(entity)
        if new is not old:
            old.entities.pop(entity, None)
            new.entities[entity] = None
            entity._cell = new
            if self.moved is not None:
                self.moved.append(entity)
            for view in old.watchers.keys() ^ new.watchers.keys():
                view.review[entity] = None
            self._prune(old)
        if depth < MAX_PARENT_DEPTH:
            for child in tuple(self._children.get(entity.id, ())):
                if child._alive:
                    self._place(child, depth + 1)

    def _home(self, entity: Hosted) -> Cell:
        if self.radius is None or entity._always_relevant:
            return self.everywhere
        root = self.root_of(entity)
        position = self.ground_position(root)
        if position is None or root._always_relevant:
            return self.everywhere
        x, y = position
        cell = root._cell
        if (
            cell.key is not None
            and cell.west <= x < cell.east
            and cell.south <= y < cell.north
        ):
            return cell
        size = self.radius * _CELL
        return self._cell_at((math.floor(x / size), math.floor(y / size)))
