"""Checking the predictions that have news, correcting them, and saying what went wrong."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from ... import limits
from ...events import Event
from ...rewind.history import snaps_between
from ...rewind.packed import PackedHistory
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ...simulation.drafts import frozen
from ...stats import ConnectionStats, Correction, Difference
from ..replicas import fades
from ..replicas.replica import Replica
from .prediction import Mistake, Prediction
from .stepper import Stepper
from .timelines import SHORTEST_BLEND_SECONDS

_SERIES_GAP = 4
"""Corrections that are at most this many of the server's ticks apart are one series."""
_SERIES_LENGTH = 3


class _Series:
    """Counts the corrections in a row of one prediction."""

    __slots__ = ("checked", "corrected", "length")

    def __init__(self, tick: int) -> None:
        self.checked = self.corrected = tick
        self.length = 0


class Reconciler:
    """Replays when the server disagrees, and hides the jump."""

    def __init__(
        self,
        predictions: Mapping[Replica, Prediction],
        stepper: Stepper,
        clock: Clock,
        dispatcher: Dispatcher,
        stats: ConnectionStats,
        view_tick: Callable[[], float],
    ) -> None:
        self.corrected: Event[Correction] = Event()
        self.corrections: deque[Correction] = deque(maxlen=limits.CORRECTION_LOG)
        self.is_paused = False
        self._predictions = predictions
        self._stepper = stepper
        self._clock = clock
        self._dispatcher = dispatcher
        self._stats = stats
        self._view_tick = view_tick
        self._unchecked: dict[Prediction, bool] = {}
        """Those with news from the server, and whether each must be replayed in any case."""
        self._series: dict[Prediction, _Series] = {}

    def add_news(self, prediction: Prediction, must_replay: bool = False) -> None:
        """Have a prediction checked."""
        self._unchecked[prediction] = (
            self._unchecked.get(prediction, False) or must_replay
        )

    def forget(self, prediction: Prediction) -> None:
        """Drop a prediction that has ended."""
        self._unchecked.pop(prediction, None)
        self._series.pop(prediction, None)

    def reconcile(self, entering: Mapping[Replica, object]) -> None:
        """Check all that have news. The jump of an `entering` entity is not hidden here."""
        if not self._unchecked:
            return
        unchecked, self._unchecked = self._unchecked, {}
        for prediction in unchecked:
            if prediction.entity.is_owned:
                prediction.truth = prediction.predictable(prediction.entity.confirmed)
                prediction.truth_tick = prediction.entity.held
            self._series.setdefault(prediction, _Series(prediction.truth_tick - 1))
        mistakes = {p: mistake for p in unchecked if (mistake := p.check())}
        if mistakes or any(unchecked.values()):
            self._correct(mistakes, [p for p in unchecked if unchecked[p]], entering)
        for prediction in unchecked:
            if series := self._series.get(prediction):
                series.checked = prediction.truth_tick

    def _correct(
        self,
        mistakes: Mapping[Prediction, Mistake],
        outdated: list[Prediction],
        entering: Mapping[Replica, object],
    ) -> None:
        needs_all = outdated or any(
            p.outcomes or not p.entity.is_owned for p in mistakes
        )
        undone = [
            each
            for each in self._predictions.values()
            if each in mistakes or (needs_all and (each.outcomes or each in outdated))
        ]
        wrong = {each: each.entity.values.copy() for each in undone}
        for prediction in mistakes:
            series = self._series[prediction]
            is_next = prediction.truth_tick - series.corrected <= _SERIES_GAP
            series.length = series.length + 1 if is_next else 1
            series.corrected = prediction.truth_tick
        corrections = [
            self._describe(each, mistake)
            for each, mistake in mistakes.items()
            if mistake.had_steps and each.entity.is_owned
        ]
        self._stepper.replay(undone)
        for prediction, values in wrong.items():
            self._hide_jump(prediction, values, prediction.entity not in entering)
        for correction in corrections:
            self._stats.corrections += 1
            self.corrections.append(correction)
            self._dispatcher.emit(self.corrected, correction)

    def _hide_jump(self, prediction: Prediction, wrong: list[Any], fade: bool) -> None:
        """Move the last tick onto the corrected path, and start to fade out the error."""
        entity, layout = prediction.entity, prediction.entity.layout
        right = entity.values.copy()
        is_same = prediction.predictable(right) == prediction.predictable(wrong)
        if is_same or not (entity.dirty and isinstance(entity.history, PackedHistory)):
            return
        previous = entity.history.latest()
        for slot in prediction.slots:
            if not (fade and snaps_between(layout.part_of[slot], wrong, right)):
                previous[slot] = right[slot]
        entity.history.replace_latest(previous)
        if fade:
            entity.add_fade(fades.Fade(wrong, right, self._weight(prediction)))

    def _weight(self, prediction: Prediction) -> fades.Weight:
        left = prediction.entity.blend_ends - self._clock.now
        if left > 0 and prediction.entity.is_owned:
            # The server moved it until the new owner's inputs came, which is part of the switch.
            return fades.steady(self._clock, max(left, SHORTEST_BLEND_SECONDS))
        series, tick = self._series.get(prediction), prediction.truth_tick
        if series and series.length >= _SERIES_LENGTH and series.corrected == tick:
            return fades.as_viewed(self._clock, self._view_tick, series.checked, tick)
        return fades.halving(self._clock)

    def _describe(self, prediction: Prediction, mistake: Mistake) -> Correction:
        entity = prediction.entity
        expected = mistake.predicted or prediction.predictable(entity.values)
        compared = zip(prediction.slots, expected, prediction.truth, strict=True)
        found = {
            slot: (frozen(mine), frozen(real))
            for slot, mine, real in compared
            if mine != real
        }
        differences = [Difference(entity.layout.label(s), *found[s]) for s in found]
        cause = self._cause(prediction, mistake, found)
        replayed = len(prediction.outcomes)
        return Correction(
            self._clock.tick, entity.id, tuple(differences), replayed, cause
        )

    def _cause(
        self,
        prediction: Prediction,
        mistake: Mistake,
        found: Mapping[int, tuple[Any, Any]],
    ) -> str:
        layout = prediction.entity.layout
        if self.is_paused:
            return "the server has paused"
        if mistake.predicted is None:
            return "inputs were lost or came too late"
        if any(slot in layout.part_of[slot].snaps for slot in found):
            return "a teleport or a change of parent"
        if mistake.also_changed:
            return f"{layout.label(mistake.also_changed[0])} changed, and is not predictable"
        if all(_is_close(*pair) for pair in found.values()):
            return "the two ends round differently"
        if not all(entity.is_owned for entity in self._predictions):
            return "contact with a predicted neighbour, or a write on the server"
        if self._series[prediction].length >= _SERIES_LENGTH:
            return "the server changes it in every tick, or process_input differs there"
        return "a write on the server, or process_input read what the two ends see differently"


def _is_close(first: object, second: object) -> bool:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_is_close, first, second))
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return _is_close(tuple(first.items()), tuple(second.items()))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-6, abs_tol=1e-6)
    return first == second
