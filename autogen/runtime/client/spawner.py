"""Spawning and removing entities on a client, and changing their owner, as the server says."""

import math
from typing import Any

from ..errors import ProtocolError
from ..events import Event
from ..limits import LONGEST_BLEND
from ..prefabs.layout import SPAN
from ..prefabs.values import slots_in
from ..protocol import downstream
from ..protocol.downstream import Origin, Owner, Remove, State
from ..schema.roles import AUTONOMOUS_BIT, CLIENT_BIT
from ..simulation.dispatcher import Dispatcher
from ..simulation.entity_table import EntityTable
from ..simulation.lifecycle import (
    Lifecycle,
    Removal,
    attach_controllers,
    detach_controllers,
)
from ..simulation.state import Environment
from .prediction.parts import PredictionParts
from .replicas.records import ReplicaStore
from .replicas.replica import Replica, whole_state

_INHERITED_SECONDS = 2.0


class Spawner:
    """Applies the server's reliable messages about entities."""

    def __init__(
        self,
        environment: Environment,
        dispatcher: Dispatcher,
        lifecycle: Lifecycle,
        replicas: ReplicaStore,
        entities: EntityTable[Replica],
        prediction: PredictionParts,
        owner_changed: Event[Any, int | None],
    ) -> None:
        self._environment = environment
        self._dispatcher = dispatcher
        self._lifecycle = lifecycle
        self._replicas = replicas
        self._entities = entities
        self._predictor, self._stepper = prediction.predictor, prediction.stepper
        self._neighbours, self._spawns = prediction.neighbours, prediction.spawns
        self._timelines = prediction.timelines
        self.origin: Origin | None = None
        """The command that the next spawn comes from, if the server has named one."""
        self._owner_changed = owner_changed
        self._inherited: dict[int, Replica] = {}
        """Those from an earlier server of a cluster, which this one has not yet sent."""
        self._inherited_until = 0.0

    def apply(self, message: State | Owner | Remove) -> None:
        """Apply one message. Raise ProtocolError if it contradicts the earlier ones."""
        if isinstance(message, State) and message.kind == downstream.SPAWN:
            self._replicas.require_new(message)
            origin, self.origin = self.origin, None
            # A client of another build skips some spawns, and keeps their origins.
            if (
                origin
                and origin.id == message.id
                and (predicted := self._spawns.adopt(message.layout, origin.serial))
            ):
                self._adopt(*predicted, message, origin.processed)
            elif message.id in self._inherited:
                self._renew(self._inherited.pop(message.id), message)
            else:
                self._spawn(message)
            return
        entity = self._replicas.subject_of(message)
        if isinstance(message, Remove):
            self.remove(entity, message.reason)
        elif isinstance(message, Owner):
            self._set_owner(entity, message.owner)
        elif message.kind == downstream.UPDATE:
            self._replicas.apply(
                entity, message.mask, message.fields, message.tick, message.processed
            )
        else:
            self._change_ownership(entity, message)

    def remove(self, entity: Replica, reason: Removal) -> None:
        """Deactivate an entity, with the server's last values."""
        if prediction := self._predictor.owned.get(entity):
            prediction.follow_server()
            prediction.truth = prediction.predictable(entity.confirmed)
            prediction.take_truth()
        self._neighbours.stop(entity)
        self._replicas.by_id.pop(entity.id, None)
        self._inherited.pop(entity.id, None)
        self._lifecycle.deactivate(entity, reason)
        self._predictor.disown(entity)

    def change_server(self) -> None:
        """Keep the entities for a while, so that a new server can send them unnoticed."""
        self._neighbours.expire(math.inf)
        self.origin = None
        self._inherited |= self._replicas.by_id
        self._inherited_until = self._environment.clock.now + _INHERITED_SECONDS
        self._replicas.by_id.clear()
        self._replicas.repairs.clear()

    def drop_inherited(self) -> None:
        """Remove what the new server has not sent in time."""
        if self._inherited and self._environment.clock.now > self._inherited_until:
            for entity in list(self._inherited.values()):
                if entity.alive:
                    self.remove(entity, Removal.OUT_OF_INTEREST)

    def _spawn(self, message: State) -> None:
        mine = message.owner == self._stepper.player
        entity = Replica.of(self._environment, message, _roles(mine))
        if mine:
            self._timelines.to_present(entity)
            self._predictor.own(entity, message.processed)
        self._lifecycle.construct(entity)
        if self._dispatcher.is_closed:  # By a component's __init__.
            entity.alive, entity.is_retired = False, True
            self._predictor.disown(entity)
        else:
            self._replicas.add(entity, message.tick)
            self._lifecycle.activate(entity)

    def _renew(self, entity: Replica, message: State) -> None:
        """Take a new server's spawn of an entity that is already here."""
        if entity.layout is not message.layout:
            raise ProtocolError("an entity changed its prefab")
        self._replicas.add(entity, message.tick)
        if (message.owner == self._stepper.player) != entity.is_owned:
            self._change_ownership(entity, message)
        elif entity.is_owned:
            entity.confirmed = whole_state(message)
            self._predictor.resume(entity, message.processed)
        else:
            gap = message.tick - entity.held
            entity.begin_update()
            entity.begin_change()[:] = whole_state(message)
            entity.values[SPAN] = min(max(gap, 1), LONGEST_BLEND)
            self._set_owner(entity, message.owner)

    def _adopt(
        self, entity: Replica, predicted: list[Any], message: State, processed: int
    ) -> None:
        """Make a predicted entity the one that the server has spawned."""
        drawn = self._timelines.drawn(entity)
        self._entities.renumber(entity, message.id)
        self._replicas.add(entity, message.tick)
        entity.confirmed, entity.born = whole_state(message), message.tick
        if message.owner is None and entity.layout.hooks["on_unowned_step"]:
            # It goes on as a neighbour, until it has a past to be drawn in.
            truth = entity.confirmed.copy()
            for slot in slots_in(entity.layout.hidden):
                truth[slot] = predicted[slot]
            self._neighbours.keep(entity, processed, truth)
        elif message.owner == self._stepper.player:
            self._change_ownership(entity, message)
        else:
            self._neighbours.leave(entity)
            self._timelines.blend_from(entity, drawn)
            self._set_owner(entity, message.owner)
        self._entities.tell_followers(entity.id)

    def _change_ownership(self, entity: Replica, message: State) -> None:
        """Make an entity this client's own, or stop it being so."""
        lifecycle, timelines = self._lifecycle, self._timelines
        mine = message.owner == self._stepper.player
        if mine == entity.is_owned:
            raise ProtocolError("a change of owner that changes nothing")
        values, drawn = whole_state(message), timelines.drawn(entity)
        if mine:
            if entity.is_predicted:
                self._neighbours.leave(entity)
            timelines.replace_values(entity, values)
            timelines.to_present(entity)
        else:
            lifecycle.stop(entity.controllers())
            detach_controllers(entity)
            self._predictor.disown(entity)
            values[SPAN] = entity.save_confirmed(message.tick)
            entity.confirmed = values
            for state in entity.overheard or ():
                entity.confirm_public(state)
            entity.overheard = None
            timelines.to_past(entity)
        entity.roles = _roles(mine)
        timelines.blend_from(entity, drawn)
        previous, entity.owner = entity.owner, message.owner
        if self._replicas.newest > message.tick:
            self._replicas.repairs.want(entity, self._replicas.newest)
        if mine:
            self._predictor.own(entity, message.processed)
            attach_controllers(entity)
            lifecycle.construct_controllers(entity)
            lifecycle.start(entity, entity.controllers())
        if entity.alive:
            lifecycle.find_tickers(entity)
            self._dispatcher.emit(self._owner_changed, entity.facade, previous)

    def _set_owner(self, entity: Replica, owner: int | None) -> None:
        if entity.is_owned or owner == self._stepper.player:
            raise ProtocolError("a change of owner without its state")
        previous, entity.owner = entity.owner, owner
        if owner != previous:
            # Its last inputs were the previous owner's.
            self._neighbours.stop(entity)
            self._dispatcher.emit(self._owner_changed, entity.facade, previous)


def _roles(is_mine: bool) -> int:
    return AUTONOMOUS_BIT if is_mine else CLIENT_BIT
