"""Which entities have changed since their last checkpoint, and encoding them."""

import math
from collections.abc import Callable, Container, Iterable

from autogen.runtime.internal import ChangeLog, ServerEntity

from .. import records
from ..directory.exchange import Entry
from ..state.authority_table import AuthorityTable
from .players import PlayerMoves

Waiting = list[tuple[str, Callable[[], object]]]
"""Callbacks, each with the zone whose checkpoint it waits for."""


class Checkpoints:
    """Collects the entries that the next exchange writes to the directory."""

    def __init__(
        self,
        table: AuthorityTable,
        players: PlayerMoves,
        changes: ChangeLog[ServerEntity],
        codec: records.RecordCodec,
        seconds: float,
    ) -> None:
        self.codec = codec
        self._dirty: dict[ServerEntity, None] = {}
        self._unwritten: dict[int, Entry] = {}
        self.waiting: Waiting = []
        """Called once what is unwritten now is safe, if the zone is still held then."""
        self._table = table
        self._players = players
        self._changes = changes
        self._seconds = seconds
        self._next = -math.inf

    def pack(self, entity: ServerEntity) -> bytes:
        """Encode an entity with its owner, for a checkpoint or a hand-over."""
        player = self._players.describe(entity.owner)
        handled = self._table.states[entity].handled
        return self.codec.pack(records.record_of(entity, handled, player))

    def mark(self, entities: Iterable[ServerEntity]) -> None:
        """Put entities in the next checkpoint."""
        self._dirty.update(dict.fromkeys(entities))

    def write(self, id: int, epoch: int, zone: str, data: bytes | None) -> None:
        """Queue an entity's entry. Without data, it says that the entity was despawned."""
        self._unwritten[id] = Entry(id, epoch, zone, data)

    def write_all(self) -> None:
        """Checkpoint every entity at the next exchange."""
        self.mark(self._table.entities.values())
        self._next = -math.inf

    def collect(self, now: float) -> None:
        """If it is time, encode all that changed at once, so that a rider and its seat agree."""
        if now < self._next:
            return
        self._next = now + self._seconds
        for entity in (*self._dirty, *self._changes.changed):
            state = self._table.states.get(entity)
            if state is not None and state.zone is not None:
                self.write(entity.id, state.epoch, state.zone, self.pack(entity))
        self._dirty.clear()

    def take(self, zones: Container[str]) -> list[Entry]:
        """Return the queued entries of these zones, and empty the queue."""
        entries, self._unwritten = self._unwritten.values(), {}
        return [entry for entry in entries if entry.zone in zones]

    def put_back(self, entries: Iterable[Entry]) -> None:
        """Queue entries again that may not have been written, unless there are newer ones."""
        self._unwritten = {entry.id: entry for entry in entries} | self._unwritten
