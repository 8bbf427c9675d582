"""An entity as bytes, whole: what a hand-over carries and a checkpoint keeps.

This is a stored format. A change to it, or to how a wire type is encoded, needs a new
FORMAT_VERSION and a way to read the old one.
"""

from typing import Any, Final, NamedTuple

from autogen.runtime import wire
from autogen.runtime.internal import (
    Catalog,
    Layout,
    ServerEntity,
    pack_state,
    read_state,
)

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

    layout: Layout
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


def stamp(catalog: Catalog) -> str:
    """Return what a checkpoint's reader must share with its writer."""
    return f"format {FORMAT_VERSION}, protocol {catalog.content_hash}"


def pack(
    entity: ServerEntity, handled: dict[int, int], player: PlayerRecord | None
) -> bytes:
    """Encode an entity."""
    layout = entity.layout
    return _RECORD.pack(
        (
            layout.prefab.name,
            entity.always_relevant,
            entity.priority,
            entity.on_disconnect == "release",
            tuple(handled.items()),
            () if player is None else (player,),
            pack_state(layout, entity.values, layout.proxied | layout.owner_written),
        )
    )


def unpack(data: bytes, catalog: Catalog) -> Record:
    """Decode an entity."""
    name, always, priority, stays, handled, players, state = _RECORD.unpack(data)
    layout = catalog.find(name)
    values = read_state(state, layout, layout.proxied | layout.owner_written)
    player = PlayerRecord(*players[0]) if players else None
    return Record(layout, always, priority, stays, dict(handled), player, values)
