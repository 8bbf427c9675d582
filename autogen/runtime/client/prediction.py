"""An entity on its owner's machine: the server's last word, and the steps taken since.

The entity's own values are the prediction. `confirmed` is the server's state after the
command numbered `processed`. Each step remembers the predictable state that it led to,
so checking a prediction is one comparison. When it was wrong, the confirmed state is
restored, the later steps are run again, and what they remember is replaced: one cause
gives one correction.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from ..entity import Entity
from ..history import snaps_between, values_at
from ..layout import SINCE, slots_in
from ..protocol.upstream import Command
from ..stats import Correction, Difference

# A correction is drawn as an offset that halves in this time.
_HALF_LIFE = 0.05
_EASE_SECONDS = 10 * _HALF_LIFE


class Step:
    """An input or a predicted RPC that the server has not confirmed."""

    __slots__ = ("args", "command", "outcome")
    outcome: list[Any]

    def __init__(self, command: Command, args: tuple[Any, ...]) -> None:
        self.command = command
        self.args = args


class Prediction:
    def __init__(self, entity: Entity, tick: int, processed: int) -> None:
        layout = entity._layout
        self.entity = entity
        self.confirmed = entity._values.copy()
        self.confirmed[SINCE] = tick
        self.processed = processed
        self.steps: deque[Step] = deque()
        self._slots = slots_in(layout.predictable)
        self._told = slots_in(layout.private & ~layout.predictable)
        self._expected: list[Any] | None = self._predictable(self.confirmed)
        """The state before the first step, or None if steps have been forgotten."""
        self._easing: tuple[float, list[Any], list[Any]] | None = None
        """When the last correction came, and the values drawn before and right after it."""

    def remember(self, step: Step) -> None:
        """Keep a step that has just been run."""
        if self._slots:
            step.outcome = self._predictable(self.entity._values)
            self.steps.append(step)

    def forget_before(self, tick: int) -> None:
        while self.steps and self.steps[0].command.tick < tick:
            self.steps.popleft()
            self._expected = None

    def adopt_confirmed(self) -> None:
        """Give up the prediction for the server's last word."""
        for slot in (*self._told, *self._slots):
            self.entity._store(slot, self.confirmed[slot])

    def reconcile(self, replay: Callable[[Entity, Step], None]) -> Correction | None:
        """Check the prediction against `confirmed`, and mend it if it was wrong."""
        entity, steps = self.entity, self.steps
        for slot in self._told:
            entity._store(slot, self.confirmed[slot])
        was_predicting = bool(steps)
        expected = self._expected
        while steps and steps[0].command.serial <= self.processed:
            expected = steps.popleft().outcome
        if not steps:
            expected = self._predictable(entity._values)
        actual = self._expected = self._predictable(self.confirmed)
        if expected == actual:
            return None
        wrong = entity._values.copy()
        self.adopt_confirmed()
        for step in steps:
            replay(entity, step)
            step.outcome = self._predictable(entity._values)
        self._ease(wrong)
        if not was_predicting:
            return None  # The server moved something that nobody was predicting.
        compared = zip(
            self._slots, expected or self._predictable(wrong), actual, strict=True
        )
        differences = tuple(
            Difference(entity._layout.label(slot), predicted, real)
            for slot, predicted, real in compared
            if predicted != real
        )
        return Correction(entity._world.tick, entity.id, differences, len(steps))

    def drawn(self, slots: list[int]) -> list[Any]:
        clock = self.entity._world._clock
        values = values_at(self.entity, slots, clock.tick - 1 + clock.fraction)
        return list(map(self._eased, slots, values))

    def _predictable(self, values: list[Any]) -> list[Any]:
        return [values[slot] for slot in self._slots]

    def _eased(self, slot: int, value: Any) -> Any:
        if self._easing is None:
            return value
        entity = self.entity
        began, wrong, right = self._easing
        age = entity._world._clock.now - began
        if age > _EASE_SECONDS:
            self._easing = None
            return value
        if wrong[slot] is right[slot] or snaps_between(
            entity._layout.part_of[slot], right, entity._values
        ):
            return value
        kind = entity._layout.properties[slot].type
        return kind.shift(value, right[slot], wrong[slot], 0.5 ** (age / _HALF_LIFE))

    def _ease(self, wrong: list[Any]) -> None:
        """Move the last tick onto the corrected path, and draw the gap as closing."""
        entity = self.entity
        if not (entity._dirty and entity._history):
            return
        layout, right = entity._layout, entity._values.copy()
        drawn, previous = right.copy(), entity._before()
        for slot in self._slots:
            if not snaps_between(layout.part_of[slot], wrong, right):
                drawn[slot] = self._eased(slot, wrong[slot])
                previous[slot] = right[slot]
        entity._history[-1] = layout.freeze(previous)
        self._easing = entity._world._clock.now, drawn, right
