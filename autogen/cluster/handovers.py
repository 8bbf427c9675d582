"""Moving entities to the server whose zone they have entered.

What is tied together moves together: a parent with its children, and a player with all
that they own. The sender stops acting for them before it sends, so there is never more
than one authority. It keeps the transfer, and repeats it to whoever holds the zone,
until the receiver has put it in a checkpoint. So one side or the other can always
bring them back.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from autogen.runtime.roles import AUTHORITY_BIT
from autogen.runtime.server.hosted import Hosted

from . import messages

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
        self.leaving: dict[Hosted, None] = {}
        """Handed over in this tick."""
        self._node = node
        self._unsecured: dict[int, _Unsecured] = {}
        self._transfers = 0
        self._departures: list[tuple[int, str]] = []

    def run(self, changed: Iterable[Hosted]) -> bool:
        self._watch_borders(
            [*self.unlocated, *[e for e in changed if e._dirty & e._layout.placing]]
        )
        self.unlocated = []
        for entity, zone in list(self.wanted.items()):
            if entity in self.wanted and self._try(entity, zone):
                self.wanted.pop(entity, None)
        return bool(self.leaving)

    def send(self) -> None:
        node, now = self._node, self._node.server._clock.now
        for player, address in self._departures:
            node.players.send_on(player, address)
        self._departures.clear()
        node.mesh.touched.update(self.leaving)
        self.leaving.clear()
        for pending in self._unsecured.values():
            holder = node.leases.holders.get(pending.transfer.zone)
            if (
                now >= pending.due
                and holder
                and node.mesh.tell(holder, pending.transfer)
            ):
                pending.due = now + _REPEAT_SECONDS

    def reclaim(self) -> None:
        """Take back what was sent to a zone that this server has since taken over."""
        for pending in list(self._unsecured.values()):
            if pending.transfer.zone in self._node.leases.held:
                self.secured(pending.transfer.number)
                self._node.authority.take_on(
                    pending.transfer.zone, pending.transfer.entities
                )

    def receive(self, sender: int, transfer: messages.Transfer) -> None:
        node = self._node
        if transfer.zone in node.leases.held:
            node.authority.take_on(transfer.zone, transfer.entities)
            secured = messages.Secured(transfer.number)
            node.leases.when_written(
                transfer.zone, partial(node.mesh.tell, sender, secured)
            )

    def secured(self, number: int) -> None:
        self._unsecured.pop(number, None)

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
            if position is None or (
                located and located.contains(*position, node.hysteresis)
            ):
                continue
            if entity not in leaders:
                group = self._group(entity)
                leaders |= dict.fromkeys(group, self._leader(group))
            if leaders[entity] is entity and (zone := node.zone_at(entity)):
                standing.located = self.wanted[entity] = zone

    def _group(self, start: Hosted) -> list[Hosted]:
        server = self._node.server
        group, seen, owners = [start], {start}, set()
        for entity in group:
            others = server._interest.relatives(entity)
            if entity._owner not in owners and (
                owner := server._connections.get(entity._owner or 0)
            ):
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
        first = min(placed, key=lambda entity: (entity._owner is None, entity.id))
        root = interest.root_of(first)
        return root if root in group else first

    def _try(self, entity: Hosted, zone: str) -> bool:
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
            alive = [each for each in stopped if each._alive]
            group = (
                [each for each in self._group(alive[0]) if each not in stopped]
                if alive
                else []
            )
        group = [each for each in stopped if each._alive]
        records = tuple(
            (e.id, authority.standings[e].epoch + 1, authority.pack(e)) for e in group
        )
        players = dict.fromkeys(
            each._owner for each in group if each._owner is not None
        )
        self._departures += [
            (id, node.leases.members[holder].address) for id in players
        ]
        for each in group:
            self.wanted.pop(each, None)
            self.leaving[each] = None
            authority.demote(each, holder, node.leases.seconds)
        self._transfers += 1
        self._unsecured[self._transfers] = _Unsecured(
            messages.Transfer(self._transfers, zone, records)
        )
