"""A server, as a game sees it. `loop.py` does the work."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ..catalog import shared_catalog
from ..errors import RoleError, UsageError
from ..events import Event
from ..facades.entity import Entity, state_of
from ..facades.prefab import Prefab
from ..facades.registry import Registry
from ..facades.world import World
from ..protocol.upstream import TOKEN
from ..recording.blocks import File
from ..saves.upgrade import checked_converters
from ..schema.roles import AUTHORITY_BIT
from ..simulation.lifecycle import Removal
from ..simulation.state import OnDisconnect
from ..transport import Disconnect, Offline, Transport, require_transport
from .admission import Accept
from .loop import ServerLoop
from .network.traffic import Traffic
from .players.connection import Connection
from .replication.entity import ServerEntity
from .saving import Loaded
from .settings import Settings
from .spawner import require_open


class Server(World):
    """Decides the state of every entity, and replicates it to the clients.

    With a transport it is a dedicated server, or with `host_plays` a listen server. Without
    one it is an offline game. The manual's page on the runtime describes the settings.
    """

    _loop_: ServerLoop

    def __init__(
        self,
        prefabs: Iterable[Prefab],
        transport: Transport | None = None,
        *,
        host_plays: bool = False,
        context: Any = None,
        accept: Accept | None = None,
        tick_rate: float = 30,
        interest_radius: float | None = None,
        bytes_per_second: float = 500_000,
        max_rewind: float = 1.0,
        max_connections: int = 256,
        timeout: float = 10.0,
        raise_errors: bool = False,
        version: int | None = None,
        oldest_client: int | None = None,
        max_input_delay: float = 0.15,
        resume_seconds: float = 0.0,
        far_radius: float | None = None,
        far_every: int = 3,
        record: File | None = None,
    ) -> None:
        settings = Settings(
            tick_rate,
            interest_radius,
            bytes_per_second,
            max_rewind,
            max_connections,
            timeout,
            version,
            oldest_client,
            max_input_delay,
            resume_seconds,
            far_radius,
            far_every,
        ).checked()
        catalog = shared_catalog(prefabs)
        transport = Offline() if transport is None else transport
        require_transport(transport, "listen()")
        # A room's transport passes on the setting of its Rooms.
        raise_errors = (
            raise_errors or getattr(transport, "_raise_errors_", None) is True
        )
        loop = ServerLoop(
            self, catalog, transport, settings, accept, host_plays, raise_errors, record
        )
        super().__init__(loop, context)
        self.connected: Event[Connection] = loop.connections.connected
        """A host that plays is announced too, in the first tick."""
        self.disconnected: Event[Connection, Disconnect] = loop.connections.disconnected
        """Fires while the player still owns their entities."""
        self.refused: Event[str, Disconnect] = loop.links.refused
        """Gets the address of a peer that was never admitted."""
        self.connections: Mapping[int, Connection] = Registry(loop.players.by_id)
        """The players, by id."""

    # These two give way to a member of the same name in a game's subclass.

    @cached_property
    def interrupted(self) -> Event[Connection]:
        """With `resume_seconds`: fires when a player has gone silent, and keeps their place."""
        return self._loop_.connections.interrupted

    @cached_property
    def resumed(self) -> Event[Connection]:
        """Fires when an interrupted player is back."""
        return self._loop_.connections.resumed

    @property
    def id(self) -> int | None:
        """The connection id of the host, if the host plays."""
        host = self._loop_.players.host
        return host.id if host else None

    @property
    def is_server(self) -> bool:
        """Always true."""
        return True

    @property
    def time(self) -> float:
        """The game's time in seconds, between ticks too."""
        return self._loop_.clock.time

    @property
    def view_time(self) -> float:
        """The time at which entities are being drawn: one tick ago."""
        return self.time - self.dt

    @property
    def owned(self) -> tuple[Entity, ...]:
        """The host's entities."""
        host = self._loop_.players.host
        return host.facade.owned if host else ()

    @property
    def paused(self) -> bool:
        """Set it to stop inputs, `on_tick` and the tick events on every peer.

        Ticks, time, joins and RPCs go on. A server of a cluster cannot pause.
        """
        return self._loop_.wants_pause

    @paused.setter
    def paused(self, paused: bool) -> None:
        if paused and self._loop_.cluster:
            raise UsageError(
                "a server of a cluster cannot pause: its neighbours would go on"
            )
        self._loop_.wants_pause = bool(paused)

    def spawn(
        self,
        prefab: Prefab | str,
        *,
        owner: int | None = None,
        init: Callable[[Entity], object] | None = None,
        on_disconnect: OnDisconnect | None = None,
    ) -> Entity:
        """Create an entity. `init` sets its values before activation."""
        require_open(self._loop_.dispatcher)
        layout = self._loop_.catalog.find(prefab)
        return self._loop_.spawner.spawn(layout, owner, init, on_disconnect).facade

    def despawn(self, entity: Entity) -> None:
        """Remove an entity everywhere. A second call does nothing."""
        state = state_on(self, entity)
        if state.alive:
            _require_authority(state, "despawned")
            with self._loop_.dispatcher.operation():
                self._loop_.spawner.remove(state, Removal.DESPAWNED)

    def set_owner(self, entity: Entity, owner: int | None) -> None:
        """Give an entity to a connection or to nobody."""
        state = state_on(self, entity)
        if not state.alive:
            raise UsageError(f"{entity!r} was despawned, so it cannot change owner")
        _require_authority(state, "given an owner")
        self._loop_.players.require_owner(owner)
        if owner != state.owner:
            self._loop_.ownership.change(state, owner)

    def hand_over_to(self, entity: Entity, other: Entity) -> None:
        """Hand `entity` over to the server that has authority over `other`, if another has."""
        state, target = state_on(self, entity), state_on(self, other)
        _require_authority(state, "handed over")
        if self._loop_.cluster and state.alive and target.alive:
            self._loop_.cluster.follow(state, target)

    def save(self, entities: Iterable[Entity] | None = None) -> bytes:
        """Return the world as bytes for `load`, or only some entities with their children."""
        require_open(self._loop_.dispatcher)
        if isinstance(entities, Entity):
            raise TypeError(f"expected a list of entities: write [{entities!r}]")
        chosen = None if entities is None else [state_on(self, e) for e in entities]
        for state in chosen or ():
            if not state.alive:
                raise UsageError(f"{state!r} was despawned, so it cannot be saved")
            _require_authority(state, "saved")
        return self._loop_.saver.save(chosen)

    def load(
        self,
        data: bytes,
        *,
        owners: Mapping[int, int] | None = None,
        converters: Mapping[str, Callable[[Any], Any]] | None = None,
    ) -> Loaded:
        """Spawn all the entities of a save, with fresh ids, or raise SaveError and spawn none.

        `owners` maps the connection ids of then to those of now. Other entities load
        unowned. `converters` has a function for each property whose type has changed.
        """
        loop = self._loop_
        require_open(loop.dispatcher)
        if not isinstance(data, bytes | bytearray | memoryview):
            raise TypeError(
                f"load() takes the bytes of a save, not a {type(data).__name__}"
            )
        for owner in (owners or {}).values():
            loop.players.require_owner(owner)
        converters = checked_converters(converters, loop.catalog)
        return loop.saver.load(bytes(data), owners or {}, converters)

    def add_bot(self, token: str = "") -> Connection:
        """Add a player who is played by code on this server, and fire `connected`.

        Its entities are authority and autonomous, as a playing host's are.
        """
        loop = self._loop_
        require_open(loop.dispatcher)
        if loop.cluster:
            loop.cluster.check_bot()
        player = loop.connections.add_bot(TOKEN.checked(token, "token"))
        if loop.cluster:
            loop.cluster.admitted(player)
        with loop.dispatcher.operation():
            self.emit(self.connected, player.facade)
        return player.facade

    def measure(self) -> Traffic:
        """Start counting bytes per component, property and RPC. Use it in a `with`."""
        return Traffic(self._loop_.meter.running)


def state_on(server: Server, entity: Entity) -> ServerEntity:
    """Return the state behind an entity that a game has passed to a server."""
    state = state_of(entity) if isinstance(entity, Entity) else None
    if not isinstance(state, ServerEntity) or entity.world is not server:
        raise UsageError(f"{entity!r} is not an entity of this server")
    if state.alive and entity.id not in server.entities:
        raise UsageError(f"{entity!r} is still being initialised")
    return state


def _require_authority(entity: ServerEntity, done: str) -> None:
    if not entity.roles & AUTHORITY_BIT:
        raise RoleError(
            f"{entity!r} is a proxy here, so it cannot be {done}: "
            "ask its authority with a Server-to-Authority RPC"
        )
