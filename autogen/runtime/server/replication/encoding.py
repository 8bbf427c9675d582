"""Encoding each change once, for every client that watches its cell.

Python runs its garbage collector after a number of containers have been made. To avoid
that, a cell's lists are reused from tick to tick, and what outlives a tick is a tuple,
which Python recycles without counting it.
"""

from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, compress, pairwise, repeat

from ...protocol.packet import MAX_BODY
from ...protocol.records import COUNTS, MAX_AGE, MAX_RUN
from .cell import Cell
from .entity import ServerEntity

Contents = dict[bytes, tuple[tuple[ServerEntity, ...], int | tuple[int, ...]]]
"""For each of a tick's sections, its entities, and the one size or each size of their records."""

_RUNS_KEPT = 4


class SharedEncoder:
    """Puts a tick's changes into their cells, as sections that each fit a packet."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        """Those that have sections in this tick."""
        self.contents: Contents = {}
        """A new one for each tick. Packets in flight keep theirs, in case they are lost."""
        self.encodes_unwatched = False
        self.oversized: list[ServerEntity] = []
        """The entities whose change in this tick fits no section."""

    def encode(self, changed: Iterable[ServerEntity], tick: int) -> None:
        """Encode a tick's writes, and mark their entities clean."""
        begun = []
        previous, everything = tick - 1, self.encodes_unwatched
        for entity in changed:
            dirty = entity.dirty
            # `mark_clean`, without the cost of a call.
            entity.dirty = 0
            entity.logs_next_write = True
            changes = None
            if dirty != entity.steady and not (changes := entity.stamp(dirty, tick)):
                continue
            head = entity.heads[entity.published == previous]
            entity.published = tick
            cell = entity.cell
            if not ((cell.watchers or everything) and entity.alive):
                continue
            if changes and changes.elements:
                record = entity.record(entity.codec, changes, tick)
            else:
                age, pack = entity.needs and tick - entity.needs, entity.codec.pack
                record = pack(
                    entity.id, age if age < MAX_AGE else MAX_AGE, entity.values
                )
            run = cell.runs.get(head)
            if run is None:
                if len(cell.runs) > _RUNS_KEPT:
                    cell.runs = {
                        key: kept for key, kept in cell.runs.items() if kept[2]
                    }
                run = cell.runs[head] = cell, head, [], []
            if not run[2]:
                begun.append(run)
            run[2].append(entity)
            run[3].append(record)
        for cell, head, entities, records in begun:
            self._add_run(cell, head, entities, records, tick)
            entities.clear()
            records.clear()

    def add_sorted(
        self,
        head: bytes,
        size: int,
        records: bytes,
        entities: tuple[ServerEntity, ...],
        cells: Iterable[tuple[Cell, tuple[int, int]]],
    ) -> None:
        """Add records of one size and header. Each cell comes with its first and its end."""
        most = min((MAX_BODY - len(head) - 1) // size, MAX_RUN)
        heads = [head + count for count in COUNTS[: most + 1]]
        contents, everything = self.contents, self.encodes_unwatched
        for cell, (start, end) in cells:
            if not (cell.watchers or everything):
                continue
            if not cell.sections:
                self.cells.append(cell)
            while start < end:
                stop = end if end - start <= most else start + most
                section = heads[stop - start] + records[start * size : stop * size]
                cell.sections += (section,)
                contents[section] = entities[start:stop], size
                start = stop

    def _add_run(
        self,
        cell: Cell,
        head: bytes,
        entities: list[ServerEntity],
        records: list[bytes],
        tick: int,
    ) -> None:
        """Add records that share a header. One that fits no packet is left to each client."""
        size = entities[0].codec.size
        if size and len(records) <= MAX_RUN:
            section = head + COUNTS[len(records)] + b"".join(records)
            if len(section) <= MAX_BODY:
                if not cell.sections:
                    self.cells.append(cell)
                cell.sections += (section,)
                self.contents[section] = tuple(entities), size
                return
        sections = []
        for start, end in _spans(records, MAX_BODY - len(head) - 1):
            part = records[start:end]
            section = head + COUNTS[end - start] + b"".join(part)
            if len(section) <= MAX_BODY:
                sections.append(section)
                sizes = size or tuple(map(len, part))
                self.contents[section] = tuple(entities[start:end]), sizes
            else:
                self.oversized.append(entities[start])
                for view in cell.watchers:
                    view.mark_stale(entities[start], tick - 1)
        if sections and not cell.sections:
            self.cells.append(cell)
        cell.sections += tuple(sections)

    def without(self, section: bytes, withheld: Container[ServerEntity]) -> bytes:
        """Return a section for a client that must not have all of it. It may be empty."""
        entities, sizes = self.contents[section]
        is_kept = [entity not in withheld for entity in entities]
        if all(is_kept) or not any(is_kept):
            return section if is_kept[0] else b""
        each = tuple(repeat(sizes, len(entities))) if isinstance(sizes, int) else sizes
        first = len(section) - sum(each)
        spans = compress(pairwise(accumulate(each, initial=first)), is_kept)
        records = [section[start:end] for start, end in spans]
        part = section[: first - 1] + COUNTS[len(records)] + b"".join(records)
        kept = tuple(compress(entities, is_kept))
        self.contents[part] = kept, tuple(map(len, records))
        return part

    def clear(self) -> None:
        """Empty the cells, once their sections have been sent."""
        for cell in self.cells:
            cell.sections = ()
        self.cells.clear()
        self.oversized.clear()
        if self.contents:
            self.contents = {}


def _spans(records: list[bytes], room: int) -> Iterator[tuple[int, int]]:
    """Split records into stretches that fit `room`. A larger record stands alone."""
    offsets = list(accumulate(map(len, records), initial=0))
    start = 0
    while start < len(records):
        fitting = bisect_right(offsets, offsets[start] + room, start) - 1
        end = min(max(fitting, start + 1), start + MAX_RUN)
        yield start, end
        start = end
