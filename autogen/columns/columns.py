"""The arrays of one prefab, as a game sees them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autogen.runtime import Component, Entity, Prefab, RoleError, Server, UsageError
from autogen.runtime.internal import AUTHORITY_BIT, storage_parts

from .forms import Array
from .store import ColumnStore

MAX_PROPERTIES = 64
"""A row's dirty slots are the bits of one integer."""


class Columns:
    """Keeps a prefab's values on one server in arrays, to read and write them all at once.

    Make it before the first entity of the prefab. Its entities' components work as ever,
    though one value takes longer to read or write.
    """

    def __init__(self, server: Server, prefab: Prefab | str) -> None:
        if not isinstance(server, Server):
            raise TypeError(f"Columns are for a Server, not {server!r}")
        self._parts = parts = storage_parts(server)
        self._layout = layout = parts.catalog.find(prefab)
        if len(layout.properties) > MAX_PROPERTIES:
            raise UsageError(
                f"{layout.prefab!r} has {len(layout.properties)} network properties, "
                f"and Columns hold at most {MAX_PROPERTIES}"
            )
        self._store = ColumnStore(layout, parts)
        parts.attach(layout, self._store)

    def __len__(self) -> int:
        return len(self._rows())

    @property
    def ids(self) -> NDArray[np.uint64]:
        """The ids of the entities that this server decides for, rising. Arrays have this order."""
        return self._store.table.ids[self._rows()]

    @property
    def entities(self) -> list[Entity]:
        """The entities with those ids."""
        return [each.facade for each in self._store.table.entities[self._rows()]]

    def read(self, component: type[Component], name: str) -> NDArray[Any]:
        """Return a copy of a network property's present values, with a row for each entity."""
        slot = self._slot(component, name)
        return self._store.table.columns[slot].take(self._rows(), axis=0)

    def write(
        self,
        component: type[Component],
        name: str,
        values: ArrayLike,
        *,
        where: ArrayLike | None = None,
    ) -> None:
        """Write a network property: a value for each entity, or one for all.

        `where` chooses some entities, as it would index `ids`. If any value is refused,
        nothing is written.
        """
        slot = self._slot(component, name)
        prop, label = self._layout.properties[slot], self._layout.label(slot)
        if not prop.writers & AUTHORITY_BIT:
            raise RoleError(
                f"{label} replicates from {prop.replicate_from.value}, "
                "so it cannot be written in bulk on the server"
            )
        rows = self._rows() if where is None else self._chosen(where)
        checked = self._store.table.forms[slot].checked(values, len(rows), label)
        self._store.write(slot, rows, checked)

    def _rows(self) -> Array:
        table = self._store.table
        if table.listing is None:
            rows = table.entities.nonzero()[0]
            table.listing = rows[table.ids[rows].argsort()]
        if not self._parts.is_clustered():
            return table.listing
        roles = [each.roles & AUTHORITY_BIT for each in table.entities[table.listing]]
        return table.listing[np.flatnonzero(roles)]

    def _chosen(self, where: ArrayLike) -> Array:
        rows, index = self._rows(), np.asarray(where)
        if index.ndim != 1 or (index.size and index.dtype.kind not in "biu"):
            raise TypeError("where= takes a bool for each entity, or a list of indices")
        chosen = rows[index] if index.size else rows[:0]
        if index.dtype != bool and len(np.unique(chosen)) < len(chosen):
            raise ValueError("where= names an entity twice")
        return chosen

    def _slot(self, component: type[Component], name: str) -> int:
        layout = self._layout
        position = layout.position_of(component)
        part = next((p for p in layout.parts if p.position == position), None)
        if part is None:
            raise UsageError(f"{layout.prefab!r} has no networked {component.__name__}")
        if name not in part.slots:
            raise UsageError(
                f"{part.definition.name} has no network property {name!r}; "
                f"it has {', '.join(part.slots) or 'none'}"
            )
        slot = part.slots[name]
        if not self._store.table.forms[slot].is_numeric:
            raise UsageError(
                f"{layout.label(slot)} is a {layout.properties[slot].type}, and only "
                "numbers, vectors and enums are arrays: use each entity's controller"
            )
        return slot
