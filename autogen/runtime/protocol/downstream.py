"""What a server sends: its reliable messages, and the sections of its packets.

A message that holds a game's values is packed from bytes that are already encoded, so
that many clients share the work. It is read back as values.
"""

from collections.abc import Mapping
from typing import Any, Final, NamedTuple

from ..descriptions.description import Description
from ..errors import ProtocolError
from ..limits import CHANGE_WINDOW, MAX_DESCRIPTION_BYTES
from ..prefabs.values import ValueLayout
from ..schema.roles import Role
from ..simulation.lifecycle import Removal
from ..simulation.replies import Outcome, Status
from ..wire import (
    BOOL,
    DOUBLE,
    STRING,
    UINT64,
    Bytes,
    Reader,
    Text,
    TupleOf,
    VectorOf,
    varint,
)
from . import packet
from .fields import Fields, read_fields, read_mask
from .patches import Patch
from .records import Run, read_run
from .stream import StreamReader

WELCOME, MISMATCH, SPAWN, UPDATE, OWNERSHIP, OWNER, REMOVE, CALL = range(8)
ROSTER, MOVE, PEER, DESCRIBED, ORIGIN, SETTLED, PAUSED, REPLY, TICKET = range(8, 17)
LOST, FAR_RATE = range(17, 19)

SEARCH_LEASES: Final = 8
"""A client searches for its server, and that waits for it, for this many lease periods."""
MAX_ROSTER_ADDRESSES: Final = 64
_ROSTER: Final = TupleOf(Bytes(32), DOUBLE, VectorOf(STRING, MAX_ROSTER_ADDRESSES))
_TICKET: Final = TupleOf(Bytes(32), DOUBLE)
_DESCRIBED: Final = TupleOf(
    BOOL, UINT64, Text(64), Text(64), Bytes(MAX_DESCRIPTION_BYTES)
)

MIN_TICK_RATE: Final = 1
MAX_TICK_RATE: Final = 1000


def _numbers(*numbers: int) -> bytes:
    return b"".join(map(varint, numbers))


class Welcome(NamedTuple):
    """Admits a client, and gives it its id and the server's time."""

    connection: int
    tick: int
    tick_rate: float

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(WELCOME, self.connection, self.tick) + DOUBLE.pack(
            self.tick_rate
        )


class Mismatch(NamedTuple):
    """Refuses a client, and gives the hashes from which it names what differs."""

    manifest: Mapping[str, str]

    def pack(self) -> bytes:
        """Encode the message."""
        pairs = [
            STRING.pack(name) + STRING.pack(hash)
            for name, hash in self.manifest.items()
        ]
        return _numbers(MISMATCH, len(pairs)) + b"".join(pairs)


class Described(NamedTuple):
    """Gives a client of another build the server's description."""

    may_adapt: bool
    """If false, it only explains the Mismatch that follows."""
    version: int
    hash: str
    full_hash: str
    data: bytes

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(DESCRIBED) + _DESCRIBED.pack(self)


class State(NamedTuple):
    """Carries an entity's values reliably.

    SPAWN and OWNERSHIP (this client gains or loses ownership) give all that differs
    from the prefab. UPDATE gives all that changed since the last of these messages.
    """

    kind: int
    id: int
    layout: ValueLayout
    tick: int
    owner: int | None
    processed: int
    mask: int
    fields: Fields


def pack_state_message(
    kind: int,
    id: int,
    prefab: int,
    tick: int,
    owner: int | None,
    processed: int,
    state: bytes,
) -> bytes:
    """Encode a State, whose mask and fields are already encoded as `state`."""
    return _numbers(kind, id, prefab, tick, owner or 0, processed) + state


class Owner(NamedTuple):
    """Says that an entity has passed between two other players."""

    id: int
    owner: int | None

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(OWNER, self.id, self.owner or 0)


class Remove(NamedTuple):
    """Takes an entity away from a client."""

    id: int
    reason: Removal

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(REMOVE, self.id, self.reason.value)


class Call(NamedTuple):
    """Carries an RPC from the authority."""

    id: int
    layout: ValueLayout
    number: int
    args: tuple[object, ...]
    age: int = 0
    """For an unreliable call: as in a record, the state that must be there first."""


def pack_call_message(id: int, prefab: int, number: int, payload: bytes) -> bytes:
    """Encode a Call for the reliable channel."""
    return _numbers(CALL, id, prefab, number) + payload


def pack_call_section(
    id: int, prefab: int, number: int, payload: bytes, age: int
) -> bytes:
    """Encode an unreliable Call, as a section of a packet."""
    return _numbers(packet.CALL, age, id, prefab, number) + payload


class Roster(NamedTuple):
    """Tells a player how to find their server again in a cluster."""

    ticket: bytes
    lease_seconds: float
    """Seconds of silence after which to ask the other servers."""
    addresses: tuple[str, ...]

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(ROSTER) + _ROSTER.pack(self)


class Move(NamedTuple):
    """Sends a player to another server, which goes on after the command `processed`."""

    address: str
    processed: int

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(MOVE) + STRING.pack(self.address) + varint(self.processed)


class Peer(NamedTuple):
    """Carries one server's message to another. Only the cluster reads it."""

    data: bytes

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(PEER) + self.data


class Origin(NamedTuple):
    """Says which of this player's commands has spawned the entity in the next message."""

    id: int
    serial: int
    processed: int

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(ORIGIN, *self)


class Settled(NamedTuple):
    """Says that all the spawns from the commands up to a serial have been sent."""

    serial: int

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(SETTLED, self.serial)


class Paused(NamedTuple):
    """Says that the game has been paused or resumed."""

    is_paused: bool

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(PAUSED, self.is_paused)


class Replied(NamedTuple):
    """Ends the call that a player made in the command `serial`."""

    serial: int
    outcome: Outcome

    def pack(self) -> bytes:
        """Encode the message."""
        status, data = self.outcome
        return _numbers(REPLY, self.serial, status.value) + data


class Ticket(NamedTuple):
    """Lets a client resume this connection, for some seconds after an interruption."""

    secret: bytes
    seconds: float

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(TICKET) + _TICKET.pack(self)


class Lost(NamedTuple):
    """Says how many reliable RPCs, in either direction, a cluster's failure has cost."""

    calls: int

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(LOST, self.calls)


class FarRate(NamedTuple):
    """Says that far entities are sent only once in so many ticks."""

    ticks: int

    def pack(self) -> bytes:
        """Encode the message."""
        return _numbers(FAR_RATE, self.ticks)


EntityMessage = State | Owner | Remove
Message = (
    Welcome
    | Mismatch
    | Described
    | EntityMessage
    | Call
    | Roster
    | Move
    | Peer
    | Origin
    | Settled
    | Paused
    | Replied
    | Ticket
    | Lost
    | FarRate
)


def read_message(data: bytes, prefabs: Description, is_server: bool = False) -> Message:
    """Decode a reliable message. `is_server` says that the reader is another server."""
    reader = Reader(data)
    message = _read_body(reader.byte(), reader, prefabs, is_server)
    reader.finish()
    return message


def _read_body(
    kind: int, reader: Reader, prefabs: Description, is_server: bool
) -> Message:
    if kind in (SPAWN, UPDATE, OWNERSHIP):
        id, layout = reader.varint(), prefabs.read(reader)
        tick, owner, processed = (
            reader.varint(),
            reader.varint() or None,
            reader.varint(),
        )
        mask = read_mask(
            reader, layout, layout.proxied if is_server else layout.private
        )
        fields = read_fields(reader, layout, mask)
        return State(kind, id, layout, tick, owner, processed, mask, fields)
    if kind == CALL:
        return _read_call(reader, prefabs, 0)
    if kind == OWNER:
        return Owner(reader.varint(), reader.varint() or None)
    if kind == REMOVE:
        return Remove(
            reader.varint(), Removal(reader.count(Removal.OUT_OF_INTEREST.value))
        )
    if kind == WELCOME:
        welcome = Welcome(reader.varint(), reader.count(1 << 48), DOUBLE.read(reader))
        if not (
            welcome.connection and MIN_TICK_RATE <= welcome.tick_rate <= MAX_TICK_RATE
        ):
            raise ProtocolError("an impossible welcome")
        return welcome
    if kind == MISMATCH:
        return Mismatch(
            {STRING.read(reader): STRING.read(reader) for _ in range(reader.varint())}
        )
    if kind == DESCRIBED:
        return Described(*_DESCRIBED.read(reader))
    if kind == ORIGIN:
        return Origin(reader.varint(), reader.varint(), reader.varint())
    if kind == SETTLED:
        return Settled(reader.varint())
    if kind == PAUSED:
        return Paused(BOOL.read(reader))
    if kind == REPLY:
        serial, status = reader.varint(), Status(reader.count(len(Status) - 1))
        return Replied(serial, Outcome(status, reader.take(reader.remaining)))
    if kind == TICKET:
        return Ticket(*_TICKET.read(reader))
    if kind == LOST:
        return Lost(reader.varint())
    if kind == FAR_RATE:
        return FarRate(reader.count(CHANGE_WINDOW))
    if kind == ROSTER:
        return Roster(*_ROSTER.read(reader))
    if kind == MOVE:
        return Move(STRING.read(reader), reader.varint())
    if kind == PEER and is_server:
        return Peer(reader.take(reader.remaining))
    raise ProtocolError("an unknown message")


def _read_call(reader: Reader, prefabs: Description, age: int) -> Call:
    id, layout = reader.varint(), prefabs.read(reader)
    number = reader.count(len(layout.rpcs) - 1)
    rpc = layout.rpcs[number]
    if rpc.invoke_from is not Role.AUTHORITY:
        raise ProtocolError("an RPC in the wrong direction")
    return Call(id, layout, number, rpc.arguments.read(reader), age)


class Neighbour(NamedTuple):
    """Carries all that a client needs to predict an entity that it does not own."""

    id: int
    layout: ValueLayout
    processed: int
    slots: tuple[int, ...]
    values: Fields
    inputs: tuple[Any, ...] | None


def pack_neighbour_section(processed: int, body: bytes) -> bytes:
    """Encode a Neighbour, whose run and inputs are already encoded as `body`."""
    return _numbers(packet.NEIGHBOUR, processed) + body


def _read_neighbour(reader: Reader, prefabs: Description) -> Neighbour:
    processed = reader.varint()
    codec, _, rows, _ = read_run(reader, reader.byte(), prefabs, processed)
    if len(rows) != 1 or Patch in map(type, rows[0]):
        raise ProtocolError("a neighbour that is not one whole record")
    (id, _, *values), payload = rows[0], reader.sized()
    inputs = codec.layout.inputs.unpack(payload) if payload else None
    return Neighbour(id, codec.layout, processed, codec.slots, values, inputs)


class Sections(NamedTuple):
    """Holds what one packet from the server carries."""

    segments: list[tuple[int, bytes]]
    runs: list[Run]
    calls: list[Call]
    neighbours: list[Neighbour]
    ends: list[int]
    """Where each section ends in the datagram."""


def read_sections(
    datagram: bytes,
    prefabs: Description,
    stream: StreamReader | None,
    is_server: bool = False,
) -> Sections:
    """Parse a whole packet, and change nothing. Without a stream, segments are skipped."""
    reader = Reader(datagram, packet.HEADER.size)
    found = Sections([], [], [], [], [])
    while reader.position < len(datagram):
        tag = reader.byte()
        if tag >= packet.RUN:
            found.runs.append(read_run(reader, tag, prefabs, is_server=is_server))
        elif tag == packet.PRIVATE:
            processed = reader.varint()
            found.runs.append(read_run(reader, reader.byte(), prefabs, processed))
        elif tag == packet.CALL:
            found.calls.append(_read_call(reader, prefabs, reader.varint()))
        elif tag == packet.NEIGHBOUR:
            found.neighbours.append(_read_neighbour(reader, prefabs))
        elif tag != packet.SEGMENT:
            raise ProtocolError("an unknown section")
        elif stream is None:
            reader.varint(), reader.sized()
        else:
            found.segments.append(stream.read_segment(reader))
        found.ends.append(reader.position)
    return found
