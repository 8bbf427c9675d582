"""What servers say to each other, on the reliable channel that carries their proxies."""

from __future__ import annotations

from typing import Any, Final, NamedTuple

from autogen.runtime.errors import ProtocolError
from autogen.runtime.protocol.downstream import Peer
from autogen.runtime.wire import (
    BOOL,
    DOUBLE,
    STRING,
    UINT16,
    UINT64,
    TupleOf,
    VectorOf,
    varint,
)

from .records import BLOB


class Claim(NamedTuple):
    """The sender is this entity's authority. It precedes the entity's spawn."""

    id: int
    epoch: int
    always_relevant: bool
    priority: float


class Relay(NamedTuple):
    """An Authority-to-Client RPC, for the receiver's own clients."""

    id: int
    number: int
    payload: bytes
    is_for_all: bool
    to: tuple[int, ...]


class Call(NamedTuple):
    """A Server-to-Authority RPC. An unreliable one has the sequence number 0."""

    id: int
    sequence: int
    previous: int
    """The sender's call on this entity that must be handled first, or 0."""
    number: int
    payload: bytes


class Handled(NamedTuple):
    id: int
    sequence: int


class Transfer(NamedTuple):
    """Entities for a zone: each one's id, new epoch and record."""

    number: int
    zone: str
    entities: tuple[tuple[int, int, bytes], ...]


class Secured(NamedTuple):
    """A transfer has arrived and is in a checkpoint, so its sender may forget it."""

    number: int


Message = Claim | Relay | Call | Handled | Transfer | Secured

_MANY: Final = 1 << 20
_FORMATS: Final[dict[Any, TupleOf]] = {
    Claim: TupleOf(UINT64, UINT64, BOOL, DOUBLE),
    Relay: TupleOf(UINT64, UINT16, BLOB, BOOL, VectorOf(UINT64, _MANY)),
    Call: TupleOf(UINT64, UINT64, UINT64, UINT16, BLOB),
    Handled: TupleOf(UINT64, UINT64),
    Transfer: TupleOf(UINT64, STRING, VectorOf(TupleOf(UINT64, UINT64, BLOB), _MANY)),
    Secured: TupleOf(UINT64),
}
_KINDS: Final = list(_FORMATS)


def pack(message: Message) -> bytes:
    kind = type(message)
    return Peer(varint(_KINDS.index(kind)) + _FORMATS[kind].pack(message)).pack()


def unpack(data: bytes) -> Message:
    if not data or data[0] >= len(_KINDS):
        raise ProtocolError("an unknown message from a server")
    kind = _KINDS[data[0]]
    message: Message = kind(*_FORMATS[kind].unpack(data[1:]))
    return message
