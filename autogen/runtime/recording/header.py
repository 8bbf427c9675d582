"""A recording's first block: who made it, and with which build."""

from functools import cached_property
from typing import NamedTuple, Self

from ..descriptions.description import Description
from ..descriptions.reader import read_description
from ..errors import ProtocolError
from ..prefabs.layout import Layout
from ..prefabs.values import ValueLayout
from ..protocol.downstream import MAX_TICK_RATE, MIN_TICK_RATE
from ..values import Quaternion, Vector2, Vector3
from ..wire import DOUBLE, Reader, sized, varint


class Place(NamedTuple):
    """Gives the slots that put a prefab's entities on a map. It may lack any of them."""

    position: int | None = None
    parent: int | None = None
    """Only if the position is in the parent's space."""
    rotation: int | None = None
    scale: int | None = None

    @classmethod
    def of(cls, layout: Layout) -> Self:
        """Return what a prefab's Spatial component says."""
        frame = layout.frame
        turning = (frame.rotation, frame.scale) if frame else (None, None)
        return cls(layout.position, layout.relative_to, *turning)


_PLACE_TYPES = Vector2 | Vector3, int, Quaternion, float


def pack_header(
    dt: float,
    player: int | None,
    description: bytes,
    layouts: list[Layout],
    sent_by: bytes = b"",
) -> bytes:
    """Encode a Header. `sent_by` describes the server, if that is of another build."""
    slots = [0 if s is None else s + 1 for each in layouts for s in Place.of(each)]
    parts = DOUBLE.pack(dt), varint(player or 0), sized(description), sized(sent_by)
    return b"".join([*parts, *map(varint, slots)])


class Header:
    """Holds what is the same throughout a recording."""

    def __init__(self, body: bytes) -> None:
        """Raise ProtocolError if the bytes are not a header."""
        reader = Reader(body)
        self.dt: float = DOUBLE.read(reader)
        """Seconds in a tick."""
        if not 1 / MAX_TICK_RATE <= self.dt <= 1 / MIN_TICK_RATE:
            raise ProtocolError("an impossible tick rate")
        self.player = reader.varint() or None
        """The connection id of the client that recorded, or None if a server did."""
        self.description = read_description(reader.sized())
        """The build that the entities, RPCs and corrections are of."""
        self.sent_by: Description = self.description
        """The server's build, by which the bytes were counted."""
        if other := reader.sized():
            self.sent_by = read_description(other)
        self.places = {e: _read_place(reader, e) for e in self.description.layouts}
        reader.finish()

    @cached_property
    def audiences(self) -> dict[ValueLayout, int]:
        """For each prefab, the slots that the recording can hold."""
        return {
            each: (
                each.private | each.owner_written
                if self.player
                else each.public | each.hidden
            )
            for each in self.description.layouts
        }


def _read_place(reader: Reader, layout: ValueLayout) -> Place:
    slots = []
    for wanted in _PLACE_TYPES:
        number = reader.count(len(layout.properties))
        if number and not isinstance(layout.defaults[number - 1], wanted):
            raise ProtocolError("a position of the wrong type")
        slots.append(number - 1 if number else None)
    return Place(*slots)
