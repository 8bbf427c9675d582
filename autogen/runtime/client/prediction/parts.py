"""The parts of a client's prediction, joined together."""

from collections.abc import Callable

from ...simulation.dispatcher import Dispatcher
from ...simulation.lifecycle import Lifecycle
from ...simulation.state import Environment
from ...stats import ConnectionStats
from ..adapting.translator import Translator
from ..replicas.replica import Replica
from .neighbours import Neighbours
from .outbox import Outbox
from .prediction import Prediction
from .predictor import Predictor
from .reconciler import Reconciler
from .replies import AwaitedReplies
from .spawns import PredictedSpawns
from .stepper import Stepper
from .timelines import Timelines


class PredictionParts:
    """Builds the parts, which share one table of all that is predicted."""

    def __init__(
        self,
        environment: Environment,
        lifecycle: Lifecycle,
        dispatcher: Dispatcher,
        outbox: Outbox,
        translator: Translator,
        stats: ConnectionStats,
        view_tick: Callable[[], float],
    ) -> None:
        clock = environment.clock
        predictions: dict[Replica, Prediction] = {}
        self.predictions = predictions
        self.timelines = Timelines(clock, environment.changes, view_tick)
        self.spawns = PredictedSpawns(environment, lifecycle, dispatcher, outbox)
        self.stepper = stepper = Stepper(
            predictions, clock, dispatcher, self.spawns.step
        )
        self.reconciler = reconciler = Reconciler(
            predictions, stepper, clock, dispatcher, stats, view_tick
        )
        self.neighbours = Neighbours(
            predictions, reconciler, self.timelines, lifecycle, clock, dispatcher
        )
        self.replies = AwaitedReplies(dispatcher)
        self.predictor = Predictor(
            predictions,
            stepper,
            reconciler,
            outbox,
            self.replies,
            translator,
            clock,
            dispatcher,
            stats,
            view_tick,
        )

    def reconcile(self) -> None:
        """Check each prediction that has news, and correct those that were wrong."""
        self.spawns.begin_replay()
        self.reconciler.reconcile(self.neighbours.entering)
        self.neighbours.finish_entering()

    def run_inputs(self, is_paused: bool) -> None:
        """Make and predict this tick's inputs."""
        needs_frame = bool(self.neighbours or self.spawns)
        self.predictor.run_inputs(is_paused, needs_frame)
