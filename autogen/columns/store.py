"""A tick's way from a bulk write to the cells' sections, with no step for each entity.

A written row is dirty, as after a single write, but is not in the change log. Those that
need more than encoding are entered there, and go the usual way: the owned, the listened
to, and any whose record has a value that is no number. The rest are encoded here.
"""

from itertools import pairwise
from operator import attrgetter

import numpy as np

from autogen.runtime.internal import (
    CHANGE_WINDOW,
    MAX_AGE,
    Cell,
    Environment,
    Layout,
    RunCodec,
    ServerEntity,
    StorageParts,
    codec_for,
)

from .entity import ColumnEntity
from .forms import Array, Form, wire_bytes
from .table import Table, whole_rows

_ROW_BITS = 24
_cell_of = attrgetter("cell")


class ColumnStore:
    """Keeps one prefab's entities on a server. The server calls it as its `Storage`."""

    def __init__(self, layout: Layout, parts: StorageParts) -> None:
        forms = [Form(prop.type) for prop in layout.properties]
        self.table = table = Table(layout, forms, parts.history_length(layout), 0)
        self._layout = layout
        self._parts = parts
        self._number = parts.catalog.number[layout]
        self._objects = [s for s, form in enumerate(table.forms) if not form.is_numeric]
        self._stamped = 0
        """The slots that have been written in bulk."""

    def create(
        self,
        environment: Environment,
        id: int,
        owner: int | None,
        roles: int,
        cell: Cell,
    ) -> ServerEntity:
        """Return a new entity."""
        number = self._number
        return ColumnEntity(self.table, environment, id, number, owner, roles, cell)

    def write(self, slot: int, rows: Array, values: Array) -> None:
        """Write values that have been checked, and mark the rows that differ as dirty."""
        table, parts = self.table, self._parts
        column = table.columns[slot]
        differs = column.take(rows, axis=0) != values
        if differs.ndim > 1:  # numpy's `any` is slow along a short axis.
            differs = np.logical_or.reduce(list(differs.T))
        if not differs.all():
            rows, values = rows[differs], values[differs]
        if not len(rows):
            return
        dirty = table.dirty[rows]
        clean = rows[dirty == 0]
        table.past_of(slot)
        if len(clean):
            table.save_all(clean)
            table.since[clean] = parts.clock.writing
        table.dirty[rows] = dirty | np.uint64(1 << slot)
        whole_rows(column)[rows] = whole_rows(np.array(values, order="C"))
        self._stamped |= 1 << slot
        self._log(self._singled_out(slot, rows))
        if parts.proximity.is_built:
            parts.changes.unread += table.entities_in(rows)

    def finish_writes(self) -> None:
        """Log the rows that have since got an owner, and have those placed that left their cell."""
        table, layout, interest = self.table, self._layout, self._parts.interest
        rows = table.dirty.nonzero()[0]
        if not len(rows):
            return
        self._log(rows[table.is_special[rows]])
        if interest.radius is None or layout.position is None:
            return
        rows = rows[table.dirty[rows] & np.uint64(1 << layout.position) != 0]
        x, y = table.columns[layout.position].take(rows, axis=0).T[:2]
        west, south, east, north = table.bounds.take(rows, axis=0).T
        is_inside = (west <= x) & (x < east) & (south <= y) & (y < north)
        for entity in table.entities_in(rows[~is_inside]):
            interest.place_later(entity)
        # One may be everywhere for a child's sake, and have other children that are not.
        everywhere = rows[table.cell_numbers[rows] == interest.everywhere.number]
        for entity in table.entities_in(everywhere):
            if not entity.always_relevant:
                interest.place_later(entity)

    def encode(self) -> None:
        """Stamp and encode the rows that are still dirty, once the logged ones are done."""
        table, layout, tick = self.table, self._layout, self._parts.clock.tick
        rows = table.dirty.nonzero()[0]
        if not len(rows):
            return
        dirty = table.dirty[rows]
        table.dirty[rows] = 0
        for slot in range(len(table.forms)):
            if self._stamped >> slot & 1:
                table.stamps[slot, rows[dirty & np.uint64(1 << slot) != 0]] = tick
        rows = rows[dirty & np.uint64(layout.public) != 0]
        if not len(rows):
            return
        # In the order of their cells, so that a cell's records are side by side.
        rows = (
            np.sort(table.cell_numbers[rows] << _ROW_BITS | rows) & (1 << _ROW_BITS) - 1
        )
        masks, table.needs[rows] = self._changes(rows, tick)
        ids = table.ids[rows]
        widths = (ids >= 1 << 16).astype(np.uint8) + (ids >= 1 << 32)
        tags = widths * 2 + (table.published[rows] == tick - 1)
        table.published[rows] = tick
        while len(rows):
            mask, tag = masks.item(0), tags.item(0)
            is_alike = (masks == masks[0]) & (tags == tags[0])
            codec = codec_for(layout, mask, tag >> 1, layout.compact)
            self._encode_run(rows[is_alike], codec, codec.heads(self._number)[tag & 1])
            rows, masks, tags = rows[~is_alike], masks[~is_alike], tags[~is_alike]

    def _singled_out(self, slot: int, rows: Array) -> Array:
        """Return those of the written rows that cannot go in bulk.

        This cannot wait for `finish_writes`, since a player's filter may write after that.
        """
        table, layout, parts = self.table, self._layout, self._parts
        # A recording has private values too.
        recorded = layout.hidden if parts.encoder.encodes_unwatched else 0
        if (
            parts.is_clustered()
            or layout.prefab.predict_within
            or (layout.parenting | recorded) >> slot & 1
        ):
            return rows
        is_single = table.is_special[rows]
        for other in self._objects:
            is_single |= table.stamps[other, rows] > parts.clock.writing - CHANGE_WINDOW
        single: Array = rows[is_single]
        return single

    def _log(self, rows: Array) -> None:
        for entity in self.table.entities_in(rows):
            entity.log()

    def _changes(self, rows: Array, tick: int) -> tuple[Array, Array]:
        """Return each row's mask and `needs`, as `ServerEntity.changes_since` gives them."""
        masks, needs = np.zeros(len(rows), np.uint64), np.zeros(len(rows), np.int64)
        for slot in self.table.past:  # No other has ever changed.
            if self._layout.public >> slot & 1:
                stamps = self.table.stamps[slot].take(rows)
                is_recent = stamps > max(tick - CHANGE_WINDOW, 0)
                masks |= is_recent * np.uint64(1 << slot)
                needs = np.maximum(needs, stamps * ~is_recent)
        return masks, needs

    def _encode_run(self, rows: Array, codec: RunCodec, head: bytes) -> None:
        table, tick = self.table, self._parts.clock.tick
        needs = table.needs[rows]
        ages = np.minimum(tick - needs, MAX_AGE) * (needs != 0)
        ids = table.ids[rows].astype(f"<u{2 << codec.width}")
        fields = [
            each.view(np.uint8).reshape(len(rows), -1)
            for each in (ids, ages.astype("<u2"))
        ]
        for slot, kind in zip(codec.slots, codec.kinds, strict=True):
            fields.append(wire_bytes(kind, table.columns[slot].take(rows, axis=0)))
        records = np.rec.fromarrays(list(map(whole_rows, fields))).tobytes()
        numbers = table.cell_numbers[rows]
        starts = np.flatnonzero(np.diff(numbers, prepend=-1))
        spans = pairwise([*starts.tolist(), len(rows)])
        cells = zip(map(_cell_of, table.entities_in(rows[starts])), spans, strict=True)
        entities = tuple(table.entities_in(rows))
        self._parts.encoder.add_sorted(head, codec.size, records, entities, cells)
