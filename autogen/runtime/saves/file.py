"""The bytes of a save. docs/wire-format.md has their form, which is a stored format."""

import zlib
from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any, Final, NamedTuple

from ..descriptions.description import Description
from ..errors import ProtocolError, SaveError
from ..limits import MAX_SAVE_BYTES, MAX_SAVED_ENTITIES
from ..prefabs.values import ValueLayout
from ..values import INVALID_ENTITY_ID
from ..wire import DOUBLE, Reader, sized, varint
from .state import read_changes

FORMAT_VERSION: Final = 2
"""Of saves and checkpoints. Only checkpoints had a format 1."""

# As in PNG, these bytes show if the file has been handled as text.
_MAGIC = b"\x89autogen\r\n\x1a\n"
# The magic and the version come first in every format. Then the body's length and CRC-32.
_HEADER = Struct(f"<{len(_MAGIC)}sHQI")
ENTITY: Final = Struct("<QIQ?d?")
"""What comes before an entity's values, as in SavedEntity. No owner is 0."""
_LATEST_TIME = 1e11


class SavedEntity(NamedTuple):
    """Holds one entity in the terms of the build that saved it."""

    id: int
    layout: ValueLayout
    owner: int
    always_relevant: bool
    priority: float
    stays_on_disconnect: bool
    values: dict[int, Any]
    """Those that differ from the layout's defaults, by slot."""
    parent: int
    """Its id, or 0."""
    detached: dict[int, Any]
    """For a child, the values to load if its parent is not loaded."""


class Save(NamedTuple):
    """Holds a whole save, decoded."""

    description: Description
    time: float
    entities: list[SavedEntity]


def pack_save(description: bytes, time: float, entities: Sequence[bytes]) -> bytes:
    """Encode a save. Raise SaveError if it is too large to be loaded again."""
    head = sized(description), DOUBLE.pack(time), varint(len(entities))
    body = b"".join([*head, *entities])
    _check_size(_HEADER.size + len(body), len(entities))
    return _HEADER.pack(_MAGIC, FORMAT_VERSION, len(body), zlib.crc32(body)) + body


def read_save(data: bytes, read_description: Callable[[bytes], Description]) -> Save:
    """Decode a save, or raise SaveError."""
    _check_size(len(data), 0)
    reader = Reader(_checked(data), _HEADER.size)
    try:
        description, time = read_description(reader.sized()), DOUBLE.read(reader)
        if not 0 <= time <= _LATEST_TIME:
            raise ProtocolError("an impossible time")
        count = reader.varint()
        _check_size(0, count)
        entities = [_read_entity(reader, description) for _ in range(count)]
        reader.finish()
        if len({entity.id for entity in entities}) != count:
            raise ProtocolError("two entities with one id")
    except ProtocolError as error:
        raise SaveError(f"the save is corrupt: {error}") from None
    return Save(description, time, entities)


def _check_size(size: int, entities: int) -> None:
    if size > MAX_SAVE_BYTES:
        raise SaveError(f"a save has at most {MAX_SAVE_BYTES:,} bytes, not {size:,}")
    if entities > MAX_SAVED_ENTITIES:
        raise SaveError(
            f"a save has at most {MAX_SAVED_ENTITIES:,} entities, not {entities:,}"
        )


def _checked(data: bytes) -> bytes:
    """Return the bytes, if they are a whole save of a known format."""
    if not _MAGIC.startswith(data[: len(_MAGIC)]):
        if b"autogen" in data[: len(_MAGIC)]:
            raise SaveError("the save was handled as text: read and write it as bytes")
        raise SaveError("this is not a save from server.save()")
    if len(data) < _HEADER.size:
        raise SaveError(f"the save is cut short: it has only {len(data)} bytes")
    _, version, length, checksum = _HEADER.unpack_from(data)
    if version > FORMAT_VERSION:
        raise SaveError(
            f"the save is of format {version}, and this autogen reads up to "
            f"{FORMAT_VERSION}: update the game"
        )
    if len(data) < (size := _HEADER.size + length):
        raise SaveError(
            f"the save is cut short: it has {len(data):,} of {size:,} bytes"
        )
    body = memoryview(data)[_HEADER.size :]
    if (version, len(body), zlib.crc32(body)) != (FORMAT_VERSION, length, checksum):
        raise SaveError("the save is corrupt: its checksum is wrong")
    return data


def _read_entity(reader: Reader, description: Description) -> SavedEntity:
    id, number, owner, always, priority, stays = reader.unpack(ENTITY)
    if id == INVALID_ENTITY_ID or number >= len(description.layouts):
        raise ProtocolError("an impossible entity")
    if not 0 < priority <= DOUBLE.high:
        raise ProtocolError("an impossible priority")
    layout = description.layouts[number]
    values = read_changes(reader, layout)
    parent = reader.varint()
    detached = read_changes(reader, layout) if parent else values
    return SavedEntity(
        id, layout, owner, always, priority, stays, values, parent, detached
    )
