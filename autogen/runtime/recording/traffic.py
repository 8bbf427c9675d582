"""Putting every byte that a server sends in exactly one row.

`server.measure()` decodes each packet, which would double a tick. This reads only the head
of each distinct section, since the mask gives the size of most values.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ..descriptions.description import Description
from ..prefabs.values import ValueLayout, slots_in
from ..protocol import downstream, packet
from ..protocol.patches import read_container
from ..protocol.records import read_run
from ..wire import Reader, WireType, varint

_GENERAL_ROWS = (
    "packet headers",
    "acknowledgements",
    "resends",
    "headers of reliable data",
    "removals and changes of owner",
    "replies",
    "messages between servers",
    "handshakes and other messages",
)
_HEADERS, _ACKS, _RESENDS, _FRAMING, _REMOVALS, _REPLIES, _PEERS, OTHER = range(8)
_MESSAGE_ROWS = {
    downstream.OWNER: _REMOVALS,
    downstream.REMOVE: _REMOVALS,
    downstream.REPLY: _REPLIES,
    downstream.PEER: _PEERS,
}
_STATES = downstream.SPAWN, downstream.UPDATE, downstream.OWNERSHIP
_ACK_BYTES = 14

_N = rb"[\x80-\xff]*[\x00-\x7f]"
# What a private run or a neighbour has before its run, and then a run's head, compact or not.
_RUN = re.compile(rb"([\x03\x07]%b)?((?:[\x18-\x1f]%b|[\x10-\x17])%b%b)" % ((_N,) * 4))
_STATE = re.compile(rb".%b(%b)%b%b%b(%b)" % ((_N,) * 6), re.DOTALL)
_MOST_SHAPES = 4096

Pieces = list[tuple[int, int]]
"""Rows, each with some bytes."""


class Row(NamedTuple):
    """Names one thing that bytes are spent on."""

    kind: Literal["protocol", "entity", "property", "rpc"]
    """An "entity" row has all that surrounds one prefab's values."""
    name: str
    prefab: str = ""
    component: str = ""


def rows_of(description: Description) -> list[Row]:
    """Return a build's rows, in the order that numbers them."""
    rows = [Row("protocol", name) for name in _GENERAL_ROWS]
    for layout in description.layouts:
        parts, prefab = [(e.name, e.definition) for e in layout.placements], layout.name
        rows.append(Row("entity", "ids and masks", prefab))
        rows += [
            Row("property", p.name, prefab, n) for n, d in parts for p in d.properties
        ]
        rows += [Row("rpc", r.name, prefab, n) for n, d in parts for r in d.rpcs]
    return rows


class _Shape:
    """Splits the records of one prefab and mask into rows, and sums them over a tick."""

    __slots__ = ("_fields", "prefix", "records", "row", "sent", "size", "sizes")

    def __init__(
        self,
        layout: ValueLayout,
        row: int,
        slots: Sequence[int],
        kinds: Sequence[WireType[Any]],
        prefix: int,
    ) -> None:
        self.row = row
        self.prefix = prefix
        self._fields = [
            (row + 1 + slot, kind, layout.properties[slot].container)
            for slot, kind in zip(slots, kinds, strict=True)
        ]
        is_fixed = all(k.min_size == k.max_size and not c for _, k, c in self._fields)
        self.sizes = [(r, k.max_size) for r, k, _ in self._fields] if is_fixed else None
        """The bytes of each value, unless they vary."""
        self.size = sum(size for _, size in self.sizes or ())
        self.records = self.sent = 0

    def measure(self, reader: Reader) -> Pieces:
        """Read one record's values, and return their sizes."""
        pieces = []
        for row, kind, container in self._fields:
            start = reader.position
            if container:
                read_container(reader, container)
            elif kind.min_size == kind.max_size:
                reader.position += kind.max_size
            else:
                kind.read(reader)
            pieces.append((row, reader.position - start))
        return pieces


class ByteCounter:
    """Counts what a server sends, at either end. The bytes must have been found sound."""

    def __init__(self, description: Description) -> None:
        self.rows: defaultdict[int, int] = defaultdict(int)
        """The bytes since the last `take`, by row."""
        self.describe(description)

    def describe(self, description: Description) -> None:
        """Go on with another build's prefabs."""
        self._description = description
        self._runs: dict[bytes, _Shape] = {}
        self._known: dict[bytes, tuple[_Shape, int]] = {}
        """For the first four bytes of a section, if they hold its head: its shape and end."""
        self._states: dict[tuple[bytes, bytes, int], Pieces] = {}
        """For a prefab, a mask of values of fixed size, and the message's size."""
        self._first_rows: dict[ValueLayout, int] = {}
        row = len(_GENERAL_ROWS)
        for layout in description.layouts:
            self._first_rows[layout] = row
            row += 1 + len(layout.properties) + len(layout.rpcs)

    def take(self) -> dict[int, int]:
        """Return the bytes by row, and start again."""
        rows, self.rows = self.rows, defaultdict(int)
        return rows

    def count_all(self, sections: list[bytes]) -> None:
        """Count an endpoint's `sent_sections`. Most are the same for many clients."""
        distinct = Counter(sections)
        self.count_packets(distinct.pop(b"", 0))
        self.count(distinct.items())

    def count_packets(self, packets: int) -> None:
        """Count the headers of some packets."""
        self.rows[_HEADERS] += packets * (packet.HEADER.size - _ACK_BYTES)
        self.rows[_ACKS] += packets * _ACK_BYTES

    def count(self, sections: Iterable[tuple[bytes, int]]) -> None:
        """Count sections, each some times. Segments are resends, until `count_segment`."""
        rows, runs, known, used = self.rows, self._runs, self._known, []
        if len(runs) + len(known) > _MOST_SHAPES:
            runs.clear()
            known.clear()
        for section, times in sections:
            if found := known.get(section[:4]):
                shape, start = found
            elif head := _RUN.match(section):
                shape, start = runs.get(head[2]) or self._new_run(head), head.end()
                if start <= 4:
                    known[section[:4]] = shape, start
            else:
                self._count_other(section, times)
                continue
            if not shape.sent:
                used.append(shape)
            shape.sent += times * len(section)
            shape.records += times * section[start]
            if shape.sizes is None:
                self._count_values(shape, Reader(section, start), times)
        for shape in used:
            rows[shape.row] += shape.sent - shape.records * shape.size
            for row, size in shape.sizes or ():
                rows[row] += shape.records * size
            shape.records = shape.sent = 0

    def count_segment(self, section_bytes: int, data_bytes: int) -> None:
        """Count a segment as no resend. The caller counts the messages in its data."""
        self.rows[_RESENDS] -= section_bytes
        self.rows[_FRAMING] += section_bytes - data_bytes

    def pieces(self, message: bytes) -> Pieces:
        """Return the rows of a reliable message and of its length."""
        kind, size = message[0], len(message)
        if kind == downstream.CALL:
            return [_framing(size), (self._call_row(Reader(message, 1)), size)]
        if kind not in _STATES:
            return _plain_message(kind, size)
        head = _STATE.match(message)
        assert head
        key = head[1], head[2], size
        if pieces := self._states.get(key):
            return pieces
        shape = self._state_shape(head)
        values = shape.measure(Reader(message, head.end()))
        pieces = [_framing(size), (shape.row, head.end()), *values]
        if shape.sizes is not None and len(self._states) < _MOST_SHAPES:
            self._states[key] = pieces
        return pieces

    def _count_other(self, section: bytes, times: int) -> None:
        rows = self.rows
        if section[0] == packet.SEGMENT:
            rows[_RESENDS] += times * len(section)
        else:
            reader = Reader(section, 1)
            reader.varint()
            rows[self._call_row(reader)] += times * len(section)

    def _count_values(self, shape: _Shape, reader: Reader, times: int) -> None:
        for _ in range(reader.byte()):
            reader.position += shape.prefix
            for row, size in shape.measure(reader):
                self.rows[row] += times * size
                self.rows[shape.row] -= times * size

    def _call_row(self, reader: Reader) -> int:
        reader.varint()
        layout = self._description.read(reader)
        return self._first_rows[layout] + 1 + len(layout.properties) + reader.varint()

    def _new_run(self, head: re.Match[bytes]) -> _Shape:
        empty, is_private = Reader(head[2] + b"\0"), head[1] is not None
        codec = read_run(
            empty,
            empty.byte(),
            self._description,
            0 if is_private else None,
            is_server=not is_private,
        ).codec
        layout, row = codec.layout, self._first_rows[codec.layout]
        shape = _Shape(layout, row, codec.slots, codec.kinds, codec.prefix.size)
        self._runs[head[2]] = shape
        return shape

    def _state_shape(self, head: re.Match[bytes]) -> _Shape:
        layout = self._description.read(Reader(head[1]))
        slots = slots_in(Reader(head[2]).varint(len(layout.properties)))
        kinds = [layout.properties[slot].type for slot in slots]
        return _Shape(layout, self._first_rows[layout], slots, kinds, 0)


def _framing(size: int) -> tuple[int, int]:
    return _FRAMING, len(varint(size))


@lru_cache(maxsize=256)
def _plain_message(kind: int, size: int) -> Pieces:
    return [_framing(size), (_MESSAGE_ROWS.get(kind, OTHER), size)]


class StreamCounter:
    """Counts one connection's reliable messages as they leave, which some never do."""

    def __init__(self, counter: ByteCounter) -> None:
        self._counter = counter
        self._waiting: deque[tuple[int, int]] = deque()

    def queued(self, message: bytes) -> None:
        """Hear of a message. Only its sizes are kept."""
        self._waiting += self._counter.pieces(message)

    def cut(self, section_bytes: int, data_bytes: int) -> None:
        """Hear of a segment that is sent for the first time."""
        self._counter.count_segment(section_bytes, data_bytes)
        rows, waiting = self._counter.rows, self._waiting
        while data_bytes:
            row, size = waiting.popleft()
            if size > data_bytes:
                waiting.appendleft((row, size - data_bytes))
                size = data_bytes
            rows[row] += size
            data_bytes -= size
