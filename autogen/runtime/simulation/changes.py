"""Finding what changed in a tick.

Every change to an entity's values is entered here first, by its `EntityState`,
whether the game wrote it or the server sent it. Interest, replication, change events,
`world.near` and the cluster all read this one log, so an entity at rest costs them
nothing. Only a server's `Storage` keeps some writes out of it, and replicates those itself.
"""

from typing import Any, Generic, Protocol, TypeVar

from ..rewind.snapshots import Snapshot
from .drafts import Drafts
from .set_aside import SetAside


class _Logged(Protocol):
    logs_next_write: bool


E = TypeVar("E", bound=_Logged)


class ChangeLog(Generic[E]):
    """Lists the entities of one world that have changed in this tick."""

    __slots__ = ("changed", "drafts", "received", "set_aside", "unread")

    def __init__(self) -> None:
        self.changed: dict[E, Snapshot | None] = {}
        """In the order of changing. One with listeners has its values from before the tick.

        One that has only received values is here only if it has listeners.
        """
        self.unread: list[E] = []
        """Every entity that has changed in any way since `read_new`, with repeats."""
        self.received: dict[E, dict[int, Any]] = {}
        """Those that are owed an `on_replicated`, with each updated slot's earlier value."""
        self.drafts = Drafts()
        self.set_aside = SetAside()

    def read_new(self) -> list[E]:
        """Return what has changed since the last call, for a reader in mid-tick."""
        entities, self.unread = self.unread, []
        for entity in entities:
            # For speed, an entity logs only its first write of a tick, unless told to.
            entity.logs_next_write = True
        return entities

    def close(self) -> dict[E, Snapshot | None]:
        """Return the tick's changes. Any later one belongs to the next tick."""
        self.drafts.freeze()
        self.set_aside.forget()
        changed, self.changed, self.unread = self.changed, {}, []
        return changed
