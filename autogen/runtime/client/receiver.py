"""Reading the server's packets.

A packet is parsed to its end before any of it takes effect. Its reliable messages come
first, because a record may be for an entity that the same packet spawns.
"""

from collections.abc import Callable

from ..errors import ProtocolError
from ..protocol import downstream, upstream
from ..protocol.packet import widen
from ..transport import Cause, Disconnect
from .adapting.handshake import BuildCheck
from .adapting.translator import Translator
from .link import ServerLink
from .recorder import ClientRecorder
from .replicas.records import ReplicaStore


class Receiver:
    """Applies a link's records, and passes its messages and calls on."""

    def __init__(
        self,
        link: ServerLink,
        translator: Translator,
        replicas: ReplicaStore,
        *,
        on_welcome: Callable[[downstream.Welcome, int, float], None],
        on_message: Callable[[downstream.Message], None],
        on_unreliable_call: Callable[[downstream.Call, int], None],
        on_neighbour: Callable[
            [downstream.Neighbour, int], None
        ] = lambda news, tick: None,
        version: int | None = None,
    ) -> None:
        """`on_welcome` gets the first welcome, its packet's tick and its time of arrival.

        `on_message` may raise ProtocolError. `version` is the game's.
        """
        self.awaits_welcome = True
        self.has_failed = False
        """Whether nothing more can be read. The link's `ending` says why."""
        self.calls_heard = 0
        """Counts the reliable RPCs, those that this build lacks included."""
        self.recorder: ClientRecorder | None = None
        self._link = link
        self._translator = translator
        self._build_check = BuildCheck(translator, version)
        self._replicas = replicas
        self._on_welcome = on_welcome
        self._on_message = on_message
        self._on_unreliable_call = on_unreliable_call
        self._on_neighbour = on_neighbour
        self._has_started = False
        self._early_tick = 0
        """The latest tick of the packets that overtook the first welcome."""

    def receive(self) -> float | None:
        """Read what waits in the link. If a newer tick came, return when the newest did."""
        link, replicas, newest_arrived = self._link, self._replicas, None
        while link.inbox and not (link.is_closed or self.has_failed):
            datagram, arrived = link.inbox.popleft()
            before = replicas.newest
            self._receive_packet(datagram, arrived)
            if replicas.newest > before:
                newest_arrived = arrived
        return newest_arrived

    def _receive_packet(self, datagram: bytes, arrived: float) -> None:
        link, endpoint, replicas = self._link, self._link.endpoint, self._replicas
        try:
            header = endpoint.inspect(datagram)
            if header is None:
                return
            sections = self._translator.read_sections(
                datagram, endpoint.incoming, link.stats.drops
            )
        except ProtocolError:
            link.stats.drops["malformed packet"] += 1
            return
        endpoint.accept(header, len(datagram), arrived)
        if self._has_started:
            replicas.newest = max(replicas.newest, widen(header.tick, replicas.newest))
        if self.recorder:
            self.recorder.note_packet(datagram, sections, endpoint.incoming)
        for segment in sections.segments:
            endpoint.incoming.add(*segment)
        try:
            while (
                sections.segments
                and not (link.is_closed or self.has_failed)
                and (data := endpoint.incoming.next_message()) is not None
            ):
                message = self._translator.read_message(data, link.stats.drops)
                self.calls_heard += data[0] == downstream.CALL
                if self.recorder:
                    self.recorder.note_message(data, message)
                if message is not None:
                    self._receive_message(message, header.tick, arrived)
        except ProtocolError as error:
            link.stats.drops["malformed message"] += 1
            self._fail(Cause.PROTOCOL, f"the server sent a malformed message: {error}")
            return
        if not self._has_started:
            early = widen(header.tick, self._early_tick or header.tick)
            self._early_tick = max(self._early_tick, early)
            return
        tick = widen(header.tick, replicas.newest)
        for run in sections.runs:
            replicas.apply_run(run, tick)
        if self.recorder:
            self.recorder.note_runs(sections.runs, tick)
        for neighbour in sections.neighbours:
            self._on_neighbour(neighbour, tick)
        for call in sections.calls:
            self._on_unreliable_call(call, tick)

    def _receive_message(
        self, message: downstream.Message, packet_tick: int, arrived: float
    ) -> None:
        if isinstance(message, downstream.Mismatch):
            self._fail(Cause.MISMATCH, self._build_check.explain(message))
        elif isinstance(message, downstream.Described):
            if self._has_started:
                raise ProtocolError("a description after the welcome")
            self._adapt(message)
        elif isinstance(message, downstream.Welcome) != self.awaits_welcome:
            raise ProtocolError("the welcome must come first, and once")
        elif isinstance(message, downstream.Welcome):
            self.awaits_welcome = False
            if (
                not self._has_started
            ):  # A later one is from another server of a cluster.
                self._start(message, widen(packet_tick, message.tick), arrived)
        else:
            self._on_message(message)

    def _adapt(self, message: downstream.Described) -> None:
        if reason := self._build_check.take(message):
            self._fail(Cause.MISMATCH, reason)
        elif message.may_adapt:
            self._link.set_limits(self._translator.server)
            self._link.endpoint.outgoing.write(upstream.Adapted().pack())

    def _start(self, welcome: downstream.Welcome, tick: int, arrived: float) -> None:
        self._has_started = True
        self._link.set_tick_rate(welcome.tick_rate)
        missed = self._early_tick and widen(self._early_tick, tick)
        self._replicas.newest, self._replicas.missed = max(tick, missed), missed
        self._on_welcome(welcome, tick, arrived)

    def _fail(self, cause: Cause, reason: str) -> None:
        self.has_failed = True
        self._link.ending = Disconnect(cause, reason)
