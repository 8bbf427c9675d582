"""The bytes of one recorded tick: its figures, and then *items* that say what happened."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isfinite
from struct import Struct, pack
from typing import Any, Final, NamedTuple

from ..errors import ProtocolError
from ..prefabs.values import ValueLayout
from ..protocol import downstream
from ..protocol.fields import Fields, read_fields, read_mask
from ..protocol.patches import Patch
from ..protocol.records import Run, codec_for, read_run
from ..simulation.lifecycle import Removal
from ..stats import ConnectionStats
from ..wire import STRING, Reader, sized, varint
from .header import Header

# A block's flags.
HEADER: Final = 1
KEYFRAME_BEGINS: Final = 2
KEYFRAME_ENDS: Final = 4

_RUNS, _VALUES, _ENTITY, _CALL, _REMOVE, _RENUMBER = range(1, 7)
_HEAD = Struct("<d?II")
_PLAYER = Struct("<QffQQQ")
_WHOLE = Struct("<QIQ?QB")
LAST_TICK: Final = 1 << 49


class PlayerFigures(NamedTuple):
    """Holds one connection's statistics, as its recorder saw them. The counts are totals."""

    id: int
    round_trip: float
    loss: float
    corrections: int
    bytes_sent: int
    bytes_received: int


class RecordedCorrection(NamedTuple):
    """Describes one wrong prediction."""

    entity_id: int
    layout: ValueLayout
    replayed: int
    cause: str
    differences: list[tuple[int, Any, Any]]
    """Each slot, with the predicted value and the server's."""


class Figures(NamedTuple):
    """Holds what was measured in one tick."""

    tick: int
    view_delay: float
    """How many ticks behind this one the recorder drew what it did not predict."""
    is_paused: bool
    bytes_by_row: dict[int, int]
    """All that the server sent, or that the client received."""
    players: list[PlayerFigures]
    corrections: list[RecordedCorrection]


class Records(NamedTuple):
    """Changes some entities."""

    since: int
    run: Run


class Whole(NamedTuple):
    """Gives all of an entity, which may be new."""

    id: int
    layout: ValueLayout
    owner: int | None
    is_predicted: bool
    since: int
    span: int
    mask: int
    fields: Fields


class Called(NamedTuple):
    """Holds an RPC to clients."""

    call: downstream.Call
    to: tuple[int, ...] | None
    """The players whom it was for, if not all."""


class Renumber(NamedTuple):
    """Gives a predicted spawn the server's id."""

    old: int
    new: int


Item = Records | Whole | Called | downstream.Remove | Renumber


def _numbers(*numbers: int) -> bytes:
    return b"".join(map(varint, numbers))


def pack_figures(
    view_delay: float,
    is_paused: bool,
    rows: Mapping[int, int],
    players: Iterable[tuple[int, ConnectionStats]],
    corrections: bytes = b"",
) -> bytes:
    """Encode what comes before a tick's items."""
    one = _PLAYER.pack
    listed = [
        one(id, s.round_trip, s.loss, s.corrections, s.bytes_sent, s.bytes_received)
        for id, s in players
    ]
    head = _HEAD.pack(view_delay, is_paused, len(rows), len(listed))
    counts = pack(f"<{2 * len(rows)}I", *rows, *rows.values())
    return b"".join([head, counts, *listed, sized(corrections)])


def pack_correction(prefab: int, correction: RecordedCorrection) -> bytes:
    """Encode a correction. Its values are exact, since they may differ by very little."""
    id, layout, replayed, cause, differences = correction
    values = [
        varint(slot) + b"".join(map(layout.lossless[slot].pack, pair))
        for slot, *pair in differences
    ]
    head = _numbers(id, prefab, replayed, len(values))
    return head + STRING.pack(cause) + b"".join(values)


# In the items, a `since` of 0 stands for the block's own tick.


def pack_runs(since: int, runs: bytes) -> bytes:
    """Encode runs as they were sent."""
    return varint(_RUNS) + varint(since) + sized(runs)


def pack_values(
    since: int, prefab: int, width: int, mask: int, records: Sequence[bytes]
) -> bytes:
    """Encode records that were never sent as they are, and so may have any slots."""
    head = _numbers(_VALUES, since, prefab, width, mask, len(records))
    return head + b"".join(records)


def pack_whole(
    id: int,
    prefab: int,
    owner: int | None,
    layout: ValueLayout,
    values: Sequence[Any],
    mask: int,
    *,
    is_predicted: bool = False,
    since: int = 0,
    span: int = 1,
) -> bytes:
    """Encode a Whole. The slots outside `mask` have the prefab's values."""
    head = _WHOLE.pack(id, prefab, owner or 0, is_predicted, since, span)
    # A codec has compiled the usual masks. Its record is the values after an id and an age.
    codec = codec_for(layout, mask, 0)
    fields = codec.pack(0, 0, values)[codec.prefix.size :] if mask else b""
    return b"".join([varint(_ENTITY), head, varint(mask), fields])


def pack_call(
    id: int, prefab: int, number: int, payload: bytes, to: Iterable[int] | None = None
) -> bytes:
    """Encode a Called."""
    # A game may name any number, but only these can be a player's.
    ids = sorted(each for each in to or () if 0 < each < 1 << 64)
    count = 0 if to is None else len(ids) + 1
    message = downstream.pack_call_message(id, prefab, number, payload)
    return _numbers(_CALL, count, *ids) + sized(message)


def pack_remove(id: int, reason: Removal) -> bytes:
    """Encode a Remove."""
    return _numbers(_REMOVE, id, reason.value)


def pack_renumber(old: int, new: int) -> bytes:
    """Encode a Renumber."""
    return _numbers(_RENUMBER, old, new)


def read_view(body: bytes) -> tuple[float, bool]:
    """Decode only a tick's `view_delay` and `is_paused`."""
    delay, is_paused, _, _ = Reader(body).unpack(_HEAD)
    if not abs(delay) <= LAST_TICK:
        raise ProtocolError("an impossible delay")
    return delay, is_paused


def read_figures(tick: int, body: bytes, header: Header, row_count: int) -> Figures:
    """Decode a tick's figures."""
    counts, figures, fixes = _split(Reader(body))
    rows = Struct(f"<{len(counts) // 4}I").unpack(counts)
    half = len(rows) // 2
    if max(rows[:half], default=0) >= row_count:
        raise ProtocolError("bytes of something that the description lacks")
    players = list(map(PlayerFigures._make, _PLAYER.iter_unpack(figures)))
    if not all(isfinite(each.round_trip + each.loss) for each in players):
        raise ProtocolError("not a finite number")
    reader, corrections = Reader(fixes), []
    while reader.remaining:
        corrections.append(_read_correction(reader, header))
    by_row = {r: n for r, n in zip(rows[:half], rows[half:], strict=True) if n}
    return Figures(tick, *read_view(body), by_row, players, corrections)


def read_items(tick: int, body: bytes, header: Header) -> Iterator[Item]:
    """Decode a tick's items."""
    reader, prefabs = Reader(body), header.description
    _split(reader)
    while reader.remaining:
        kind = reader.byte()
        if kind == _RUNS:
            since, runs = reader.count(LAST_TICK) or tick, Reader(reader.sized())
            while runs.remaining:
                yield Records(since, read_run(runs, runs.byte(), prefabs))
        elif kind == _VALUES:
            since, layout = reader.count(LAST_TICK) or tick, prefabs.read(reader)
            width, audience = reader.count(2), header.audiences[layout]
            codec = codec_for(layout, read_mask(reader, layout, audience), width)
            rows = codec.read(reader, reader.count(reader.remaining))
            yield Records(since, Run(codec, True, rows, None))
        elif kind == _ENTITY:
            yield _read_whole(tick, reader, header)
        elif kind == _CALL:
            count = reader.count(reader.remaining)
            to = tuple([reader.varint() for _ in range(count - 1)]) if count else None
            call = downstream.read_message(reader.sized(), prefabs)
            if not isinstance(call, downstream.Call):
                raise ProtocolError("a message that is no RPC")
            yield Called(call, to)
        elif kind == _REMOVE:
            id, reason = reader.varint(), reader.count(len(Removal) - 1)
            yield downstream.Remove(id, Removal(reason))
        elif kind == _RENUMBER:
            yield Renumber(reader.varint(), reader.varint())
        else:
            raise ProtocolError("an unknown item")


def _split(reader: Reader) -> tuple[bytes, bytes, bytes]:
    _, _, rows, players = reader.unpack(_HEAD)
    return reader.take(8 * rows), reader.take(_PLAYER.size * players), reader.sized()


def _read_whole(tick: int, reader: Reader, header: Header) -> Whole:
    id, prefab, owner, is_predicted, since, span = reader.unpack(_WHOLE)
    if prefab >= len(header.description.layouts) or since > LAST_TICK or not span:
        raise ProtocolError("an impossible entity")
    layout = header.description.layouts[prefab]
    mask = read_mask(reader, layout, header.audiences[layout])
    fields = read_fields(reader, layout, mask)
    if mask & layout.containers and Patch in map(type, fields):
        raise ProtocolError("only a part of a container")
    return Whole(
        id, layout, owner or None, is_predicted, since or tick, span, mask, fields
    )


def _read_correction(reader: Reader, header: Header) -> RecordedCorrection:
    id, layout = reader.varint(), header.description.read(reader)
    replayed, count = reader.varint(), reader.count(len(layout.properties))
    cause, differences = STRING.read(reader), []
    for _ in range(count):
        slot = reader.count(len(layout.properties) - 1)
        read = layout.lossless[slot].read
        differences.append((slot, read(reader), read(reader)))
    return RecordedCorrection(id, layout, replayed, cause, differences)
