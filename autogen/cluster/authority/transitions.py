"""Becoming the authority for entities, and ceasing to be."""

from collections.abc import Iterable

from autogen.runtime.internal import Catalog, EntityMigration, Interest, ServerEntity

from .. import records
from ..state.authority_table import AuthorityState, AuthorityTable
from ..state.zone_map import ZoneMap
from .checkpoints import Checkpoints
from .players import PlayerMoves
from .proxies import Proxies


class AuthorityTransitions:
    """Turns records into entities that this server decides for, and those into proxies."""

    def __init__(
        self,
        server: EntityMigration,
        catalog: Catalog,
        interest: Interest,
        zones: ZoneMap,
        table: AuthorityTable,
        proxies: Proxies,
        players: PlayerMoves,
        checkpoints: Checkpoints,
        recovery_seconds: float,
    ) -> None:
        self.stop = server.stop_controllers
        self._server = server
        self._catalog = catalog
        self._interest = interest
        self._zones = zones
        self._table = table
        self._proxies = proxies
        self._players = players
        self._checkpoints = checkpoints
        self._recovery_seconds = recovery_seconds

    def take_on(
        self,
        zone: str,
        entries: Iterable[tuple[int, int, bytes]],
        *,
        is_recovery: bool = False,
    ) -> None:
        """Become the authority for some entities. All have their values before any hook runs."""
        table = self._table
        fresh = [
            (id, epoch, data, records.unpack(data, self._catalog))
            for id, epoch, data in entries
            if table.should_accept(id, epoch)
        ]
        taken = []
        for id, epoch, data, record in fresh:
            self.superseded(id, table.epoch_of(id))
            layout = self._catalog.find(record.layout.name)
            entity = table.entities.get(id) or self._proxies.create(
                id, layout, record.owner, record.values, AuthorityState(epoch)
            )
            if entity.alive:
                self._checkpoints.write(id, epoch, zone, data)
                state = AuthorityState(epoch, zone, handled=record.handled)
                taken.append((entity, record, state))
        arrivals = self._players.expect(r.player for _, r, _ in taken if r.player)
        for entity, record, state in taken:
            self._promote(entity, record, state)
        promoted = [entity for entity, _, _ in taken if entity.alive]
        # Children first, so that a parent's hooks find them active.
        promoted.sort(key=self._interest.depth_of, reverse=True)
        for entity in promoted:
            # One that was waiting to cross a border when its server died still must.
            located = (
                zone
                if is_recovery
                else self._zones.zone_at(self._interest.root_of(entity))
            )
            table.states[entity].located = located
        self._server.start_controllers(promoted)
        self._players.announce_arrivals(arrivals)

    def demote(self, entity: ServerEntity, source: int | None, seconds: float) -> None:
        """Turn a stopped entity into a proxy, which waits `seconds` for a server to feed it."""
        state = self._table.states[entity]
        state.zone, state.source, state.handled = None, source, {}
        state.was_handed_on = source is not None
        self._server.demote(entity)
        self._table.touched[entity] = None
        self._proxies.orphan(entity, seconds)

    def give_up(self, entities: list[ServerEntity]) -> None:
        """Stop acting for entities that another server has taken, or soon will."""
        self.stop(entities)
        for entity in entities:
            if entity.alive and self._table.zone_of(entity) is not None:
                self._players.dismiss(entity.owner)
                self.demote(entity, None, self._recovery_seconds)

    def superseded(self, id: int, epoch: int) -> None:
        """Give an entity up, if this server still acts for it at that epoch."""
        state = self._table.state_of(id)
        if state and state.zone is not None and state.epoch == epoch:
            self.give_up([self._table.entities[id]])

    def _promote(
        self, entity: ServerEntity, record: records.Record, state: AuthorityState
    ) -> None:
        server = self._server
        server.write(entity, range(len(record.values)), record.values, record.owner)
        self._table.states[entity] = state
        self._proxies.keep(entity)
        server.set_relevance(entity, record.always_relevant, record.priority)
        server.promote(entity, "release" if record.stays_on_disconnect else "despawn")
