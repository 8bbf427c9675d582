"""Keeping and reading an entity's past.

Before an entity's values first change in a tick, they are saved in its history.
Each saved state says since when it held, so an entity at rest costs nothing and still has
a past. Rewind and drawing both read through here, which is why a rewound server sees
exactly what a client drew.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..prefabs.layout import SINCE, SPAN, Layout, Part


class History(ABC):
    """Reads one entity's past. A subclass stores the states, of which there is at least one.

    A state's *age* is how many newer ones there are.
    """

    __slots__ = ("_blended", "_read", "layout", "save")

    save: Callable[["History", list[Any]], None]
    """Takes this history and the values to add. It is no method, so that it can be compiled."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._read: tuple[list[Any], list[Any]] | None = None
        """The two past states that were last read."""
        self._blended: dict[int, tuple[Any, Any, float, Any]] | None = None
        """For each container, the two values and the share last blended, and the result."""

    @abstractmethod
    def ticks(self) -> Iterator[float]:
        """Yield the tick from which each state held, newest first."""

    @abstractmethod
    def state(self, age: int) -> list[Any]:
        """Return the values of one state."""

    def find(self, tick: float) -> tuple[int, float] | None:
        """Return the age and the tick of the state that held at `tick`, if it is kept."""
        for age, since in enumerate(self.ticks()):
            if since <= tick:
                return age, since
        return None

    def latest(self) -> list[Any]:
        """Return the values as they were before their latest change."""
        return self.state(0)

    def latest_since(self) -> float:
        """Return the tick from which the values before the latest change held."""
        return next(self.ticks())

    def states_back_to(self, tick: float) -> Iterator[list[Any]]:
        """Yield the past states, newest first, as far as the one that held at `tick`."""
        for age, since in enumerate(self.ticks()):
            yield self.state(age)
            if since <= tick:
                return

    def forget_reads(self) -> None:
        """Drop the states that are kept for the next read, since one has been rewritten."""
        self._read = None

    def values_at(
        self,
        present: list[Any],
        slots: Sequence[int],
        tick: float,
        as_sent: bool = False,
    ) -> list[Any]:
        """Return some of one component's slots as they were at a tick before `present`."""
        kept = self._read
        if kept is not None and kept[0][SINCE] <= tick < kept[1][SINCE]:
            older, newer = kept
        else:
            older, newer = self.states_around(present, tick)
        alpha = 1 - (newer[SINCE] - tick) / newer[SPAN]
        layout = self.layout
        blends = not (
            older is newer
            or alpha <= 0
            or snaps_between(layout.part_of[slots[0]], older, newer)
        )
        values, containers = [], layout.containers
        for slot in slots:
            value, following = older[slot], newer[slot]
            if as_sent:
                value, following = map(layout.seen_as[slot].round, (value, following))
            if containers and containers >> slot & 1:
                if blends and value is not following:
                    value = self._blend_container(slot, value, following, alpha)
            elif blends and value != following:
                value = layout.properties[slot].type.blend(value, following, alpha)
            values.append(value)
        return values

    def _blend_container(self, slot: int, older: Any, newer: Any, alpha: float) -> Any:
        """Blend once, although a view asks again for each element that it reads."""
        kind = self.layout.properties[slot].type
        if not kind.blends:
            return older
        if self._blended is None:
            self._blended = {}
        last = self._blended.get(slot)
        if not (last and last[0] is older and last[1] is newer and last[2] == alpha):
            result = older if older == newer else kind.blend(older, newer, alpha)
            last = self._blended[slot] = older, newer, alpha, result
        return last[3]

    def states_around(
        self, present: list[Any], tick: float
    ) -> tuple[list[Any], list[Any]]:
        """Return the state that held at `tick` and the next. Before the oldest, that one stands."""
        found = self.find(tick)
        if found is None:
            return (oldest := self._oldest(present)), oldest
        age, since = found
        # Every frame of this tick asks for the same two states, and the next tick asks
        # for the newer one. So both are kept unpacked.
        kept = self._read
        older = kept[1] if kept and kept[1][SINCE] == since else self.state(age)
        if not age:
            self._read = older, older
            return older, present
        self._read = pair = older, self.state(age - 1)
        return pair

    def _oldest(self, present: list[Any]) -> list[Any]:
        # What was replaced in the very tick of the spawn never held at all.
        ticks = list(self.ticks())
        born = ticks[-1]
        return present if present[SINCE] == born else self.state(ticks.index(born))


def snaps_between(part: Part, older: list[Any], newer: list[Any]) -> bool:
    """Return whether a component was teleported between two states."""
    for slot in part.snaps:  # noqa: SIM110 (a generator would treble the cost)
        if older[slot] != newer[slot]:
            return True
    return False
