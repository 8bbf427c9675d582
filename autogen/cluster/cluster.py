"""What a game sees of a cluster."""

import math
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
from .parts import Parts
from .state.membership import Membership
from .state.stats import ClusterStats
from .state.zone_map import ZoneMap
from .termination import Termination
from .zones import Zone, by_name

_DRAIN_LEASES = 3


class Cluster:
    """Makes a new Server one of several. From then on `server.update` does the rest.

    `home` names the zones that this server takes when they are free. Any server takes
    over a zone whose holder has died. All must be given the same `zones`, `redis`,
    `name` and `lease_seconds`. `address` is where players and other servers reach this
    one, if not at the listener's join string. `converters` are as for `Server.load`.

    Unless the game handles SIGTERM, that signal drains and closes the server before it
    ends the process.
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
        if hasattr(parts.transport, "web_join_string"):
            raise UsageError(
                "a Cluster cannot hand WebSocket players from server to server: "
                "give it a listener without a websocket_port"
            )
        address = address or getattr(parts.transport, "join_string", None)
        if not address:
            raise UsageError(
                "give the Server a listener, or give the Cluster an address="
            )
        self._server = server
        self._parts = mine = Parts(
            parts,
            Membership(address, homes, lease_seconds),
            ZoneMap(named, hysteresis, parts.interest),
            RedisDirectory(redis, name) if isinstance(redis, str) else redis,
            dial or transport.connect,
            checkpoint_seconds,
            checked_converters(converters, parts.catalog),
        )
        parts.join(Node(parts, mine))
        self._drains_until = math.inf
        self._clock = parts.clock
        self.stats: ClusterStats = mine.stats
        self.zone_gained: Event[str, bool] = mine.recovery.zone_gained
        """Gets the zone, and whether it was recovered. If not, it is new and empty."""
        self.zone_lost: Event[str] = mine.holdings.zone_lost
        self.arrived: Event[Connection] = mine.arrivals.arrived
        """A player was handed over or recovered. `server.connected` is for new ones only."""
        self.departed: Event[Connection] = mine.departures.departed
        """A player now belongs to another server. `server.disconnected` does not fire."""
        if isinstance(redis, str):  # A simulated server is not a process.
            termination = Termination(
                self._go_on_draining,
                server.close,
                lambda: parts.dispatcher.is_closed,
                (_DRAIN_LEASES + 2) * lease_seconds,  # Closing waits a lease at most.
            )
            server.after_update.connect(termination.update)

    @property
    def zones(self) -> tuple[str, ...]:
        """The zones that this server holds now."""
        return tuple(self._parts.membership.running)

    @property
    def is_drained(self) -> bool:
        """Whether `drain` has finished, so that closing the server disturbs nobody.

        It is also true if no other server can take over, or if that takes too long.
        """
        parts = self._parts
        if not parts.membership.me.is_draining:
            return False
        if self._clock.now >= self._drains_until or not parts.succession.candidates():
            return True
        has_work = parts.membership.held or parts.holdings.unflushed
        has_calls = parts.rpcs.waiting or parts.neighbours.has_undelivered_calls
        return not (has_work or has_calls or parts.departures.links)

    def drain(self) -> None:
        """Start giving this server's zones and players to the others. Go on calling `update`."""
        membership = self._parts.membership
        if not membership.me.is_draining:
            membership.me = membership.me._replace(is_draining=True)
            self._drains_until = (
                self._clock.now + _DRAIN_LEASES * membership.lease_seconds
            )

    def zone_of(self, entity: Entity) -> str | None:
        """Return the zone of an entity that this server decides for, and otherwise None."""
        return self._parts.table.zone_of(state_on(self._server, entity))

    def hand_over(self, entity: Entity, zone: str) -> None:
        """Move an entity, and all that is tied to it, at the end of this tick.

        It waits while the zone has no reachable holder. The entity then stays in that
        zone until it next crosses a border.
        """
        _require_zone(zone, self._parts.zones.by_name)
        if self.zone_of(entity) is None:
            raise RoleError(f"this server is not the authority for {entity!r}")
        self._parts.borders.send_to(state_on(self._server, entity), zone)

    def _go_on_draining(self) -> bool:
        self.drain()
        return self.is_drained


def is_complete(cluster: Cluster) -> bool:
    """Return whether every zone has a server of its own, and each has dialled this one."""
    node = cluster._parts  # noqa: SLF001
    zones, holders = node.zones.by_name, node.membership.holders
    is_linked = len(zones) == len(holders) == len(node.neighbours.links) + 1
    return is_linked and not node.membership.unsaved


def _require_zone(name: str, zones: dict[str, Zone]) -> None:
    if name not in zones:
        raise ValueError(f"there is no zone {name!r}; there are {', '.join(zones)}")
