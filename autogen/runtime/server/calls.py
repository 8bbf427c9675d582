"""RPCs on their way from the authority."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..component import Recipients
from .connection import Connection
from .hosted import Hosted


class OutgoingCall(NamedTuple):
    entity: Hosted
    number: int
    payload: bytes
    to: frozenset[int] | None
    newest_arrival: int
    """Whoever connects later, even within this tick, is a late joiner."""
    is_relayed: bool = False
    """Whether it came from another server, and so goes to this one's clients only."""

    def is_for(self, connection: Connection) -> bool:
        is_named = self.to is None or connection.id in self.to
        return is_named and connection._arrival <= self.newest_arrival


def recipients(to: Recipients) -> frozenset[int] | None:
    if to is None:
        return None
    ids = frozenset(to) if isinstance(to, Iterable) else frozenset([to])
    if not all(isinstance(id, int) for id in ids):
        raise TypeError(f"to= takes a connection id or several, not {to!r}")
    return ids
