"""The form in which an entity's past is kept.

A busy server holds a quarter of a million past states. As lists of vectors they made
the garbage collector stop for ten ticks at a time. A plain tuple of numbers and bytes
is something that it looks at once and never again, so a frozen state is that: its
vectors as one string of doubles, which loses nothing, and then its other values.
"""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any

from .codegen import define, part_names
from .wire import WireType
from .wire.geometry import Coordinates

Frozen = tuple[Any, ...]
"""It ends with SPAN and SINCE, as the list that it was made from does."""

_TEMPLATE = """
def freeze(values):
    {unpacked} = values
    return pack({parts}), {others}

def thaw(frozen):
    data, {others} = frozen
    {parts} = unpack(data)
    return [{built}]
"""


def freezer(
    kinds: Sequence[WireType[Any]],
) -> tuple[Callable[[list[Any]], Frozen], Callable[[Frozen], list[Any]]]:
    """Return `freeze` and `thaw` for lists of values whose slots have these types."""
    classes, parts, unpacked, built = {}, [], [], []
    others: list[str] = []
    doubles = 0
    for slot, kind in enumerate([*kinds, None, None]):
        if isinstance(kind, Coordinates):
            names = part_names(slot, kind.length)
            classes[f"class{slot}"] = kind.cls
            doubles += kind.length
            parts.append(names)
            unpacked.append(f"({names})")
            built.append(f"new(class{slot}, ({names}))")
        else:
            for group in (others, unpacked, built):
                group.append(f"v{slot}")
    if not parts:
        return tuple, list
    source = _TEMPLATE.format(
        unpacked=", ".join(unpacked),
        parts=", ".join(parts),
        others=", ".join(others),
        built=", ".join(built),
    )
    layout = Struct(f"{doubles}d")
    functions = define(source, pack=layout.pack, unpack=layout.unpack, **classes)
    return functions["freeze"], functions["thaw"]
