"""Moving entities to the server whose zone they have entered.

What is tied together moves together: a parent with its children, and a player with all
that they own. The sender stops acting for them before it sends, so the two are never
authorities at once. It keeps the transfer, and repeats it to whoever holds the zone,
until the receiver has put it in a checkpoint. So one side or the other can always
bring them back.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from autogen.runtime import Connection
from autogen.runtime.roles import AUTHORITY_BIT
from autogen.runtime.server.hosted import Hosted

from . import messages
from .directory import Entry

if TYPE_CHECKING:
    from .node import Node

_REPEAT_SECONDS = 1.0


@dataclass(slots=True)
class _Unsecured:
    transfer: messages.Transfer
    due: float = 0.0


class Handovers:
    def __init__(self, node: Node) -> None:
        self.wanted: dict[Hosted, str] = {}
        """Entities that should be in another zone, as soon as it can take them."""
        self.unlocated: list[Hosted] = []
        """New here, or with a new owner."""
        self.leaving: dict[Hosted, None] = {}
        """Handed over in this tick."""
        self._node = node
        self._strays: dict[Hosted, None] = {}
        """Children whose parent may be on another server."""
        self._unsecured: dict[int, _Unsecured] = {}
        self._transfers = 0
        self._departures: list[tuple[Connection, str]] = []

    def run(self, changed: Iterable[Hosted]) -> bool:
        moved = [e for e in changed if e._dirty & e._layout.placing]
        reparented = [e for e in moved if e._dirty & e._layout.parenting]
        retied = self.unlocated + reparented
        self._unite(retied)
        self._watch_borders([*self.unlocated, *moved])
        self._follow_parents(retied)
        self.unlocated = []
        for entity, zone in list(self.wanted.items()):
            if entity in self.wanted and self._try_to_move(entity, zone):
                self.wanted.pop(entity, None)
        for connection, _ in self._departures:  # They still get this tick's RPCs.
            self._node.server._connections[connection.id] = connection
        return bool(self.leaving)

    def send(self) -> None:
        node, now = self._node, self._node.server._clock.now
        for connection, address in self._departures:
            node.players.send_on(connection.id, address)
        self._departures.clear()
        node.mesh.touched.update(self.leaving)
        self.leaving.clear()
        for pending in self._unsecured.values():
            transfer = pending.transfer
            holder = node.leases.holders.get(transfer.zone)
            if now >= pending.due and holder and node.mesh.tell(holder, transfer):
                pending.due = now + _REPEAT_SECONDS

    def reclaim(self) -> None:
        """Take back what was sent to a zone that this server has since taken over."""
        for pending in list(self._unsecured.values()):
            number, zone, entities = pending.transfer
            if zone in self._node.leases.held:
                self.secured(number)
                self._node.authority.take_on(zone, entities)

    def receive(self, sender: int, transfer: messages.Transfer) -> None:
        node = self._node
        if transfer.zone in node.leases.held:
            node.authority.take_on(transfer.zone, transfer.entities)
            confirm = partial(node.mesh.tell, sender, messages.Secured(transfer.number))
            node.leases.when_written(transfer.zone, confirm)

    def secured(self, number: int) -> None:
        self._unsecured.pop(number, None)

    def abandon(self) -> None:
        """Stop repeating transfers: whoever recovers this server's zones now decides."""
        self._unsecured.clear()

    def write_back(self, zone: str) -> None:
        """Checkpoint what may not have arrived, at an epoch that yields to its receiver."""
        for pending in self._unsecured.values():
            for id, epoch, data in pending.transfer.entities:
                if self._node.authority.epoch_of(id) < epoch:
                    self._node.leases.unwritten[id] = Entry(id, epoch - 1, zone, data)

    def _unite(self, entities: list[Hosted]) -> None:
        """Keep each group in one zone, so that one server recovers all of it."""
        node, standings = self._node, self._node.authority.standings
        if len(node.leases.held) < 2:
            return
        for entity in entities:
            if entity._alive and entity._roles & AUTHORITY_BIT:
                group = self._group(entity)
                zone = standings[self._leader(group)].zone
                for each in group:
                    if standings[each].zone != zone:
                        standings[each].zone = zone
                        node.checkpoints.dirty[each] = None

    def _watch_borders(self, entities: list[Hosted]) -> None:
        node = self._node
        standings, interest = node.authority.standings, node.server._interest
        leaders: dict[Hosted, Hosted] = {}
        for entity in entities:
            standing = standings.get(entity)
            if standing is None or standing.zone is None:
                continue
            position = interest.ground_position(entity)
            located = node.zones.get(standing.located or "")
            if position is None:
                continue
            if located and located.contains(*position, node.hysteresis):
                continue
            if entity not in leaders:
                group = self._group(entity)
                leaders |= dict.fromkeys(group, self._leader(group))
            if leaders[entity] is entity and (zone := node.zone_at(entity)):
                standing.located = self.wanted[entity] = zone

    def _follow_parents(self, entities: list[Hosted]) -> None:
        """Send each child that was attached to a proxy after it, until they meet."""
        server = self._node.server
        children, self._strays = [*self._strays, *entities], {}
        for child in children:
            parent = server._by_id.get(server._interest._parent_id(child) or 0)
            if (
                parent is not None
                and not parent._roles & AUTHORITY_BIT
                and child._alive
                and child._roles & AUTHORITY_BIT
            ):
                self._strays[child] = None
                self._node.follow(child, parent)

    def _group(self, *start: Hosted) -> list[Hosted]:
        """Return these entities, and after them all that is tied to them."""
        server = self._node.server
        group, seen, owners = list(start), set(start), set()
        for entity in group:
            others = server._interest.relatives(entity)
            owner = server._connections.get(entity._owner or 0)
            if owner is not None and owner.id not in owners:
                owners.add(owner.id)
                others += owner._owned
            for other in others:
                if other not in seen and other._alive and other._roles & AUTHORITY_BIT:
                    seen.add(other)
                    group.append(other)
        return group

    def _leader(self, group: list[Hosted]) -> Hosted:
        """Return the one whose position decides: the root of a player's oldest entity."""
        interest = self._node.server._interest
        placed = [entity for entity in group if entity._layout.position is not None]
        first = min(placed or group, key=lambda each: (each._owner is None, each.id))
        root = interest.root_of(first)
        return root if root in group else first

    def _try_to_move(self, entity: Hosted, zone: str) -> bool:
        """Move an entity's group to a zone. Return False if that has to wait."""
        node = self._node
        standings = node.authority.standings
        if entity not in standings or standings[entity].zone is None:
            return True
        group = self._group(entity)
        if zone in node.leases.held:
            for each in group:
                standings[each].zone = zone
                node.checkpoints.dirty[each] = None
            return True
        holder = node.leases.holders.get(zone)
        if (
            holder is None
            or holder not in node.mesh.links
            or holder not in node.leases.members
        ):
            return False
        if any(node.players.is_in_transit(each._owner) for each in group):
            return False
        self._transfer(group, zone, holder)
        return True

    def _transfer(self, group: list[Hosted], zone: str, holder: int) -> None:
        node, authority = self._node, self._node.authority
        # A hook may spawn or hand out something more, which then has to go too.
        stopped: list[Hosted] = []
        while group:
            authority.stop(group)
            stopped += group
            node.server._interest.update(node.server._changed)
            alive = [each for each in stopped if each._alive]
            group = self._group(*alive)[len(alive) :]
        group = [each for each in stopped if each._alive]
        records = tuple(
            (e.id, authority.standings[e].epoch + 1, authority.pack(e)) for e in group
        )
        players = dict.fromkeys(e._owner for e in group if e._owner is not None)
        # Later hooks in this tick must not give anything to those who have left.
        self._departures += [
            (node.server._connections.pop(id), node.leases.members[holder].address)
            for id in players
            if id in node.server._connections
        ]
        for each in group:
            self.wanted.pop(each, None)
            self.leaving[each] = None
            authority.demote(each, holder, node.leases.seconds)
        self._transfers += 1
        transfer = messages.Transfer(self._transfers, zone, records)
        self._unsecured[transfer.number] = _Unsecured(transfer)
