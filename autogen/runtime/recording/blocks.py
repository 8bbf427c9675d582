"""The outer form of a recording: a signature, and then checksummed blocks.

Blocks are only ever appended. So a file whose writer has crashed, or is still writing, is
whole up to some block, and what follows that is ignored.
"""

import io
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from struct import Struct
from typing import IO, Final, NamedTuple

from ..errors import SaveError, UsageError
from ..limits import MAX_RECORDED_TICK_BYTES
from ..simulation.dispatcher import logger

File = str | os.PathLike[str] | IO[bytes]
"""A path, or a binary file that its owner closes."""

FORMAT_VERSION: Final = 1

# As in PNG, these bytes show if the file has been handled as text.
_MAGIC = b"\x89autorec\r\n\x1a\n"
_SIGNATURE = _MAGIC + FORMAT_VERSION.to_bytes(2, "little")
# Flags, tick, length, and the body's CRC-32. The CRC-32 of those four follows them.
_FIELDS = Struct("<BQII")
_HEAD_SIZE = _FIELDS.size + 4


class Block(NamedTuple):
    """Says where one block's body is."""

    flags: int
    tick: int
    length: int
    checksum: int
    offset: int


def pack_block(flags: int, tick: int, body: bytes) -> bytes:
    """Encode a block."""
    fields = _FIELDS.pack(flags, tick, len(body), zlib.crc32(body))
    return fields + zlib.crc32(fields).to_bytes(4, "little") + body


class BlockWriter:
    """Appends blocks to a new file. If that fails, it says so once and closes."""

    def __init__(self, file: File) -> None:
        """Raise FileExistsError or UsageError, rather than write over anything."""
        self._owns_file = isinstance(file, str | os.PathLike)
        if isinstance(file, str | os.PathLike):
            file = open(file, "xb", buffering=1 << 16)  # noqa: SIM115
        else:
            _require_binary(file, "write")
            _require_empty(file)
        self._file = file
        self.is_open = True
        self._append(_SIGNATURE, flush=True)

    def write(self, flags: int, tick: int, body: bytes, flush: bool) -> None:
        """Append a block."""
        if len(body) > MAX_RECORDED_TICK_BYTES:
            self.fail(f"a tick has over {MAX_RECORDED_TICK_BYTES:,} bytes")
        self._append(pack_block(flags, tick, body), flush)

    def close(self) -> None:
        """Flush the file, and close it if it was given as a path."""
        self._append(b"", flush=True)
        self._release()

    def fail(self, reason: object) -> None:
        """Stop recording, and log why."""
        if self.is_open:
            logger().error(
                "the recording has stopped, and the game goes on: %s", reason
            )
            self._release()

    def _append(self, data: bytes, flush: bool) -> None:
        if not self.is_open:
            return
        try:
            written = self._file.write(data)
            if isinstance(written, int) and written < len(data):
                raise OSError("the file took only a part of a write")
            if flush:
                self._file.flush()
        except Exception as error:  # A game's own file object may raise anything.
            self.fail(error)

    def _release(self) -> None:
        self.is_open = False
        if self._owns_file:
            with suppress(OSError):  # It tries again what has already been reported.
                self._file.close()


class BlockReader:
    """Finds and reads a file's blocks. It raises SaveError for a file that is not sound."""

    def __init__(self, file: File) -> None:
        self._owns_file = isinstance(file, str | os.PathLike)
        if isinstance(file, str | os.PathLike):
            file = open(file, "rb", buffering=0)  # noqa: SIM115
        else:
            _require_binary(file, "read")
            _require_readable(file)
        self._file = file
        self._scanned = 0

    def scan(self) -> Iterator[Block]:
        """Yield the whole blocks that have been added since the last scan."""
        size = self._size()
        if not self._scanned:
            _check_signature(self._read(0, len(_SIGNATURE)))
            self._scanned = len(_SIGNATURE)
        block = self._block_at(self._scanned, size)
        while block:
            end = block.offset + block.length
            following = self._block_at(end, size)
            # After a power cut, a file's length may cover bytes that were never stored.
            if following is None and self._body(block) is None:
                return
            self._scanned = end
            yield block
            block = following

    def read(self, block: Block) -> bytes:
        """Return a block's body."""
        body = self._body(block)
        if body is None:
            raise corrupt(f"the checksum is wrong at byte {block.offset:,}")
        return body

    def close(self) -> None:
        """Close the file, if it was given as a path."""
        if self._owns_file:
            self._file.close()

    def _block_at(self, offset: int, size: int) -> Block | None:
        start = offset + _HEAD_SIZE
        head = self._read(offset, _HEAD_SIZE) if start <= size else b""
        if len(head) < _HEAD_SIZE:
            return None
        if zlib.crc32(head[:-4]) != int.from_bytes(head[-4:], "little"):
            if not head[-1] and not any(self._read(start, min(size - start, 1 << 20))):
                return None  # Space that a power cut has left unwritten.
            raise corrupt(f"the checksum is wrong at byte {offset:,}")
        flags, tick, length, checksum = _FIELDS.unpack_from(head)
        if length > MAX_RECORDED_TICK_BYTES:
            raise corrupt(f"a tick of over {MAX_RECORDED_TICK_BYTES:,} bytes")
        is_whole = start + length <= size
        return Block(flags, tick, length, checksum, start) if is_whole else None

    def _body(self, block: Block) -> bytes | None:
        body = self._read(block.offset, block.length)
        return body if zlib.crc32(body) == block.checksum else None

    # A recorder may be appending through the same object, so its position is put back.

    def _size(self) -> int:
        position = self._file.tell()
        self._file.seek(0, os.SEEK_END)
        size = self._file.tell()
        self._file.seek(position)
        return size

    def _read(self, offset: int, length: int) -> bytes:
        file = self._file
        position = None if self._owns_file else file.tell()
        file.seek(offset)
        data = file.read(length)
        if position is not None:
            file.seek(position)
        return data


def corrupt(detail: object) -> SaveError:
    """Return the error for bytes that no recorder writes."""
    return SaveError(f"the recording is corrupt: {detail}")


def _check_signature(start: bytes) -> None:
    if not _MAGIC.startswith(start[: len(_MAGIC)]):
        if b"autorec" in start:
            raise SaveError("the recording was handled as text: copy it as bytes")
        if b"autogen" in start:
            raise SaveError(
                "this is a save and not a recording: give it to server.load"
            )
        if start.startswith((b"\x1f\x8b", b"PK\3\4")):
            raise SaveError("this is a compressed file: unpack the recording first")
        raise SaveError("this is not a recording from Server or Client(record=...)")
    if len(start) < len(_SIGNATURE):
        raise SaveError(f"the recording is cut short: it has only {len(start)} bytes")
    version = int.from_bytes(start[len(_MAGIC) :], "little")
    if version > FORMAT_VERSION:
        raise SaveError(
            f"the recording is of format {version}, and this autogen reads up to "
            f"{FORMAT_VERSION}: update autogen"
        )
    if not version:
        raise corrupt("it has no format")


def _require_binary(file: object, method: str) -> None:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise TypeError(
            "a recording is a path or a binary file, such as io.BytesIO(), "
            f"not a {type(file).__name__}"
        )


def _require_readable(file: IO[bytes]) -> None:
    if isinstance(file, io.IOBase) and not (file.readable() and file.seekable()):
        raise UsageError(
            "the file to play cannot be read, or cannot seek: give its path, or "
            'open it with "rb" or "w+b"'
        )


def _require_empty(file: IO[bytes]) -> None:
    if isinstance(file, io.IOBase) and not file.writable():
        raise UsageError("the file to record to is not open for writing")
    # A pipe or a compressing file cannot seek, and so cannot write over anything.
    with suppress(AttributeError, OSError, ValueError):
        if file.seek(0, os.SEEK_END):
            raise UsageError("the file to record to is not empty: give a new one")
