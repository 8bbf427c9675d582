"""Moving a group of entities, with its players, to the server of another zone.

The sender stops acting for them before it sends, so it and the receiver are never
authorities at once. It keeps the transfer, and repeats it to whoever holds the zone, until
the receiver has put it in a checkpoint. So one side or the other can always bring them
back. If a third server recovers the sender's zone meanwhile, the epochs decide who wins.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from autogen.runtime.internal import Player, PlayerMigration, ServerEntity

from ..authority.checkpoints import Checkpoints
from ..authority.players import PlayerMoves
from ..authority.transitions import AuthorityTransitions
from ..mesh import messages
from ..mesh.neighbours import Neighbours
from ..state.authority_table import AuthorityTable
from ..state.membership import Membership
from .groups import Groups

_REPEAT_SECONDS = 1.0


@dataclass(slots=True)
class _PendingTransfer:
    transfer: messages.Transfer
    due: float = 0.0


class Handovers:
    """Sends and receives transfers, and repeats each until it is safe."""

    def __init__(
        self,
        server: PlayerMigration,
        membership: Membership,
        table: AuthorityTable,
        groups: Groups,
        players: PlayerMoves,
        checkpoints: Checkpoints,
        authority: AuthorityTransitions,
        neighbours: Neighbours,
    ) -> None:
        self._server = server
        self._membership = membership
        self._table = table
        self._groups = groups
        self._players = players
        self._checkpoints = checkpoints
        self._authority = authority
        self._neighbours = neighbours
        self._unconfirmed: dict[int, _PendingTransfer] = {}
        """Transfers that may not be in the receiver's checkpoint, by number."""
        self._transfers = 0
        self._departures: list[tuple[Player, str]] = []

    def move(
        self, wanted: dict[ServerEntity, str], find_parents: Callable[[], None]
    ) -> None:
        """Move the entities that can go to their zones now, and strike them off `wanted`.

        `find_parents` must bring the entities' parents and children up to date.
        """
        for entity, zone in list(wanted.items()):
            if entity not in wanted:
                continue
            if self._table.zone_of(entity) is None:
                del wanted[entity]
            elif zone in self._membership.held:
                for each in self._groups.of(entity):
                    self._table.states[each].zone = zone
                    self._checkpoints.mark([each])
                del wanted[entity]
            elif holder := self._receiver_for(group := self._groups.of(entity), zone):
                group = self._stop(group, find_parents)
                self._transfer(group, zone, holder)
                for each in (entity, *group):
                    wanted.pop(each, None)
        for player, _ in self._departures:  # They still get this tick's RPCs.
            self._server.reveal(player)

    def send(self, now: float) -> None:
        """Send departing players on, and send or repeat the transfers that are due."""
        for player, address in self._departures:
            self._players.redirect(player.id, address)
        self._departures.clear()
        self._table.touched.update(self._table.leaving)
        self._table.leaving.clear()
        for pending in self._unconfirmed.values():
            transfer = pending.transfer
            holder = self._membership.holders.get(transfer.zone)
            if (
                now >= pending.due
                and holder
                and self._neighbours.tell(holder, transfer)
            ):
                pending.due = now + _REPEAT_SECONDS

    def receive(self, sender: int, transfer: messages.Transfer) -> None:
        """Take on a transfer for a zone that is held here, and confirm it once it is safe."""
        if transfer.zone in self._membership.held:
            self._authority.take_on(transfer.zone, transfer.entities)
            confirmed = messages.Confirmed(transfer.number)
            confirm = partial(self._neighbours.tell, sender, confirmed)
            self._checkpoints.waiting.append((transfer.zone, confirm))

    def confirmed(self, number: int) -> None:
        """Stop repeating a transfer."""
        self._unconfirmed.pop(number, None)

    def reclaim(self) -> None:
        """Take back what was sent to a zone that this server has since taken over."""
        for pending in list(self._unconfirmed.values()):
            number, zone, entities = pending.transfer
            if zone in self._membership.held:
                self.confirmed(number)
                self._authority.take_on(zone, entities)

    def abandon(self) -> None:
        """Stop repeating transfers: whoever recovers this server's zones now decides."""
        self._unconfirmed.clear()

    def write_back(self, zone: str) -> None:
        """Checkpoint what may not have arrived, at an epoch that yields to its receiver."""
        for pending in self._unconfirmed.values():
            for id, epoch, data in pending.transfer.entities:
                if self._table.epoch_of(id) < epoch:
                    self._checkpoints.write(id, epoch - 1, zone, data)

    def _receiver_for(self, group: list[ServerEntity], zone: str) -> int | None:
        """Return the zone's holder, unless the move has to wait."""
        holder = self._membership.holders.get(zone)
        if (
            holder not in self._neighbours.links
            or holder not in self._membership.members
        ):
            return None
        is_arriving = any(self._server.is_expected(each.owner) for each in group)
        return None if is_arriving else holder

    def _stop(
        self, group: list[ServerEntity], find_parents: Callable[[], None]
    ) -> list[ServerEntity]:
        """Stop a group's controllers, and return the group as their hooks have left it."""
        # A hook may spawn or hand out something more, which then has to go too.
        stopped: list[ServerEntity] = []
        while group:
            self._authority.stop(group)
            stopped += group
            find_parents()
            alive = [each for each in stopped if each.alive]
            group = self._groups.of(*alive)[len(alive) :]
        return [each for each in stopped if each.alive]

    def _transfer(self, group: list[ServerEntity], zone: str, holder: int) -> None:
        records = tuple(
            (each.id, self._table.states[each].epoch + 1, self._checkpoints.pack(each))
            for each in group
        )
        address = self._membership.members[holder].address
        self._departures += [
            (self._server.hide(id), address)
            for id in dict.fromkeys(each.owner for each in group)
            if id is not None and id in self._server.by_id
        ]
        for each in group:
            self._table.leaving[each] = None
            self._authority.demote(each, holder, self._membership.lease_seconds)
        self._transfers += 1
        transfer = messages.Transfer(self._transfers, zone, records)
        self._unconfirmed[transfer.number] = _PendingTransfer(transfer)
