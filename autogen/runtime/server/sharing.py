"""Encoding each change once, for every client that watches its cell.

A cell's lists are kept from tick to tick, and what outlives a tick is a tuple. Python
recycles those without counting them, so a steady tick never wakes the garbage collector.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, compress

from ..protocol.packet import MAX_BODY
from ..protocol.records import MAX_AGE, MAX_RUN
from .hosted import Hosted
from .interest import Cell

Runs = dict[bytes, tuple[list[Hosted], list[bytes]]]
"""For each run's header, its entities and their records."""
Chunk = tuple[bytes, tuple[Hosted, ...]]
"""A section that fits a packet, and the entities to repair if it is lost."""

_RUNS_KEPT = 4
_COUNTS = [bytes([count]) for count in range(MAX_RUN + 1)]


def publish(changed: Iterable[Hosted], tick: int) -> Iterable[Cell]:
    """Close a tick's writes and encode them. Return the cells that have news."""
    cells: dict[Cell, None] = {}
    oversized: list[Hosted] = []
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
        if changes and changes.elements:
            record = entity._record(entity._codec, changes, tick)
        else:
            age = entity._needs and tick - entity._needs
            record = entity._codec.pack(
                entity.id, age if age < MAX_AGE else MAX_AGE, entity._values
            )
        run = cell.runs.get(head)
        if run is None:
            run = cell.runs[head] = [], []
        run[0].append(entity)
        run[1].append(record)
        cells[cell] = None
    for cell in cells:
        cell.size = _cut(cell.runs, cell.chunks, oversized)
    for entity in oversized:
        for view in entity._cell.watchers:
            view.mark_stale(entity, previous)
    return cells


def clear(cells: Iterable[Cell]) -> None:
    for cell in cells:
        cell.size = 0
        cell.chunks.clear()
        if len(cell.runs) > _RUNS_KEPT:
            cell.runs.clear()
        for entities, records in cell.runs.values():
            entities.clear()
            records.clear()


def chunks_for(cell: Cell, included: Callable[[Hosted], bool]) -> list[Chunk]:
    """Return a cell's news for a client that must not have all of it."""
    runs = {}
    for head, (entities, records) in cell.runs.items():
        kept = list(map(included, entities))
        runs[head] = list(compress(entities, kept)), list(compress(records, kept))
    chunks: list[Chunk] = []
    _cut(runs, chunks, [])
    return chunks


def _cut(runs: Runs, chunks: list[Chunk], oversized: list[Hosted]) -> int:
    """Add the runs to `chunks` and return their size. A record may fit no packet."""
    total = 0
    for head, (entities, records) in runs.items():
        if not records:
            continue
        if len(records) <= MAX_RUN:
            section = head + _COUNTS[len(records)] + b"".join(records)
            if len(section) <= MAX_BODY:
                chunks.append((section, tuple(entities)))
                total += len(section)
                continue
        for start, end in _spans(records, MAX_BODY - len(head) - 1):
            section = head + _COUNTS[end - start] + b"".join(records[start:end])
            if len(section) > MAX_BODY:
                oversized.append(entities[start])
            else:
                chunks.append((section, tuple(entities[start:end])))
                total += len(section)
    return total


def _spans(records: list[bytes], room: int) -> Iterable[tuple[int, int]]:
    """Split records into stretches that fit `room`. A larger record stands alone."""
    offsets = list(accumulate(map(len, records), initial=0))
    start = 0
    while start < len(records):
        fitting = bisect_right(offsets, offsets[start] + room, start) - 1
        end = min(max(fitting, start + 1), start + MAX_RUN)
        yield start, end
        start = end
