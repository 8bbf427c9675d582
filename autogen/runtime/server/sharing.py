"""Encoding each change once, for every client that watches its cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import compress

from ..protocol.packet import MAX_BODY
from ..protocol.records import MAX_AGE, MAX_RUN
from .hosted import Hosted
from .interest import Cell

Runs = dict[bytes, tuple[list[Hosted], list[bytes]]]
"""For each run's header, its entities and their records."""
Chunk = tuple[bytes, list[Hosted]]
"""A section that fits a packet, and the entities to repair if it is lost."""

_COUNTS = [bytes([count]) for count in range(MAX_RUN + 1)]


def publish(changed: Iterable[Hosted], tick: int) -> list[Cell]:
    """Close a tick's writes and encode them. Return the cells that have news."""
    cells = []
    previous = tick - 1
    for entity in changed:
        dirty = entity._dirty
        entity._dirty = 0
        entity._sealed = True
        changes = None
        if (
            dirty != entity._steady
            and (changes := entity._restamp(dirty, tick)) is None
        ):
            continue
        head = entity._heads[entity._published == previous]
        entity._published = tick
        cell = entity._cell
        if not (cell.watchers and entity._alive):
            continue
        if changes:
            record = entity._record(entity._codec, changes, tick)
        else:
            age = entity._needs and tick - entity._needs
            record = entity._codec.pack(
                entity.id, age if age < MAX_AGE else MAX_AGE, entity._values
            )
        runs = cell.runs
        if head in runs:
            entities, records = runs[head]
            entities.append(entity)
            records.append(record)
        else:
            if not runs:
                cells.append(cell)
            runs[head] = [entity], [record]
    for cell in cells:
        cell.chunks, cell.size, oversized = _cut(cell.runs)
        for entity in oversized:
            for view in cell.watchers:
                view.mark_stale(entity, previous)
    return cells


def clear(cells: Iterable[Cell]) -> None:
    for cell in cells:
        cell.runs, cell.chunks, cell.size = {}, [], 0


def chunks_for(cell: Cell, included: Callable[[Hosted], bool]) -> list[Chunk]:
    """Return a cell's news for a client that must not have all of it."""
    runs = {}
    for head, (entities, records) in cell.runs.items():
        kept = list(map(included, entities))
        runs[head] = list(compress(entities, kept)), list(compress(records, kept))
    return _cut(runs)[0]


def _cut(runs: Runs) -> tuple[list[Chunk], int, list[Hosted]]:
    """Return the runs as sections, their total size, and the entities too big for one."""
    chunks: list[Chunk] = []
    oversized: list[Hosted] = []
    total = 0
    for head, (entities, records) in runs.items():
        body = b"".join(records)
        room = MAX_BODY - len(head) - 1
        if len(body) <= room and 0 < len(records) <= MAX_RUN:
            chunks.append((head + _COUNTS[len(records)] + body, entities))
            total += len(head) + 1 + len(body)
            continue
        for start, end in _spans(records, room):
            section = head + _COUNTS[end - start] + b"".join(records[start:end])
            if len(section) > MAX_BODY:
                oversized.append(entities[start])
            else:
                chunks.append((section, entities[start:end]))
                total += len(section)
    return chunks, total, oversized


def _spans(records: list[bytes], room: int) -> Iterable[tuple[int, int]]:
    """Split records into stretches that fit `room`. A larger record stands alone."""
    start = used = 0
    for index, size in enumerate(map(len, records)):
        if index > start and (used + size > room or index - start == MAX_RUN):
            yield start, index
            start, used = index, 0
        used += size
    if records:
        yield start, len(records)
