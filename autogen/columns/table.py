"""One prefab's values, their past, and what replication keeps for each entity, as arrays.

Each array has a *row* for each entity, and some rows are free. The past is a ring: the
state that a row saves as its nth goes to `past[slot][n % length, row]`. A slot gets its
ring when it first changes on any entity. Until then, its past is its present.
"""

from typing import Any

import numpy as np

from autogen.runtime.internal import Layout

from .forms import Array, form_of

_GROWTH = 1.125
_LEAST_GROWTH = 16
_BOOKKEEPING: dict[str, tuple[Any, tuple[int, ...]]] = {
    "entities": (object, ()),
    "ids": (np.uint64, ()),
    "since": (np.int64, ()),
    "saved": (np.int64, ()),
    "dirty": (np.uint64, ()),
    "published": (np.int64, ()),
    "needs": (np.int64, ()),
    "is_special": (bool, ()),
    "cells": (object, ()),
    "cell_numbers": (np.int64, ()),
    "bounds": (float, (4,)),
}


class Table:
    """Holds the arrays. Growing replaces them, so keep the table and not an array."""

    entities: Array
    """The ColumnEntity in each row, or None."""
    ids: Array
    since: Array
    """The tick from which a row's values hold."""
    saved: Array
    """How many past states a row has saved."""
    dirty: Array
    published: Array
    needs: Array
    is_special: Array
    """Whether an entity has an owner or listeners, so that it is handled by itself."""
    cells: Array
    cell_numbers: Array
    bounds: Array
    """The west, south, east and north of its cell."""

    def __init__(self, layout: Layout, length: int, rows: int) -> None:
        """`length` is how many past states a row keeps."""
        self.layout = layout
        self.length = length
        self.forms = [form_of(prop.type) for prop in layout.properties]
        self.getters = [form.get for form in self.forms]
        self.columns = [np.zeros((rows, *f.shape), f.dtype) for f in self.forms]
        self.stamps: Array = np.zeros((len(self.forms), rows), np.int64)
        """For each slot and row, the tick of the last change."""
        self.past: dict[int, Array] = {}
        self.past_since: Array = np.zeros((length, rows), np.int64)
        for name, (dtype, shape) in _BOOKKEEPING.items():
            setattr(self, name, np.zeros((rows, *shape), dtype))
        self.entities[:] = None
        self.listing: Array | None = None
        """The rows that are in use, by id, unless that has changed."""
        self._free = list(reversed(range(rows)))

    def take_row(self) -> int:
        """Return a free row."""
        if not self._free:
            self._grow()
        self.listing = None
        return self._free.pop()

    def move_row(self, row: int, target: "Table") -> int:
        """Move an entity with its past to another table, and return its row there."""
        new = target.take_row()
        for name in _BOOKKEEPING:
            getattr(target, name)[new] = getattr(self, name)[row]
        for column, other in zip(self.columns, target.columns, strict=True):
            other[new] = column[row]
        target.stamps[:, new] = self.stamps[:, row]
        if self.saved[row]:
            target.past_since[:, new] = self.past_since[:, row]
            for slot, past in self.past.items():
                target.past_of(slot)[:, new] = past[:, row]
        self.entities[row] = self.cells[row] = self.listing = None
        self.dirty[row] = self.saved[row] = 0
        self._free.append(row)
        return new

    def past_of(self, slot: int) -> Array:
        """Return a slot's ring. Call it before the slot changes on a row that has a past."""
        if slot not in self.past:
            self.past[slot] = np.repeat(self.columns[slot][None], self.length, axis=0)
        return self.past[slot]

    def save(self, row: int) -> None:
        """Add a row's present values to its past."""
        count = self.saved.item(row)
        at, self.saved[row] = count % self.length, count + 1
        self.past_since[at, row] = self.since[row]
        for slot, past in self.past.items():
            past[at, row] = self.columns[slot][row]

    def save_all(self, rows: Array) -> None:
        """Do the same for many rows."""
        counts = self.saved[rows]
        self.saved[rows] = counts + 1
        places = counts % self.length * len(self.saved) + rows
        self.past_since.reshape(-1)[places] = self.since[rows]
        for slot, past in self.past.items():
            present = whole_rows(self.columns[slot])[rows]
            whole_rows(past.reshape(-1, *past.shape[2:]))[places] = present

    def _grow(self) -> None:
        old = len(self.entities)
        more = max(int(old * _GROWTH) - old, _LEAST_GROWTH)

        def grown(array: Array, axis: int = 0) -> Array:
            shape = *array.shape[:axis], more, *array.shape[axis + 1 :]
            return np.concatenate([array, np.zeros(shape, array.dtype)], axis)

        for name in _BOOKKEEPING:
            setattr(self, name, grown(getattr(self, name)))
        self.entities[old:] = None
        self.columns[:] = map(grown, self.columns)
        self.stamps, self.past_since = grown(self.stamps, 1), grown(self.past_since, 1)
        self.past = {slot: grown(past, 1) for slot, past in self.past.items()}
        self._free += reversed(range(old, old + more))


def whole_rows(array: Array) -> Array:
    """Return a view with each vector as one item, which numpy copies several times faster."""
    if array.ndim == 1:
        return array
    return array.view(np.dtype((np.void, array.strides[0])))[:, 0]
