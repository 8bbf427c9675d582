"""A client's parts, and the order in which a tick runs them."""

from functools import partial
from typing import Any

from .. import limits
from ..catalog import Catalog
from ..events import Event
from ..protocol import downstream, upstream
from ..recording.blocks import File
from ..simulation.clock import Clock
from ..simulation.dispatcher import logger
from ..simulation.lifecycle import Removal
from ..simulation.loop import Loop
from ..simulation.state import Environment
from ..transport import Cause, Disconnect, Transport
from .adapting.translator import Translator
from .clock_sync import ClockSync
from .drawing import ClientDrawing
from .failover import Failover
from .link import HANDSHAKE_RATE, ServerLink
from .prediction.outbox import Outbox
from .prediction.parts import PredictionParts
from .prediction.predictor import Predictor
from .receiver import Receiver
from .reconnector import Reconnector
from .recorder import ClientRecorder
from .replicas.records import ReplicaStore
from .replicas.repairs import RepairRequests
from .replicas.replica import Replica
from .rpc_inbox import RpcInbox
from .spawner import Spawner

_LONGEST_HANDSHAKE_FRAME = 0.5


class ClientLoop(Loop[Replica]):
    """Builds a client's parts and runs its ticks."""

    def __init__(
        self,
        world: Any,
        catalog: Catalog,
        transport: Transport,
        token: str,
        version: int | None,
        timeout: float,
        raise_errors: bool,
        record: File | None,
    ) -> None:
        clock = Clock(HANDSHAKE_RATE)
        super().__init__(clock, ["client"], raise_errors)
        self.connected: Event[()] = Event()
        self.disconnected: Event[Disconnect] = Event()

        hello = upstream.Hello(
            catalog.hash, token, full_hash=catalog.full_hash, version=version
        )
        self.translator = translator = Translator(catalog)
        self.link = link = ServerLink(transport, catalog, clock, hello)
        dispatcher, stats = self.dispatcher, link.stats
        self.sync = sync = ClockSync(clock)
        self.outbox = Outbox(link.endpoint, translator, clock)
        self.repairs = RepairRequests(clock, stats)
        self.replicas = replicas = ReplicaStore(
            self.repairs, stats.drops, lambda *news: self.predictor.confirm(*news)
        )
        self.drawing = ClientDrawing(clock, dispatcher, replicas, sync.view_tick)
        environment = Environment(
            world=world,
            clock=clock,
            changes=self.changes,
            history_length=lambda layout: limits.REWIND_TICKS + 2,
            send_rpc=lambda *call: self.predictor.call(*call),
            drawn_values=self.drawing.values,
            when_drawn=self.drawing.when_drawn,
        )
        self.prediction = prediction = PredictionParts(
            environment,
            self.lifecycle,
            dispatcher,
            self.outbox,
            translator,
            stats,
            sync.view_tick,
        )
        self.predictor: Predictor = prediction.predictor
        self.spawner = Spawner(
            environment,
            dispatcher,
            self.lifecycle,
            replicas,
            self.entities,
            prediction,
            self.owner_changed,
        )
        self.rpcs = RpcInbox(
            replicas.by_id, clock, dispatcher, stats.drops, self._settle
        )
        self.receiver = Receiver(
            link,
            translator,
            replicas,
            on_welcome=self._start,
            on_message=self._route,
            on_unreliable_call=self.rpcs.park,
            on_neighbour=partial(prediction.neighbours.take, replicas.by_id),
            version=version,
        )
        self.reconnector = Reconnector(link, clock, dispatcher)
        self.failover: Failover | None = None
        self._world = world
        """The loop closes through this, since a game's subclass may override `close`."""
        self._timeout = timeout
        if record is not None:
            recorder = self.receiver.recorder = ClientRecorder(
                record, self, translator, stats, prediction.predictions, sync.view_tick
            )
            self.rpcs.on_run = recorder.note_call
            prediction.reconciler.corrected.connect(recorder.note_correction)

    @property
    def is_admitted(self) -> bool:
        """Whether a server has welcomed this client."""
        return self.prediction.stepper.player is not None

    def advance(self, dt: float) -> None:
        """Read the network, run the ticks that fall due in `dt` seconds, and send."""
        link, dispatcher, timeout = self.link, self.dispatcher, self._timeout
        link.poll()
        if self.reconnector.ticket:
            self._reconnect()
        if self.failover and not dispatcher.is_closed:
            self._follow_cluster(self.failover)
        if self.is_admitted:
            elapsed = self.sync.advance(dt)
            for _ in range(self.clock.advance(elapsed, limits.CLIENT_CATCH_UP_SECONDS)):
                if not dispatcher.is_closed:
                    self._tick()
            self.sync.wait_for_state(self.replicas.newest)
        else:
            self._handshake(dt)
        search = self.failover.timeout if self.failover else 0.0
        is_unknown = self.failover is not None and self.failover.is_unknown
        link.check_silence(max(timeout, search, self.reconnector.timeout), is_unknown)
        if link.ending is not None and not dispatcher.is_closed:
            self._receive()
            self._world.close()
        if not dispatcher.is_closed:
            link.transport.flush()

    def shut_down(self) -> None:
        """Leave the server, remove every entity and release the transport."""
        link = self.link
        link.is_closed = True
        by_choice = link.ending is None
        ending = link.ending = link.ending or Disconnect(
            Cause.CLOSED, "the player left"
        )
        if self.failover:
            self.failover.stop(ending)
        self.reconnector.forget(ending)
        self.predictor.release_calls()
        if by_choice and self.is_admitted and link.peer is not None:
            link.begin_packet()
            self.outbox.fill()
            link.endpoint.finish()
            link.send_last()
        link.hang_up(ending)
        if not (by_choice or self.disconnected.callbacks):
            logger().warning("disconnected: %s", ending)
        self._stop_recording()
        self.prediction.replies.close()
        for entity in list(self.entities.by_id.values()):
            if entity.alive:
                self.spawner.remove(entity, Removal.DISCONNECTED)
        self.dispatcher.emit(self.disconnected, ending)

    def _handshake(self, dt: float) -> None:
        link = self.link
        due = self.clock.advance(dt, 0.0)
        # A handshake takes several frames. A long frame, as after loading a level, is
        # not the server's fault, so it does not count as silence.
        link.endpoint.last_heard += max(dt - _LONGEST_HANDSHAKE_FRAME, 0.0)
        self._receive()
        self._end_tick(
            link.peer is not None and bool(due or not link.stats.packets_sent)
        )

    def _tick(self) -> None:
        self.clock.begin_tick()
        self._receive()
        self.sync.observe_staleness(self.replicas.newest)
        # Inputs made while away would be dropped, and their prediction undone.
        is_away = self.reconnector.is_interrupted
        self.prediction.replies.pass_time(0.0 if is_away else self.clock.dt)
        self.prediction.run_inputs(self.is_paused or is_away)
        self.run_game()
        self._end_tick(should_send=True)

    def _receive(self) -> None:
        arrived = self.receiver.receive()
        if self.receiver.has_failed:
            self._world.close()
        if arrived is not None:
            self.sync.observe(self.replicas.newest, arrived, self.link.stats.round_trip)
        self.rpcs.run_parked()
        self.spawner.drop_inherited()
        self.prediction.neighbours.expire(self.replicas.newest)
        self.prediction.spawns.expire()
        self._settle()

    def _settle(self) -> None:
        """Finish applying what has arrived, before any of the game's code reads it."""
        self.prediction.reconcile()
        self.change_events.announce_updates()

    def _end_tick(self, should_send: bool) -> None:
        self.proximity.end_tick()
        changed = self.changes.close()
        for entity in [entity for entity in changed if entity.dirty]:
            if entity.is_owned:
                written = entity.dirty & entity.layout.owner_written
                self.outbox.send_properties(entity, written)
            entity.mark_clean()
        self.clock.close_tick()
        if should_send and not self.dispatcher.is_closed:
            self._send()
        if recorder := self.receiver.recorder:
            recorder.write_tick(self.is_paused)
            if not recorder.is_open:
                self._stop_recording()
        self.change_events.announce(changed)

    def _stop_recording(self) -> None:
        if self.receiver.recorder:
            self.receiver.recorder.close(self.is_paused)
        self.receiver.recorder = self.rpcs.on_run = None

    def _send(self) -> None:
        # The server says nothing about an entity for which it got no command, so ask.
        for entity in self.predictor.unanswered(2 * self.repairs.retry_seconds):
            self.repairs.want(entity, entity.held + 1)
        self.link.begin_packet(self.repairs.due())
        self.outbox.fill()
        self.link.finish_packet()

    def _start(self, welcome: downstream.Welcome, tick: int, arrived: float) -> None:
        self.sync.start(welcome.tick_rate, tick, arrived, self.link.stats.round_trip)
        self.prediction.stepper.player = welcome.connection
        if self.receiver.recorder:
            self.receiver.recorder.start(welcome.connection)
        self.dispatcher.emit(self.connected)

    def _route(self, message: downstream.Message) -> None:
        if isinstance(message, downstream.Call):
            self.rpcs.run(self.replicas.subject_of(message), message)
        elif isinstance(message, downstream.Roster | downstream.Move):
            self._take_directions(message)
        elif isinstance(message, downstream.EntityMessage):
            self.spawner.apply(message)
        elif isinstance(message, downstream.Replied):
            self._settle()
            self.prediction.replies.take(message)
        elif isinstance(message, downstream.Origin):
            self.spawner.origin = message
        elif isinstance(message, downstream.Ticket):
            self.reconnector.take(message, self.prediction.stepper.player or 0)
        elif isinstance(message, downstream.Settled):
            self.prediction.spawns.expire(message.serial)
        elif isinstance(message, downstream.Lost):
            self.link.stats.drops["RPC lost in a failure"] += message.calls
            logger().warning("a server's failure has lost %d RPCs", message.calls)
        elif isinstance(message, downstream.FarRate):
            ticks = max(message.ticks, 1)
            self.sync.ticks_between_states = self.replicas.ticks_between_states = ticks
            self.replicas.on_overdue = self.prediction.timelines.catch_up
        elif isinstance(message, downstream.Paused):
            self.is_paused = self.prediction.reconciler.is_paused = message.is_paused

    def _take_directions(self, message: downstream.Roster | downstream.Move) -> None:
        link, dial = self.link, getattr(self.link.transport, "redial", None)
        if isinstance(message, downstream.Move):
            self.reconnector.forget()
        if self.failover:
            self.failover.take(message)
        elif isinstance(message, downstream.Move):
            reason = "the player was handed over, and this transport cannot redial"
            link.ending = Disconnect(Cause.MOVED, reason)
        elif dial is not None:
            self.failover = Failover(
                link, self.translator, self.clock, dial, self._progress, message
            )

    def _progress(self, processed: int) -> upstream.Progress:
        made, heard = self.outbox.calls_up_to(processed), self.receiver.calls_heard
        return upstream.Progress(made, heard, self.replicas.newest)

    def _reconnect(self) -> None:
        if refusal := self.reconnector.update():
            self.reconnector.forget()
            # In a cluster, another server may have the player by now.
            if not self.failover or refusal.cause is Cause.KICKED:
                self.link.ending = refusal

    def _follow_cluster(self, failover: Failover) -> None:
        processed = failover.update(self.outbox.serial)
        if processed is not None:
            self.receiver.awaits_welcome = True
            self.outbox.restart(self.link.endpoint, processed)
            self.spawner.change_server()
            self.translator.change_server()
            self.rpcs.clear()
            self.reconnector.forget()
            self.reconnector.finish()
