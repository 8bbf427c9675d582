"""Bounds-checked reading of untrusted bytes, and the variable-length integer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from struct import Struct
from typing import Any

from ..errors import ProtocolError

_ONE_BYTE = [bytes([number]) for number in range(0x80)]
_RUNS_OF_VARINTS = {
    count: re.compile(rb"([\x80-\xff]{0,9}+.)" * count, re.DOTALL) for count in (3, 5)
}


def varint(number: int) -> bytes:
    """Encode a non-negative integer, seven bits to a byte, the lowest first."""
    if number < 0x80:
        return _ONE_BYTE[number]
    if number < 0x4000:
        return (number >> 7 << 8 | number & 0x7F | 0x80).to_bytes(2, "little")
    if number < 0x200000:  # Ticks and serials, after the first minutes.
        low, middle = number & 0x7F | 0x80, number << 1 & 0x7F00 | 0x8000
        return (number >> 14 << 16 | middle | low).to_bytes(3, "little")
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    out.append(number)
    return bytes(out)


def sized(data: bytes) -> bytes:
    """Put the length in front of `data`."""
    return varint(len(data)) + data


class Reader:
    """Reads bytes from front to back. Bad bytes raise ProtocolError, and nothing else."""

    __slots__ = ("data", "position")

    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position

    @property
    def remaining(self) -> int:
        """How many bytes are left."""
        return len(self.data) - self.position

    def byte(self) -> int:
        """Read one byte."""
        try:
            value = self.data[self.position]
        except IndexError:
            raise ProtocolError("truncated") from None
        self.position += 1
        return value

    def take(self, count: int) -> bytes:
        """Read `count` bytes."""
        start = self.position
        end = start + count
        if end > len(self.data):
            raise ProtocolError("truncated")
        self.position = end
        return self.data[start:end]

    def unpack(self, layout: Struct) -> tuple[Any, ...]:
        """Read the fields of a `struct` layout."""
        start = self.position
        self.position = end = start + layout.size
        if end > len(self.data):
            raise ProtocolError("truncated")
        return layout.unpack_from(self.data, start)

    def varint(self, bits: int = 64) -> int:
        """Read a variable-length integer of at most `bits` bits."""
        data, position = self.data, self.position
        try:
            number = data[position]
            if number >= 0x80:
                number, part, shift = number & 0x7F, number, 0
                while part >= 0x80:
                    position += 1
                    shift += 7
                    if shift >= bits:
                        raise ProtocolError("overlong integer")
                    part = data[position]
                    number |= (part & 0x7F) << shift
                if number >> bits:
                    raise ProtocolError("overlong integer")
        except IndexError:
            raise ProtocolError("truncated") from None
        self.position = position + 1
        return number

    def varints(self, count: int) -> Iterator[int]:
        """Read three or five variable-length integers, in the time that two take alone."""
        found = _RUNS_OF_VARINTS[count].match(self.data, self.position)
        if found is None:
            raise ProtocolError("truncated, or an overlong integer")
        self.position = found.end()
        return map(_decoded, found.groups())

    def count(self, limit: int) -> int:
        """Read a length or an index that is at most `limit`."""
        number = self.varint()
        if number > limit:
            raise ProtocolError(f"{number} is over the limit of {limit}")
        return number

    def sized(self) -> bytes:
        """Read a length, and then that many bytes."""
        size = self.varint()
        start = self.position
        self.position = end = start + size
        if end > len(self.data):
            raise ProtocolError("truncated")
        return self.data[start:end]

    def finish(self) -> None:
        """Raise ProtocolError if any byte is left."""
        if self.position < len(self.data):
            raise ProtocolError("bytes left over")


@lru_cache(maxsize=1024)
def _decoded(data: bytes) -> int:
    """Decode one integer. Players send much the same ones, such as the tick."""
    return Reader(data).varint()
