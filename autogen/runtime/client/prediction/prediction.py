"""One entity's prediction, and its reconciliation with the server.

The entity's `values` are the prediction. Its `confirmed` values are the server's state
after the command numbered `processed`. Each step since then remembers the predictable
state that it led to, so checking a prediction is one comparison. When it was wrong, the
confirmed state is restored, the later steps are run again, and what they remember is
replaced. So one cause gives one correction.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from ...prefabs.values import slots_in
from ...protocol.upstream import Command
from ...rewind.history import snaps_between
from ...simulation import hooks
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ...stats import Correction, Difference
from ..replicas.replica import Replica

# A correction is drawn as an offset that halves in this time.
_HALF_LIFE = 0.05
_SMOOTHING_SECONDS = 10 * _HALF_LIFE


class Step:
    """Holds an input or a predicted RPC that the server has not confirmed."""

    __slots__ = ("args", "command", "outcome", "saved")
    outcome: list[Any]
    saved: dict[int, Any]
    """What the prediction hooks saved after it."""

    def __init__(self, command: Command, args: tuple[Any, ...]) -> None:
        self.command = command
        self.args = args


class Prediction:
    """Keeps one owned entity's unconfirmed steps, and checks them against the server."""

    def __init__(
        self, entity: Replica, clock: Clock, dispatcher: Dispatcher, processed: int
    ) -> None:
        layout = entity.layout
        self.entity = entity
        self._clock = clock
        self._dispatcher = dispatcher
        self.processed = processed
        self._checked = processed
        """What `processed` was at the last check."""
        self.steps: deque[Step] = deque()
        self._slots = slots_in(layout.predictable)
        self._unpredicted = slots_in(layout.private & ~layout.predictable)
        """The slots that are not predicted, and only follow the server."""
        self._expected: list[Any] | None = self._predictable(self.entity.confirmed)
        """The state before the first step, or None if steps have been forgotten."""
        self._saved: dict[int, Any] = {}
        """What the prediction hooks saved after the last step that was confirmed."""
        self._forgotten: Step | None = None
        """The last step that was dropped unconfirmed, since the last check."""
        self._smoothing: tuple[float, list[Any], list[Any]] | None = None
        """When the last correction came, and the values drawn before and right after it."""

    def prepare(self) -> None:
        """Get ready for a step. With none before it, a replay would start from here."""
        if not (self._slots and self.entity.layout.hooks["on_save_prediction"]):
            return
        if not (self.steps or self._forgotten):
            self._saved = {}
        # An RPC from `on_activate` is a step that later controllers were not ready for.
        if first := hooks.save_prediction(self._dispatcher, self.entity, self._saved):
            for saved in (self._saved, *(step.saved for step in self.steps)):
                saved.update(first)

    def remember(self, step: Step) -> None:
        """Keep a step that has just been run."""
        if self._slots:
            step.outcome, step.saved = (
                self._predictable(self.entity.values),
                self._save(),
            )
            self.steps.append(step)

    def forget_before(self, tick: int) -> None:
        """Drop the steps that are too old for the server still to run them."""
        while self.steps and self.steps[0].command.tick < tick:
            self._forgotten = self.steps.popleft()
            self._expected = None

    def adopt_confirmed(self) -> None:
        """Replace the prediction with the confirmed values."""
        for slot in (*self._unpredicted, *self._slots):
            self.entity.store(slot, self.entity.confirmed[slot])

    def reconcile(self, replay: Callable[[Replica, Step], None]) -> Correction | None:
        """Check the prediction against the confirmed values, and correct it if it was wrong."""
        entity, steps = self.entity, self.steps
        entity.begin_update()
        for slot in self._unpredicted:
            entity.store(slot, self.entity.confirmed[slot])
        was_predicting = bool(steps)
        expected = self._expected
        forgotten, self._forgotten = self._forgotten, None
        if forgotten and self.processed > self._checked:
            # The server is running the forgotten steps, so they are not to be undone.
            self._saved = forgotten.saved
        self._checked = self.processed
        while steps and steps[0].command.serial <= self.processed:
            step = steps.popleft()
            expected, self._saved = step.outcome, step.saved
        if not steps:
            expected = self._predictable(entity.values)
        actual = self._expected = self._predictable(self.entity.confirmed)
        if expected == actual:
            return None
        wrong = entity.values.copy()
        self.adopt_confirmed()
        if was_predicting or forgotten:
            self._replay_steps(replay)
        self._start_smoothing(wrong)
        if not was_predicting:
            return None  # The server moved something that nobody was predicting.
        compared = zip(
            self._slots, expected or self._predictable(wrong), actual, strict=True
        )
        differences = tuple(
            Difference(entity.layout.label(slot), predicted, real)
            for slot, predicted, real in compared
            if predicted != real
        )
        return Correction(self._clock.tick, entity.id, differences, len(steps))

    def _replay_steps(self, replay: Callable[[Replica, Step], None]) -> None:
        entity = self.entity
        # The hooks are part of the replay, so an RPC that they call adds no step.
        self._clock.replaying = True
        try:
            hooks.restore_prediction(self._dispatcher, entity, self._saved)
            for step in self.steps:
                replay(entity, step)
                step.outcome = self._predictable(entity.values)
                step.saved = self._save()
        finally:
            self._clock.replaying = False

    def _save(self) -> dict[int, Any]:
        if not (self.entity.layout.hooks["on_save_prediction"] and self.entity.alive):
            return {}
        return hooks.save_prediction(self._dispatcher, self.entity)

    def _predictable(self, values: list[Any]) -> list[Any]:
        return [values[slot] for slot in self._slots]

    def smoothed(self, slot: int, value: Any) -> Any:
        """Return a value to draw, with what is left of the last correction's offset."""
        if self._smoothing is None:
            return value
        entity = self.entity
        began, wrong, right = self._smoothing
        age = self._clock.now - began
        if age > _SMOOTHING_SECONDS:
            self._smoothing = None
            return value
        if wrong[slot] is right[slot] or snaps_between(
            entity.layout.part_of[slot], right, entity.values
        ):
            return value
        kind = entity.layout.properties[slot].type
        return kind.shift(value, right[slot], wrong[slot], 0.5 ** (age / _HALF_LIFE))

    def _start_smoothing(self, wrong: list[Any]) -> None:
        """Move the last tick onto the corrected path, and start to fade out the error."""
        entity = self.entity
        if not (entity.dirty and entity.history):
            return
        layout, right = entity.layout, entity.values.copy()
        drawn, previous = right.copy(), entity.history.latest()
        for slot in self._slots:
            if not snaps_between(layout.part_of[slot], wrong, right):
                drawn[slot] = self.smoothed(slot, wrong[slot])
                previous[slot] = right[slot]
        entity.history.replace_latest(previous)
        self._smoothing = self._clock.now, drawn, right
