"""The world that a player sees."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from .. import lifecycle, limits
from ..clock import Clock
from ..component import Recipients
from ..entity import Entity
from ..errors import ProtocolError
from ..events import Event
from ..history import values_at
from ..layout import Layout
from ..prefab import Prefab
from ..protocol import downstream, upstream
from ..protocol.endpoint import Endpoint
from ..protocol.packet import widen
from ..roles import AUTONOMOUS_BIT
from ..stats import ConnectionStats, Correction
from ..transport import (
    Cause,
    Closed,
    Disconnect,
    Opened,
    Received,
    Transport,
    require_transport,
)
from ..world import Removal, World, logger
from .follower import Follower
from .outbox import Outbox
from .predictor import Predictor
from .replicas import Replicas
from .sync import Sync

# Half of what a server takes from one client, whatever the tick rate.
_BYTES_PER_TICK = limits.PACKETS_PER_TICK // 2 * limits.MAX_DATAGRAM
_HANDSHAKE_RATE = 30
_LONGEST_HANDSHAKE_FRAME = 0.5


class Client(World):
    """A player's connection to a server. It connects as `update` is called.

    `token` goes to the server's accept hook. The tick rate is the server's.
    """

    def __init__(
        self,
        prefabs: Iterable[Prefab],
        transport: Transport,
        *,
        token: str = "",
        context: Any = None,
        timeout: float = 10.0,
        raise_errors: bool = False,
    ) -> None:
        if not timeout > 0:
            raise ValueError(
                f"timeout must be a number of seconds above 0, not {timeout!r}"
            )
        require_transport(transport, "connect(join_string)")
        super().__init__(prefabs, Clock(_HANDSHAKE_RATE), context, raise_errors)
        self.connected: Event[()] = Event()
        self.disconnected: Event[Disconnect] = Event()
        """Fires once, also if the connection never came about."""
        self.corrected: Event[Correction] = Event()
        self.stats = ConnectionStats()

        self._transport = transport
        self._timeout = timeout
        self._peer: int | None = None
        self._inbox: deque[tuple[bytes, float]] = deque(
            maxlen=limits.MAX_BUFFERED_PACKETS
        )
        self._ending: Disconnect | None = None
        self._corrections: deque[Correction] = deque(maxlen=limits.CORRECTION_LOG)
        self._endpoint = self._new_endpoint(
            self._send_datagram, self.stats, self._hello(token)
        )
        self._awaits_welcome = True
        self._follower: Follower | None = None
        self._outbox = Outbox(self._endpoint, self._clock)
        self._predictor = Predictor(self)
        self._replicas = Replicas(self)
        self._sync: Sync | None = None
        self._lockstep = False
        """Makes ticks follow `update` exactly, for tests. Only `time` is then steered."""
        self._lead = 0.0
        self._early_tick = 0
        """The latest tick of the packets that overtook the welcome."""

    @property
    def is_server(self) -> bool:
        return False

    @property
    def is_connected(self) -> bool:
        return self._sync is not None and not self._closed

    @property
    def ended(self) -> Disconnect | None:
        """How the connection ended or failed, once it has."""
        return self._ending if self._closed else None

    @property
    def time(self) -> float:
        clock = self._clock
        return (clock.tick + clock.fraction) * clock.dt + self._lead

    @property
    def view_time(self) -> float:
        return self._view_tick * self._clock.dt

    @property
    def owned(self) -> tuple[Entity, ...]:
        return tuple(self._predictor.owned)

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """The latest wrong predictions, oldest first, each with the values that differed."""
        return tuple(self._corrections)

    @property
    def _view_tick(self) -> float:
        clock, delay = self._clock, self._sync.delay if self._sync else 0.0
        return clock.tick + clock.fraction + (self._lead - delay) / clock.dt

    def _hello(self, token: str) -> upstream.Hello:
        return upstream.Hello(
            self._catalog.hash, upstream.TOKEN.checked(token, "token")
        )

    def _new_endpoint(
        self,
        send: Callable[[bytes], None],
        stats: ConnectionStats,
        hello: upstream.Hello,
    ) -> Endpoint[list[int]]:
        endpoint: Endpoint[list[int]] = Endpoint(
            send,
            stats,
            bytes_per_second=_BYTES_PER_TICK * _HANDSHAKE_RATE,
            largest_message=self._catalog.largest_from_server
            + limits.MAX_BACKLOG_BYTES,
            now=self._clock.now,
        )
        endpoint.outgoing.write(hello.pack())
        return endpoint

    # The tick.

    def _advance(self, dt: float) -> None:
        clock = self._clock
        self._poll()
        if self._follower:
            self._follower.update()
        if self._sync is None:
            self._handshake(dt)
        else:
            elapsed = self._sync.advance(dt, clock.now, self.time)
            if self._lockstep:
                self._lead += elapsed - dt
                elapsed = dt
            for _ in range(clock.advance(elapsed, limits.CLIENT_CATCH_UP_SECONDS)):
                if not self._closed:
                    self._tick(self._sync)
        if self._ending is None and not self._inbox:
            self._ending = self._silence()
        if self._ending is not None and not self._closed:
            self._receive()
            self.close()
        if not self._closed:
            self._transport.flush()

    def _silence(self) -> Disconnect | None:
        limit = max(self._timeout, self._follower.timeout if self._follower else 0)
        if self._clock.now - self._endpoint.last_heard <= limit:
            return None
        if self._peer is None:
            return Disconnect(Cause.UNREACHABLE, f"no server answered in {limit:g} s")
        return Disconnect(Cause.TIMED_OUT, f"the server was silent for {limit:g} s")

    def _handshake(self, dt: float) -> None:
        due = self._clock.advance(dt, 0.0)
        # A handshake takes several frames, so a long one, as after loading, is no silence.
        self._endpoint.last_heard += max(dt - _LONGEST_HANDSHAKE_FRAME, 0.0)
        self._receive()
        if self._peer is not None and (due or not self.stats.packets_sent):
            self._send()
        self._notices.announce_all()

    def _tick(self, sync: Sync) -> None:
        self._clock.begin_tick()
        self._receive()
        sync.observe_staleness(self.time - self._replicas.newest * self.dt)
        self._predictor.run_inputs()
        self._simulate()
        self._send()
        self._notices.announce_all()

    def _poll(self) -> None:
        for event in self._transport.poll():
            if type(event) is Received:
                self._inbox.append((event.datagram, self._clock.now - event.waited))
            elif isinstance(event, Opened):
                self._peer = event.peer
            elif isinstance(event, Closed):
                self._ending = self._ending or event.disconnect

    def _receive(self) -> None:
        replicas = self._replicas
        newest, newest_arrived = replicas.newest, 0.0
        while self._inbox and not self._closed:
            datagram, arrived = self._inbox.popleft()
            before = replicas.newest
            self._receive_packet(datagram, arrived)
            if replicas.newest > before:
                newest_arrived = arrived
        if self._sync and replicas.newest > newest:
            self._sync.observe(
                replicas.newest * self.dt, newest_arrived, self.stats.round_trip
            )
        replicas.run_parked()
        replicas.drop_inherited()
        self._predictor.reconcile()

    def _receive_packet(self, datagram: bytes, arrived: float) -> None:
        endpoint, replicas = self._endpoint, self._replicas
        try:
            header = endpoint.inspect(datagram)
            if header is None:
                return
            sections = downstream.read_sections(
                datagram, self._catalog, endpoint.incoming, self.is_server
            )
        except ProtocolError:
            self.stats.drops["malformed packet"] += 1
            return
        endpoint.accept(header, len(datagram), arrived)
        if self._sync is not None:
            replicas.newest = max(replicas.newest, widen(header.tick, replicas.newest))
        for segment in sections.segments:
            endpoint.incoming.add(*segment)
        try:
            while (
                sections.segments
                and not self._closed
                and (data := endpoint.incoming.next_message()) is not None
            ):
                self._receive_message(
                    downstream.read_message(data, self._catalog, self.is_server),
                    header.tick,
                    arrived,
                )
        except ProtocolError as error:
            self.stats.drops["malformed message"] += 1
            self._ending = Disconnect(
                Cause.PROTOCOL, f"the server sent a malformed message: {error}"
            )
            self.close()
        if self._sync is None:
            early = widen(header.tick, self._early_tick or header.tick)
            self._early_tick = max(self._early_tick, early)
            return
        tick = widen(header.tick, replicas.newest)
        for run in sections.runs:
            replicas.apply_run(run, tick)
        for call in sections.calls:
            replicas.park(call, tick)

    def _receive_message(
        self, message: downstream.Message, packet_tick: int, arrived: float
    ) -> None:
        if isinstance(message, downstream.Mismatch):
            names = self._catalog.differences(message.manifest)
            reason = f"the definitions differ ({names}): generate both sides from the same files"
            self._ending = Disconnect(Cause.MISMATCH, reason)
            self.close()
        elif isinstance(message, downstream.Welcome) != self._awaits_welcome:
            raise ProtocolError("the welcome must come first, and once")
        elif isinstance(message, downstream.Welcome):
            self._awaits_welcome = False
            if self._sync is None:
                self._welcome(message, widen(packet_tick, message.tick), arrived)
        elif isinstance(message, downstream.Roster | downstream.Move):
            self._follow(message)
        elif not isinstance(message, downstream.Peer):
            self._replicas.apply_message(message)

    def _follow(self, message: downstream.Roster | downstream.Move) -> None:
        dial = getattr(self._transport, "redial", None)
        if self._follower:
            self._follower.take(message)
        elif isinstance(message, downstream.Move):
            reason = "the player was handed over, and this transport cannot redial"
            self._ending = Disconnect(Cause.MOVED, reason)
        elif dial is not None:
            self._follower = Follower(self, dial, message)

    def _welcome(self, welcome: downstream.Welcome, tick: int, arrived: float) -> None:
        clock = self._clock
        clock.dt = 1 / welcome.tick_rate
        budget = self._endpoint.budget
        budget.limit = budget.rate = _BYTES_PER_TICK * welcome.tick_rate
        self._sync = Sync(clock.dt, tick * clock.dt, arrived, self.stats.round_trip)
        clock.tick, clock.fraction = (
            round(self._sync.server_time(clock.now) / clock.dt),
            0.0,
        )
        clock.close_tick()
        self._replicas.start(tick, self._early_tick and widen(self._early_tick, tick))
        self._player = welcome.connection
        self.emit(self.connected)

    def _send(self) -> None:
        clock, endpoint, outbox = self._clock, self._endpoint, self._outbox
        if self._proximity:
            self._proximity.end_tick()
        for entity in self._changed:
            written = entity._dirty & entity._layout.owner_written
            if written and entity in self._predictor.owned:
                outbox.writes[entity] = outbox.writes.get(entity, 0) | written
            entity._seal()
        self._changed.clear()
        clock.close_tick()
        if self._closed:
            return
        endpoint.begin(clock.tick, clock.now, clock.dt)
        if reports := self._replicas.reports():
            endpoint.add(upstream.pack_reports_section(reports))
        outbox.fill()
        endpoint.finish()
        stream = endpoint.outgoing
        if (
            stream.written - stream.delivered
            > limits.MAX_BACKLOG_BYTES + self._catalog.largest_from_client
        ):
            self._ending = Disconnect(
                Cause.OVERLOADED, "this client sends more than its link carries"
            )

    def _send_datagram(self, datagram: bytes) -> None:
        if self._peer is not None:
            self._transport.send(self._peer, datagram)

    def _shut_down(self) -> None:
        if self._follower:
            self._follower.stop()
        by_choice = self._ending is None
        ending = self._ending = self._ending or Disconnect(
            Cause.CLOSED, "the player left"
        )
        if self._peer is not None:
            if by_choice and self._sync is not None:
                self._send_last_calls()
            reason = ending.reason[: limits.MAX_REASON_LENGTH]
            self._transport.disconnect(self._peer, Disconnect(ending.cause, reason))
        self._transport.close()
        if not (by_choice or self.disconnected.callbacks):
            logger().warning("disconnected: %s", ending)
        for entity in list(self._by_id.values()):
            if entity._alive:
                self._replicas.remove(entity, Removal.DISCONNECTED)
        self.emit(self.disconnected, ending)

    def _send_last_calls(self) -> None:
        """Give what was called just before leaving one chance to arrive."""
        self._endpoint.begin(self.tick, self._clock.now, self.dt)
        self._outbox.fill()
        self._endpoint.finish()
        self._transport.flush()

    # A cluster's feed replaces these three, to keep copies without components.

    def _construct(self, entity: Entity) -> None:
        lifecycle.construct(entity)

    def _activate(self, entity: Entity) -> None:
        lifecycle.activate(entity)

    def _deactivate(self, entity: Entity, reason: Removal) -> None:
        lifecycle.deactivate(entity, reason)

    # For components.

    def _call(
        self, entity: Entity, number: int, payload: bytes, to: Recipients
    ) -> None:
        if entity._retired:
            raise entity._gone_error(entity._layout.procedures[number].rpc.name)
        with self._operation():
            self._predictor.call(entity, number, payload)

    def _known_tick(self, entity: Entity) -> int:
        is_predicted = entity._roles & AUTONOMOUS_BIT
        return self.tick if is_predicted else self._replicas.newest

    def _drawn_tick(self, entity: Entity) -> float:
        is_predicted = entity._roles & AUTONOMOUS_BIT
        return super()._drawn_tick(entity) if is_predicted else self._view_tick

    def _drawn_values(self, entity: Entity, slots: list[int]) -> list[Any]:
        if not entity._roles & AUTONOMOUS_BIT:
            return values_at(entity, slots, self._view_tick)
        prediction = self._predictor.owned.get(entity)
        if prediction is None:  # It has been removed.
            return super()._drawn_values(entity, slots)
        return prediction.drawn(slots)

    def _history_length(self, layout: Layout) -> int:
        return limits.REWIND_TICKS + 2
