"""What a server asks of a package that keeps a prefab's entities in another way."""

from typing import Protocol

from ...simulation.state import Environment
from .cell import Cell
from .entity import ServerEntity


class Storage(Protocol):
    """Makes one prefab's entities, and replicates the writes that are not in the change log."""

    def create(
        self,
        environment: Environment,
        id: int,
        owner: int | None,
        roles: int,
        cell: Cell,
    ) -> ServerEntity:
        """Return a new entity."""

    def finish_writes(self) -> None:
        """Tell the change log and interest what they must know, before interest runs."""

    def encode(self) -> None:
        """Give the shared encoder the rest, after it has encoded the change log."""
