"""Applying the server's records and messages to a client's entities.

A copy is always the server's state at one tick. A record is applied only if it is
newer than the copy and the copy has what the record builds on. If not, the client
reports the tick that it holds, again and again until it has been repaired.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .. import lifecycle, limits
from ..entity import Entity
from ..errors import ProtocolError
from ..layout import SINCE, SPAN, slots_in
from ..protocol import downstream
from ..protocol.downstream import Call, Owner, Remove, State
from ..protocol.fields import merged
from ..protocol.records import Run
from ..roles import AUTONOMOUS_BIT, CLIENT_BIT, Role
from ..world import Removal
from .prediction import Prediction

if TYPE_CHECKING:
    from .client import Client

# A longer gap before a moving entity's record is taken for rest, and not for loss.
_LONGEST_BLEND = 15
_INHERITED_SECONDS = 2.0


class Replicas:
    def __init__(self, client: Client) -> None:
        self.newest = 0
        """The latest tick that any packet has had."""
        self._client = client
        self._entities: dict[int, Entity] = {}
        """Those that the present server has sent."""
        self._inherited: dict[int, Entity] = {}
        """Those from an earlier server, which stay until this one has had its say."""
        self._inherited_until = 0.0
        self._predictor = client._predictor
        self._owned = client._predictor.owned
        self._stray = 0
        """The latest tick of a record that came for an entity which was not here."""
        self._wanted: dict[Entity, int] = {}
        self._reported_at: dict[Entity, float] = {}
        self._parked: deque[tuple[Call, int, float]] = deque()

    def start(self, tick: int, dropped: int) -> None:
        """Begin at the welcome's packet. Records up to tick `dropped` came before it."""
        self.newest, self._stray = max(tick, dropped), dropped

    def begin_afresh(self) -> None:
        """Turn to a new server, whose records build on nothing that is held."""
        self._inherited |= self._entities
        self._inherited_until = self._client._clock.now + _INHERITED_SECONDS
        self._entities.clear()
        self._wanted.clear()
        self._reported_at.clear()
        self._parked.clear()

    def drop_inherited(self) -> None:
        if self._inherited and self._client._clock.now > self._inherited_until:
            for entity in list(self._inherited.values()):
                if entity._alive:
                    self.remove(entity, Removal.OUT_OF_INTEREST)

    # Records.

    def apply_run(self, run: Run, tick: int) -> None:
        if run.processed is not None:
            self._apply_private(run, tick, run.processed)
            return
        entities, owned, prefab = self._entities, self._owned, run.prefab
        codec, continuing = run.codec, run.continuing
        proximity = self._client._proximity
        for row in run.rows:
            entity = entities.get(row[0])
            if entity is None or entity.prefab is not prefab:
                self._stray = max(self._stray, tick)
                continue
            values = entity._values
            held = values[SINCE]
            if held >= tick or entity in owned:
                continue
            if row[1] and held < tick - row[1]:
                self.want(entity, tick)
                continue
            if codec.has_containers:
                self._apply(entity, codec.mask, row[2:], tick)
            else:
                entity._remember()
                codec.store(row, values)
                values[SINCE] = tick
                if proximity:
                    proximity.moved.append(entity)
            gap = tick - held
            values[SPAN] = 1 if not continuing else gap if gap <= _LONGEST_BLEND else 2

    def _apply_private(self, run: Run, tick: int, processed: int) -> None:
        for id, age, *fields in run.rows:
            entity = self._entities.get(id)
            if (
                entity is None
                or entity.prefab is not run.prefab
                or entity not in self._owned
            ):
                self._stray = max(self._stray, tick)
            elif age and self._held(entity) < tick - age:
                self.want(entity, tick)
            else:
                self._apply(entity, run.codec.mask, fields, tick, processed)

    def _apply(
        self,
        entity: Entity,
        mask: int,
        fields: Sequence[Any],
        tick: int,
        processed: int = 0,
    ) -> None:
        prediction = self._owned.get(entity)
        values = entity._values if prediction is None else prediction.confirmed
        if values[SINCE] >= tick:
            return
        try:
            changes = merged(values, mask, fields)
        except ProtocolError:
            self._client.stats.drops["invalid value"] += 1
            self.want(entity, tick)
            return
        if prediction is None:
            entity._remember()
            if self._client._proximity:
                self._client._proximity.moved.append(entity)
        else:
            prediction.processed = processed
            self._predictor.unchecked[prediction] = None
        for slot, value in changes:
            values[slot] = value
        values[SINCE], values[SPAN] = tick, 1

    def _held(self, entity: Entity) -> int:
        prediction = self._owned.get(entity)
        values = entity._values if prediction is None else prediction.confirmed
        held: int = values[SINCE]
        return held

    # Reports.

    def want(self, entity: Entity, tick: int) -> None:
        """Ask for repair until the copy is at least as new as `tick`."""
        self._wanted[entity] = max(tick, self._wanted.get(entity, 0))

    def reports(self) -> list[tuple[int, int]]:
        client = self._client
        clock = client._clock
        patience = client.stats.round_trip + 4 * client.stats.jitter + 3 * clock.dt
        for entity, prediction in self._owned.items():
            # The server says nothing about an entity for which it got no command.
            steps = prediction.steps
            if steps and (clock.tick - steps[0].command.tick) * clock.dt > 2 * patience:
                self.want(entity, self._held(entity) + 1)
        due: list[tuple[int, int]] = []
        for entity, tick in list(self._wanted.items()):
            held = self._held(entity)
            if held >= tick or not entity._alive:
                del self._wanted[entity]
                self._reported_at.pop(entity, None)
            elif (
                len(due) < limits.MAX_REPORTS_PER_PACKET
                and clock.now >= self._reported_at.get(entity, -patience) + patience
            ):
                self._reported_at[entity] = clock.now
                due.append((entity.id, held))
                # To the back of the queue, so that the others get their turn.
                self._wanted[entity] = self._wanted.pop(entity)
        return due

    # Messages.

    def apply_message(self, message: State | Owner | Remove | Call) -> None:
        entity = self._entities.get(message.id)
        if isinstance(message, State) and message.kind == downstream.SPAWN:
            if entity is not None:
                raise ProtocolError("an entity was spawned twice")
            if message.id in self._inherited:
                self._renew(self._inherited.pop(message.id), message)
            else:
                self._spawn(message)
        elif (
            entity is None
            or getattr(message, "prefab", entity.prefab) is not entity.prefab
        ):
            raise ProtocolError("a message for an entity that is not here")
        elif isinstance(message, Call):
            self._call(entity, message)
        elif isinstance(message, Remove):
            self.remove(entity, message.reason)
        elif isinstance(message, Owner):
            self._set_owner(entity, message.owner)
        elif message.kind == downstream.UPDATE:
            self._apply(
                entity, message.mask, message.fields, message.tick, message.processed
            )
        else:
            self._hand_over(entity, message)

    def remove(self, entity: Entity, reason: Removal) -> None:
        prediction = self._owned.get(entity)
        if prediction is not None:
            prediction.adopt_confirmed()
        self._entities.pop(entity.id, None)
        self._inherited.pop(entity.id, None)
        self._client._deactivate(entity, reason)
        self._disown(entity)

    def _whole_state(self, message: State) -> list[Any]:
        values = [*message.prefab._layout.defaults, 1, message.tick]
        for slot, value in merged(values, message.mask, message.fields):
            values[slot] = value
        return values

    def _spawn(self, message: State) -> None:
        client = self._client
        mine = message.owner == client._player
        roles = AUTONOMOUS_BIT if mine else CLIENT_BIT
        entity = Entity(
            client, message.id, message.prefab, message.owner, roles, message.tick
        )
        entity._values[:] = self._whole_state(message)
        if mine:
            self._own(entity, message)
        if self._stray > message.tick:
            self.want(entity, self._stray)
        client._construct(entity)
        if client._closed:  # By a component's __init__.
            entity._alive, entity._retired = False, True
            self._disown(entity)
        else:
            self._entities[entity.id] = entity
            client._activate(entity)

    def _renew(self, entity: Entity, message: State) -> None:
        """Take a new server's first word on an entity that is already here."""
        if entity.prefab is not message.prefab:
            raise ProtocolError("an entity changed its prefab")
        self._entities[entity.id] = entity
        if self._stray > message.tick:
            self.want(entity, self._stray)
        prediction = self._owned.get(entity)
        if (message.owner == self._client._player) != (prediction is not None):
            self._hand_over(entity, message)
        elif prediction is not None:
            prediction.confirmed = self._whole_state(message)
            prediction.processed = message.processed
            self._predictor.unchecked[prediction] = None
            if entity._layout.owner_written:
                self._client._outbox.writes[entity] = entity._layout.owner_written
        else:
            gap = message.tick - self._held(entity)
            entity._remember()[:] = self._whole_state(message)
            entity._values[SPAN] = min(max(gap, 1), _LONGEST_BLEND)
            if self._client._proximity:
                self._client._proximity.moved.append(entity)
            self._set_owner(entity, message.owner)

    def _hand_over(self, entity: Entity, message: State) -> None:
        client, layout = self._client, entity._layout
        mine = message.owner == client._player
        if mine == (entity in self._owned):
            raise ProtocolError("a hand-over that changes nothing")
        values = self._whole_state(message)
        if not mine:
            lifecycle.stop(entity, entity._controllers())
            entity._unbind_controllers()
            self._disown(entity)
        # Only what everyone sees can be said to have changed: the rest is new here.
        entity._remember()
        before = client._notices.before.get(entity)
        if before is not None:
            for slot in slots_in((1 << len(layout.properties)) - 1 & ~layout.public):
                before[slot] = values[slot]
        entity._values[:] = values
        # An owner's past runs on its own clock.
        entity._history = entity._thawed = None
        entity._seal()
        entity._roles = AUTONOMOUS_BIT if mine else CLIENT_BIT
        previous, entity._owner = entity._owner, message.owner
        if client._proximity:
            client._proximity.moved.append(entity)
        if self.newest > message.tick:
            self.want(entity, self.newest)
        if mine:
            self._own(entity, message)
            entity._bind_controllers()
            lifecycle.construct_controllers(entity)
            lifecycle.start(entity, entity._controllers())
        if entity._alive:
            lifecycle.find_tickers(entity)
            client.emit(client.owner_changed, entity, previous)

    def _set_owner(self, entity: Entity, owner: int | None) -> None:
        if entity in self._owned or owner == self._client._player:
            raise ProtocolError("a hand-over without its state")
        previous, entity._owner = entity._owner, owner
        if owner != previous:
            self._client.emit(self._client.owner_changed, entity, previous)

    def _own(self, entity: Entity, message: State) -> None:
        self._owned[entity] = Prediction(entity, message.tick, message.processed)
        entity._values[SINCE] = self._client.tick - 1
        if entity._layout.owner_written:
            # The authority may still hold a previous owner's values.
            self._client._outbox.writes[entity] = entity._layout.owner_written

    def _disown(self, entity: Entity) -> None:
        prediction = self._owned.pop(entity, None)
        if prediction is not None:
            self._predictor.unchecked.pop(prediction, None)
            self._client._outbox.writes.pop(entity, None)

    # RPCs.

    def park(self, call: Call, tick: int) -> None:
        """Hold an unreliable call until the state of its tick is here."""
        if len(self._parked) >= limits.MAX_PARKED_CALLS:
            self.run_parked()
        if len(self._parked) >= limits.MAX_PARKED_CALLS:
            self._parked.popleft()
            self._client.stats.drops["RPC without its entity"] += 1
        needs = tick - call.age + 1 if call.age else 0
        self._parked.append(
            (call, needs, self._client._clock.now + limits.PARKED_CALL_SECONDS)
        )

    def run_parked(self) -> None:
        for _ in range(len(self._parked)):
            parked = call, needs, deadline = self._parked.popleft()
            entity = self._entities.get(call.id)
            if (
                entity is not None
                and self._can_handle(entity, call)
                and self._held(entity) >= needs
            ):
                self._call(entity, call)
            elif self._client._clock.now < deadline:
                self._parked.append(parked)
            else:
                self._client.stats.drops["RPC without its entity"] += 1

    def _can_handle(self, entity: Entity, call: Call) -> bool:
        rpc = call.prefab._layout.procedures[call.number].rpc
        return entity.prefab is call.prefab and (
            rpc.handle_on is Role.CLIENT or entity in self._owned
        )

    def _call(self, entity: Entity, call: Call) -> None:
        if not self._can_handle(entity, call):
            self._client.stats.drops["not the owner"] += 1
            return
        self._predictor.reconcile()
        if entity._alive:
            self._client._handle(entity, call.number, None, call.args)
