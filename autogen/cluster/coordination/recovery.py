"""What happens on a server when it gains a zone, and when it loses one."""

from collections.abc import Sequence

from autogen.runtime import Event
from autogen.runtime.internal import Converters, Dispatcher

from ..authority.checkpoints import Checkpoints
from ..authority.players import PlayerMoves
from ..authority.transitions import AuthorityTransitions
from ..directory.exchange import Entry
from ..state.authority_table import AuthorityTable
from ..upgrading.upgrader import Upgrader
from .handovers import Handovers


class ZoneRecovery:
    """Restores a gained zone from its checkpoint, and gives up a lost zone's entities."""

    def __init__(
        self,
        table: AuthorityTable,
        players: PlayerMoves,
        authority: AuthorityTransitions,
        handovers: Handovers,
        checkpoints: Checkpoints,
        converters: Converters,
        dispatcher: Dispatcher,
    ) -> None:
        self.zone_gained: Event[str, bool] = Event()
        self.zone_lost: Event[str] = Event()
        self.superseded = authority.superseded
        self._table = table
        self._players = players
        self._authority = authority
        self._handovers = handovers
        self._checkpoints = checkpoints
        self._converters = converters
        self._dispatcher = dispatcher

    def upgraded(
        self,
        zone: str,
        entries: Sequence[Entry],
        stamp: str,
        descriptions: Sequence[bytes],
    ) -> list[Entry]:
        """Return a zone's checkpoint as this build would have written it, or raise SaveError."""
        upgrader = Upgrader(
            self._checkpoints.codec, self._converters, stamp, descriptions
        )
        return upgrader.convert(zone, entries)

    def gain(self, zone: str, entries: Sequence[Entry] | None) -> None:
        """Take on a zone's entities. `entries` is None if it was never held."""
        stored = [(id, epoch, data) for id, epoch, _, data in entries or () if data]
        for id, epoch, _, data in entries or ():
            if data is None:  # A patch has removed its prefab.
                self._checkpoints.write(id, epoch, zone, None)
        self._authority.take_on(zone, stored, is_recovery=True)
        self._dispatcher.emit(self.zone_gained, zone, entries is not None)

    def lose(self, zones: list[str], has_others: bool) -> None:
        """Give up some zones' entities. With no zone left, send every player away."""
        states = self._table.states
        self._authority.give_up([e for e in states if states[e].zone in zones])
        if not has_others:
            self._handovers.abandon()
            self._players.dismiss_all()
        self._players.announce_departures()
        for zone in zones:
            self._dispatcher.emit(self.zone_lost, zone)
