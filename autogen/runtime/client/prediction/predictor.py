"""Running a player's inputs and predicted RPCs ahead of the server.

A step runs here exactly as it will on the server: with the values that come out of its
bytes, and with the world rewound to what the player is seeing.
"""

from collections import deque
from collections.abc import Callable, Iterator

from ... import limits
from ...events import Event
from ...prefabs.layout import SINCE
from ...prefabs.values import slots_in
from ...simulation import hooks
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ...simulation.state import Recipients
from ...stats import ConnectionStats, Correction
from ..adapting.translator import Translator
from ..replicas.replica import Replica
from .outbox import Outbox
from .prediction import Prediction, Step


class Predictor:
    """Predicts all that a player owns, and replays where the server disagrees."""

    def __init__(
        self,
        outbox: Outbox,
        translator: Translator,
        clock: Clock,
        dispatcher: Dispatcher,
        stats: ConnectionStats,
        view_tick: Callable[[], float],
    ) -> None:
        self.player: int | None = None
        """This client's connection id, once it has one."""
        self.owned: dict[Replica, Prediction] = {}
        self.corrected: Event[Correction] = Event()
        self.corrections: deque[Correction] = deque(maxlen=limits.CORRECTION_LOG)
        self._outbox = outbox
        self._translator = translator
        self._clock = clock
        self._dispatcher = dispatcher
        self._stats = stats
        self._view_tick = view_tick
        self._unchecked: dict[Prediction, None] = {}
        """Those with news from the server."""
        self._is_stepping = False
        self._held_calls: deque[tuple[Replica, int, bytes]] = deque()

    def own(self, entity: Replica, processed: int) -> None:
        """Start predicting an entity, whose values are the server's after a command."""
        entity.confirmed = entity.values.copy()
        entity.values[SINCE] = self._clock.tick - 1
        self.owned[entity] = Prediction(
            entity, self._clock, self._dispatcher, processed
        )
        # The authority may still hold a previous owner's values.
        self._outbox.send_properties(entity, entity.layout.owner_written)

    def disown(self, entity: Replica) -> None:
        """Stop predicting an entity, if it is predicted."""
        prediction = self.owned.pop(entity, None)
        if prediction is not None:
            entity.confirmed = entity.values
            self._unchecked.pop(prediction, None)
            self._outbox.forget(entity)

    def confirm(self, entity: Replica, processed: int) -> None:
        """Note that an entity's confirmed values are now those after a command."""
        prediction = self.owned[entity]
        prediction.processed = processed
        self._unchecked[prediction] = None

    def resume(self, entity: Replica, processed: int) -> None:
        """Go on predicting an entity whose confirmed values come from a new server."""
        self.confirm(entity, processed)
        self._outbox.send_properties(entity, entity.layout.owner_written)

    def unanswered(self, seconds: float) -> Iterator[Replica]:
        """Yield the entities that have had a step unconfirmed for longer than this."""
        clock = self._clock
        for entity, prediction in self.owned.items():
            steps = prediction.steps
            if steps and (clock.tick - steps[0].command.tick) * clock.dt > seconds:
                yield entity

    def run_inputs(self) -> None:
        """Create this tick's inputs, queue them for the server, and predict them."""
        clock, dispatcher = self._clock, self._dispatcher
        pack = self._translator.pack_inputs
        made = [
            (e, *pack(e.layout, hooks.create_inputs(dispatcher, e, clock.dt)))
            for e in list(self.owned)
            if self._translator.takes_inputs(e.layout) and e.alive
        ]
        oldest = clock.tick - 2 * clock.ticks(limits.INPUT_SECONDS)
        for prediction in self.owned.values():
            prediction.forget_before(oldest)
        # A predicted call may be lost. An empty frame after it still gets confirmed,
        # which shows that the call did not run.
        if made or any(prediction.steps for prediction in self.owned.values()):
            payloads = [(entity.id, payload) for entity, payload, _ in made]
            command = self._outbox.add_frame(self._view_tick(), payloads)
            for entity, _, inputs in made:
                self._predict(entity, Step(command, inputs))
        self._release_calls()

    def call(
        self, entity: Replica, number: int, payload: bytes, to: Recipients
    ) -> None:
        """Send an RPC that the game has called, and predict it if it has a predictor."""
        if entity.is_retired:
            raise entity.gone_error(entity.layout.procedures[number].rpc.name)
        with self._dispatcher.operation():
            if not self._clock.replaying:
                self._outbox.count_call()
                self._held_calls.append((entity, number, payload))
                # The server runs a step's calls after the step, so they wait here too.
                if not self._is_stepping:
                    self._release_calls()

    def reconcile(self) -> None:
        """Check each prediction that has news, and correct those that were wrong."""
        while self._unchecked:
            prediction = next(iter(self._unchecked))
            del self._unchecked[prediction]
            correction = prediction.reconcile(self._replay)
            if correction is not None:
                self._stats.corrections += 1
                self.corrections.append(correction)
                self._dispatcher.emit(self.corrected, correction)

    def _release_calls(self) -> None:
        while self._held_calls:
            entity, number, payload = self._held_calls.popleft()
            rpc, _, predicted = entity.layout.procedures[number]
            packed = self._translator.pack_call(entity.layout, number, payload)
            if packed is None:
                self._stats.drops["unknown RPC"] += 1
                continue
            number_there, payload, args = packed
            command = self._outbox.add_call(
                self._view_tick(), entity.id, number_there, payload, rpc.reliable
            )
            if predicted:
                self._predict(entity, Step(command._replace(rpc=number), args))

    def _predict(self, entity: Replica, step: Step) -> None:
        prediction = self.owned.get(entity)
        if prediction is None or not entity.alive:
            return
        self._is_stepping = True
        try:
            prediction.prepare()
            if entity.alive:  # A hook may have closed the client.
                self._run(entity, step)
                prediction.remember(step)
        finally:
            self._is_stepping = False

    def _replay(self, entity: Replica, step: Step) -> None:
        if not entity.alive:  # An earlier step closed the client.
            return
        # What the step did to the player's other entities has been done once already.
        others = [(e, e.values.copy()) for e in self.owned if e is not entity]
        self._run(entity, step)
        for other, values in others:
            if other.dirty:
                for slot in slots_in(other.layout.predictable):
                    other.store(slot, values[slot])

    def _run(self, entity: Replica, step: Step) -> None:
        clock, command = self._clock, step.command
        clock.input_tick = command.tick
        try:
            with clock.rewind.at(command.view, self.player):
                if command.rpc is None:
                    hooks.process_inputs(self._dispatcher, entity, step.args, clock.dt)
                else:
                    hooks.predict_rpc(self._dispatcher, entity, command.rpc, step.args)
        finally:
            clock.input_tick = None
