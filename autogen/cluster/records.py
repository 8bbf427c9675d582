"""An entity as bytes, whole: what a hand-over carries and a checkpoint keeps.

This is a stored format. A record names the description that it was written with, and has
its values as a save does. One of format 1 names none, and has them as on the wire.
"""

from hashlib import sha256
from typing import Any, Final, NamedTuple

from autogen.runtime import wire
from autogen.runtime.internal import (
    FORMAT_VERSION,
    Catalog,
    Description,
    ProtocolError,
    ServerEntity,
    ValueLayout,
    pack_values,
    read_state,
    read_values,
)

FORMAT_1: Final = b""
"""Stands for the name of the description in a record that has none."""
# Format 1 begins with the length of a prefab's name, which is never 0.
_MARK: Final = bytes([0, FORMAT_VERSION])
_NAME_LENGTH: Final = 8

BLOB: Final = wire.Bytes(1 << 30)
_PLAYER: Final = wire.TupleOf(
    wire.UINT64,
    wire.STRING,
    BLOB,
    wire.UINT64,
    wire.UINT16,
    wire.VectorOf(wire.DOUBLE, 3),
)
_RECORD: Final = wire.TupleOf(
    wire.STRING,
    wire.BOOL,
    wire.DOUBLE,
    wire.BOOL,
    wire.VectorOf(wire.TupleOf(wire.UINT64, wire.UINT64)),
    wire.VectorOf(_PLAYER, 1),
    BLOB,
)


class PlayerRecord(NamedTuple):
    """Holds an entity's owner, with all that another server needs to expect them."""

    id: int
    token: str
    ticket_digest: bytes
    processed: int
    bank: int
    viewpoint: tuple[float, ...]


class Record(NamedTuple):
    """Holds one decoded entity."""

    layout: ValueLayout
    always_relevant: bool
    priority: float
    stays_on_disconnect: bool
    handled: dict[int, int]
    """The duplicate filter: for each calling server, its last call that was handled."""
    player: PlayerRecord | None
    values: list[Any]

    @property
    def owner(self) -> int | None:
        """The connection id of its owner."""
        return self.player.id if self.player else None


def record_of(
    entity: ServerEntity, handled: dict[int, int], player: PlayerRecord | None
) -> Record:
    """Return an entity's record, which shares its values."""
    stays = entity.on_disconnect == "release"
    return Record(
        entity.layout,
        entity.always_relevant,
        entity.priority,
        stays,
        handled,
        player,
        entity.values,
    )


class RecordCodec:
    """Encodes the records of this build."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.description = catalog.describe(catalog.layouts)
        self.name = name_of(self.description)
        self.stamp = f"format {FORMAT_VERSION}, protocol {catalog.full_hash}"
        """What all the servers that are running must share."""

    def pack(self, record: Record) -> bytes:
        """Encode an entity."""
        layout, always, priority, stays, handled, player, values = record
        state = pack_values(layout, values, range(len(layout.properties)))
        players = () if player is None else (player,)
        body = (
            layout.name,
            always,
            priority,
            stays,
            tuple(handled.items()),
            players,
            state,
        )
        return _MARK + self.name + _RECORD.pack(body)


def name_of(description: bytes) -> bytes:
    """Return the name by which records refer to a description."""
    return sha256(description).digest()[:_NAME_LENGTH]


def description_name(data: bytes) -> bytes:
    """Return the name of the description that a record was written with."""
    return data[len(_MARK) :][:_NAME_LENGTH] if data.startswith(_MARK) else FORMAT_1


def unpack(data: bytes, description: Description) -> Record:
    """Decode an entity, by the description that it was written with."""
    is_format_1 = not data.startswith(_MARK)
    body = data if is_format_1 else data[len(_MARK) + _NAME_LENGTH :]
    name, always, priority, stays, handled, players, state = _RECORD.unpack(body)
    layout = description.by_name.get(name)
    if layout is None:
        raise ProtocolError("a prefab that its description lacks")
    if is_format_1:
        values = read_state(state, layout, layout.proxied | layout.owner_written)
    else:
        values = read_values(wire.Reader(state), layout)
    player = PlayerRecord(*players[0]) if players else None
    return Record(layout, always, priority, stays, dict(handled), player, values)
