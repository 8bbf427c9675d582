"""An entity whose state is a row of a table.

To the rest of the runtime it is a ServerEntity like any other. So a single write, a rewind,
a repair or a save runs the usual code, and bulk code can change the same state as arrays.

Only a living entity is in its prefab's table. Before its activation and after its removal
it has a table of one row, so that it can still be read, and nothing has to free it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from autogen.runtime.internal import (
    SINCE,
    SPAN,
    Cell,
    Changes,
    Environment,
    History,
    ServerEntity,
    codec_for,
    id_width,
    slots_in,
)

from .table import Table


class Row:
    """Stands in for an entity's list of values. It knows where the entity is kept."""

    __slots__ = ("index", "table")

    def __init__(self, table: Table) -> None:
        self.table, self.index = table, table.take_row()

    def __getitem__(self, slot: int) -> Any:
        table = self.table
        if slot >= 0:
            return table.getters[slot](table.columns[slot], self.index)
        return 1 if slot == SPAN else table.since.item(self.index)

    def __setitem__(self, slot: int, value: Any) -> None:
        table = self.table
        if slot == SINCE:
            table.since[self.index] = value
            return
        if table.saved.item(self.index):
            table.past_of(slot)
        table.columns[slot][self.index] = value

    def copy(self) -> list[Any]:
        """Return the values as a list."""
        table, index = self.table, self.index
        pairs = zip(table.getters, table.columns, strict=True)
        return [*[get(each, index) for get, each in pairs], 1, table.since.item(index)]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.copy())

    def __eq__(self, other: object) -> bool:
        return self.copy() == other


class RowHistory(History):
    """Reads a row's past from its table's rings."""

    __slots__ = ("_row",)

    def __init__(self, row: Row) -> None:
        super().__init__(row.table.layout)
        self._row = row
        self.save = _save_row

    def ticks(self) -> Iterator[float]:
        """Yield the tick from which each state held, newest first."""
        table, index = self._row.table, self._row.index
        newest = table.saved.item(index) - 1
        for count in range(newest, max(newest - table.length, -1), -1):
            yield table.past_since.item(count % table.length, index)

    def state(self, age: int) -> list[Any]:
        """Return the values of one state."""
        table, index = self._row.table, self._row.index
        at = (table.saved.item(index) - 1 - age) % table.length, index
        values = [
            (
                get(table.past[slot], at)
                if slot in table.past
                else get(table.columns[slot], index)
            )
            for slot, get in enumerate(table.getters)
        ]
        return [*values, 1, table.past_since.item(at)]


def _save_row(history: History, values: Any) -> None:
    values.table.save(values.index)


def _in_array(name: str) -> Any:
    """Return a property that keeps a number in one of the table's arrays."""

    def read(entity: ColumnEntity) -> Any:
        return getattr(entity.row.table, name).item(entity.row.index)

    def write(entity: ColumnEntity, value: int) -> None:
        getattr(entity.row.table, name)[entity.row.index] = value

    return property(read, write)


def _ignore(entity: ColumnEntity, value: object) -> None:
    """Let the base class assign what is worked out here."""


class ColumnEntity(ServerEntity):
    """Keeps in a table all that bulk code must read or change."""

    __slots__ = ("_cell", "_home", "_owner", "_past", "row")

    dirty = _in_array("dirty")
    published = _in_array("published")
    needs = _in_array("needs")
    steady: Any = property(lambda self: 0, _ignore)
    """Bulk code stamps every change, so no stamp is ever understood."""

    def __init__(
        self,
        home: Table,
        environment: Environment,
        id: int,
        number: int,
        owner: int | None,
        roles: int,
        cell: Cell,
    ) -> None:
        layout = home.layout
        self.row = row = Row(home.for_one())
        self._home, self._past, self.events = home, RowHistory(row), None
        super().__init__(environment, id, layout, number, owner, roles, cell)
        for slot, value in enumerate(layout.defaults):
            row[slot] = value
        row[SINCE], row.table.ids[0] = self.born, id
        self.values = row  # type: ignore[assignment]
        self.codec = codec_for(layout, 0, id_width(id))

    @property
    def history(self) -> History | None:
        """Its past, once it has changed."""
        return self._past if self.row.table.saved.item(self.row.index) else None

    @history.setter
    def history(self, history: History | None) -> None:
        pass

    @property
    def cell(self) -> Cell:
        """Its square of the interest grid."""
        return self._cell

    @cell.setter
    def cell(self, cell: Cell) -> None:
        table, index = self.row.table, self.row.index
        self._cell = cell
        table.cell_numbers[index] = cell.number
        table.bounds[index] = cell.west, cell.south, cell.east, cell.north

    @property
    def owner(self) -> int | None:
        """The connection id of the player who owns it."""
        return self._owner

    @owner.setter
    def owner(self, owner: int | None) -> None:
        self._owner = owner
        is_special = owner is not None or self.events is not None
        self.row.table.is_special[self.row.index] = is_special

    def new_history(self, values: list[Any]) -> History:
        """Return the reader of its row's past."""
        return self._past

    def enter(self) -> None:
        """Move to the prefab's table."""
        super().enter()
        self._move_to(self._home)
        self._home.entities[self.row.index] = self

    def retire(self) -> None:
        """Leave the prefab's table. Its last writes then go the way of single ones."""
        super().retire()
        if self.dirty:
            self.log()
        self._move_to(self._home.for_one())

    def log(self) -> None:
        """Enter the tick's change log, so that it is handled by itself and not in bulk."""
        before = self.environment.changes.changed.setdefault(self)
        if before is None and self.events is not None:
            self.announce_from(self._past.latest())

    def begin_write(self, slot: int) -> None:
        """Prepare for a single write, which may follow one in bulk."""
        if self.logs_next_write and self.dirty:
            self.log()
        super().begin_write(slot)

    def event(self, kind: str, index: int) -> Any:
        """Return an event, and have every later change looked at for it."""
        self.row.table.is_special[self.row.index] = True
        return super().event(kind, index)

    def stamp(self, dirty: int, tick: int) -> Changes | None:
        """Stamp a tick's writes in the table."""
        for slot in slots_in(dirty):
            self.row.table.stamps[slot, self.row.index] = tick
        return super().stamp(dirty, tick)

    def current_stamps(self) -> dict[int, int]:
        """Return a copy of its stamps."""
        stamps = self.row.table.stamps[:, self.row.index].tolist()
        return {slot: stamp for slot, stamp in enumerate(stamps) if stamp}

    def _move_to(self, table: Table) -> None:
        row = self.row
        row.table, row.index = table, row.table.move_row(row.index, table)
