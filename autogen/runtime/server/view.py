"""Which entities one client has, and the reliable messages that keep it so.

Spawns, removals, changes of owner and reliable RPCs share one ordered channel, so a
client never hears of an entity that it lacks. `known` holds the tick of the last state
sent there: whatever else is lost, the client will have that much by the time it reads
the next message. An RPC is preceded by all that changed since, which is how its
handler is sure to see the state of its tick.

Unreliable records overtake that channel. That is harmless, except across a removal or
a gain of ownership, where a newer record would be followed by an older whole state.
So such an entity is `waiting`: it gets no records until the message has arrived.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..layout import slots_in
from ..protocol import downstream
from ..protocol.fields import pack_fields, pack_state
from ..protocol.packet import MAX_BODY
from ..roles import Role
from ..wire import varint
from ..world import Removal
from .calls import OutgoingCall
from .hosted import Hosted
from .interest import Cell, Interest, Point

if TYPE_CHECKING:
    from .link import ClientLink

# How far an entity is, in metres, when it gets half the priority of one at hand.
_HALF_PRIORITY_DISTANCE = 20.0
_MOST_EYES_FOR_PRIORITY = 4


class View:
    def __init__(self, link: ClientLink, interest: Interest) -> None:
        self._link = link
        self.connection = link.connection
        self.id = link.connection.id
        self._clock = link.clock
        self._interest = interest
        self._eyes: list[Point] = []
        self.cells: dict[Cell, None] = {}

        self.known: dict[Hosted, int] = {}
        self.owned: dict[Hosted, None] = {}
        """Those that the client has been told are its own."""
        self.hidden: dict[Hosted, None] = {}
        self.entering: dict[Hosted, None] = {}
        """Wanted, and waiting for room in the budget."""
        self.waiting: dict[Hosted, int] = {}
        """With the point in the reliable channel that must be delivered first."""
        self.stale: dict[Hosted, int] = {}
        """With the tick since which the client may lack changes."""

        # This tick's work.
        self.review: dict[Hosted, None] = {}
        self.reowned: dict[Hosted, None] = {}
        self.parting: dict[Hosted, list[Any]] = {}
        """Values as they were when this client stopped being the owner."""
        self.calls: list[OutgoingCall] = []
        self.unreliable: list[bytes] = []
        interest.watch(self, ())

    def mark_stale(self, entity: Hosted, since: int) -> None:
        if entity in self.known and since < self.stale.get(entity, math.inf):
            self.stale[entity] = since

    def audience(self, entity: Hosted) -> int:
        layout = entity._layout
        return layout.private if entity in self.owned else layout.public

    def look(self, passes: Callable[[Hosted], bool] | None) -> None:
        """Follow the client's entities and viewpoint, and ask its filter again."""
        interest = self._interest
        if interest.radius is not None:
            eyes = self._current_eyes()
            if interest.has_moved(self._eyes, eyes):
                self._eyes = eyes
                interest.watch(self, eyes)
        if passes is not None or self.hidden:
            hidden = {
                entity: None
                for cell in self.cells
                for entity in cell.entities
                if passes is not None and not (self._is_own(entity) or passes(entity))
            }
            for entity in (*hidden, *self.hidden):
                if (entity in hidden) != (entity in self.hidden):
                    self.review[entity] = None
            self.hidden = hidden

    def _is_own(self, entity: Hosted) -> bool:
        """Whether an entity is the player's, or is attached to one that is."""
        return entity._owner == self.id or (
            entity._parent is not None
            and any(each._owner == self.id for each in self._interest.ancestors(entity))
        )

    def _current_eyes(self) -> list[Point]:
        eyes = [
            eye
            for eye in map(self._interest.ground_position, self.connection._owned)
            if eye
        ]
        viewpoint = self.connection.viewpoint
        return eyes if viewpoint is None else [viewpoint[:2], *eyes]

    def importance(self) -> Callable[[Hosted], float]:
        """Return what weighs entities against each other when bytes are short."""
        eyes = self._current_eyes()[:_MOST_EYES_FOR_PRIORITY]

        def weight(entity: Hosted) -> float:
            position = self._interest.ground_position(entity)
            if position is None or not eyes:
                return entity._priority
            distance = min([math.dist(eye, position) for eye in eyes])
            # The floor keeps a very distant entity from waiting for ever.
            return entity._priority * max(
                0.02, 1 / (1 + distance / _HALF_PRIORITY_DISTANCE)
            )

        return weight

    def restructure(self) -> None:
        """Send this tick's gains, then its RPCs, then its losses."""
        if self.waiting:
            self._release_waiting()
        if not (self.review or self.calls):
            return
        arrivals = [entity for entity in self.review if self._gain(entity)]
        if len(arrivals) > 16:
            arrivals.sort(key=self.importance(), reverse=True)
        self.entering.update(dict.fromkeys(arrivals))
        for call in self.calls:
            self._deliver(call)
        for entity in self.review:
            if entity in self.known:
                self._lose(entity)
        for work in (self.review, self.reowned, self.parting, self.calls):
            work.clear()

    def admit(self, room: float) -> None:
        """Spawn entities that are entering, until `room` bytes are queued."""
        stream = self._link.endpoint.outgoing
        for entity in list(self.entering):
            if stream.unsent >= room:
                break
            self._spawn(entity)

    def update(self, entity: Hosted) -> None:
        """Send reliably all that has changed since the last such message."""
        audience = self.audience(entity)
        changes = entity._changes_since(self.known[entity], audience)
        values, elements = entity._values, changes.elements
        if entity in self.owned and entity._owner != self.id:
            values, elements = self._as_last_owned(entity), {}
        state = varint(changes.mask) + pack_fields(
            entity._layout, values, changes.mask, elements
        )
        self._send_state(downstream.UPDATE, entity, state)

    def _as_last_owned(self, entity: Hosted) -> list[Any]:
        """Return values without what was written for the next owner's eyes."""
        values = self.parting[entity]
        if self._wants(entity):
            for slot in slots_in(entity._layout.public):
                values[slot] = entity._values[slot]
        return values

    def _wants(self, entity: Hosted) -> bool:
        return entity._owner == self.id or (
            entity._cell in self.cells and entity not in self.hidden
        )

    def _gain(self, entity: Hosted) -> bool:
        """Tell the client of an entity that is now its own. Return whether one is arriving."""
        wanted, mine = self._wants(entity), entity._owner == self.id
        if entity not in self.known:
            if not (wanted and entity._alive):
                self.entering.pop(entity, None)
            elif mine:
                self._spawn(entity)
            else:
                return True
        elif entity not in self.owned:
            if mine:
                self._send_whole(downstream.HANDOVER, entity)
                self._wait_for_delivery(entity)
            elif wanted and entity in self.reowned:
                self._link.write(downstream.Owner(entity.id, entity._owner).pack())
        return False

    def _lose(self, entity: Hosted) -> None:
        reason = Removal.OUT_OF_INTEREST
        if self._wants(entity):
            if entity in self.owned and entity._owner != self.id:
                self._send_whole(downstream.HANDOVER, entity)
            if entity._alive:
                return
            self._catch_up(entity)
            reason = Removal.DESPAWNED
        self._link.write(downstream.Remove(entity.id, reason).pack())
        del self.known[entity]
        self.owned.pop(entity, None)
        self.stale.pop(entity, None)
        if entity._alive:
            self._wait_for_delivery(entity)

    def _deliver(self, call: OutgoingCall) -> None:
        entity = call.entity
        rpc = entity._layout.procedures[call.number].rpc
        wanted = self._wants(entity)
        if wanted and entity not in self.known:
            self._spawn(entity)
        if not (entity in self.owned if rpc.handle_on is Role.AUTONOMOUS else wanted):
            return
        address = entity.id, entity._number, call.number, call.payload
        if not rpc.reliable:
            # The age is one more than in a record, since this tick's state may be needed.
            needs = entity._last_change(self.audience(entity))
            age = self._clock.tick - needs + 1 if needs else 0
            section = downstream.pack_call_section(*address, age)
            # A removal would overtake it, and a packet may not hold it.
            if entity._alive and len(section) <= MAX_BODY:
                self.unreliable.append(section)
                return
        self._catch_up(entity)
        self._link.write(downstream.pack_call_message(*address))

    def _catch_up(self, entity: Hosted) -> None:
        if entity._last_change(self.audience(entity)) > self.known[entity]:
            self.update(entity)

    def _spawn(self, entity: Hosted) -> None:
        self.entering.pop(entity, None)
        self._send_whole(downstream.SPAWN, entity)

    def _send_whole(self, kind: int, entity: Hosted) -> None:
        if entity._owner == self.id:
            self.owned[entity] = None
        else:
            self.owned.pop(entity, None)
        state = pack_state(entity._layout, entity._values, self.audience(entity))
        self._send_state(kind, entity, state)

    def _send_state(self, kind: int, entity: Hosted, state: bytes) -> None:
        tick = self.known[entity] = self._clock.tick
        self.stale.pop(entity, None)
        processed = self._link.commands.done if entity in self.owned else 0
        self._link.write(
            downstream.pack_state_message(
                kind, entity.id, entity._number, tick, entity._owner, processed, state
            )
        )

    def _wait_for_delivery(self, entity: Hosted) -> None:
        self.waiting[entity] = self._link.endpoint.outgoing.written

    def _release_waiting(self) -> None:
        delivered = self._link.endpoint.outgoing.delivered
        for entity in [e for e, end in self.waiting.items() if end <= delivered]:
            del self.waiting[entity]
            if entity in self.known:
                self.mark_stale(entity, self.known[entity])
