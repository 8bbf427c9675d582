"""Some of an entity's values, as bytes: those of the slots in a mask, in slot order."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ProtocolError
from ..prefabs.values import ValueLayout, slots_in
from ..wire import Reader, varint
from ..wire.compact import COMPACT_FORMS
from .patches import Patch, pack_container, read_container

Fields = Sequence[Any]
"""Decoded values, one for each slot of a mask. A container's may be a Patch."""


def pack_fields(
    layout: ValueLayout,
    values: Sequence[Any],
    mask: int,
    elements: Mapping[int, Sequence[Any]] | None = None,
    compact: int = 0,
) -> bytes:
    """Encode the slots in `mask`. `elements` narrows containers to indices or keys."""
    parts = []
    for slot in slots_in(mask):
        prop = layout.properties[slot]
        if prop.container:
            changed = elements.get(slot) if elements else None
            parts.append(pack_container(prop.container, values[slot], changed))
        elif compact >> slot & 1:
            parts.append(COMPACT_FORMS[prop.type.signature].pack(values[slot]))
        else:
            parts.append(prop.type.pack(values[slot]))
    return b"".join(parts)


def pack_state(layout: ValueLayout, values: Sequence[Any], audience: int) -> bytes:
    """Encode a mask and the slots of an audience that differ from the prefab's defaults."""
    mask = layout.not_default(values, slots_in(audience))
    return varint(mask) + pack_fields(layout, values, mask)


def read_state(data: bytes, layout: ValueLayout, audience: int) -> list[Any]:
    """Decode what `pack_state` made, as a value for every slot."""
    reader, values = Reader(data), list(layout.defaults)
    mask = read_mask(reader, layout, audience)
    for slot, value in merged(values, mask, read_fields(reader, layout, mask)):
        values[slot] = value
    return values


def read_mask(reader: Reader, layout: ValueLayout, audience: int) -> int:
    """Decode a mask, and refuse one with a slot outside `audience`."""
    mask = reader.varint(len(layout.properties))
    if mask & ~audience:
        raise ProtocolError("a property outside its audience")
    return mask


def read_fields(
    reader: Reader, layout: ValueLayout, mask: int, compact: int = 0
) -> list[Any]:
    """Decode the values of the slots in `mask`."""
    fields = []
    for slot in slots_in(mask):
        prop = layout.properties[slot]
        if prop.container:
            fields.append(read_container(reader, prop.container))
        elif compact >> slot & 1:
            fields.append(COMPACT_FORMS[prop.type.signature].read(reader))
        else:
            fields.append(prop.type.read(reader))
    return fields


def merged(values: Sequence[Any], mask: int, fields: Fields) -> list[tuple[int, Any]]:
    """Return each slot with its whole new value, patches applied to `values`."""
    return [
        (slot, field.applied_to(values[slot]) if type(field) is Patch else field)
        for slot, field in zip(slots_in(mask), fields, strict=True)
    ]
