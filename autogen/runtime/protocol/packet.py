"""A datagram: one header, then tagged sections."""

from struct import Struct
from typing import Final, NamedTuple

from ..errors import ProtocolError
from ..limits import MAX_DATAGRAM, WIRE_VERSION

HEADER: Final = Struct("<BHIIQHI")
MAX_BODY: Final = MAX_DATAGRAM - HEADER.size
COUNTER_MASK: Final = 0xFFFFFFFF
_NARROW: Final = 1 << 31
"""Counters below this are the same when widened."""
ACK_BITS: Final = 64
ACK_MASK: Final = (1 << ACK_BITS) - 1

# Section tags, for both directions.
SEGMENT: Final = 1
# From the server.
CALL: Final = 2
PRIVATE: Final = 3
NEIGHBOUR: Final = 7
RUN: Final = 0x10
"""A run's tag has its id width in bits 1 and 2, and `continuing` in bit 0."""
COMPACT: Final = 0x08
"""In a run's tag: a second mask follows, of the slots that are in their compact form."""
# From a client.
INPUTS: Final = 4
COMMAND: Final = 5
REPORTS: Final = 6


class Header(NamedTuple):
    """Numbers a packet, and acknowledges those that its sender has received."""

    sequence: int
    ack: int
    """A sequence number received: the newest, except in an extra ack."""
    ack_bits: int
    """Bit n says that `ack - n` was received."""
    ack_delay: int
    """Milliseconds for which `ack` was held before this packet left."""
    tick: int
    """Only its low 32 bits."""


def read_header(datagram: bytes, newest: int, next_sent: int) -> Header:
    """Return the header, with its numbers widened towards the reader's own two."""
    if not HEADER.size <= len(datagram) <= MAX_DATAGRAM:
        raise ProtocolError("a datagram of an impossible size")
    version, size, sequence, ack, bits, delay, tick = HEADER.unpack_from(datagram)
    if version != WIRE_VERSION or size != len(datagram):
        raise ProtocolError("a wrong version or length")
    if sequence | newest | ack | next_sent >= _NARROW:
        sequence, ack = widen(sequence, newest), widen(ack, next_sent)
    return tuple.__new__(Header, (sequence, ack, bits, delay, tick))


def other_version(datagram: bytes) -> int | None:
    """Return the version of a datagram that is of another wire, and not just noise.

    A datagram of any version begins with that version and with its own length.
    """
    is_packet = len(datagram) > 3 and int.from_bytes(datagram[1:3], "little") == len(
        datagram
    )
    return datagram[0] if is_packet and datagram[0] != WIRE_VERSION else None


def widen(low_bits: int, near: int) -> int:
    """Return the counter with these low 32 bits that is closest to `near`."""
    return near + ((low_bits - near + (1 << 31)) & COUNTER_MASK) - (1 << 31)
