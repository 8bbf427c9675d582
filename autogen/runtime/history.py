"""Reading an entity's past.

Before an entity's values first change in a tick, a frozen copy goes into its history.
Each copy says since when it held, so an entity at rest costs nothing and still has a
past. Rewind and drawing both read through here, which is why a rewound server sees
exactly what a client drew.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .layout import SINCE, SPAN, Part

if TYPE_CHECKING:
    from .entity import Entity


def values_at(entity: Entity, slots: Sequence[int], tick: float) -> list[Any]:
    """Return some of one component's slots as they were at `tick`."""
    older, newer = _states_around(entity, tick)
    alpha = 1 - (newer[SINCE] - tick) / newer[SPAN]
    layout = entity._layout
    blends = not (
        older is newer
        or alpha <= 0
        or snaps_between(layout.part_of[slots[0]], older, newer)
    )
    values = []
    for slot in slots:
        value = older[slot]
        if blends and value != newer[slot]:
            value = layout.properties[slot].type.blend(value, newer[slot], alpha)
        values.append(value)
    return values


def snaps_between(part: Part, older: list[Any], newer: list[Any]) -> bool:
    """Whether a component was teleported between two states."""
    for slot in part.snaps:  # noqa: SIM110 (a generator would treble the cost)
        if older[slot] != newer[slot]:
            return True
    return False


def _states_around(entity: Entity, tick: float) -> tuple[list[Any], list[Any]]:
    """Return the state that held at `tick` and the next. Before the oldest, that one stands."""
    present = entity._values
    if present[SINCE] <= tick or not entity._history:
        return present, present
    kept = entity._thawed
    if kept is not None and kept[0][SINCE] <= tick < kept[1][SINCE]:
        return kept[0], kept[1]
    thaw, since = entity._layout.thaw, entity._layout.since
    following = None
    for frozen in reversed(entity._history):
        if since(frozen) <= tick:
            break
        following = frozen
    else:
        oldest = thaw(frozen)
        return oldest, oldest
    # Every frame until the next tick will ask for these again, and the next for the newer.
    older = kept[1] if kept is not None and kept[2] is frozen else thaw(frozen)
    if following is None:
        entity._thawed = older, older, frozen
        return older, present
    newer = thaw(following)
    entity._thawed = older, newer, following
    return older, newer
