"""The index behind `world.near`, built when a game first asks.

The world is one *space*, and each parent has another for its children, in its own
coordinates. So moving a parent moves nothing else. A query collects candidates from the
world's space, goes down into those of the parents that it finds, and measures each.

- An entity is listed as a box that holds it and all that is below it. `_places` works that
  out from its values and its space's bound, and it is listed again when either changes.
- Once a game has asked about the past, an entity stays listed where it has been for as long
  as a rewind could put it back there. Bounds count those places too, so they hold at every
  moment, even if a parent is rewound and its child is not.
- What no box can hold is listed as `_UNBOUNDED`, and every query measures it and all that
  is below it. That is a child that is placed in an unknown way, or a parent whose bound is
  infinite. A loop of parents nests without end, so it always comes to that.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from ..limits import REWIND_TICKS
from ..prefabs.layout import SINCE
from ..rewind.history import History, snaps_between
from ..values import INVALID_ENTITY_ID, Vector3
from .changes import ChangeLog
from .clock import Clock
from .grid import area_of
from .spaces import FARTHEST, Bound, Place, Spaces, bound_of
from .state import EntityState

# The keys of the two spaces that are not a parent's.
_WORLD = INVALID_ENTITY_ID
_UNBOUNDED = INVALID_ENTITY_ID + 1
_ANYWHERE = area_of(0, 0, 0, 0)

_MARGIN = 1.05
"""For rotations and scales that the wire has rounded coarsely."""
_ROUNDING = 1e-5
"""A player's rewind reads values as the wire has rounded them, by less than this share.

Near the origin, a compact position is no more exact than it is at 10 m.
"""

_Values = list[Any]


class _Entry:
    """Says where one entity is listed, and what that was worked out from."""

    __slots__ = ("bound", "entity", "history", "id", "places", "since")

    def __init__(self, entity: EntityState) -> None:
        self.entity = entity
        self.places: tuple[Place, ...] = ()
        self.id = entity.id
        self.bound: Bound | None = None
        self.history: History | None = None
        self.since = -math.inf


class ProximityIndex:
    """Finds the entities near a point, now or at a rewound moment."""

    def __init__(
        self, entities: Mapping[int, EntityState], changes: ChangeLog[Any], clock: Clock
    ) -> None:
        self._entities = entities
        self._changes = changes
        self._clock = clock
        self.is_built = False
        self._entries: dict[EntityState, _Entry] = {}
        self._spaces: Spaces[_Entry] = Spaces()
        self._ticks_kept = 0.0
        """How far back the past is listed."""

    def add(self, entity: EntityState) -> None:
        """List a new entity, if it has a position."""
        if self.is_built:
            self._add_entry(entity)
            self._relist_children(entity.id)

    def remove(self, entity: EntityState) -> None:
        """Stop listing an entity that has left the world."""
        if entry := self._entries.pop(entity, None):
            self._spaces.remove(entry, entry.places)
            entry.places = ()
            if entry.id != entity.id:
                self._relist_children(entry.id)
        self._relist_children(entity.id)

    def end_tick(self) -> None:
        """Take in the tick's moves, and forget the places that no rewind can reach."""
        if self.is_built:
            kept = min(self._ticks_kept, REWIND_TICKS)
            self._catch_up()
            self._spaces.forget_before(self._clock.tick - kept - 1)

    def near(self, point: Vector3, radius: float) -> list[EntityState]:
        """Return the entities within `radius` of a point, nearest first."""
        moment, viewer = self._clock.rewind.tick, self._clock.rewind.viewer
        self._prepare(moment)
        since = math.inf if moment is None else moment
        candidates = self._search(point, radius, since)
        if _UNBOUNDED in self._spaces.grids:
            candidates |= self._unbounded(since)
        distances: dict[EntityState, float] = {}
        for entry in candidates:
            entity = entry.entity
            own = viewer is not None and entity.owner == viewer
            if entity.alive and (moment is None or own or entity.born <= moment):
                part = entity.layout.spatial
                assert part is not None
                distance = math.dist(entity.components[part.position].locate(), point)
                if distance <= radius:
                    distances[entity] = distance
        return sorted(distances, key=lambda entity: (distances[entity], entity.id))

    # Searching.

    def _search(
        self, point: Vector3, radius: float, since: float
    ) -> dict[_Entry, float]:
        """Return, as keys, the entries whose boxes may touch a sphere."""
        grids, found = self._spaces.grids, {}
        searches = [(_WORLD, point, radius)]
        for key, centre, distance in searches:  # The list grows on the way.
            if key not in grids:
                continue
            x, y, z = centre
            distance += _ROUNDING * (abs(x) + abs(y) + abs(z) + distance + 10)
            entries = grids[key].around(x, y, distance, since)
            found.update(entries)
            for entry in entries:
                if entry.bound and entry.places and self._is_in(entry.entity, key):
                    frame, read = entry.entity.layout.frame, entry.entity.visible_value
                    assert frame is not None
                    searches.append((entry.id, *frame.to_local(read, centre, distance)))
        return found

    def _unbounded(self, since: float) -> dict[_Entry, float]:
        """Return, as keys, the entries that no box holds, and all that are below them."""
        grids = self._spaces.grids
        found: dict[_Entry, float] = {}
        keys = [_UNBOUNDED]
        for key in keys:  # The list grows on the way.
            entries = grids[key].everything(since)
            keys += [e.id for e in entries if e.id in grids and e not in found]
            found.update(entries)
        return found

    def _is_in(self, entity: EntityState, key: int) -> bool:
        """Return whether a space is an entity's at the moment that is being read."""
        slot = entity.layout.relative_to
        assert slot is not None
        return key in self._keys(entity, entity.visible_value(slot))

    # Finding what must be listed again.

    def _prepare(self, moment: float | None) -> None:
        """Bring the index up to date, and as far back as a moment."""
        age = 0.0 if moment is None else max(self._clock.writing - moment, 1.0)
        if age > self._ticks_kept:
            # Twice as far, so that ever earlier queries do not each read every history.
            self._ticks_kept = 2 * age
            for entry in self._entries.values():
                self._relist(entry)
        if not self.is_built:
            self.is_built = True
            for entity in self._entities.values():
                self._add_entry(entity)
        self._catch_up()

    def _add_entry(self, entity: EntityState) -> None:
        if entity.layout.position is not None:
            entry = self._entries[entity] = _Entry(entity)
            self._relist(entry)

    def _catch_up(self) -> None:
        """Follow the entities that have changed, and then their bounds, up to the roots."""
        for entity in self._changes.read_new():
            if entry := self._entries.get(entity):
                self._follow_change(entry)
        resized = self._spaces.resized
        while resized:
            id, _ = resized.popitem()
            parent = self._entities.get(id)
            if parent and parent.layout.frame and (entry := self._entries.get(parent)):
                bound = self._spaces.bound(id)
                if bound != entry.bound:
                    entry.bound = bound
                    self._relist(entry)

    def _follow_change(self, entry: _Entry) -> None:
        entity = entry.entity
        values, history = entity.values, entity.history
        if entry.id != entity.id:
            old, entry.id = entry.id, entity.id
            self._spaces.resized[entry.id] = None
            self._relist_children(old)
            self._relist_children(entry.id)
        if history is not entry.history:  # It has begun, or is of another timeline.
            self._relist(entry)
        elif not self._is_listed(entry, values) or (
            # A client may take several states in a tick, and a rewind can show each.
            self._ticks_kept
            and values[SINCE] > entry.since + 1
            and history
            and history.latest_since() > entry.since
        ):
            self._relist(entry, min(entry.since, values[SINCE] - 1))
        entry.since = values[SINCE]

    def _is_listed(self, entry: _Entry, values: _Values) -> bool:
        """Return whether an entity's places are still right for its values."""
        layout = entry.entity.layout
        key, (size, column, _, row, _), _ = entry.places[0]
        slot = layout.relative_to
        if key == _WORLD and not entry.bound and (slot is None or values[slot] == key):
            # Most entities have no parent and no children, and stay in their square.
            position = values[layout.position]  # type: ignore[index]
            if position[0] // size == column and position[1] // size == row:
                return True
        return self._places(entry, values, values) == entry.places

    def _relist_children(self, id: int) -> None:
        """List again the past and present children of an id that has come or gone."""
        if grid := self._spaces.grids.get(id):
            self._spaces.resized[id] = None
            for entry in grid.everything(-math.inf):
                if entry.entity in self._entries:
                    self._relist(entry)

    # Listing.

    def _relist(self, entry: _Entry, back_to: float = -math.inf) -> None:
        """List an entity where it is, and along the way that it has come since a tick."""
        entity, clock = entry.entity, self._clock
        values, history = entity.values, entity.history
        old, new = entry.places, self._places(entry, values, values)
        if self._ticks_kept and entity.layout.rewindable:
            past = [*old] if old != new else []
            back_to = max(back_to, clock.writing - self._ticks_kept)
            if history and values[SINCE] > back_to:
                states = [values, *history.states_back_to(back_to)]
                for newer, older in pairwise(states):
                    past += self._places(entry, older, newer)
            self._spaces.add_past(entry, past, max(clock.writing, values[SINCE]))
        if old != new:
            self._spaces.remove(entry, old)
            self._spaces.add(entry, new)
            entry.places = new
        entry.history, entry.since = history, values[SINCE]

    def _places(
        self, entry: _Entry, older: _Values, newer: _Values
    ) -> tuple[Place, ...]:
        """Return where an entity and its descendants can be, in a blend of two states."""
        layout = entry.entity.layout
        assert layout.position is not None and layout.spatial is not None
        if older is not newer and snaps_between(layout.spatial, older, newer):
            newer = older
        start, end = older[layout.position], newer[layout.position]
        parent = _WORLD if layout.relative_to is None else older[layout.relative_to]
        reach, levels = 0.0, 0
        if entry.bound and layout.frame:
            radius, levels = entry.bound
            scale = max(layout.frame.stretch(older), layout.frame.stretch(newer))
            reach = radius * scale * _MARGIN
        if reach < FARTHEST:
            west, east = (start[0], end[0]) if start[0] < end[0] else (end[0], start[0])
            south, north = (
                (start[1], end[1]) if start[1] < end[1] else (end[1], start[1])
            )
            area = area_of(west - reach, east + reach, south - reach, north + reach)
            if parent == _WORLD:
                return ((_WORLD, area, None),)
            keys = self._keys(entry.entity, parent)
        else:
            area, keys = _ANYWHERE, (parent, _UNBOUNDED)
        bound = bound_of(max(math.hypot(*start), math.hypot(*end)) + reach, levels + 1)
        return tuple(
            (
                (key, _ANYWHERE, None)
                if key == _UNBOUNDED
                else (key, area, None if key == _WORLD else bound)
            )
            for key in keys
        )

    def _keys(self, entity: EntityState, parent_id: int) -> tuple[int, ...]:
        """Return the keys of the spaces in which an entity with some parent is listed."""
        if parent_id == INVALID_ENTITY_ID:
            return (_WORLD,)
        frame, parent = entity.layout.frame, self._entities.get(parent_id)
        if frame is None:
            return (_UNBOUNDED,)
        if parent is None:  # Then `locate` takes its own position to be in the world.
            return parent_id, _WORLD
        if parent.layout.frame and parent.layout.frame.kind is frame.kind:
            return (parent_id,)
        return parent_id, _UNBOUNDED
