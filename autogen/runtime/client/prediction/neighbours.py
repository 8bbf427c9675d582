"""Predicting the entities near the player's own, so that contact looks as it will be.

The server chooses these *neighbours*, and sends each one's predictable values and last
input in every tick. A neighbour gets controllers that only step it.
"""

from collections.abc import Mapping
from typing import Any

from ...protocol.downstream import Neighbour
from ...schema.roles import AUTONOMOUS_BIT, CLIENT_BIT
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ...simulation.lifecycle import Lifecycle, attach_controllers, detach_controllers
from ..replicas.replica import Replica
from .prediction import Prediction
from .reconciler import Reconciler
from .timelines import Timelines

NEIGHBOUR_ROLES = CLIENT_BIT | AUTONOMOUS_BIT
"""The second lets it read and write what an owner does. The first says that it is not one."""
EVERY_VIEWER = range(1 << 64)
"""A client has one viewer, for whom what it predicts is never rewound."""
_UNHEARD_SECONDS = 0.3


class Neighbours:
    """Starts, feeds and stops the predictions of entities that the player does not own."""

    def __init__(
        self,
        predictions: dict[Replica, Prediction],
        reconciler: Reconciler,
        timelines: Timelines,
        lifecycle: Lifecycle,
        clock: Clock,
        dispatcher: Dispatcher,
    ) -> None:
        self.entering: dict[Replica, list[Any]] = {}
        """Those that have yet to catch up, each with how it was drawn before."""
        self._predictions = predictions
        self._reconciler = reconciler
        self._timelines = timelines
        self._lifecycle = lifecycle
        self._clock = clock
        self._dispatcher = dispatcher
        self._current: dict[Replica, Prediction] = {}

    def __bool__(self) -> bool:
        return bool(self._current)

    def take(self, entities: Mapping[int, Replica], news: Neighbour, tick: int) -> None:
        """Take a neighbour's state from a packet of `tick`."""
        entity = entities.get(news.id)
        if entity is None or entity.layout is not news.layout or entity.is_owned:
            return
        prediction = self._current.get(entity)
        if tick < (prediction.truth_tick if prediction else entity.held):
            return
        is_new = prediction is None
        prediction = prediction or self._enter(entity, news.processed)
        truth = dict(zip(news.slots, news.values, strict=True))
        prediction.truth = [truth.get(s, entity.confirmed[s]) for s in prediction.slots]
        prediction.processed, prediction.truth_tick = news.processed, tick
        has_new_inputs, prediction.inputs = (
            prediction.inputs != news.inputs,
            news.inputs,
        )
        self._reconciler.add_news(prediction, must_replay=is_new or has_new_inputs)

    def keep(self, entity: Replica, processed: int, truth: list[Any]) -> None:
        """Go on predicting a spawn that the server has adopted, from the server's values."""
        prediction = self._add(entity, processed)
        prediction.truth = prediction.predictable(truth)
        self._reconciler.add_news(prediction, must_replay=True)

    def finish_entering(self) -> None:
        """Blend in the new neighbours, once a replay has brought them to the present."""
        while self.entering:
            self._timelines.blend_from(*self.entering.popitem())

    def expire(self, newest: float) -> None:
        """Stop predicting those that the server's latest packets have left out."""
        oldest = newest - self._clock.ticks(_UNHEARD_SECONDS)
        for entity in [e for e, p in self._current.items() if p.truth_tick < oldest]:
            self.stop(entity)

    def stop(self, entity: Replica) -> None:
        """Blend an entity back into the server's past, if it is a neighbour."""
        if entity in self._current:
            # One that is still entering has never been drawn in the present.
            drawn = self.entering.get(entity) or self._timelines.drawn(entity)
            self.leave(entity)
            self._timelines.blend_from(entity, drawn)

    def leave(self, entity: Replica) -> None:
        """Give a neighbour or a predicted spawn the server's values, and no controllers."""
        self.entering.pop(entity, None)
        if prediction := self._current.pop(entity, None):
            del self._predictions[entity]
            self._reconciler.forget(prediction)
        detach_controllers(entity)
        entity.roles, entity.predicted_by = CLIENT_BIT, ()
        self._timelines.to_past(entity)

    def _enter(self, entity: Replica, processed: int) -> Prediction:
        self.entering[entity] = self._timelines.drawn(entity)
        self._timelines.to_present(entity)
        entity.roles, entity.predicted_by = NEIGHBOUR_ROLES, EVERY_VIEWER
        prediction = self._add(entity, processed)
        attach_controllers(entity)
        self._lifecycle.construct_controllers(entity)
        prediction.prepare()
        return prediction

    def _add(self, entity: Replica, processed: int) -> Prediction:
        prediction = Prediction(entity, self._dispatcher, processed)
        self._current[entity] = self._predictions[entity] = prediction
        return prediction
