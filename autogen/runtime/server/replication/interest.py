"""The grid that decides who is near whom.

Every entity is in one cell, and every client watches some cells. A cell's changes are
encoded once for all its watchers, which is why interest is only as fine as the grid:
a client has everything within the radius, and nothing beyond twice the radius.
Distance is measured on the ground plane, and a child is wherever its root is. The points
from which a client sees are its *eyes*: its own entities and its viewpoint.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count

from ...limits import MAX_PARENT_DEPTH
from .cell import Cell, Watcher
from .entity import ServerEntity

Point = tuple[float, float]

# As shares of the radius. An entity keeps its cell, and a client its cells, until they
# have moved this far, so that nothing flickers on a border.
_CELL = 0.5
_ENTITY_SLACK = 0.04
_EYE_SLACK = 0.08


class Interest:
    """Keeps each entity in its cell, and each client watching the cells around it."""

    def __init__(
        self,
        radius: float | None,
        far_radius: float | None,
        entities: Mapping[int, ServerEntity],
    ) -> None:
        self.radius = radius
        self._far_radius = far_radius
        self._numbers = count()
        self.everywhere = Cell(next(self._numbers))
        """Holds what every client gets, at any distance."""
        self.nowhere = Cell(next(self._numbers))
        """Holds an entity from its spawn to the end of that tick."""
        self._unplaced: dict[ServerEntity, None] = {}
        self.on_new_cell: Callable[[ServerEntity], object] | None = None
        """Hears of each entity that changes cell."""
        self._removed: list[ServerEntity] = []
        self._entities = entities
        self._cells: dict[tuple[int, int], Cell] = {}
        self._children: dict[int, dict[ServerEntity, None]] = {}
        self._reshaped: dict[ServerEntity, None] = {}
        """Roots whose trees may have gained or lost an always relevant entity."""

    def place_later(self, entity: ServerEntity) -> None:
        """Find an entity's cell at the next update, even if it has not moved."""
        self._unplaced[entity] = None

    def remove_later(self, entity: ServerEntity) -> None:
        """Take an entity out of its cell at the end of the tick."""
        self._removed.append(entity)

    def update(self, changed: Iterable[ServerEntity]) -> None:
        """Put new and moved entities in their cells, and tell the clients concerned."""
        unplaced, self._unplaced = self._unplaced, {}
        for entity in unplaced:
            self._place(entity)
        if self.radius is None:
            for entity in changed:
                if entity.dirty & entity.layout.parenting and entity.alive:
                    self._place(entity)
            return
        everywhere, layout = self.everywhere, None
        for entity in changed:
            if entity.layout is not layout:
                layout = entity.layout
                slot, moving = layout.position or 0, layout.placing & ~layout.parenting
            placing = entity.dirty & layout.placing
            if placing == moving != 0 and (cell := entity.cell) is not everywhere:
                position = entity.values[slot]
                x, y = position[0], position[1]
                if (
                    cell.west <= x
                    and x < cell.east
                    and cell.south <= y
                    and y < cell.north
                ):
                    continue
            if placing:
                self._follow_move(entity)
        reshaped, self._reshaped = self._reshaped, {}
        for entity in reshaped:
            if entity.alive:
                self._place_tree(entity)

    def _follow_move(self, entity: ServerEntity) -> None:
        """Place an entity that has a new parent, has left its cell, or is everywhere."""
        if (
            entity.cell is self.everywhere
            and not entity.dirty & entity.layout.parenting
        ):
            if self._leaves_children_behind(entity):
                self._reshaped[entity] = None
        elif entity.alive:
            self._place(entity)

    def announce_removals(self) -> None:
        """Tell the watchers of the entities that were removed in this tick."""
        for entity in self._removed:
            for view in entity.cell.watchers:
                view.to_review[entity] = None

    def finish_removals(self) -> None:
        """Take removed entities out of their cells, once the clients have been told."""
        for entity in self._removed:
            parent = self._entities.get(entity.parent or 0)
            if parent and entity.cell is self.everywhere and self.radius is not None:
                self._unplaced[parent] = None
            self._adopt(entity, None)
            entity.cell.entities.pop(entity, None)
            self._prune(entity.cell)
            entity.cell = self.nowhere
            # A despawned child is about to be removed too, and must not be put back.
            for child in self._children.get(entity.id, ()):
                if child.alive:
                    self._unplaced[child] = None
        self._removed = []

    def ground_position(self, entity: ServerEntity) -> Point | None:
        """Return the x and y of an entity's root, if that has a position."""
        root = entity if entity.parent is None else self.root_of(entity)
        if root.layout.position is None:
            return None
        position = root.values[root.layout.position]
        return position[0], position[1]

    def parent_of(self, entity: ServerEntity) -> ServerEntity | None:
        """Return the entity that this one's parent property names, if it is here."""
        return self._entities.get(entity.named_parent() or 0)

    def ancestors(self, entity: ServerEntity) -> Iterator[ServerEntity]:
        """Yield an entity's parent, then that one's parent, and so on."""
        for _ in range(MAX_PARENT_DEPTH):
            parent = self.parent_of(entity)
            if parent is None or parent.layout.position is None:
                return
            yield (entity := parent)

    def depth_of(self, entity: ServerEntity) -> int:
        """Return how many ancestors an entity has."""
        return len(list(self.ancestors(entity)))

    def relatives(self, entity: ServerEntity) -> list[ServerEntity]:
        """Return an entity's parent and children."""
        parent = self._entities.get(entity.parent or 0)
        return [*([parent] if parent else []), *self._children.get(entity.id, ())]

    def has_moved(self, old: list[Point], new: list[Point]) -> bool:
        """Return whether a client's eyes have moved enough to watch other cells."""
        slack = (self.radius or 0) * _EYE_SLACK
        if len(old) == len(new) == 1:  # Most players have one entity.
            return math.dist(old[0], new[0]) > slack
        return len(old) != len(new) or any(d > slack for d in map(math.dist, old, new))

    def watch(self, view: Watcher, eyes: Sequence[Point]) -> None:
        """Make a client watch the cells around these points, and no others."""
        keys = self._keys_around(eyes, self.radius)
        self._set_cells(
            view, dict.fromkeys([self.everywhere, *map(self._cell_at, keys)])
        )
        if self._far_radius is not None:
            near = {None, *self._keys_around(eyes, self._far_radius)}
            view.near_cells = [cell for cell in view.cells if cell.key in near]
            view.far_cells = [cell for cell in view.cells if cell.key not in near]

    def forget(self, view: Watcher) -> None:
        """Make a client watch no cell at all."""
        self._set_cells(view, {})

    def _set_cells(self, view: Watcher, cells: dict[Cell, None]) -> None:
        for cell in view.cells:
            if cell not in cells:
                del cell.watchers[view]
                view.to_review.update(cell.entities)
                self._prune(cell)
        for cell in cells:
            if cell not in view.cells:
                cell.watchers[view] = None
                view.to_review.update(cell.entities)
        view.cells, view.near_cells, view.far_cells = cells, [], []

    def _keys_around(
        self, eyes: Iterable[Point], metres: float | None
    ) -> Iterator[tuple[int, int]]:
        for eye in eyes:
            assert self.radius is not None and metres is not None
            share = metres / self.radius + _EYE_SLACK + _ENTITY_SLACK * math.sqrt(2)
            reach, size = share / _CELL, self.radius * _CELL
            x, y = eye[0] / size, eye[1] / size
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
            cell = self._cells[key] = Cell(next(self._numbers), key)
            cell.west, cell.south = key[0] * size - slack, key[1] * size - slack
            cell.east = (key[0] + 1) * size + slack
            cell.north = (key[1] + 1) * size + slack
        return cell

    def _prune(self, cell: Cell) -> None:
        if cell.key is not None and not cell.entities and not cell.watchers:
            del self._cells[cell.key]

    def root_of(self, entity: ServerEntity) -> ServerEntity:
        """Return an entity's furthest ancestor, or the entity if it has no parent."""
        *_, root = entity, *self.ancestors(entity)
        return root

    def _adopt(self, entity: ServerEntity, parent: int | None) -> None:
        if entity.parent is not None:
            siblings = self._children[entity.parent]
            del siblings[entity]
            if not siblings:
                del self._children[entity.parent]
        entity.parent = parent
        if parent is not None:
            self._children.setdefault(parent, {})[entity] = None

    def _place(self, entity: ServerEntity) -> None:
        before = entity.parent
        self._adopt(entity, entity.named_parent())
        was_everywhere = entity.cell is self.everywhere
        self._place_tree(entity)
        # An entity that is relevant everywhere makes its ancestors so too.
        if self.radius is not None and (
            was_everywhere or entity.cell is self.everywhere
        ):
            for id in before, entity.parent:
                if parent := self._entities.get(id or 0):
                    self._reshaped[self.root_of(parent)] = None

    def _leaves_children_behind(self, entity: ServerEntity) -> bool:
        """Return whether a root that is everywhere may have children in the grid."""
        is_root = entity.parent is None and entity.id in self._children
        return is_root and not entity.always_relevant

    def _is_beacon(self, entity: ServerEntity, depth: int = 0) -> bool:
        """Return whether an entity, or one below it, is always relevant."""
        children = self._children.get(entity.id, ()) if depth < MAX_PARENT_DEPTH else ()
        return entity.always_relevant or any(
            child.alive and self._is_beacon(child, depth + 1) for child in children
        )

    def _place_tree(self, entity: ServerEntity, depth: int = 0) -> None:
        old, new = entity.cell, self._home(entity)
        if new is not old:
            old.entities.pop(entity, None)
            new.entities[entity] = None
            entity.cell = new
            if self.on_new_cell:
                self.on_new_cell(entity)
            for view in old.watchers.keys() ^ new.watchers.keys():
                view.to_review[entity] = None
            self._prune(old)
        if depth < MAX_PARENT_DEPTH:
            for child in tuple(self._children.get(entity.id, ())):
                if child.alive:
                    self._place_tree(child, depth + 1)

    def _home(self, entity: ServerEntity) -> Cell:
        if self.radius is None or self._is_beacon(entity):
            return self.everywhere
        root = self.root_of(entity)
        position = self.ground_position(root)
        if position is None or root.always_relevant:
            return self.everywhere
        x, y = position
        cell = entity.cell if root.cell is self.everywhere else root.cell
        if (
            cell.key is not None
            and cell.west <= x < cell.east
            and cell.south <= y < cell.north
        ):
            return cell
        size = self.radius * _CELL
        return self._cell_at((math.floor(x / size), math.floor(y / size)))
