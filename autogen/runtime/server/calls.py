"""RPCs on their way from the authority."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..component import Recipients
from ..roles import Role
from .hosted import Hosted


class OutgoingCall(NamedTuple):
    entity: Hosted
    number: int
    payload: bytes
    to: frozenset[int] | None
    newest_connection: int
    """Whoever connects later, even within this tick, is a late joiner."""

    def is_for(self, connection: int) -> bool:
        return connection <= self.newest_connection and (
            self.to is None or connection in self.to
        )


class LocalCall(NamedTuple):
    """An RPC that is handled on this server: for the authority, or for a playing host."""

    entity: Hosted
    number: int
    payload: bytes
    sender: int | None

    @property
    def is_for_host(self) -> bool:
        rpc = self.entity._layout.procedures[self.number].rpc
        return rpc.invoke_from is Role.AUTHORITY


def recipients(to: Recipients) -> frozenset[int] | None:
    if to is None:
        return None
    ids = frozenset(to) if isinstance(to, Iterable) else frozenset([to])
    if not all(isinstance(id, int) for id in ids):
        raise TypeError(f"to= takes a connection id or several, not {to!r}")
    return ids
