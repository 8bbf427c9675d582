"""Which of this server's entities another server holds proxies of."""

from collections.abc import Callable

from autogen.runtime.internal import (
    AUTHORITY_BIT,
    ClientView,
    Interest,
    Link,
    OutgoingCall,
    Player,
    ServerEntity,
)

from ..state.authority_table import AuthorityTable
from ..zones import Zone, overlaps
from . import messages


class NeighbourView(ClientView):
    """Sends another server all that a player in its zones could see."""

    def __init__(
        self,
        table: AuthorityTable,
        hysteresis: float,
        viewer: Player,
        link: Link,
        interest: Interest,
        processed: Callable[[], int],
    ) -> None:
        super().__init__(viewer, link, interest, processed)
        self.close()  # It goes by zones, and watches no cell.
        self._table = table
        self._write = link.write
        self._everywhere = interest.everywhere
        self._zones: list[Zone] | None = None
        # Its players see up to twice the radius, and may stand a little outside.
        self._margin = 2 * (interest.radius or 0) + hysteresis

    def set_zones(self, zones: list[Zone]) -> None:
        """Follow a change in the zones that the neighbour holds."""
        if zones != self._zones:
            self._zones = zones
            self.to_review.update(dict.fromkeys(self._table.entities.values()))

    def audience(self, entity: ServerEntity) -> int:
        """Return the slots that replicate to the Server role."""
        return entity.layout.proxied

    def wants(self, entity: ServerEntity) -> bool:
        """Return whether an entity is this server's, and near the neighbour's zones."""
        # One that is leaving still has this tick's RPCs to send.
        if not (entity.roles & AUTHORITY_BIT or entity in self._table.leaving):
            return False
        cell = entity.cell
        if cell.key is None:
            return cell is self._everywhere
        x, y = (cell.west, cell.east), (cell.south, cell.north)
        return any(overlaps(zone, x, y, self._margin) for zone in self._zones or ())

    def introduce(self, entity: ServerEntity) -> None:
        """Claim an entity, so that the neighbour takes its state from this server."""
        epoch = self._table.epoch_of(entity.id)
        claim = messages.Claim(
            entity.id, epoch, entity.always_relevant, entity.priority
        )
        self._write(messages.pack(claim))

    def deliver(self, call: OutgoingCall) -> None:
        """Pass an RPC on for the neighbour's own clients, after its entity's state."""
        entity, number, payload, to, *_ = call
        if self.wants(entity):
            self.bring_up_to_date(entity)
            relay = messages.Relay(
                entity.id, number, payload, to is None, tuple(to or ())
            )
            self._write(messages.pack(relay))
