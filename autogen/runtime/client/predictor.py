"""Running a player's inputs and predicted RPCs ahead of the server."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

from .. import limits
from ..entity import Entity
from ..layout import slots_in
from .prediction import Prediction, Step

if TYPE_CHECKING:
    from .client import Client


class Predictor:
    def __init__(self, client: Client) -> None:
        self.owned: dict[Entity, Prediction] = {}
        self.unchecked: dict[Prediction, None] = {}
        """Those with news from the server."""
        self._client = client
        self._clock = client._clock
        self._is_stepping = False
        self._held_calls: deque[tuple[Entity, int, bytes]] = deque()

    def run_inputs(self) -> None:
        client, clock = self._client, self._clock
        made = [
            (entity, entity._layout.inputs.pack(client._create_inputs(entity)))
            for entity in list(self.owned)
            if entity._layout.input_parts and entity._alive
        ]
        oldest = clock.tick - 2 * clock.ticks(limits.INPUT_SECONDS)
        for prediction in self.owned.values():
            prediction.forget_before(oldest)
        # An empty frame carries the server's count past a predicted call that was lost.
        if made or any(prediction.steps for prediction in self.owned.values()):
            payloads = [(entity.id, payload) for entity, payload in made]
            command = client._outbox.add_frame(client._view_tick, payloads)
            for entity, payload in made:
                self._predict(
                    entity, Step(command, entity._layout.inputs.unpack(payload))
                )
        self._release_calls()

    def call(self, entity: Entity, number: int, payload: bytes) -> None:
        if not self._clock.replaying:
            self._client._outbox.count_call()
            self._held_calls.append((entity, number, payload))
            if not self._is_stepping:
                self._release_calls()

    def reconcile(self) -> None:
        client = self._client
        while self.unchecked:
            prediction = next(iter(self.unchecked))
            del self.unchecked[prediction]
            correction = prediction.reconcile(self._replay)
            if correction is not None:
                client.stats.corrections += 1
                client._corrections.append(correction)
                client.emit(client.corrected, correction)

    def _release_calls(self) -> None:
        # A call made inside a step is held until then, since that is the server's order.
        client = self._client
        while self._held_calls:
            entity, number, payload = self._held_calls.popleft()
            rpc, _, predicted = entity._layout.procedures[number]
            command = client._outbox.add_call(
                client._view_tick, entity.id, number, payload, rpc.reliable
            )
            if predicted:
                self._predict(entity, Step(command, rpc.arguments.unpack(payload)))

    def _predict(self, entity: Entity, step: Step) -> None:
        prediction = self.owned.get(entity)
        if prediction is not None and entity._alive:
            self._run(entity, step)
            prediction.remember(step)

    def _replay(self, entity: Entity, step: Step) -> None:
        if not entity._alive:  # An earlier step closed the client.
            return
        # What the step did to the player's other entities has been done once already.
        others = [(e, e._values.copy()) for e in self.owned if e is not entity]
        self._clock.replaying = True
        try:
            self._run(entity, step)
        finally:
            self._clock.replaying = False
        for other, values in others:
            if other._dirty:
                for slot in slots_in(other._layout.predictable):
                    other._store(slot, values[slot])

    def _run(self, entity: Entity, step: Step) -> None:
        client, clock, command = self._client, self._clock, step.command
        outer = clock.rewound, clock.viewer
        clock.rewound, clock.viewer, clock.input_tick = (
            command.view,
            client._player,
            command.tick,
        )
        self._is_stepping = True
        try:
            if command.rpc is None:
                client._process_inputs(entity, step.args)
            else:
                rpc, part, _ = entity._layout.procedures[command.rpc]
                controller = entity._components[part.position]._controller_
                client._guard(getattr(controller, rpc.predictor_name), *step.args)
                entity._round_predictable()
        finally:
            self._is_stepping = False
            clock.rewound, clock.viewer = outer
            clock.input_tick = None
