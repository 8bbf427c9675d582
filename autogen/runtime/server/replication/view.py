"""Which entities one client has, and the reliable messages that keep it so.

Spawns, removals, changes of owner and reliable RPCs share one ordered channel, so a
client never hears of an entity that it lacks. `known` holds the tick of the last state
sent there: whatever else is lost, the client will have that much by the time it reads
the next message. An RPC is preceded by all that changed since, which is how its
handler is sure to see the state of its tick.

Unreliable records overtake that channel. That is harmless, except across a removal or
a gain of ownership, where a newer record would be followed by an older whole state.
So such an entity is `awaiting_ack`: it gets no records until the message has arrived.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from ...prefabs.values import slots_in
from ...protocol import downstream
from ...protocol.fields import pack_fields, pack_state
from ...protocol.packet import MAX_BODY
from ...schema.roles import Role
from ...simulation.lifecycle import Removal
from ...simulation.replies import Outcome
from ...values import Vector3
from ...wire import varint
from ..network.link import Link
from .calls import OutgoingCall
from .cell import Cell
from .entity import ServerEntity
from .interest import Interest, Point

# How far an entity is, in metres, when it gets half the priority of one at hand.
_HALF_PRIORITY_DISTANCE = 20.0
_MOST_EYES_FOR_PRIORITY = 4


class Viewer(Protocol):
    """Says who a view is for, and where they are."""

    id: int
    arrival: int
    owned: dict[ServerEntity, None]
    viewpoint: Vector3 | None


class ClientView:
    """Tracks the entities that one client has, and sends it spawns, removals and RPCs.

    A view for another server overrides `wants`, `audience`, `introduce` and `deliver`.
    """

    # With this many attributes, Python would fall back to a slow dict for each player.
    __slots__ = (
        "_awaited",
        "_clock",
        "_eyes",
        "_interest",
        "_is_last",
        "_knows_far_rate",
        "_knows_pause",
        "_link",
        "_parting",
        "_replies",
        "_settled",
        "_viewer",
        "awaiting_ack",
        "calls",
        "calls_sent",
        "cells",
        "entering",
        "far_cells",
        "hidden",
        "id",
        "known",
        "near_cells",
        "neighbours",
        "origins",
        "owned",
        "owner_changed",
        "processed",
        "stale",
        "to_review",
        "unreliable",
    )

    def __init__(
        self,
        viewer: Viewer,
        link: Link,
        interest: Interest,
        processed: Callable[[], int],
    ) -> None:
        self.id = viewer.id
        self.processed = processed
        """Returns the serial of the player's last command that was run."""
        self.calls_sent = 0
        """Counts the RPCs that went reliably."""
        self._viewer = viewer
        self._link = link
        self._clock = link.clock
        self._interest = interest
        self._eyes: list[Point] = []
        self.cells: dict[Cell, None] = {}
        self.near_cells: list[Cell] = []
        self.far_cells: list[Cell] = []
        """With a `far_radius`, these two divide `cells` between them."""

        self.known: dict[ServerEntity, int] = {}
        """Those that the client has, with the tick of the last state sent reliably."""
        self.owned: dict[ServerEntity, None] = {}
        """Those that the client has been told are its own."""
        self.hidden: dict[ServerEntity, None] = {}
        """In range, and refused by the game's filter."""
        self.entering: dict[ServerEntity, None] = {}
        """Wanted, and waiting for room in the budget."""
        self.awaiting_ack: dict[ServerEntity, int] = {}
        """Those that get no records, each until this offset of the reliable channel arrives."""
        self.stale: dict[ServerEntity, int] = {}
        """Those whose changes the client may lack, each with the tick since when."""
        self._awaited = self._settled = 0
        """The last command with a predicted spawn, and the last that has been answered for."""
        self._knows_pause = self._knows_far_rate = False
        self._is_last = False
        """Whether state is being sent before the end of its tick, so before it is stamped."""

        # This tick's work.
        self.to_review: dict[ServerEntity, None] = {}
        """Those that the client may have gained or lost."""
        self.owner_changed: dict[ServerEntity, None] = {}
        """Those of `to_review` whose owner may have changed."""
        self._parting: dict[ServerEntity, list[Any]] = {}
        """Values as they were when this client stopped being the owner."""
        self.origins: dict[ServerEntity, int] = {}
        """Those that this player's commands have spawned, each with the command's serial."""
        self.neighbours: dict[ServerEntity, bytes] = {}
        """Those that the client should predict, each with what it needs for that."""
        self.calls: list[OutgoingCall] = []
        self._replies: list[tuple[ServerEntity | None, bytes]] = []
        """Each message, with the entity whose state must come before it."""
        self.unreliable: list[bytes] = []
        interest.watch(self, ())

    def mark_stale(self, entity: ServerEntity, since: int) -> None:
        """Note that the client may lack an entity's changes after a tick."""
        if entity in self.known and since < self.stale.get(entity, math.inf):
            self.stale[entity] = since

    def mark_all_stale(self) -> None:
        """Note that the client may lack all that was not sent reliably."""
        for entity, since in self.known.items():
            if entity.last_change(self.audience(entity)) > since:
                self.stale[entity] = since

    def offer(self, call: OutgoingCall) -> None:
        """Queue an RPC, if it is meant for this client."""
        if call.is_for(self.id, self._viewer.arrival):
            self.calls.append(call)

    def reply(self, entity: ServerEntity | None, serial: int, outcome: Outcome) -> None:
        """Queue the answer to the call on `entity` that the player made in a command."""
        self.send_after(entity, downstream.Replied(serial, outcome).pack())

    def send_after(self, entity: ServerEntity | None, message: bytes) -> None:
        """Queue a message to follow this tick's RPCs, and an entity's state."""
        self._replies.append((entity, message))

    def disown(self, entity: ServerEntity) -> None:
        """Note that this client stops being an entity's owner at this moment."""
        self.to_review[entity] = None
        self._parting[entity] = entity.values.copy()

    def await_spawns(self, serial: int) -> None:
        """Tell the client, from now until a command has run, how far its spawns are settled."""
        self._awaited, self._settled = serial, min(self._settled, serial - 1)

    def tell_of_pause(self, is_paused: bool) -> None:
        """Tell the client whether the game is paused, if it does not know."""
        if is_paused != self._knows_pause and not self._link.is_first_release:
            self._knows_pause = is_paused
            self._link.write(downstream.Paused(is_paused).pack())

    def tell_of_far_rate(self, ticks: int) -> bool:
        """Tell the client to draw late enough for far entities. Return whether it can."""
        link = self._link
        if not self._knows_far_rate and link.hello and not link.is_first_release:
            self._knows_far_rate = True
            link.write(downstream.FarRate(ticks).pack())
        return self._knows_far_rate

    def close(self) -> None:
        """Stop watching any cell."""
        self._interest.forget(self)

    def introduce(self, entity: ServerEntity) -> None:
        """Send what must come before an entity's spawn or its new owner: here, nothing."""

    def audience(self, entity: ServerEntity) -> int:
        """Return the slots of an entity that this client may see."""
        layout = entity.layout
        return layout.private if entity in self.owned else layout.public

    def look(self, passes: Callable[[ServerEntity], bool] | None) -> None:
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
                    self.to_review[entity] = None
            self.hidden = hidden

    def _is_own(self, entity: ServerEntity) -> bool:
        """Whether an entity is the player's, or is attached to one that is."""
        return entity.owner == self.id or (
            entity.parent is not None
            and any(each.owner == self.id for each in self._interest.ancestors(entity))
        )

    def _current_eyes(self) -> list[Point]:
        eyes = list(
            filter(None, map(self._interest.ground_position, self._viewer.owned))
        )
        viewpoint = self._viewer.viewpoint
        return eyes if viewpoint is None else [viewpoint[:2], *eyes]

    def importance(self) -> Callable[[ServerEntity], float]:
        """Return what weighs entities against each other when bytes are short."""
        eyes = self._current_eyes()[:_MOST_EYES_FOR_PRIORITY]

        def weight(entity: ServerEntity) -> float:
            position = self._interest.ground_position(entity)
            if position is None or not eyes:
                return entity.priority
            distance = min([math.dist(eye, position) for eye in eyes])
            # The floor keeps a very distant entity from waiting for ever.
            return entity.priority * max(
                0.02, 1 / (1 + distance / _HALF_PRIORITY_DISTANCE)
            )

        return weight

    def send_changes(self) -> None:
        """Send the entities gained in this tick, then RPCs and replies, then those lost."""
        if self.awaiting_ack:
            self._release_waiting()
        if self.origins or self._settled < self._awaited:
            self._settle_spawns()
        if not (self.to_review or self.calls or self._replies):
            return
        arrivals = [entity for entity in self.to_review if self._gain(entity)]
        if len(arrivals) > 16:
            arrivals.sort(key=self.importance(), reverse=True)
        self.entering.update(dict.fromkeys(arrivals))
        for call in self.calls:
            self.deliver(call)
        self._send_replies()
        for entity in self.to_review:
            if entity in self.known:
                self._lose(entity)
        for work in (self.to_review, self.owner_changed, self._parting, self.calls):
            work.clear()

    def _send_replies(self) -> None:
        replies, self._replies = self._replies, []
        for entity, message in replies:
            if entity is not None and self.has(entity):
                self.bring_up_to_date(entity)
            self._link.write_call(message)

    def _settle_spawns(self) -> None:
        """Send what the player's commands have spawned, in order and without delay."""
        processed = self.processed()
        for entity, serial in self.origins.items():
            # One that is gone already may still have a predicted twin to take with it.
            is_needed = entity.alive or serial <= self._awaited
            if is_needed and self.wants(entity) and not self._link.is_first_release:
                self._link.write(downstream.Origin(entity.id, serial, processed).pack())
                self._spawn(entity)
                self.to_review[entity] = None
        self.origins.clear()
        if self._settled < min(self._awaited, processed):
            self._settled = processed
            self._link.write(downstream.Settled(processed).pack())

    def send_reliable_only(self) -> None:
        """Send the changes for a client that has no connection now, and drop the rest."""
        self.send_changes()
        self.unreliable.clear()
        self.neighbours.clear()

    def send_last_calls(self, calls: Iterable[OutgoingCall]) -> None:
        """Send reliable RPCs and replies now, with the values of this moment, before a goodbye."""
        self._is_last = True
        for call in [*self.calls, *calls]:
            if call.entity.layout.rpcs[call.number].reliable:
                self._gain(call.entity)
                self.deliver(call)
        self._send_replies()

    def spawn_entering(self, room: float) -> None:
        """Spawn entities that are entering, until `room` bytes are queued."""
        stream = self._link.endpoint.outgoing
        for entity in list(self.entering):
            if stream.unsent >= room:
                break
            self._spawn(entity)

    def update(self, entity: ServerEntity) -> None:
        """Send reliably all that has changed since the last such message."""
        audience = self.audience(entity)
        changes = entity.changes_since(self.known[entity], audience)
        mask, values, elements = changes.mask, self._values(entity), changes.elements
        if unstamped := self._unstamped(entity):
            mask, elements = mask | unstamped, {}
        if entity in self.owned and entity.owner != self.id:
            values, elements = self._as_last_owned(entity), {}
        state = varint(mask) + pack_fields(entity.layout, values, mask, elements)
        self._send_state(downstream.UPDATE, entity, state)

    def _values(self, entity: ServerEntity) -> list[Any]:
        return entity.values if entity in self.owned else entity.as_seen()

    def _unstamped(self, entity: ServerEntity) -> int:
        """Return the slots that a goodbye must send, though their tick is not over."""
        is_due = self._is_last and self.known[entity] < self._clock.writing
        return entity.dirty & self.audience(entity) if is_due else 0

    def _as_last_owned(self, entity: ServerEntity) -> list[Any]:
        """Return values without the private ones that were written for the next owner."""
        values = self._parting[entity]
        if self.wants(entity):
            for slot in slots_in(entity.layout.public):
                values[slot] = entity.values[slot]
        return values

    def wants(self, entity: ServerEntity) -> bool:
        """Return whether this client should have an entity."""
        return entity.owner == self.id or (
            entity.cell in self.cells and entity not in self.hidden
        )

    def has(self, entity: ServerEntity) -> bool:
        """Return whether this client has been sent an entity, and should still have it."""
        return entity in self.known and self.wants(entity)

    def _gain(self, entity: ServerEntity) -> bool:
        """Tell the client of an entity that is now its own. Return whether one is arriving."""
        wanted, mine = self.wants(entity), entity.owner == self.id
        if entity not in self.known:
            if not (wanted and entity.alive):
                self.entering.pop(entity, None)
            elif mine:
                self._spawn(entity)
            else:
                return True
        elif entity not in self.owned:
            if mine:
                self._send_whole(downstream.OWNERSHIP, entity)
                self._wait_for_delivery(entity)
            elif wanted and entity in self.owner_changed:
                self.introduce(entity)
                self._link.write(downstream.Owner(entity.id, entity.owner).pack())
        return False

    def _lose(self, entity: ServerEntity) -> None:
        reason = Removal.OUT_OF_INTEREST
        if self.wants(entity):
            if entity in self.owned and entity.owner != self.id:
                self._send_whole(downstream.OWNERSHIP, entity)
            if entity.alive:
                return
            self.bring_up_to_date(entity)
            reason = Removal.DESPAWNED
        self._link.write(downstream.Remove(entity.id, reason).pack())
        del self.known[entity]
        self.owned.pop(entity, None)
        self.stale.pop(entity, None)
        if entity.alive:
            self._wait_for_delivery(entity)

    def deliver(self, call: OutgoingCall) -> None:
        """Send an RPC, after the state that its handler must see."""
        entity = call.entity
        rpc = entity.layout.procedures[call.number].rpc
        wanted = self.wants(entity)
        if wanted and entity not in self.known:
            self._spawn(entity)
        if not (entity in self.owned if rpc.handle_on is Role.AUTONOMOUS else wanted):
            return
        address = entity.id, entity.number, call.number, call.payload
        if not rpc.reliable:
            # The age is one more than in a record, since this tick's state may be needed.
            needs = entity.last_change(self.audience(entity))
            age = self._clock.tick - needs + 1 if needs else 0
            section = downstream.pack_call_section(*address, age)
            # A removal would overtake it, and a packet may not hold it.
            if entity.alive and len(section) <= MAX_BODY:
                self.unreliable.append(section)
                return
        self.bring_up_to_date(entity)
        self.calls_sent += 1
        self._link.write_call(downstream.pack_call_message(*address))

    def bring_up_to_date(self, entity: ServerEntity) -> None:
        """Send reliably whatever the client may lack of an entity, its spawn included."""
        if entity not in self.known:
            self._spawn(entity)
            return
        is_behind = entity.last_change(self.audience(entity)) > self.known[entity]
        if is_behind or self._unstamped(entity):
            self.update(entity)

    def _spawn(self, entity: ServerEntity) -> None:
        self.entering.pop(entity, None)
        self.introduce(entity)
        self._send_whole(downstream.SPAWN, entity)

    def _send_whole(self, kind: int, entity: ServerEntity) -> None:
        if entity.owner == self.id:
            self.owned[entity] = None
        else:
            self.owned.pop(entity, None)
        audience = self.audience(entity)
        if audience == entity.layout.public and entity not in self.owned:
            state = entity.public_state()
        else:
            state = pack_state(entity.layout, self._values(entity), audience)
        self._send_state(kind, entity, state)

    def _send_state(self, kind: int, entity: ServerEntity, state: bytes) -> None:
        clock = self._clock
        tick = self.known[entity] = clock.writing if self._is_last else clock.tick
        self.stale.pop(entity, None)
        processed = self.processed() if entity in self.owned else 0
        self._link.write(
            downstream.pack_state_message(
                kind, entity.id, entity.number, tick, entity.owner, processed, state
            )
        )

    def _wait_for_delivery(self, entity: ServerEntity) -> None:
        self.awaiting_ack[entity] = self._link.endpoint.outgoing.written

    def _release_waiting(self) -> None:
        delivered = self._link.endpoint.outgoing.delivered
        for entity in [e for e, end in self.awaiting_ack.items() if end <= delivered]:
            del self.awaiting_ack[entity]
            if entity in self.known:
                self.mark_stale(entity, self.known[entity])
