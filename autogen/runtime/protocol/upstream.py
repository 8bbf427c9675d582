"""What a client sends: its reliable messages, and the sections of its packets.

What a player does travels as *commands*: a frame (one tick's inputs for all their entities)
or an RPC. Commands are numbered by one serial, and travel three ways: frames are
repeated until they arrive or expire, reliable calls go in the reliable channel, and
unreliable calls are sent once. Each names the last frame and the last reliable command
before it, which is enough for the server to restore their order.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Final, NamedTuple

from ..errors import ProtocolError
from ..limits import MAX_REPORTS_PER_PACKET, MAX_SECTIONS_PER_PACKET, MAX_TOKEN_BYTES
from ..wire import UINT64, Bytes, Reader, Text, TupleOf, VectorOf, sized, varint
from . import packet
from .stream import StreamReader

HELLO, COMMAND, WRITE, ADAPTED, AWAIT_SPAWNS, QUESTION = range(6)

MAX_SERIAL: Final = 1 << 60
VIEW_STEPS: Final = 64
"""The moment that a player was seeing is given in this fraction of a tick."""
TOKEN: Final = Text(MAX_TOKEN_BYTES)
_HELLO: Final = TupleOf(Text(64), TOKEN, VectorOf(Bytes(32), 2), UINT64)
_BUILD: Final = TupleOf(Text(64), VectorOf(UINT64, 1))
_PROGRESS: Final = TupleOf(UINT64, UINT64, UINT64)


class Progress(NamedTuple):
    """Says how far a client got with its last server, so that the next can count any loss."""

    calls_made: int
    """Its reliable RPCs that it will not send again."""
    calls_heard: int
    tick: int
    """The newest that it has heard of."""


class Hello(NamedTuple):
    """Opens a connection, with the hash of the client's prefabs and its token."""

    hash: str
    token: str
    tickets: tuple[bytes, ...] = ()
    """In a cluster: what shows this to be a player who has moved, or another server."""
    number: int = 0
    """With tickets: the player's last processed command, or the server's number."""
    full_hash: str = ""
    """The first release sends none."""
    version: int | None = None
    """The game's version, if it has one."""
    progress: Progress | None = None

    def pack(self) -> bytes:
        """Encode the message."""
        versions = () if self.version is None else (self.version,)
        build = _BUILD.pack((self.full_hash, versions))
        progress = _PROGRESS.pack(self.progress) if self.progress else b""
        return varint(HELLO) + _HELLO.pack(self[:4]) + build + progress


def _read_hello(reader: Reader) -> Hello:
    hello = Hello(*_HELLO.read(reader))
    if not reader.remaining:
        return hello
    full_hash, versions = _BUILD.read(reader)
    hello = hello._replace(full_hash=full_hash, version=next(iter(versions), None))
    if hello.tickets and reader.remaining:  # A later release may say still more.
        return hello._replace(progress=Progress(*_PROGRESS.read(reader)))
    return hello


class Adapted(NamedTuple):
    """Says that a client has taken the server's description, and can play."""

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(ADAPTED)


def checked_version(name: str, version: int | None) -> int | None:
    """Return a game's version, or raise an error that names the setting."""
    return None if version is None else UINT64.checked(version, name)


class Command(NamedTuple):
    """Carries one frame of inputs, or one RPC, from a player."""

    serial: int
    last_reliable: int
    last_frame: int
    tick: int
    lag: int
    """How far before `tick` the player's view was, in VIEW_STEPS."""
    rpc: int | None
    """The RPC's number in its prefab, or None for a frame."""
    payloads: Sequence[tuple[int, bytes]]
    """Entity ids with their inputs or arguments, which are decoded when they run."""
    wants_reply: bool = False

    @property
    def view(self) -> float:
        """The tick at which the player was seeing other entities."""
        return self.tick - self.lag / VIEW_STEPS

    def pack(self) -> bytes:
        """Encode all but the serial."""
        head = (
            self.serial - self.last_reliable,
            self.serial - self.last_frame,
            self.tick,
            self.lag,
            0 if self.rpc is None else self.rpc + 1,
        )
        payloads = [varint(id) + sized(payload) for id, payload in self.payloads]
        return b"".join([*map(varint, head), *payloads])


def read_command(serial: int, body: bytes) -> Command:
    """Decode a command whose serial has been read."""
    if serial > MAX_SERIAL:
        raise ProtocolError("an impossible serial")
    reader = Reader(body)
    since_reliable, since_frame, tick, lag, kind = reader.varints(5)
    payloads = []
    while reader.position < len(body):
        payloads.append((reader.varint(), reader.sized()))
    if not (since_reliable and since_frame) or (kind and len(payloads) != 1):
        raise ProtocolError("an impossible command")
    last_reliable, last_frame = serial - since_reliable, serial - since_frame
    rpc = kind - 1 if kind else None
    # It waits for some ticks. With a list, each player's would count towards a collection.
    fields = serial, last_reliable, last_frame, tick, lag, rpc, tuple(payloads), False
    return tuple.__new__(Command, fields)


class Write(NamedTuple):
    """Carries an owner's Autonomous-to-Authority properties: a mask and fields."""

    id: int
    state: bytes

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(WRITE) + varint(self.id) + self.state


class AwaitSpawns(NamedTuple):
    """Says that the client has predicted a spawn in a command, and wants it settled."""

    serial: int

    def pack(self) -> bytes:
        """Encode the message."""
        return varint(AWAIT_SPAWNS) + varint(self.serial)


PlayerMessage = Command | Write | AwaitSpawns


def pack_command_message(command: Command) -> bytes:
    """Encode a command for the reliable channel."""
    kind = QUESTION if command.wants_reply else COMMAND
    return varint(kind) + varint(command.serial) + command.pack()


def read_message(data: bytes) -> Hello | Adapted | PlayerMessage:
    """Decode a reliable message."""
    reader = Reader(data)
    kind = reader.byte()
    if kind == COMMAND:
        return read_command(reader.varint(), reader.take(reader.remaining))
    if kind == QUESTION:
        command = read_command(reader.varint(), reader.take(reader.remaining))
        if command.rpc is None:
            raise ProtocolError("inputs that want a reply")
        return command._replace(wants_reply=True)
    if kind == WRITE:
        return Write(reader.varint(), reader.take(reader.remaining))
    if kind == HELLO:
        return _read_hello(reader)
    if kind == AWAIT_SPAWNS:
        return AwaitSpawns(reader.varint())
    if kind == ADAPTED:
        return Adapted()
    raise ProtocolError("an unknown message")


def pack_command_section(command: Command) -> bytes:
    """Encode an unreliable call, as a section of a packet."""
    return varint(packet.COMMAND) + varint(command.serial) + sized(command.pack())


def pack_inputs_section(
    expired: int, corrections: int, frames: list[tuple[int, bytes]]
) -> bytes:
    """Encode frames. `expired` is the newest one that will never be sent again."""
    parts = [varint(n) for n in (packet.INPUTS, expired, corrections, len(frames))]
    previous = 0
    for serial, body in frames:
        parts += varint(serial - previous), sized(body)
        previous = serial
    return b"".join(parts)


def pack_reports_section(reports: Iterable[tuple[int, int]]) -> bytes:
    """Encode requests for repair: each an entity, and the tick of the copy held."""
    entries = [varint(id) + varint(held) for id, held in reports]
    return varint(packet.REPORTS) + varint(len(entries)) + b"".join(entries)


class Sections:
    """Parses a whole packet from a client, without changing anything."""

    __slots__ = ("commands", "corrections", "expired", "reports", "segments")

    def __init__(
        self, datagram: bytes, stream: StreamReader, is_new: Callable[[int], bool]
    ) -> None:
        self.segments: list[tuple[int, bytes]] = []
        self.commands: list[Command] = []
        self.reports: list[tuple[int, int]] = []
        self.expired = self.corrections = 0
        reader = Reader(datagram, packet.HEADER.size)
        for _ in range(MAX_SECTIONS_PER_PACKET):
            if reader.position == len(datagram):
                return
            tag = reader.byte()
            if tag == packet.INPUTS:
                self.expired, self.corrections, count = reader.varints(3)
                self._read_commands(reader, count, is_new)
            elif tag == packet.COMMAND:
                self._read_commands(reader, 1, is_new)
            elif tag == packet.SEGMENT:
                self.segments.append(stream.read_segment(reader))
            elif tag == packet.REPORTS:
                count = reader.count(MAX_REPORTS_PER_PACKET - len(self.reports))
                self.reports += [
                    (reader.varint(), reader.varint()) for _ in range(count)
                ]
            else:
                raise ProtocolError("an unknown section")
        reader.finish()

    def _read_commands(
        self, reader: Reader, count: int, is_new: Callable[[int], bool]
    ) -> None:
        serial = 0
        for _ in range(count):
            serial += reader.varint()
            body = reader.sized()
            if is_new(serial):
                self.commands.append(read_command(serial, body))
