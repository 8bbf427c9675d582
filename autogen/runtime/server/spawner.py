"""Spawning entities on a server, and removing them."""

from collections.abc import Callable, Mapping, Sequence

from ..errors import UsageError
from ..facades.entity import Entity
from ..prefabs.layout import Layout
from ..prefabs.mixins import Loadable
from ..prefabs.values import slots_in
from ..simulation.dispatcher import Dispatcher
from ..simulation.lifecycle import Lifecycle, Removal
from ..simulation.state import Environment, OnDisconnect
from .cluster_hooks import ClusterHooks
from .ownership import Ownership
from .players.connection import Player
from .players.player_table import PlayerTable
from .replication.entity import ServerEntity
from .replication.interest import Interest
from .replication.storage import Storage
from .rpc_router import RpcRouter


class Spawner:
    """Takes an entity into each part of the server that must know of it, and out again."""

    def __init__(
        self,
        environment: Environment,
        prefab_numbers: Mapping[Layout, int],
        dispatcher: Dispatcher,
        lifecycle: Lifecycle,
        interest: Interest,
        players: PlayerTable,
        ownership: Ownership,
        rpcs: RpcRouter,
        on_spawn: Callable[[ServerEntity], None],
    ) -> None:
        self.last_id = 0
        self.cluster: ClusterHooks | None = None
        self.storages: dict[Layout, Storage] = {}
        self.spawned: set[Layout] = set()
        """The prefabs that have had an entity."""
        self._environment = environment
        self._numbers = prefab_numbers
        self._dispatcher = dispatcher
        self._lifecycle = lifecycle
        self._interest = interest
        self._players = players
        self._ownership = ownership
        self._rpcs = rpcs
        self._on_spawn = on_spawn

    def create(
        self, id: int, layout: Layout, owner: int | None, roles: int | None = None
    ) -> ServerEntity:
        """Return an entity with no components and no cell. By default it is the authority."""
        roles = self._ownership.roles_for(owner) if roles is None else roles
        number, cell = self._numbers[layout], self._interest.nowhere
        self.spawned.add(layout)
        if storage := self.storages.get(layout):
            return storage.create(self._environment, id, owner, roles, cell)
        return ServerEntity(self._environment, id, layout, number, owner, roles, cell)

    def spawn(
        self,
        layout: Layout,
        owner: int | None,
        init: Callable[[Entity], object] | None,
        on_disconnect: OnDisconnect | None,
    ) -> ServerEntity:
        """Create an entity with the next id, let `init` set its values, and activate it."""
        self._players.require_owner(owner)
        entity = self.create(self.take_ids(1)[0], layout, owner)
        if on_disconnect is not None:
            entity.facade.on_disconnect = on_disconnect
        with self._dispatcher.operation():
            self._lifecycle.construct(entity)
            self._initialise([entity], init)
            self._register(entity)
            self._on_spawn(entity)
            self._lifecycle.activate(entity)
        return entity

    def spawn_loaded(
        self, loaded: Sequence[tuple[ServerEntity, int]], time_offset: float
    ) -> None:
        """Activate entities from a save, each given with the slots that the save has filled.

        They refer to each other, so all are in the world before any is activated. As in a
        cluster, controllers are told that they are migrating, and children's go first.
        """
        lifecycle, entities = self._lifecycle, [entity for entity, _ in loaded]
        with self._dispatcher.operation():
            for entity, slots in loaded:
                self._construct_loaded(entity, slots, time_offset)
            self._initialise(entities, None)
            for entity in entities:
                self._register(entity)
                lifecycle.enter(entity)
            for entity in entities:
                lifecycle.start(entity, [c for c in entity.components if c is not None])
            for entity in sorted(entities, key=self._interest.depth_of, reverse=True):
                lifecycle.start(entity, entity.controllers(), migrating=True)
            for entity in entities:
                lifecycle.announce(entity)

    def take_ids(self, count: int) -> range:
        """Return ids for new entities."""
        if self.cluster and count:
            self.cluster.check_spawn(self.last_id + count)
        self.last_id += count
        return range(self.last_id - count + 1, self.last_id + 1)

    def remove(self, entity: ServerEntity, reason: Removal) -> None:
        """Deactivate an entity. Its clients are told at the end of the tick."""
        entity.alive = False
        self._rpcs.run_last(entity)
        self._ownership.take(entity)
        self._interest.remove_later(entity)
        self._lifecycle.deactivate(entity, reason)
        if self.cluster:
            self.cluster.removed(entity, reason)

    def release_owned(self, player: Player) -> None:
        """Despawn or release each entity of a player who has left, as it asks."""
        world = self._environment.world  # A game's subclass may override these two.
        for entity in list(player.owned):
            if entity.alive and entity.obeys(player.id):
                if entity.on_disconnect == "despawn":
                    world.despawn(entity.facade)
                else:
                    world.set_owner(entity.facade, None)
        player.owned.clear()

    def _construct_loaded(
        self, entity: ServerEntity, slots: int, time_offset: float
    ) -> None:
        saved = entity.values.copy()
        self._lifecycle.construct(entity)
        # An `__init__` that sets a starting value must not undo what was saved.
        for slot in slots_in(entity.dirty & slots):
            entity.values[slot] = saved[slot]
        for member in entity.members():
            if isinstance(member, Loadable):
                self._dispatcher.call(member.on_load, time_offset)

    def _initialise(
        self, entities: Sequence[ServerEntity], init: Callable[[Entity], object] | None
    ) -> None:
        """Run `init`. If the spawn cannot go on, take back the entities' calls."""
        try:
            for entity in entities:
                if init is not None:
                    init(entity.facade)
                require_open(self._dispatcher)
                self._players.require_owner(entity.owner)
        except BaseException:
            for entity in entities:
                entity.alive, entity.is_retired = False, True
                self._rpcs.withdraw(entity)
            raise

    def _register(self, entity: ServerEntity) -> None:
        self._interest.place_later(entity)
        if self.cluster:
            self.cluster.spawned(entity)
        self._ownership.give(entity)


def require_open(dispatcher: Dispatcher) -> None:
    """Raise UsageError if the server has been closed."""
    if dispatcher.is_closed:
        raise UsageError("the server is closed")
