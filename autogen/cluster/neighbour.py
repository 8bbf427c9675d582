"""Which of this server's entities another server holds proxies of."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autogen.runtime.roles import AUTHORITY_BIT
from autogen.runtime.server.calls import OutgoingCall
from autogen.runtime.server.hosted import Hosted
from autogen.runtime.server.interest import Interest
from autogen.runtime.server.link import ClientLink
from autogen.runtime.server.view import View

from . import messages
from .zones import Zone, overlaps

if TYPE_CHECKING:
    from .node import Node


class NeighbourView(View):
    """It gets all that a player in its zones could see, with the Server role's audience."""

    def __init__(self, link: ClientLink, interest: Interest, node: Node) -> None:
        super().__init__(link, interest)
        interest.forget(self)
        self._node = node
        self._zones: list[Zone] | None = None
        # Its players see up to twice the radius, and may stand a little outside.
        self._margin = 2 * (interest.radius or 0) + node.hysteresis
        self.survey()

    def survey(self) -> None:
        """Follow a change in the zones that the neighbour holds."""
        node = self._node
        zones = [
            zone
            for name, zone in node.zones.items()
            if node.leases.holders.get(name) == self.id
        ]
        if zones != self._zones:
            self._zones = zones
            self.review.update(dict.fromkeys(node.server._by_id.values()))

    def audience(self, entity: Hosted) -> int:
        return entity._layout.proxied

    def _wants(self, entity: Hosted) -> bool:
        # One that is leaving still has this tick's RPCs to send.
        is_ours = entity._roles & AUTHORITY_BIT
        if not (is_ours or entity in self._node.handovers.leaving):
            return False
        cell = entity._cell
        if cell.key is None:
            return cell is self._interest.everywhere
        x, y = (cell.west, cell.east), (cell.south, cell.north)
        return any(overlaps(zone, x, y, self._margin) for zone in self._zones or ())

    def _gain(self, entity: Hosted) -> bool:
        if entity in self.reowned and entity in self.known and self._wants(entity):
            self._claim(entity)
        return super()._gain(entity)

    def _spawn(self, entity: Hosted) -> None:
        self._claim(entity)
        super()._spawn(entity)

    def _claim(self, entity: Hosted) -> None:
        epoch = self._node.authority.epoch_of(entity.id)
        claim = messages.Claim(
            entity.id, epoch, entity._always_relevant, entity._priority
        )
        self._link.write(messages.pack(claim))

    def _deliver(self, call: OutgoingCall) -> None:
        entity = call.entity
        if self._wants(entity):
            if entity not in self.known:
                self._spawn(entity)
            self._catch_up(entity)
            relay = messages.Relay(
                entity.id,
                call.number,
                call.payload,
                call.to is None,
                tuple(call.to or ()),
            )
            self._link.write(messages.pack(relay))
