"""An admitted peer on the network: what it sends goes in here, and its view goes out."""

from collections.abc import Callable, Mapping
from functools import partial

from ... import limits
from ...errors import ProtocolError
from ...prefabs.values import slots_in
from ...protocol import upstream
from ...protocol.fields import merged, read_fields, read_mask
from ...simulation.dispatcher import Dispatcher
from ...transport import Cause, Disconnect
from ...wire import Reader
from ..network.link import Link
from ..replication.entity import ServerEntity
from ..replication.scheduler import Scheduler
from ..replication.view import ClientView
from .connection import Player
from .input_queue import InputQueue


class RemoteClient:
    """Joins a player's link to their input queue, their view and their scheduler."""

    def __init__(
        self,
        player: Player,
        link: Link,
        view: ClientView,
        inputs: InputQueue,
        scheduler: Scheduler,
        entities: Mapping[int, ServerEntity],
    ) -> None:
        self.player = player
        self.link = link
        self.view = view
        self.inputs = inputs
        self.is_new: Callable[[int], bool] = inputs.is_new
        self.scheduler = scheduler
        self.is_attached = True
        """False once the player has left. The link may still deliver its last messages."""
        self.has_last_calls = False
        """Whether a goodbye has begun, which sends it what is waiting."""
        self._entities = entities
        self._writes = 0

    def update_view(self, dispatcher: Dispatcher) -> None:
        """Follow the player's position, and ask the game's filter what to hide."""
        ask = self.player.facade.filter
        self.view.look(None if ask is None else partial(_passes, ask, dispatcher))

    def fill(self) -> None:
        """Add this tick's sections to the link's endpoint."""
        if self.is_attached:
            self.link.endpoint.budget.limit = self.player.bytes_per_second
            self.scheduler.fill()
        else:
            self.link.endpoint.add_reliable()

    def queue_reliable(self) -> None:
        """Write this tick's reliable messages and drop the rest, while the peer is away."""
        if self.is_attached:
            self.view.send_reliable_only()
            self.scheduler.urgent.clear()

    def has_waiting_calls(self) -> bool:
        """Return whether any of the peer's reliable RPCs have yet to run."""
        return self.is_attached and self.inputs.has_reliable_calls

    def receive_sections(self, sections: upstream.Sections) -> None:
        """Take a packet's commands and requests for repair."""
        for command in sections.commands:
            self.inputs.add(command)
        if sections.expired:
            self.inputs.expire(sections.expired)
        if sections.corrections > self.link.stats.corrections:
            self.link.stats.corrections = sections.corrections
        for id, held in sections.reports:
            entity = self._entities.get(id)
            if entity is not None:
                self.view.mark_stale(entity, min(held, self.link.clock.tick - 1))

    def receive_message(self, message: upstream.PlayerMessage) -> Disconnect | None:
        """Take a reliable message. Return why the connection must end, if it must."""
        if isinstance(message, upstream.Write):
            self._write_properties(message)
        elif isinstance(message, upstream.AwaitSpawns):
            self.view.await_spawns(message.serial)
        elif not self.inputs.add_reliable(message):
            self.link.stats.drops["command over the limit"] += 1
            return Disconnect(
                Cause.OVERLOADED,
                f"more than {limits.CALLS_PER_TICK} RPCs a tick were sent for too long",
            )
        return None

    def needless_writes(self) -> int:
        """Return how many writes came in this tick beyond one for each owned entity."""
        writes, self._writes = self._writes, 0
        return writes and max(writes - len(self.player.owned), 0)

    def _write_properties(self, write: upstream.Write) -> None:
        self._writes += 1
        entity, link = self._entities.get(write.id), self.link
        if entity is None or not entity.obeys(self.player.id):
            link.stats.drops["not the owner"] += 1
            return
        layout, reader = entity.layout, Reader(write.state)
        try:
            mask = read_mask(reader, layout, layout.owner_written)
            fields = read_fields(reader, layout, mask)
            values = merged(entity.values, mask, fields)
            reader.finish()
        except ProtocolError:
            link.stats.drops["invalid value"] += 1
            return
        if link.meter.running:
            link.meter.count_values(layout, zip(slots_in(mask), fields, strict=True))
        entity.begin_update(slot for slot, _ in values)
        for slot, value in values:
            entity.copy_in(slot, value)


def _passes(
    ask: Callable[..., bool], dispatcher: Dispatcher, entity: ServerEntity
) -> bool:
    try:
        return bool(ask(entity.facade))
    except Exception as error:
        dispatcher.report(error)
        return False
