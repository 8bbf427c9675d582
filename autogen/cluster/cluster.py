"""What a game sees of a cluster."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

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
from autogen.runtime.internal import (
    checked_converters,
    parts_of,
    require_range,
    state_on,
)

from .directory.exchange import Directory
from .directory.redis import RedisDirectory
from .node import Node
from .state.membership import Membership
from .state.zone_map import ZoneMap
from .zones import Zone, by_name


class Cluster:
    """Makes a new Server one of several. From then on `server.update` does the rest.

    `home` names the zones that this server takes when they are free. Any server takes
    over a zone whose holder has died. All must be given the same `zones`, `redis`,
    `name` and `lease_seconds`. `address` is where players and other servers reach this
    one, if not at the listener's join string. `converters` are as for `Server.load`.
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
        converters: Mapping[str, Callable[[Any], Any]] | None = None,
    ) -> None:
        named = by_name(zones)
        homes = (home,) if isinstance(home, str) else tuple(home)
        for zone in homes:
            _require_zone(zone, named)
        require_range("lease_seconds", lease_seconds, 6 * server.dt)
        require_range("checkpoint_seconds", checkpoint_seconds, 0)
        require_range("hysteresis", hysteresis, 0)
        parts = parts_of(server)
        address = address or getattr(parts.transport, "join_string", None)
        if not address:
            raise UsageError(
                "give the Server a listener, or give the Cluster an address="
            )
        self._server = server
        self._node = node = Node(
            parts,
            Membership(address, lease_seconds),
            ZoneMap(named, hysteresis, parts.interest),
            homes,
            RedisDirectory(redis, name) if isinstance(redis, str) else redis,
            dial or transport.connect,
            checkpoint_seconds,
            checked_converters(converters, parts.catalog),
        )
        parts.join(node)
        self.zone_gained: Event[str, bool] = node.recovery.zone_gained
        """Gets the zone, and whether it was recovered. If not, it is new and empty."""
        self.zone_lost: Event[str] = node.recovery.zone_lost
        self.arrived: Event[Connection] = node.players.arrived
        """A player was handed over or recovered. `server.connected` is for new ones only."""
        self.departed: Event[Connection] = node.players.departed
        """A player now belongs to another server. `server.disconnected` does not fire."""

    @property
    def zones(self) -> tuple[str, ...]:
        """The zones that this server holds now."""
        return tuple(self._node.membership.held)

    def zone_of(self, entity: Entity) -> str | None:
        """Return the zone of an entity that this server decides for, and otherwise None."""
        return self._node.table.zone_of(state_on(self._server, entity))

    def hand_over(self, entity: Entity, zone: str) -> None:
        """Move an entity, and all that is tied to it, at the end of this tick.

        It waits while the zone has no reachable holder. The entity then stays in that
        zone until it next crosses a border.
        """
        _require_zone(zone, self._node.zones.by_name)
        if self.zone_of(entity) is None:
            raise RoleError(f"this server is not the authority for {entity!r}")
        self._node.borders.send_to(state_on(self._server, entity), zone)


def is_complete(cluster: Cluster) -> bool:
    """Return whether every zone has a server of its own, and each has dialled this one."""
    node = cluster._node  # noqa: SLF001
    zones, holders = node.zones.by_name, node.membership.holders
    return len(zones) == len(holders) == len(node.neighbours.links) + 1


def _require_zone(name: str, zones: dict[str, Zone]) -> None:
    if name not in zones:
        raise ValueError(f"there is no zone {name!r}; there are {', '.join(zones)}")
