"""Which of a server's entities it decides for, and turning proxies and authorities into each other.

Every entity has an epoch. A hand-over raises it by one, and a recovery to the zone's
new fence, which is above anything before it. Whoever claims an entity with an older
epoch than the one known here is ignored, and a newer one displaces this server too.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from autogen.runtime import Prefab, Removal, lifecycle
from autogen.runtime.roles import AUTHORITY_BIT, SERVER_BIT
from autogen.runtime.server.hosted import Hosted

from . import records
from .directory import TOMBSTONE_SECONDS, Entry

if TYPE_CHECKING:
    from .node import Node

ORPHAN_SECONDS = 1.5
"""How long a proxy outlives its source, so that a hand-over between others is seamless."""


@dataclass(slots=True)
class Standing:
    epoch: int
    zone: str | None = None
    """Where it belongs, if this server is its authority."""
    source: int | None = None
    """For a proxy: the server that is thought to be its authority."""
    located: str | None = None
    """The zone that its position was last found in."""
    handled: dict[int, int] = field(default_factory=dict)
    is_spent: bool = False
    """Whether this server has acted on this epoch, and has passed the entity on."""


class Authority:
    def __init__(self, node: Node) -> None:
        self.standings: dict[Hosted, Standing] = {}
        self._node = node
        self._server = node.server
        self._orphans: dict[Hosted, float] = {}
        self._departed: dict[int, tuple[Standing, float]] = {}
        """Of entities that are no longer here, each with when to forget it."""

    def epoch_of(self, id: int) -> int:
        return self._last_known(id).epoch

    def standing_of(self, id: int) -> Standing | None:
        """Return None unless this server has the entity, as its authority or a proxy."""
        entity = self._server._by_id.get(id)
        return None if entity is None else self.standings.get(entity)

    def _last_known(self, id: int) -> Standing:
        if standing := self.standing_of(id):
            return standing
        return self._departed[id][0] if id in self._departed else Standing(0)

    def _is_news(self, id: int, epoch: int) -> bool:
        # The same epoch comes again if its first receiver lost the zone before it had
        # written a checkpoint. Only if it was acted on here is it a mere repeat.
        known = self._last_known(id)
        return epoch > known.epoch or (
            epoch == known.epoch and known.zone is None and not known.is_spent
        )

    def pack(self, entity: Hosted) -> bytes:
        player = self._node.players.describe(entity._owner)
        return records.pack(entity, self.standings[entity].handled, player)

    def removed(self, entity: Hosted) -> None:
        standing = self.standings.pop(entity)
        self._orphans.pop(entity, None)
        self._departed.pop(entity.id, None)
        until = self._server._clock.now + TOMBSTONE_SECONDS
        self._departed[entity.id] = standing, until
        if standing.zone is not None:
            tombstone = Entry(entity.id, standing.epoch, standing.zone, None)
            self._node.leases.unwritten[entity.id] = tombstone

    def expire(self) -> None:
        now = self._server._clock.now
        overdue = [entity for entity, until in self._orphans.items() if until < now]
        for entity in overdue:
            if entity._alive:
                self._server._remove(entity, Removal.OUT_OF_INTEREST)
        while self._departed:
            id = next(iter(self._departed))
            if self._departed[id][1] > now:
                break
            del self._departed[id]

    # Proxies.

    def accept_claim(
        self,
        source: int,
        id: int,
        epoch: int,
        prefab: Prefab,
        owner: int | None,
        values: Sequence[Any],
    ) -> Hosted | None:
        """Return the proxy that a server may now feed, or None if its claim is stale."""
        if epoch < self.epoch_of(id):
            return None
        entity: Hosted | None = self._server._by_id.get(id)
        if entity is None:
            standing = Standing(epoch, source=source)
            return self._create(id, prefab, owner, values, standing)
        standing = self.standings[entity]
        if standing.zone is not None:
            if epoch == standing.epoch:
                return None
            self.superseded(id, standing.epoch)
        standing.epoch, standing.source, standing.is_spent = epoch, source, False
        self._orphans.pop(entity, None)
        return entity if entity._alive else None

    def orphan(self, entity: Hosted, seconds: float = ORPHAN_SECONDS) -> None:
        self._orphans[entity] = self._server._clock.now + seconds

    def _create(
        self,
        id: int,
        prefab: Prefab,
        owner: int | None,
        values: Sequence[Any],
        standing: Standing,
    ) -> Hosted:
        server = self._server
        entity = Hosted(server, id, prefab, owner, SERVER_BIT, server._interest.nowhere)
        for slot in entity._layout.proxied_slots:
            entity._values[slot] = values[slot]
        self.standings[entity] = standing
        lifecycle.construct(entity)
        server._interest.unplaced.append(entity)
        lifecycle.activate(entity)
        return entity

    # Gaining and losing authority.

    def take_on(
        self,
        zone: str,
        entries: Iterable[tuple[int, int, bytes]],
        *,
        is_recovery: bool = False,
    ) -> None:
        """Become the authority for some entities. All have their values before any hook runs."""
        node, server = self._node, self._server
        fresh = [
            (id, epoch, data, records.unpack(data, server._catalog))
            for id, epoch, data in entries
            if self._is_news(id, epoch)
        ]
        entities = []
        for id, epoch, data, record in fresh:
            if id in server._by_id:
                self.superseded(id, self.epoch_of(id))
            entity = server._by_id.get(id) or self._create(
                id, record.prefab, record.owner, record.values, Standing(epoch)
            )
            if entity._alive:
                node.leases.unwritten[id] = Entry(id, epoch, zone, data)
                standing = Standing(epoch, zone, handled=record.handled)
                entities.append((entity, record, standing))
        arrivals = node.players.expect(
            record.player for _, record, _ in entities if record.player
        )
        for entity, record, standing in entities:
            self._promote(entity, record, standing)
        promoted = [entity for entity, _, _ in entities if entity._alive]
        # Children first, so that a parent's hooks find them at work.
        promoted.sort(key=lambda each: -len(list(server._interest.ancestors(each))))
        for entity in promoted:
            # One that was waiting to cross a border when its server died still must.
            root = server._interest.root_of(entity)
            self.standings[entity].located = zone if is_recovery else node.zone_at(root)
            lifecycle.construct_controllers(entity)
        for entity in promoted:
            if entity._alive:
                lifecycle.find_tickers(entity)
                lifecycle.start(entity, entity._controllers(), migrating=True)
        for connection in arrivals:
            server.emit(node.cluster.arrived, connection)

    def _promote(
        self, entity: Hosted, record: records.Record, standing: Standing
    ) -> None:
        server = self._server
        for slot, value in enumerate(record.values):
            entity._store(slot, value)
        owner = record.owner
        if owner != entity._owner:
            server._change_owner(entity, owner)
        self.standings[entity] = standing
        self._orphans.pop(entity, None)
        entity._roles = AUTHORITY_BIT
        entity._always_relevant = record.always_relevant
        entity._priority = record.priority
        entity._on_disconnect = "release" if record.stays_on_disconnect else "despawn"
        entity._bind_controllers()
        if owner is not None:
            server._give(entity, owner)
        server._setting_changed(entity)

    def stop(self, entities: Iterable[Hosted]) -> None:
        """Deactivate controllers. They may still write, so records are made after this."""
        for entity in entities:
            if entity._alive:
                lifecycle.stop(entity, entity._controllers(), migrating=True)

    def demote(self, entity: Hosted, source: int | None, seconds: float) -> None:
        standing = self.standings[entity]
        standing.zone, standing.source, standing.handled = None, source, {}
        standing.is_spent = source is not None
        entity._unbind_controllers()
        entity._roles = SERVER_BIT
        lifecycle.find_tickers(entity)
        self._node.mesh.touched[entity] = None
        self.orphan(entity, seconds)

    def give_up(self, entities: list[Hosted]) -> None:
        """Stop acting for entities that another server has taken, or soon will."""
        self.stop(entities)
        for entity in entities:
            if entity._alive and self.standings[entity].zone is not None:
                self._node.players.dismiss(entity._owner)
                self.demote(entity, None, self._node.recovery_seconds)

    def superseded(self, id: int, epoch: int) -> None:
        """Give an entity up, if this server still acts for it at that epoch."""
        standing = self.standing_of(id)
        if standing and standing.zone is not None and standing.epoch == epoch:
            self.give_up([self._server._by_id[id]])
