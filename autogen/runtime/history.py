"""Reading an entity's past.

Before an entity's values first change in a tick, a copy goes into its history. Each
copy says since when it held, so an entity at rest costs nothing and still has a past.
Rewind and drawing both read through here, which is why a rewound server sees exactly
what a client drew.
"""

from collections.abc import Reversible
from typing import Any

from .layout import SINCE, SPAN, Layout


def value_at(
    layout: Layout,
    values: list[Any],
    history: Reversible[list[Any]],
    slot: int,
    tick: float,
) -> Any:
    """Return a slot as it was at `tick`. Before the oldest copy, that copy stands."""
    newer = values
    if newer[SINCE] <= tick:
        return newer[slot]
    for older in reversed(history):
        if older[SINCE] <= tick:
            break
        newer = older
    else:
        return newer[slot]
    alpha = 1 - (newer[SINCE] - tick) / newer[SPAN]
    kind = layout.properties[slot].type
    if alpha <= 0 or not kind.blends or older[slot] is newer[slot]:
        return older[slot]
    if snaps_between(layout, slot, older, newer):
        return older[slot]
    return kind.blend(older[slot], newer[slot], alpha)


def snaps_between(
    layout: Layout, slot: int, older: list[Any], newer: list[Any]
) -> bool:
    """Whether the component that holds `slot` was teleported between two states."""
    return any(older[snap] != newer[snap] for snap in layout.part_of[slot].snaps)
