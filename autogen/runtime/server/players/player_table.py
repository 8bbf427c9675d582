"""Who is playing on a server."""

from collections.abc import Iterable

from ...errors import UsageError
from ..network.link import Link
from .connection import Player
from .remote_client import RemoteClient


class PlayerTable:
    """Finds a server's players by id. Each is either local or has a RemoteClient."""

    def __init__(self) -> None:
        self.by_id: dict[int, Player] = {}
        self.local: dict[int, Player] = {}
        """The host and the bots."""
        self.remote: dict[int, RemoteClient] = {}
        self.host: Player | None = None
        self.arrivals = 0
        """How many players have been made. Each one's `arrival` is its turn."""

    def client_of(self, id: int | None) -> RemoteClient | None:
        """Return the client of a player, if that player is here and remote."""
        return self.remote.get(id) if id in self.by_id else None

    def clients_on(self, links: Iterable[Link]) -> list[RemoteClient]:
        """Return the players' clients among these links, in the links' order."""
        return [
            client
            for link in links
            if isinstance(client := link.handler, RemoteClient)
            and self.remote.get(client.player.id) is client
        ]

    def require_owner(self, id: int | None) -> None:
        """Raise UsageError unless `id` is None or one of these players'."""
        if id is not None and (not isinstance(id, int) or id not in self.by_id):
            raise UsageError(
                f"an owner is the id of a connection, and {id!r} is not one of {list(self.by_id)}"
            )

    def remove(self, id: int) -> RemoteClient | None:
        """Forget a player, stop replicating to their client, and return that."""
        del self.by_id[id]
        self.local.pop(id, None)
        client = self.remote.pop(id, None)
        if client is not None:
            client.is_attached = False
            client.view.close()
        return client
