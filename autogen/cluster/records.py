"""An entity as bytes, whole: what a hand-over carries and a checkpoint keeps.

This is a stored format. A change to it, or to how a wire type is encoded, needs a new
FORMAT_VERSION and a way to read the old one.
"""

from __future__ import annotations

from typing import Any, Final, NamedTuple

from autogen.runtime import Prefab, wire
from autogen.runtime.catalog import Catalog
from autogen.runtime.protocol.fields import merged, pack_state, read_fields, read_mask
from autogen.runtime.server.hosted import Hosted

FORMAT_VERSION: Final = 1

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


class Player(NamedTuple):
    """An entity's owner, with all that another server needs to expect them."""

    id: int
    token: str
    ticket_digest: bytes
    processed: int
    bank: int
    viewpoint: tuple[float, ...]


class Record(NamedTuple):
    prefab: Prefab
    always_relevant: bool
    priority: float
    stays_on_disconnect: bool
    handled: dict[int, int]
    """The duplicate filter: for each calling server, its last call that was handled."""
    player: Player | None
    values: list[Any]

    @property
    def owner(self) -> int | None:
        return self.player.id if self.player else None


def stamp(catalog: Catalog) -> str:
    return f"format {FORMAT_VERSION}, protocol {catalog.content_hash}"


def pack(entity: Hosted, handled: dict[int, int], player: Player | None) -> bytes:
    layout = entity._layout
    return _RECORD.pack(
        (
            entity.prefab.name,
            entity._always_relevant,
            entity._priority,
            entity._on_disconnect == "release",
            tuple(handled.items()),
            () if player is None else (player,),
            pack_state(layout, entity._values, layout.proxied | layout.owner_written),
        )
    )


def unpack(data: bytes, catalog: Catalog) -> Record:
    name, always, priority, stays, handled, players, state = _RECORD.unpack(data)
    prefab, reader = catalog.find(name), wire.Reader(state)
    layout = prefab._layout
    mask = read_mask(reader, layout, layout.proxied | layout.owner_written)
    values = list(layout.defaults)
    for slot, value in merged(values, mask, read_fields(reader, layout, mask)):
        values[slot] = value
    player = Player(*players[0]) if players else None
    return Record(prefab, always, priority, stays, dict(handled), player, values)
