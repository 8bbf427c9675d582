"""Spawning entities on a server, and removing them."""

from collections.abc import Callable, Mapping

from ..errors import UsageError
from ..facades.entity import Entity
from ..prefabs.layout import Layout
from ..simulation.dispatcher import Dispatcher
from ..simulation.lifecycle import Lifecycle, Removal
from ..simulation.state import Environment, OnDisconnect
from .cluster_hooks import ClusterHooks
from .ownership import Ownership
from .players.connection import Player
from .players.player_table import PlayerTable
from .replication.entity import ServerEntity
from .replication.interest import Interest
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
    ) -> None:
        self.last_id = 0
        self.cluster: ClusterHooks | None = None
        self._environment = environment
        self._numbers = prefab_numbers
        self._dispatcher = dispatcher
        self._lifecycle = lifecycle
        self._interest = interest
        self._players = players
        self._ownership = ownership
        self._rpcs = rpcs

    def create(
        self, id: int, layout: Layout, owner: int | None, roles: int
    ) -> ServerEntity:
        """Return an entity that has no components yet, and is in no cell."""
        number, cell = self._numbers[layout], self._interest.nowhere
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
        if self.cluster:
            self.cluster.check_spawn(self.last_id + 1)
        self.last_id += 1
        roles = self._ownership.roles_for(owner)
        entity = self.create(self.last_id, layout, owner, roles)
        if on_disconnect is not None:
            entity.facade.on_disconnect = on_disconnect
        with self._dispatcher.operation():
            self._lifecycle.construct(entity)
            self._initialise(entity, init)
            self._interest.place_later(entity)
            if self.cluster:
                self.cluster.spawned(entity)
            self._ownership.give(entity)
            self._lifecycle.activate(entity)
        return entity

    def remove(self, entity: ServerEntity, reason: Removal) -> None:
        """Deactivate an entity. Its clients are told at the end of the tick."""
        entity.alive = False
        self._rpcs.run_last(entity)
        self._ownership.take(entity)
        self._interest.remove_later(entity)
        self._lifecycle.deactivate(entity, reason)
        if self.cluster:
            self.cluster.removed(entity)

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

    def _initialise(
        self, entity: ServerEntity, init: Callable[[Entity], object] | None
    ) -> None:
        """Run `init`. If the spawn cannot go on, take back the entity's calls."""
        try:
            if init is not None:
                init(entity.facade)
            require_open(self._dispatcher)
            self._players.require_owner(entity.owner)
        except BaseException:
            entity.alive, entity.is_retired = False, True
            self._rpcs.withdraw(entity)
            raise


def require_open(dispatcher: Dispatcher) -> None:
    """Raise UsageError if the server has been closed."""
    if dispatcher.is_closed:
        raise UsageError("the server is closed")
