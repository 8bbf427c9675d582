"""Encoding each change once, for every client that watches its cell.

Python runs its garbage collector after a number of containers have been made. To avoid
that, a cell's lists are reused from tick to tick, and what outlives a tick is a tuple,
which Python recycles without counting it.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate, compress

from ...protocol.packet import MAX_BODY
from ...protocol.records import MAX_AGE, MAX_RUN
from .cell import Cell, Chunk, Runs
from .entity import ServerEntity

_RUNS_KEPT = 4
_COUNTS = [bytes([count]) for count in range(MAX_RUN + 1)]


def encode_changes(
    changed: Iterable[ServerEntity],
    tick: int,
    left_out: list[ServerEntity] | None = None,
) -> Iterable[Cell]:
    """Encode a tick's writes into their cells. Return the cells that have changes.

    With `left_out`, unwatched cells are encoded too, and it gets what fits no chunk.
    """
    cells: dict[Cell, None] = {}
    oversized = [] if left_out is None else left_out
    previous = tick - 1
    for entity in changed:
        dirty = entity.dirty
        # `mark_clean`, without the cost of a call.
        entity.dirty = 0
        entity.logs_next_write = True
        changes = None
        if dirty != entity.steady and (changes := entity.stamp(dirty, tick)) is None:
            continue
        head = entity.heads[entity.published == previous]
        entity.published = tick
        cell = entity.cell
        if not ((cell.watchers or left_out is not None) and entity.alive):
            continue
        if changes and changes.elements:
            record = entity.record(entity.codec, changes, tick)
        else:
            age = entity.needs and tick - entity.needs
            record = entity.codec.pack(
                entity.id, age if age < MAX_AGE else MAX_AGE, entity.values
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
        for view in entity.cell.watchers:
            view.mark_stale(entity, previous)
    return cells


def clear(cells: Iterable[Cell]) -> None:
    """Empty the cells' changes, once they have been sent."""
    for cell in cells:
        cell.size = 0
        cell.chunks.clear()
        if len(cell.runs) > _RUNS_KEPT:
            cell.runs.clear()
        for entities, records in cell.runs.values():
            entities.clear()
            records.clear()


def chunks_for(cell: Cell, included: Callable[[ServerEntity], bool]) -> list[Chunk]:
    """Return a cell's changes for a client that must not have all of it."""
    runs = {}
    for head, (entities, records) in cell.runs.items():
        kept = list(map(included, entities))
        runs[head] = list(compress(entities, kept)), list(compress(records, kept))
    chunks: list[Chunk] = []
    _cut(runs, chunks, [])
    return chunks


def _cut(runs: Runs, chunks: list[Chunk], oversized: list[ServerEntity]) -> int:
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
