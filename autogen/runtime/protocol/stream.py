"""The reliable channel: messages of any size, each delivered once and in order.

Messages are joined into one stream of bytes, which is cut into numbered segments to
fit the packets. A lost segment is sent again as it was.
"""

from collections import deque
from collections.abc import Iterator
from typing import Final, Protocol

from ..errors import ProtocolError
from ..limits import STREAM_WINDOW
from ..wire import Reader, sized, varint
from . import packet

SEGMENT_OVERHEAD: Final = 13


class StreamListener(Protocol):
    """Hears what goes into a stream, and what leaves it."""

    def queued(self, message: bytes) -> None:
        """Hear of a message."""

    def cut(self, section_bytes: int, data_bytes: int) -> None:
        """Hear of a segment that is sent for the first time."""


class StreamWriter:
    """Cuts messages into segments, and keeps each until it is acknowledged."""

    def __init__(self) -> None:
        self.written = 0
        """Bytes ever queued. A message has arrived once `delivered` reaches its end."""
        self.delivered = 0
        self.listener: StreamListener | None = None
        self._uncut = bytearray()
        self._next = 0
        self._unacked: dict[int, tuple[int, bytes]] = {}
        """Each segment's start in the stream, and its section."""
        self._lost: deque[int] = deque()

    def write(self, message: bytes) -> None:
        """Queue a message."""
        framed = sized(message)
        self._uncut += framed
        self.written += len(framed)
        if self.listener:
            self.listener.queued(message)

    @property
    def unsent(self) -> int:
        """The bytes that have not been sent even once."""
        return len(self._uncut)

    @property
    def backlog(self) -> int:
        """The bytes that are not known to have arrived."""
        return self.written - self.delivered

    @property
    def has_work(self) -> bool:
        """Whether there is anything to send, or to send again."""
        return bool(self._uncut or self._lost)

    def take(self, room: int) -> tuple[int, bytes] | None:
        """Return the next segment to send: a lost one, or a new one cut to fit `room`."""
        while self._lost:
            number = self._lost.popleft()
            if number in self._unacked:
                return number, self._unacked[number][1]
        number = self._next
        if (
            not self._uncut
            or number - next(iter(self._unacked), number) >= STREAM_WINDOW
        ):
            return None
        start = self.written - len(self._uncut)
        data = bytes(self._uncut[: room - SEGMENT_OVERHEAD])
        del self._uncut[: len(data)]
        section = varint(packet.SEGMENT) + varint(number) + sized(data)
        self._unacked[number] = start, section
        self._next += 1
        if self.listener:
            self.listener.cut(len(section), len(data))
        return number, section

    def oldest(self, room: int) -> Iterator[tuple[int, bytes]]:
        """Yield the oldest unacknowledged segments that fit in `room` together."""
        for number, (_, section) in self._unacked.items():
            room -= len(section)
            if room < 0:
                return
            yield number, section

    def acknowledge(self, number: int) -> None:
        """Note that a segment has arrived."""
        self._unacked.pop(number, None)
        oldest = next(iter(self._unacked.values()), None)
        self.delivered = (
            self.written - len(self._uncut) if oldest is None else oldest[0]
        )

    def lose(self, number: int) -> None:
        """Queue a segment to be sent again."""
        if number in self._unacked and number not in self._lost:
            self._lost.append(number)

    def lose_all(self) -> None:
        """Queue every unacknowledged segment to be sent again."""
        self._lost = deque(self._unacked)


class StreamReader:
    """Puts segments back in order, and splits them into messages."""

    def __init__(self, largest: int) -> None:
        self.largest = largest
        self._next = 0
        self._early: dict[int, bytes] = {}
        self._buffer = bytearray()

    @property
    def unread(self) -> int:
        """The bytes that are in order and wait to be read."""
        return len(self._buffer)

    def read_segment(self, reader: Reader) -> tuple[int, bytes]:
        """Parse a segment's section, without taking it in yet."""
        return reader.count(self._next + STREAM_WINDOW - 1), reader.sized()

    def has(self, number: int) -> bool:
        """Return whether a segment has been taken in."""
        return number < self._next or number in self._early

    def add(self, number: int, data: bytes) -> None:
        """Take in a segment. A repeat is ignored."""
        if number >= self._next:
            self._early[number] = data
        while self._next in self._early:
            self._buffer += self._early.pop(self._next)
            self._next += 1

    def next_message(self) -> bytes | None:
        """Return a whole message. After a ProtocolError the stream is beyond repair."""
        buffer = self._buffer
        prefix = bytes(buffer[:5])
        if len(prefix) < 5 and all(byte & 0x80 for byte in prefix):
            return None
        reader = Reader(prefix)
        length = reader.varint()
        if length > self.largest:
            raise ProtocolError(f"a message of {length:,} bytes is over the limit")
        end = reader.position + length
        if len(buffer) < end:
            return None
        message = bytes(buffer[reader.position : end])
        del buffer[:end]
        return message
