"""A player, as the game on the server sees one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ..entity import Entity
from ..stats import ConnectionStats
from ..transport import Cause, Disconnect
from ..values import Vector3
from .settings import MIN_BYTES_PER_SECOND, require_range

if TYPE_CHECKING:
    from .hosted import Hosted
    from .link import ClientLink
    from .server import Server


class Connection:
    """One player. A host that plays and a bot have one too, with no network behind it."""

    def __init__(
        self, server: Server, id: int, address: str, token: str, stats: ConnectionStats
    ) -> None:
        self.id = id
        """What `owner` and `sender` hold. It is never reused."""
        self.address = address
        """As "host:port", or "host" or "bot" for a player on this server."""
        self.is_bot = False
        self.token = token
        self.stats = stats
        self.data: Any = None
        """For the game's own use, such as the account that the token stands for."""
        self.filter: Callable[[Entity], bool] | None = None
        """Asked every tick about each entity in range but the player's own and their children.

        False hides the entity, and so does an exception. It must not change the world.
        """
        self._server = server
        self._arrival = server._arrivals = server._arrivals + 1
        self._link: ClientLink | None = None
        self._kicked_for: str | None = None
        self._owned: dict[Hosted, None] = {}
        self._viewpoint: Vector3 | None = None
        self._bytes_per_second = server._settings.bytes_per_second

    @property
    def owned(self) -> tuple[Entity, ...]:
        return tuple(self._owned)

    @property
    def viewpoint(self) -> Vector3 | None:
        """A point whose surroundings the player gets, besides those of their entities."""
        return self._viewpoint

    @viewpoint.setter
    def viewpoint(self, point: Iterable[float] | None) -> None:
        viewpoint = None if point is None else Vector3(*map(float, point))
        if viewpoint is not None and not math.isfinite(viewpoint.length()):
            raise ValueError(f"a viewpoint must be finite, not {viewpoint}")
        self._viewpoint = viewpoint

    @property
    def bytes_per_second(self) -> float:
        """The most that is sent to this player. It starts as the server's setting."""
        return self._bytes_per_second

    @bytes_per_second.setter
    def bytes_per_second(self, limit: float) -> None:
        self._bytes_per_second = require_range(
            "bytes_per_second", limit, MIN_BYTES_PER_SECOND
        )

    def disconnect(self, reason: str = "") -> None:
        """Send the player away, with a reason that they are told."""
        if not isinstance(reason, str):
            raise TypeError(f"a reason is text, not {reason!r}")
        self._kicked_for = reason
        self._server._disconnect(self, Disconnect(Cause.KICKED, reason))

    def __repr__(self) -> str:
        return f"<Connection {self.id} from {self.address}>"
