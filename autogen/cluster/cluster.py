"""What a game sees of a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from autogen import transport
from autogen.runtime import (
    Connection,
    Entity,
    Event,
    RoleError,
    Server,
    Transport,
    UsageError,
)
from autogen.runtime.server.settings import require_range

from .directory import Directory
from .node import Node
from .zones import Zone, by_name


class Cluster:
    """Makes a new Server one of several. From then on `server.update` does the rest.

    `home` names the zones that this server takes when they are free. Any server takes
    over a zone whose holder has died. All must be given the same `zones`, `redis`,
    `name` and `lease_seconds`. `address` is where players and other servers reach this
    one, if not at the listener's join string.
    """

    def __init__(
        self,
        server: Server,
        zones: Iterable[Zone],
        *,
        home: str | Iterable[str] = (),
        redis: str | Directory,
        name: str = "autogen",
        address: str | None = None,
        lease_seconds: float = 3.0,
        checkpoint_seconds: float = 1.0,
        hysteresis: float = 2.0,
        dial: Callable[[str], Transport] | None = None,
    ) -> None:
        self.zone_gained: Event[str, bool] = Event()
        """Gets the zone, and whether it was recovered. If not, it is new and empty."""
        self.zone_lost: Event[str] = Event()
        self.arrived: Event[Connection] = Event()
        """A player was handed over or recovered. `server.connected` is for new ones only."""
        self.departed: Event[Connection] = Event()
        """A player now belongs to another server. `server.disconnected` does not fire."""

        named = by_name(zones)
        homes = (home,) if isinstance(home, str) else tuple(home)
        for zone in homes:
            _require_zone(zone, named)
        require_range("lease_seconds", lease_seconds, 6 * server.dt)
        require_range("checkpoint_seconds", checkpoint_seconds, 0)
        require_range("hysteresis", hysteresis, 0)
        if server._federation or server.tick or server.entities or server.connections:
            raise UsageError(
                "a Cluster needs a new Server: no host, no entities, not yet updated"
            )
        address = address or getattr(server._gate.transport, "join_string", None)
        if not address:
            raise UsageError(
                "give the Server a listener, or give the Cluster an address="
            )
        if isinstance(redis, str):
            from .redis import RedisDirectory  # It needs the `cluster` extra.

            redis = RedisDirectory(redis, name)
        self._node = server._federation = Node(
            self,
            server,
            named,
            homes,
            redis,
            address,
            dial or transport.connect,
            lease_seconds,
            checkpoint_seconds,
            hysteresis,
        )

    @property
    def zones(self) -> tuple[str, ...]:
        """The zones that this server holds now."""
        return tuple(self._node.leases.held)

    def zone_of(self, entity: Entity) -> str | None:
        """Return the zone of an entity that this server decides for, and otherwise None."""
        standing = self._node.authority.standings.get(self._node.server._hosted(entity))
        return standing.zone if standing else None

    def hand_over(self, entity: Entity, zone: str) -> None:
        """Move an entity, and all that is tied to it, at the end of this tick.

        It waits while the zone has no reachable holder. The entity then stays in that
        zone until it next crosses a border.
        """
        _require_zone(zone, self._node.zones)
        if self.zone_of(entity) is None:
            raise RoleError(f"this server is not the authority for {entity!r}")
        hosted = self._node.server._hosted(entity)
        self._node.authority.standings[hosted].located = self._node.zone_at(hosted)
        self._node.handovers.wanted[hosted] = zone


def _require_zone(name: str, zones: dict[str, Zone]) -> None:
    if name not in zones:
        raise ValueError(f"there is no zone {name!r}; there are {', '.join(zones)}")
