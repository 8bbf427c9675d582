"""One square of the interest grid, where entities and the clients that watch them meet."""

from __future__ import annotations

import math
from typing import Any, Protocol

# An entity knows its cell, so a cell holds its entities without knowing their class.
Run = tuple["Cell", bytes, list[Any], list[bytes]]
"""A run that is being collected: its cell, its header, its entities and their records."""


class Watcher(Protocol):
    """Hears what happens in the cells that it watches. `ClientView` explains each member."""

    cells: dict[Cell, None]
    near_cells: list[Cell]
    far_cells: list[Cell]
    to_review: dict[Any, None]
    owner_changed: dict[Any, None]

    def mark_stale(self, entity: Any, since: int) -> None:
        """Note that the client may lack an entity's changes after a tick."""

    def offer(self, call: Any) -> None:
        """Queue an RPC, if it is meant for this client."""


class Cell:
    """Holds the entities in one square, its watchers, and this tick's encoded changes."""

    __slots__ = (
        "east",
        "entities",
        "key",
        "north",
        "number",
        "runs",
        "sections",
        "south",
        "watchers",
        "west",
    )

    def __init__(self, number: int, key: tuple[int, int] | None = None) -> None:
        self.number = number
        """Sorts cells, in an order that a seeded run repeats."""
        self.key = key
        """Its column and row. A cell without them has no bounds."""
        self.west = self.south = -math.inf
        self.east = self.north = math.inf
        # Dicts, not sets, so that a seeded run repeats exactly.
        self.entities: dict[Any, None] = {}
        self.watchers: dict[Watcher, None] = {}
        self.runs: dict[bytes, Run] = {}
        self.sections: tuple[bytes, ...] = ()
