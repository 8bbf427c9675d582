"""One square of the interest grid, where entities and the clients that watch them meet."""

from __future__ import annotations

import math
from typing import Any, Protocol

# An entity knows its cell, so a cell holds its entities without knowing their class.
Runs = dict[bytes, tuple[list[Any], list[bytes]]]
"""For each run's header, its entities and their records."""
Chunk = tuple[bytes, tuple[Any, ...]]
"""A section that fits a packet, and the entities to repair if it is lost."""


class Watcher(Protocol):
    """Hears what happens in the cells that it watches. `ClientView` explains each member."""

    cells: dict[Cell, None]
    to_review: dict[Any, None]
    owner_changed: dict[Any, None]

    def mark_stale(self, entity: Any, since: int) -> None:
        """Note that the client may lack an entity's changes after a tick."""

    def offer(self, call: Any) -> None:
        """Queue an RPC, if it is meant for this client."""


class Cell:
    """Holds the entities in one square, its watchers, and this tick's encoded changes."""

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
        """Its column and row. A cell without them has no bounds."""
        self.west = self.south = -math.inf
        self.east = self.north = math.inf
        # Dicts, not sets, so that a seeded run repeats exactly.
        self.entities: dict[Any, None] = {}
        self.watchers: dict[Watcher, None] = {}
        self.runs: Runs = {}
        self.chunks: list[Chunk] = []
        self.size = 0
        """The bytes in `chunks`."""
