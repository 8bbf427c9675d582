"""Hiding a jump in an entity's values, by drawing it with an offset that fades away.

Offsets add up, so each jump fades at its own pace.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...prefabs.layout import Layout, Part
from ...simulation.clock import Clock

Weight = Callable[[], float]
"""Returns how much of an offset is left: 1 at first, and 0 when it is over."""

_HALF_LIFE = 0.05
_RAMP_SECONDS = 0.1
_LONGEST_RAMP = 8


class Fade(NamedTuple):
    """Holds an entity's values just before a jump and just after it."""

    before: Sequence[Any]
    after: Sequence[Any]
    weight: Weight


def halving(clock: Clock) -> Weight:
    """Return the weight for a single correction, which starts to fade at once."""
    began = clock.now

    def weight() -> float:
        halves = (clock.now - began) / _HALF_LIFE
        return 0.5**halves if halves <= 10 else 0.0

    return weight


def steady(clock: Clock, seconds: float) -> Weight:
    """Return a weight that falls at one speed, so that a moving entity never lurches."""
    began = clock.now
    return lambda: max(1 - (clock.now - began) / seconds, 0.0)


def as_viewed(
    clock: Clock, view_tick: Callable[[], float], since: int, tick: int
) -> Weight:
    """Return the weight for one of a series of corrections, which covers some server ticks.

    Each tick's share fades as other entities are drawn at that tick, whenever it arrived.
    So the jitter buffer evens out a push in every tick, as it does for a bystander.
    """
    since = max(min(since, tick - 1), tick - _LONGEST_RAMP)
    late, length = max(view_tick() - since, 0.0), clock.ticks(_RAMP_SECONDS)

    def weight() -> float:
        view = view_tick() - late
        left = [min(max(1 - (view - t) / length, 0.0), 1.0) for t in range(since, tick)]
        return sum(left) / len(left)

    return weight


def faded(
    fades: list[Fade],
    layout: Layout,
    slots: Sequence[int],
    values: list[Any],
    snaps: Sequence[Any],
) -> list[Any]:
    """Add the offsets to one component's `values`, and remove the fades that are over.

    `snaps` has the drawn values of the component's snap slots. A teleport ends an offset.
    """
    part = layout.part_of[slots[0]]
    for fade in list(fades):
        before, after, weight = fade.before, fade.after, fade.weight()
        if not weight:
            fades[:] = [each for each in fades if each is not fade]
        elif _snaps_of(part, before) == _snaps_of(part, after) == snaps:
            for index, slot in enumerate(slots):
                if before[slot] != after[slot]:
                    shift = layout.properties[slot].type.shift
                    values[index] = shift(
                        values[index], after[slot], before[slot], weight
                    )
    return values


def _snaps_of(part: Part, values: Sequence[Any]) -> list[Any]:
    return [values[slot] for slot in part.snaps]
