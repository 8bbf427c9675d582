"""Runs a server and its clients, and compares what they hold."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, Unpack

from autogen.cluster import Cluster, Zone
from autogen.cluster.cluster import is_complete
from autogen.cluster.directory.memory import MemoryDirectory, MemoryStore
from autogen.runtime import (
    Client,
    ConnectError,
    Entity,
    Prefab,
    Server,
    Transport,
    UsageError,
    World,
)
from autogen.runtime.internal import (
    MAX_FRAME_SECONDS,
    Catalog,
    File,
    run_in_lockstep,
    shared_values,
    transport_of,
)
from autogen.transport.conditions import Conditions, check_conditions
from autogen.transport.rooms.joining import RoomClient
from autogen.transport.rooms.names import SEPARATOR, checked_name
from autogen.transport.rooms.router import Rooms
from autogen.transport.simulated import Link, SimulatedNetwork

from .recorder import Recorder
from .trace import Trace

_TIMEOUT = 10.0
"""The default of both Server and Client."""


def snapshot(world: World, *, owner: int | None = None) -> dict[int, dict[str, Any]]:
    """Return, by entity id, all that every client is told: equal on peers that agree.

    Each entity has "prefab", "owner" and a key such as "HealthComponent.hit_points" for
    each property that replicates to clients, with its value at wire precision. A stock
    component's private properties are there to be compared, not to be read.

    With a connection id as `owner`, that player's entities also have the properties that
    only an owner gets or writes. A client has those for its own id alone.
    """
    if owner is not None and (isinstance(owner, bool) or not isinstance(owner, int)):
        raise TypeError(f"owner is a connection id, such as client.id, not {owner!r}")
    if owner is not None and not world.is_server and owner != world.id:
        raise UsageError(f"client {world.id} is not told what only {owner} sees")
    return {id: _state(world.entities[id], owner) for id in sorted(world.entities)}


def _state(entity: Entity, owner: int | None) -> dict[str, Any]:
    values = shared_values(entity, as_owner=owner is not None and entity.owner == owner)
    return {"prefab": entity.prefab.name, "owner": entity.owner} | values


def _files_by_zone(record: object, zones: list[Zone]) -> dict[str, File]:
    names = [zone.name for zone in zones]
    if record is None:
        return {}
    if not (isinstance(record, Mapping) and record.keys() <= set(names)):
        raise ValueError(
            f"with zones, record is a dict of files, whose keys are among {names}"
        )
    return dict(record)


class Session:
    """Runs the real Server and Client, for tests. The same seed gives the same run.

    Other keywords go to the Server: `tick_rate`, `host_plays`, `context` and so on.
    With `zones` it is a cluster with one server for each, and `server` is the first.
    `record` then has a file for each server that records, by its zone's name.
    An exception in a handler is raised once the tick that it happened in is over.
    """

    def __init__(
        self,
        prefabs: Iterable[Prefab],
        *,
        latency: float = 0.0,
        jitter: float = 0.0,
        loss: float = 0.0,
        burst: float = 1.0,
        duplication: float = 0.0,
        reordering: float = 0.0,
        bandwidth: float | None = None,
        seed: int = 0,
        zones: Iterable[Zone] = (),
        **settings: Any,
    ) -> None:
        self._conditions = Conditions(
            latency=latency,
            jitter=jitter,
            loss=loss,
            burst=burst,
            duplication=duplication,
            reordering=reordering,
            bandwidth=bandwidth,
        )
        check_conditions(self._conditions)
        self._network = SimulatedNetwork(seed)
        self._raise_errors = settings.pop("raise_errors", True)
        self._prefabs = Catalog(prefabs).prefabs
        self._settings = settings
        self._speeds: dict[Client, float] = {}
        self._stalls: dict[Server | Client, tuple[float, float]] = {}
        self._zones = list(zones)
        record = settings.pop("record", None)
        self._records = _files_by_zone(record, self._zones) if self._zones else {}
        self._addresses: dict[Server, str] = {}
        self._rooms: list[Rooms] = []
        self._joined: dict[World, str] = {}
        """The join string of each client that is in a room."""
        self._started = 0
        self._recorders: dict[Recorder, str | None] = {}
        """Each with the join string of its entity's room, if it is in one."""
        self.servers: dict[str, Server] = {}
        """With `zones`: the server that was started for each, by the zone's name."""
        self.clusters: dict[str, Cluster] = {}
        self.redis = MemoryStore(lambda: self._network.now)
        """Stands in for Redis. Set `is_up`, or call `forget()`, `snapshot()` or `restore()`."""
        if self._zones:
            self.server, *_ = [self.start_server(zone.name) for zone in self._zones]
            clusters = self.clusters.values()
            self.run_until(lambda: all(map(is_complete, clusters)), seconds=60)
        else:
            self.server = self._new_server("", record)

    def start_server(self, home: str, *, record: File | None = None) -> Server:
        """Add a server to a session with `zones`, for example in place of a killed one."""
        self._started += 1
        address = f"{home} {self._started}"
        record = self._records.pop(home, None) if record is None else record
        server = self.servers[home] = self._new_server(address, record)
        self.clusters[home] = Cluster(
            server,
            self._zones,
            home=home,
            redis=MemoryDirectory(self.redis),
            address=address,
            dial=lambda address: self._network.join(address, **self._conditions)[0],
        )
        return server

    def add_rooms(self, **settings: Any) -> Rooms:
        """Return a Rooms on the simulated network, which the session updates and closes.

        The keywords go to Rooms. Join a room with `connect(join_string=...)`.
        """
        transport = self._network.listen(f"rooms{len(self._rooms) + 1}")
        settings.setdefault("raise_errors", self._raise_errors)
        self._rooms.append(Rooms(transport, **settings))
        return self._rooms[-1]

    def kill(self, world: Server | Client) -> None:
        """Stop a peer for good, with no goodbye."""
        self.stall(world, math.inf)

    def _new_server(self, address: str, record: File | None) -> Server:
        transport = self._network.listen(address)
        server = Server(
            self._prefabs,
            transport,
            raise_errors=self._raise_errors,
            record=record,
            **self._settings,
        )
        self._addresses[server] = address
        return server

    @property
    def clients(self) -> tuple[Client, ...]:
        """The clients that are connected."""
        return tuple(client for client in self._speeds if client.is_connected)

    def connect(
        self,
        *,
        token: str = "",
        context: Any = None,
        prefabs: Iterable[Prefab] | None = None,
        drift: float = 0.0,
        wait: bool = True,
        server: Server | None = None,
        version: int | None = None,
        join_string: str | None = None,
        record: File | None = None,
        **conditions: Unpack[Conditions],
    ) -> Client:
        """Add a client and step until it is connected. Raise ConnectError if it is refused.

        `drift` is how much faster its clock runs: 0.01 is one percent. Link conditions
        given here replace the session's for this client. `join_string` is that of a room.
        """
        if not drift > -1:
            raise ValueError(f"drift must be above -1, not {drift!r}")
        if join_string is None:
            transport: Transport = self._network.join(
                self._addresses[server or self.server], **self._conditions | conditions
            )[0]
        elif server is None:
            transport = self._dial(join_string, self._conditions | conditions)
        else:
            raise ValueError("give either server or join_string, not both")
        client = Client(
            self._prefabs if prefabs is None else prefabs,
            transport,
            token=token,
            context=context,
            timeout=self._settings.get("timeout", _TIMEOUT),
            raise_errors=self._raise_errors,
            version=version,
            record=record,
        )
        if join_string is not None:
            self._joined[client] = join_string.strip()
        if not drift:
            run_in_lockstep(client)
        client.disconnected.connect(lambda disconnect: self._speeds.pop(client, None))
        self._speeds[client] = 1 + drift
        while wait and not client.is_connected:
            if client.ended is not None:
                raise ConnectError(client.ended)
            self.step()
        return client

    def _dial(self, join_string: str, conditions: Conditions) -> Transport:
        address, has_room, room = join_string.strip().partition(SEPARATOR)
        if not has_room:
            return self._network.join(address, **conditions)[0]
        checked_name(room)
        transport, _ = self._network.join(address, **conditions)
        return RoomClient(transport, room, lambda: self._network.now)

    def link(self, client: Client) -> Link:
        """Return a client's link, to change its conditions or to cut it."""
        transport = transport_of(client)
        if isinstance(transport, RoomClient):
            transport = transport.transport
        link: Link | None = getattr(transport, "link", None)
        if link is None:
            raise UsageError("the client is between two servers, and has no link")
        return link

    def stall(self, world: Server | Client, seconds: float) -> None:
        """Freeze a peer's process. Its next update then gets all the time that passed."""
        if world in self._room_servers():
            raise UsageError("a room cannot stall alone: stall or cut off its clients")
        self._stalls[world] = self._network.now, self._network.now + seconds

    def trace(
        self,
        entity: Entity,
        drawn: Callable[[Entity], Iterable[float] | None] | None = None,
        *,
        moved_by_server: bool = False,
    ) -> Trace:
        """Record where every peer draws an entity, in each frame from now on.

        `drawn` gets a peer's copy and returns its position, or None if it is hidden.
        Peers are judged against what the owner draws. With no owner, or with
        `moved_by_server`, they are judged against what the server draws.
        """
        recorder = Recorder(entity, drawn, moved_by_server)
        room = (self._joined | self._room_servers()).get(entity.world)
        self._recorders[recorder] = room
        self._record_one(recorder, room)
        return Trace(recorder)

    def _room_servers(self) -> dict[World, str]:
        return {
            server: rooms.join_string(name)
            for rooms in self._rooms
            for name, server in rooms.items()
        }

    def _peer_names(self, room: str | None) -> dict[World, str]:
        """Name the peers of one world. Another room has other entities under the same ids."""
        names: dict[World, str] = {
            server: f"server {address}".strip()
            for server, address in self._addresses.items()
        }
        names |= dict.fromkeys(self._room_servers(), "server")
        names |= {client: f"client {client.id}" for client in self.clients}
        rooms = self._joined | self._room_servers()
        return {peer: name for peer, name in names.items() if rooms.get(peer) == room}

    def _record(self) -> None:
        for recorder, room in list(self._recorders.items()):
            if recorder.is_stopped:
                del self._recorders[recorder]
            else:
                self._record_one(recorder, room)

    def _record_one(self, recorder: Recorder, room: str | None) -> None:
        names = self._peer_names(room)
        running = [world for world in names if world not in self._stalls]
        recorder.record(self._network.now, names, running)

    def step(self, ticks: int = 1) -> None:
        """Run ticks: the server's first, and then each client's."""
        for _ in range(ticks):
            self.frame(self.server.dt)

    def run(self, seconds: float) -> None:
        """Run as many ticks as there are in `seconds`."""
        self.step(round(seconds / self.server.dt))

    def run_until(
        self, condition: Callable[[], object], *, seconds: float = 10.0
    ) -> None:
        """Step until `condition()` holds. Raise TimeoutError if `seconds` are not enough."""
        for _ in range(round(seconds / self.server.dt)):
            if condition():
                return
            self.step()
        if not condition():
            raise TimeoutError(
                f"the condition did not hold within {seconds:g} simulated seconds"
            )

    def frame(self, seconds: float) -> None:
        """Update every peer once, by any time at all: to test drawing between ticks."""
        if not 0 <= seconds <= MAX_FRAME_SECONDS:
            raise ValueError(f"frame() takes a number of seconds, not {seconds!r}")
        before = self._network.now
        now = self._network.now = before + seconds
        errors = []
        for rooms in list(self._rooms):
            try:
                rooms.update(seconds)
            except Exception as error:
                errors.append(error)
        for world, speed in [
            *dict.fromkeys(self._addresses, 1.0).items(),
            *self._speeds.items(),
        ]:
            elapsed = seconds
            if world in self._stalls:
                if now < self._stalls[world][1]:
                    continue
                elapsed = now - self._stalls.pop(world)[0]
            try:
                world.update(elapsed * speed)
            except Exception as error:
                errors.append(error)
        if now > before:  # A frame of no length has no speed.
            self._record()
        if errors:
            raise errors[0]

    def close(self) -> None:
        """Close every client, and then every server."""
        try:
            for client in list(self._speeds):
                client.close()
        finally:
            for server in self._addresses:
                server.close()
            for rooms in self._rooms:
                rooms.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
