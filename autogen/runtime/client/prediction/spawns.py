"""Entities that a player's step has spawned ahead of the server.

The server says which command each of its spawns came from. The first such spawn of a
prefab adopts the first predicted one. When the server says that a command is settled,
what is left of it was refused.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from ... import limits
from ...errors import UsageError
from ...facades.entity import Entity
from ...prefabs.layout import Layout
from ...prefabs.values import ValueLayout
from ...schema.roles import AUTHORITY_BIT
from ...simulation import hooks
from ...simulation.dispatcher import Dispatcher
from ...simulation.lifecycle import Lifecycle, Removal
from ...simulation.state import Environment
from ...values import INVALID_ENTITY_ID
from ..replicas.replica import Replica
from .neighbours import EVERY_VIEWER, NEIGHBOUR_ROLES
from .outbox import Outbox
from .stepper import Step

Init = Callable[[Entity], object] | None


@dataclass(slots=True)
class _Spawn:
    entity: Replica
    serial: int
    spawner: Replica
    deadline: float
    as_sent: list[Any]
    """Its values at the end of its first tick, which is when the server sends a spawn."""
    has_stepped: bool = False


class PredictedSpawns:
    """Makes predicted entities, steps them, and gives each up for adoption or removes it."""

    def __init__(
        self,
        environment: Environment,
        lifecycle: Lifecycle,
        dispatcher: Dispatcher,
        outbox: Outbox,
    ) -> None:
        self._environment = environment
        self._clock = environment.clock
        self._lifecycle = lifecycle
        self._dispatcher = dispatcher
        self._outbox = outbox
        # Counting down from the top keeps clear of any id that a server gives.
        self._ids = count(INVALID_ENTITY_ID - 1, -1)
        self._waiting: dict[Replica, _Spawn] = {}
        self._recent: list[_Spawn] = []
        """All that a replay may ask for again, adopted and refused ones too."""
        self._replayed: set[Replica] = set()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def spawn(
        self, layout: Layout, init: Init, step: Step | None, spawner: Replica | None
    ) -> Replica:
        """Return the entity for a call to `spawn_predicted`, made in a step of `spawner`."""
        if step is None:
            raise UsageError(
                "spawn_predicted() belongs in process_input or in a predicted RPC. "
                "Elsewhere, ask the server with an RPC"
            )
        serial = step.command.serial
        if spawner is None or self._clock.replaying:
            return self._earlier(layout, serial, spawner) or self._stand_in(layout)
        self._make_room()
        entity = self._construct(layout, init)
        if self._dispatcher.is_closed:
            return _retired(entity)
        deadline = self._clock.now + limits.PREDICTED_SPAWN_SECONDS
        spawn = _Spawn(entity, serial, spawner, deadline, entity.values.copy())
        self._waiting[entity] = spawn
        self._recent.append(spawn)
        self._outbox.await_spawns(serial)
        with self._dispatcher.operation():
            self._lifecycle.activate(entity)
        return entity

    def begin_replay(self) -> None:
        """Let each entity be asked for again."""
        self._replayed.clear()

    def step(self) -> None:
        """Move those that wait by one tick. They take no part in a replay."""
        with self._clock.rewind.at(None):
            for entity, spawn in list(self._waiting.items()):
                hooks.step(self._dispatcher, entity, self._clock.dt)
                if not spawn.has_stepped:
                    spawn.as_sent, spawn.has_stepped = entity.values.copy(), True

    def adopt(
        self, layout: ValueLayout, serial: int
    ) -> tuple[Replica, list[Any]] | None:
        """Return the entity that the server's spawn from a command stands for, if any.

        With it come the values that were predicted for that spawn.
        """
        for entity, spawn in self._waiting.items():
            if spawn.serial == serial and entity.layout is layout:
                del self._waiting[entity]
                return entity, spawn.as_sent
        return None

    def expire(self, settled: int = 0) -> None:
        """Remove those that are too old, or whose commands the server has settled."""
        now = self._clock.now
        for entity, spawn in list(self._waiting.items()):
            if spawn.serial <= settled or now >= spawn.deadline:
                self._remove(entity)
        # A step is replayed for a little longer than its spawn may wait.
        horizon = now - 2 * limits.INPUT_SECONDS
        while self._recent and self._recent[0].deadline < horizon:
            del self._recent[0]

    def _earlier(
        self, layout: Layout, serial: int, spawner: Replica | None
    ) -> Replica | None:
        for spawn in self._recent:
            entity = spawn.entity
            is_same = (spawn.serial, spawn.spawner, entity.layout) == (
                serial,
                spawner,
                layout,
            )
            if is_same and entity not in self._replayed:
                self._replayed.add(entity)
                return entity
        return None

    def _stand_in(self, layout: Layout) -> Replica:
        """Return an entity that is in no world, for a spawn that this client does not show."""
        return _retired(self._construct(layout, None))

    def _construct(self, layout: Layout, init: Init) -> Replica:
        values = [*layout.defaults, 1, self._clock.tick - 1]
        entity = Replica(
            self._environment, next(self._ids), layout, None, NEIGHBOUR_ROLES, values
        )
        entity.confirmed, entity.predicted_by = values.copy(), EVERY_VIEWER
        with self._dispatcher.operation():
            self._lifecycle.construct(entity)
            if init is not None:
                # The same `init` runs on the server, so it may write any property.
                for controller in entity.controllers():
                    controller._roles_ |= AUTHORITY_BIT
                init(entity.facade)
                for controller in entity.controllers():
                    controller._roles_ = NEIGHBOUR_ROLES
        return entity

    def _make_room(self) -> None:
        if len(self._waiting) >= limits.MAX_PREDICTED_SPAWNS:
            self._remove(next(iter(self._waiting)))
        del self._recent[: -4 * limits.MAX_PREDICTED_SPAWNS]

    def _remove(self, entity: Replica) -> None:
        del self._waiting[entity]
        if entity.alive:
            self._lifecycle.deactivate(entity, Removal.DESPAWNED)


def _retired(entity: Replica) -> Replica:
    entity.alive, entity.is_retired = False, True
    return entity
