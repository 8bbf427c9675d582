"""RPCs on their way from the authority."""

from collections.abc import Iterable
from typing import NamedTuple

from ...simulation.state import Recipients
from .entity import ServerEntity


class OutgoingCall(NamedTuple):
    """Holds an RPC for clients until the end of the tick."""

    entity: ServerEntity
    number: int
    payload: bytes
    to: frozenset[int] | None
    newest_arrival: int
    """The last player who had come when it was called. Later ones do not get it."""
    is_relayed: bool = False
    """Whether it came from another server, and so goes to this one's clients only."""

    def is_for(self, id: int, arrival: int) -> bool:
        """Return whether a player is among the call's recipients."""
        is_named = self.to is None or id in self.to
        return is_named and arrival <= self.newest_arrival


def recipients(to: Recipients) -> frozenset[int] | None:
    """Return the ids that a game gave as `to=`, or None for everyone."""
    if to is None:
        return None
    ids = frozenset(to) if isinstance(to, Iterable) else frozenset([to])
    if not all(isinstance(id, int) for id in ids):
        raise TypeError(f"to= takes a connection id or several, not {to!r}")
    return ids
