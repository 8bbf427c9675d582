"""Text, bytes and identifiers."""

import re
from typing import Final

from ..errors import ProtocolError
from .base import WireType, wrong_type
from .reader import Reader, sized, varint

DEFAULT_TEXT_LIMIT: Final = 4096
DEFAULT_BYTES_LIMIT: Final = 65535


class Text(WireType[str]):
    """Sends a string of at most `limit` bytes of UTF-8."""

    kind = "string"
    default = ""
    min_size = 1
    limit: int

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.signature = f"string<{limit}>"
        self.max_size = len(varint(limit)) + limit

    def check(self, value: object) -> str:
        """Return a plain str that fits."""
        if not isinstance(value, str):
            raise wrong_type("a string", value)
        try:
            data = value.encode()
        except UnicodeEncodeError:
            raise ValueError("the text holds a lone surrogate") from None
        if len(data) > self.limit:
            raise ValueError(
                f"{len(data):,} bytes of UTF-8 is over the limit of {self.limit:,}"
            )
        return value if type(value) is str else data.decode()

    def pack(self, value: str) -> bytes:
        """Encode the length and the UTF-8."""
        return sized(value.encode())

    def read(self, reader: Reader) -> str:
        """Decode text, which must be valid UTF-8."""
        try:
            return reader.take(reader.count(self.limit)).decode()
        except UnicodeDecodeError:
            raise ProtocolError("not UTF-8") from None


class Bytes(WireType[bytes]):
    """Sends at most `limit` bytes."""

    kind = "bytes"
    default = b""
    min_size = 1
    limit: int

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.signature = f"bytes<{limit}>"
        self.max_size = len(varint(limit)) + limit

    def check(self, value: object) -> bytes:
        """Return an immutable copy that fits."""
        if not isinstance(value, bytes | bytearray | memoryview):
            raise wrong_type("bytes", value)
        data = bytes(value)
        if len(data) > self.limit:
            raise ValueError(f"{len(data):,} bytes is over the limit of {self.limit:,}")
        return data

    def pack(self, value: bytes) -> bytes:
        """Encode the length and the bytes."""
        return sized(value)

    def read(self, reader: Reader) -> bytes:
        """Decode the length and the bytes."""
        return reader.take(reader.count(self.limit))


class Uuid(WireType[str]):
    """Sends sixteen bytes, held as lower-case text in the usual five groups."""

    kind = "uuid"
    signature = "uuid"
    default = "00000000-0000-0000-0000-000000000000"
    min_size = max_size = 16

    def check(self, value: object) -> str:
        """Return a UUID, or its text in any usual form, as that text."""
        # Only a uuid.UUID has `urn`. Checking for that saves importing the module.
        if not isinstance(value, str) and not hasattr(value, "urn"):
            raise wrong_type("a UUID", value)
        digits = str(value).strip("{}").replace("-", "")
        if not re.fullmatch("[0-9a-fA-F]{32}", digits):
            raise ValueError(f"{str(value)[:60]!r} is not a UUID")
        return self.unpack(bytes.fromhex(digits))

    def pack(self, value: str) -> bytes:
        """Encode the sixteen bytes."""
        return bytes.fromhex(value.replace("-", ""))

    def read(self, reader: Reader) -> str:
        """Decode the sixteen bytes."""
        return "-".join(reader.take(size).hex() for size in (4, 2, 2, 2, 6))


STRING: Final = Text(DEFAULT_TEXT_LIMIT)
BYTES: Final = Bytes(DEFAULT_BYTES_LIMIT)
UUID: Final = Uuid()
