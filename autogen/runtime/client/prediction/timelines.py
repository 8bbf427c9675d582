"""Moving an entity between a client's two timelines, without a jump in the picture.

A predicted entity runs on the client's clock, ahead of the server. Any other is drawn in
the server's past. While it is predicted, the server's states are kept in a second history,
so that it has a past to go back to. Both switches happen before a tick's inputs.
"""

from collections.abc import Callable
from typing import Any

from ...prefabs.layout import SINCE
from ...prefabs.values import slots_in
from ...rewind.snapshots import snapshot_codec
from ...simulation.changes import ChangeLog
from ...simulation.clock import Clock
from ..replicas.fades import Fade, steady
from ..replicas.replica import Replica

SHORTEST_BLEND_SECONDS = 0.25
# The timelines are about twice the view's delay apart. Over twice that again, a moving
# entity goes half as fast or half as fast again, and never backwards.
_BLEND_PER_DELAY = 4


class Timelines:
    """Starts and stops an entity's prediction, as far as its values and its past go."""

    def __init__(
        self, clock: Clock, changes: ChangeLog[Any], view_tick: Callable[[], float]
    ) -> None:
        self._clock = clock
        self._changes = changes
        self._view_tick = view_tick

    def drawn(self, entity: Replica) -> list[Any]:
        """Return the values at which an entity was drawn as this tick began, without fades."""
        if entity.is_predicted:
            return entity.values.copy()
        return _values_at(entity, self._view_tick() - self._clock.fraction)

    def to_present(self, entity: Replica) -> None:
        """Let an entity's values run ahead of the server's."""
        entity.confirmed = entity.values.copy()
        entity.confirmed_history, entity.history = entity.history, None
        entity.values[SINCE] = self._clock.tick - 1
        entity.mark_clean()

    def to_past(self, entity: Replica) -> None:
        """Give a predicted entity the server's values and the server's past again."""
        self.replace_values(entity, entity.confirmed)
        entity.confirmed = entity.values
        entity.history, entity.confirmed_history = entity.confirmed_history, None

    def replace_values(self, entity: Replica, values: list[Any]) -> None:
        """Give an entity all new values, of which only the public ones fire events."""
        entity.begin_update()
        entity.begin_change()[:] = values
        entity.mark_clean()
        if snapshot := self._changes.changed.get(entity):
            before = snapshot_codec(entity.layout).unpack(snapshot)
            for slot in slots_in(entity.layout.hidden):
                before[slot] = values[slot]
            entity.announce_from(before)

    def blend_from(self, entity: Replica, drawn: list[Any]) -> None:
        """Fade out the difference between what `drawn` gave before a switch, and gives now."""
        clock, after = self._clock, self.drawn(entity)
        for slot in slots_in(entity.layout.hidden):
            drawn[slot] = after[slot]  # One of the two timelines does not know it.
        delay = (clock.tick + clock.fraction - self._view_tick()) * clock.dt
        seconds = max(_BLEND_PER_DELAY * delay, SHORTEST_BLEND_SECONDS)
        entity.blend_ends = clock.now + seconds
        entity.add_fade(Fade(drawn, after, steady(clock, seconds)))

    def catch_up(self, entity: Replica, held: int) -> None:
        """Hide the jump of a far entity that was drawn at `held` for lack of a newer state."""
        clock = self._clock
        waited = self._view_tick() - clock.fraction - held
        if waited > 0 and not entity.is_predicted:
            seconds = max(_BLEND_PER_DELAY * waited * clock.dt, SHORTEST_BLEND_SECONDS)
            before, after = _values_at(entity, held), self.drawn(entity)
            entity.add_fade(Fade(before, after, steady(clock, seconds)))


def _values_at(entity: Replica, tick: float) -> list[Any]:
    values = []
    for part in entity.layout.parts:
        if part.slots:
            values += entity.values_at(list(part.slots.values()), tick)
    return values
