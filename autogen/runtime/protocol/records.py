"""State records, in runs that share a prefab and a mask.

A record is an entity's id, its age, and the fields in the run's mask. The age says
what the record builds on: `tick - age` is the newest change that it leaves out, and 0
means that it leaves nothing out. A copy that is at least that new becomes exactly the
server's state at the packet's tick. An older copy must not apply it.
"""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any, Final, NamedTuple

from ..descriptions.description import Description
from ..errors import ProtocolError
from ..prefabs.values import ValueLayout, slots_in
from ..wire import Reader, varint
from . import packet
from .compiled import compile_run
from .fields import pack_fields, read_fields, read_mask

MAX_AGE: Final = 0xFFFF
"""An older change is given as this old, which can only ask for a newer copy."""
MAX_RUN: Final = 255
COUNTS: Final = [bytes([count]) for count in range(MAX_RUN + 1)]
"""The byte that ends a run's header, for each number of records."""

_ID_CODES = "HIQ"
_MAX_CODECS = 1024
_USES_BEFORE_COMPILING = 16

Row = tuple[Any, ...]
"""A decoded record: id, age, then the fields."""


def id_width(id: int) -> int:
    """Return 0, 1 or 2, for an id that needs 16, 32 or 64 bits."""
    return 0 if id < 1 << 16 else 1 if id < 1 << 32 else 2


class RunCodec:
    """Encodes and decodes the records of one prefab, mask and id width."""

    def __init__(
        self, layout: ValueLayout, mask: int, width: int, compact: int
    ) -> None:
        self.layout = layout
        self.mask = mask
        self.width = width
        self.slots = slots_in(mask)
        self.compact = compact
        """Those of the mask that are in their compact form."""
        self.kinds = layout.types_of(self.slots, compact)
        self.has_containers = bool(mask & layout.containers)
        self.prefix = Struct(f"<{_ID_CODES[width]}H")
        is_fixed = all(kind.min_size == kind.max_size for kind in self.kinds)
        self.size = 0
        """The bytes of every record, or 0 if they differ."""
        if is_fixed and not self.has_containers:
            self.size = self.prefix.size + sum(kind.max_size for kind in self.kinds)
        self.pack: Callable[[int, int, Sequence[Any]], bytes] = self._pack
        """Encodes an id, an age and an entity's values, with whole containers."""
        self.read: Callable[[Reader, int], list[Row]] = self._read
        self.store: Callable[[Row, list[Any]], None] = self._store
        """Puts a row without containers into a list of values."""
        self._uses = 0
        self._heads: dict[int, tuple[bytes, bytes]] = {}

    def heads(self, prefab_number: int) -> tuple[bytes, bytes]:
        """Return a run's header up to its count: plain, and *continuing*.

        A continuing run's entities changed in the tick before too, so a client that
        lacks that tick should blend across the gap.
        """
        if prefab_number not in self._heads:
            tag = packet.RUN | self.width << 1
            rest = varint(prefab_number) + varint(self.mask)
            if self.compact:
                tag, rest = tag | packet.COMPACT, rest + varint(self.compact)
            self._heads[prefab_number] = varint(tag) + rest, varint(tag | 1) + rest
        return self._heads[prefab_number]

    def _pack(self, id: int, age: int, values: Sequence[Any]) -> bytes:
        self._count_uses(1)
        fields = pack_fields(self.layout, values, self.mask, compact=self.compact)
        return self.prefix.pack(id, age) + fields

    def _read(self, reader: Reader, count: int) -> list[Row]:
        self._count_uses(count)
        layout, mask, compact = self.layout, self.mask, self.compact
        return [
            (*reader.unpack(self.prefix), *read_fields(reader, layout, mask, compact))
            for _ in range(count)
        ]

    def _store(self, row: Row, values: list[Any]) -> None:
        for slot, value in zip(self.slots, row[2:], strict=True):
            values[slot] = value

    def _count_uses(self, count: int) -> None:
        # Compiling costs as much as a hundred records, so a rare mask never pays it.
        before, self._uses = self._uses, self._uses + count
        if before < _USES_BEFORE_COMPILING <= self._uses and self.size:
            fields = list(zip(self.slots, self.kinds, strict=True))
            self.pack, self.read, self.store = compile_run(self.prefix.format, fields)


def codec_for(layout: ValueLayout, mask: int, width: int, compact: int = 0) -> RunCodec:
    """Return the shared codec for a prefab, a mask, an id width and the compact slots."""
    key = mask, width, compact & mask
    codec: RunCodec | None = layout.codecs.get(key)
    if codec is None:
        if len(layout.codecs) >= _MAX_CODECS:
            layout.codecs.clear()
        codec = layout.codecs[key] = RunCodec(layout, *key)
    return codec


class Run(NamedTuple):
    """Holds the decoded records of entities that share a prefab and a mask."""

    codec: RunCodec
    continuing: bool
    rows: list[Row]
    processed: int | None
    """In an owner's private run: the serial of the last command that it reflects."""


def read_run(
    reader: Reader,
    tag: int,
    prefabs: Description,
    processed: int | None = None,
    *,
    is_server: bool = False,
) -> Run:
    """Decode a run whose tag has been read."""
    width = tag >> 1 & 3
    if tag & ~15 != packet.RUN or width >= len(_ID_CODES):
        raise ProtocolError("an unknown section")
    layout = prefabs.read(reader)
    audience = layout.public if processed is None else layout.private
    mask = read_mask(reader, layout, layout.proxied if is_server else audience)
    compact = tag & packet.COMPACT and read_mask(
        reader, layout, mask & layout.compactable
    )
    codec = codec_for(layout, mask, width, compact)
    return Run(codec, bool(tag & 1), codec.read(reader, reader.byte()), processed)
