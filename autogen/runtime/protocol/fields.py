"""Some of an entity's values, as bytes: those of the slots in a mask, in slot order."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..errors import ProtocolError
from ..prefabs.values import ValueLayout, slots_in
from ..wire import Reader, SequenceOf, varint

Fields = Sequence[Any]
"""Decoded values, one for each slot of a mask. A container's may be a Patch."""


class Patch(NamedTuple):
    """Holds a container's length, and those of its elements that changed."""

    length: int
    elements: dict[int, Any]

    def applied_to(self, old: tuple[Any, ...]) -> tuple[Any, ...]:
        """Return the whole container that results from `old`."""
        elements = self.elements
        if any(index not in elements for index in range(len(old), self.length)):
            raise ProtocolError("a container grew without its new elements")
        items = [*old[: self.length], *[None] * (self.length - len(old))]
        for index, element in elements.items():
            items[index] = element
        return tuple(items)


def pack_fields(
    layout: ValueLayout,
    values: Sequence[Any],
    mask: int,
    elements: Mapping[int, Sequence[int]] | None = None,
) -> bytes:
    """Encode the slots in `mask`. `elements` narrows a container's slot to some indices."""
    parts = []
    for slot in slots_in(mask):
        prop = layout.properties[slot]
        if prop.container:
            indices = elements.get(slot) if elements else None
            parts.append(_pack_container(prop.container, values[slot], indices))
        else:
            parts.append(prop.type.pack(values[slot]))
    return b"".join(parts)


def pack_state(layout: ValueLayout, values: Sequence[Any], audience: int) -> bytes:
    """Encode a mask and the slots of an audience that differ from the prefab's defaults."""
    defaults = layout.defaults
    mask = sum(
        1 << slot for slot in slots_in(audience) if values[slot] != defaults[slot]
    )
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


def read_fields(reader: Reader, layout: ValueLayout, mask: int) -> list[Any]:
    """Decode the values of the slots in `mask`."""
    properties = map(layout.properties.__getitem__, slots_in(mask))
    return [
        _read_container(reader, p.container) if p.container else p.type.read(reader)
        for p in properties
    ]


def merged(values: Sequence[Any], mask: int, fields: Fields) -> list[tuple[int, Any]]:
    """Return each slot with its whole new value, patches applied to `values`."""
    return [
        (slot, field.applied_to(values[slot]) if type(field) is Patch else field)
        for slot, field in zip(slots_in(mask), fields, strict=True)
    ]


def _pack_container(
    kind: SequenceOf[Any], items: tuple[Any, ...], indices: Sequence[int] | None
) -> bytes:
    pack = kind.element.pack
    head = kind.pack_length(len(items))
    if indices is None or len(indices) == len(items):
        return head + varint(len(items)) + b"".join(map(pack, items))
    changed = [varint(index) + pack(items[index]) for index in indices]
    return head + varint(len(indices)) + b"".join(changed)


def _read_container(reader: Reader, kind: SequenceOf[Any]) -> tuple[Any, ...] | Patch:
    read = kind.element.read
    length = kind.read_length(reader)
    count = reader.count(length)
    if count == length:
        return tuple([read(reader) for _ in range(count)])
    return Patch(length, {reader.count(length - 1): read(reader) for _ in range(count)})
