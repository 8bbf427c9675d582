"""One entity's values as stored bytes, in a save and in a checkpoint alike.

They are a mask, and the exact values of its slots. A value that is the prefab's default
is left out: the description that goes with the bytes has it.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from ..errors import ProtocolError
from ..prefabs.values import ValueLayout, slots_in
from ..wire import Reader, varint


def pack_values(
    layout: ValueLayout, values: Sequence[Any], slots: Iterable[int]
) -> bytes:
    """Encode some of an entity's values."""
    defaults, codecs, mask, parts = layout.defaults, layout.lossless, 0, []
    for slot in slots:
        if (value := values[slot]) != defaults[slot]:
            mask |= 1 << slot
            parts.append(codecs[slot].pack(value))
    return varint(mask) + b"".join(parts)


def read_values(reader: Reader, layout: ValueLayout) -> list[Any]:
    """Decode a value for every slot."""
    values, codecs = layout.defaults.copy(), layout.lossless
    mask = reader.varint(len(values))
    if mask >> len(values):
        raise ProtocolError("a property that the prefab lacks")
    for slot in slots_in(mask):
        values[slot] = codecs[slot].read(reader)
    return values
