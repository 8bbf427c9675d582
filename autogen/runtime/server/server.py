"""The world that decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .. import lifecycle, limits
from ..clock import Clock
from ..component import Recipients
from ..entity import Entity, OnDisconnect
from ..errors import RoleError, UsageError
from ..events import Event
from ..layout import Layout
from ..prefab import Prefab
from ..protocol.upstream import TOKEN
from ..registry import Registry
from ..roles import AUTHORITY_BIT, AUTONOMOUS_BIT
from ..stats import ConnectionStats
from ..transport import Cause, Disconnect, Offline, Transport, require_transport
from ..world import Removal, World
from . import sharing
from .connection import Connection
from .federation import Federation
from .gate import Accept, Gate
from .hosted import Hosted
from .interest import Interest
from .link import ClientLink
from .players import run_commands, run_local_inputs
from .settings import Settings
from .switchboard import Switchboard
from .traffic import Traffic


class Server(World):
    """A dedicated server; with `host_plays`, a listen server; without a transport, offline.

    The manual's page on the runtime describes the settings.
    """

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
    ) -> None:
        self._settings = Settings(
            tick_rate,
            interest_radius,
            bytes_per_second,
            max_rewind,
            max_connections,
            timeout,
        ).checked()
        super().__init__(prefabs, Clock(tick_rate), context, raise_errors)
        self.connected: Event[Connection] = Event()
        """A host that plays is announced too, in the first tick."""
        self.disconnected: Event[Connection, Disconnect] = Event()
        """Fires while the player still owns their entities."""
        self.refused: Event[str, Disconnect] = Event()
        """Gets the address of a peer that was never admitted."""
        self._connections: dict[int, Connection] = {}
        self.connections: Mapping[int, Connection] = Registry(self._connections)

        transport = Offline() if transport is None else transport
        require_transport(transport, "listen()")
        self._gate = Gate(self, transport, accept)
        self._interest = Interest(interest_radius, self._by_id)
        self._meters: list[Traffic] = []
        self._last_entity = self._last_connection = 0
        self._despawned: list[Hosted] = []
        self._switchboard = Switchboard(self)
        self._federation: Federation | None = None
        self._arrivals = 0
        self._local_players: dict[int, Connection] = {}
        """The host and the bots."""
        self._host: Connection | None = None
        self._host_announced = not host_plays
        if host_plays:
            self._host = self._add_local_player("host", "")
            self._player = self._host.id

    @property
    def is_server(self) -> bool:
        return True

    @property
    def time(self) -> float:
        clock = self._clock
        return (clock.tick + clock.fraction) * clock.dt

    @property
    def view_time(self) -> float:
        return self.time - self._clock.dt

    @property
    def owned(self) -> tuple[Entity, ...]:
        return self._host.owned if self._host else ()

    def spawn(
        self,
        prefab: Prefab | str,
        *,
        owner: int | None = None,
        init: Callable[[Entity], object] | None = None,
        on_disconnect: OnDisconnect | None = None,
    ) -> Entity:
        self._require_open()
        prefab = self._catalog.find(prefab)
        self._require_connection(owner)
        federation = self._federation
        id = federation.new_entity_id() if federation else self._last_entity + 1
        self._last_entity = id
        roles = self._roles_for(owner)
        entity = Hosted(self, id, prefab, owner, roles, self._interest.nowhere)
        if on_disconnect is not None:
            entity.on_disconnect = on_disconnect
        with self._operation():
            lifecycle.construct(entity)
            self._initialise(entity, init)
            self._interest.unplaced.append(entity)
            if federation:
                federation.spawned(entity)
            if owner is not None:
                self._give(entity, owner)
            lifecycle.activate(entity)
        return entity

    def despawn(self, entity: Entity) -> None:
        hosted = self._hosted(entity)
        if hosted._alive:
            _require_authority(hosted, "despawned")
            with self._operation():
                self._remove(hosted, Removal.DESPAWNED)

    def set_owner(self, entity: Entity, owner: int | None) -> None:
        hosted = self._hosted(entity)
        if not hosted._alive:
            raise UsageError(f"{entity!r} was despawned, so it cannot change owner")
        _require_authority(hosted, "given an owner")
        self._require_connection(owner)
        if owner != hosted._owner:
            self._change_owner(hosted, owner)

    def hand_over_to(self, entity: Entity, other: Entity) -> None:
        hosted, target = self._hosted(entity), self._hosted(other)
        _require_authority(hosted, "handed over")
        if self._federation and hosted._alive and target._alive:
            self._federation.follow(hosted, target)

    def add_bot(self, token: str = "") -> Connection:
        """Add a player who is played by code on this server, and fire `connected`.

        Its entities are authority and autonomous, as a playing host's are.
        """
        self._require_open()
        if self._federation:
            raise UsageError(
                "a bot cannot move between servers: in a cluster, connect it as a client"
            )
        bot = self._add_local_player("bot", TOKEN.checked(token, "token"))
        bot.is_bot = True
        with self._operation():
            self.emit(self.connected, bot)
        return bot

    def measure(self) -> Traffic:
        """Start counting bytes per component, property and RPC. Use it in a `with`."""
        return Traffic(self._catalog, self._meters)

    # The tick.

    def _advance(self, dt: float) -> None:
        self._gate.poll()
        if self._federation:
            dt = self._federation.pace(dt)
        for _ in range(self._clock.advance(dt, limits.SERVER_CATCH_UP_SECONDS)):
            if not self._closed:
                self._tick()
        if not self._closed:
            self._gate.transport.flush()

    def _tick(self) -> None:
        self._clock.begin_tick()
        if self._host and not self._host_announced:
            self._host_announced = True
            self.emit(self.connected, self._host)
        if self._federation:
            self._federation.receive()
        self._gate.receive()
        self._switchboard.run_local()
        for player in list(self._local_players.values()):
            run_local_inputs(self, player)
        for link in self._admitted():
            run_commands(self, link)
        self._gate.see_off()
        self._simulate()
        self._send()
        self._notices.announce_all()

    def _send(self) -> None:
        changed, federation = self._changed, self._federation
        self._interest.update(changed)
        if federation and federation.hand_over(changed):
            self._interest.update(changed)
        for link in self._admitted():
            if link.connection._link:  # An earlier filter's error may have ended it.
                link.view.look(self._filter_of(link.connection))
        for entity in changed:
            if entity._owner is not None:
                entity._round_predictable()
                if entity._dirty & entity._layout.private and (
                    owner := self._link_of(entity._owner)
                ):
                    owner.scheduler.urgent[entity] = None
        if self._proximity:
            self._proximity.end_tick()
        if federation:
            federation.commit(changed)
        cells = sharing.publish(changed, self._clock.tick)
        changed.clear()
        calls = self._switchboard.route()
        for entity in self._despawned:
            for view in entity._cell.watchers:
                view.review[entity] = None
        if federation:
            federation.send(calls)
        for link in self._gate.links.values():
            link.send()
        sharing.clear(cells)
        for entity in self._despawned:
            self._interest.remove(entity)
        self._despawned = []
        self._clock.close_tick()

    def _filter_of(self, connection: Connection) -> Callable[[Hosted], bool] | None:
        ask = connection.filter
        if ask is None:
            return None

        def passes(entity: Hosted) -> bool:
            try:
                return bool(ask(entity))
            except Exception as error:
                self._report(error)
                return False

        return passes

    def _call(
        self, entity: Hosted, number: int, payload: bytes, to: Recipients
    ) -> None:
        self._switchboard.call(entity, number, payload, to)

    # Entities and their owners.

    def _require_open(self) -> None:
        if self._closed:
            raise UsageError("the server is closed")

    def _hosted(self, entity: Entity) -> Hosted:
        if not isinstance(entity, Hosted) or entity._world is not self:
            raise UsageError(f"{entity!r} is not an entity of this server")
        if entity._alive and entity.id not in self._by_id:
            raise UsageError(f"{entity!r} is still being initialised")
        return entity

    def _initialise(
        self, entity: Hosted, init: Callable[[Entity], object] | None
    ) -> None:
        """Run `init`. If the spawn cannot go on, take back the entity's calls."""
        try:
            if init is not None:
                init(entity)
            self._require_open()
            self._require_connection(entity._owner)
        except BaseException:
            entity._alive, entity._retired = False, True
            self._switchboard.withdraw(entity)
            raise

    def _remove(self, entity: Hosted, reason: Removal) -> None:
        entity._alive = False
        self._switchboard.run_last(entity)
        self._take(entity)
        self._despawned.append(entity)
        lifecycle.deactivate(entity, reason)
        if self._federation:
            self._federation.removed(entity)

    def _change_owner(self, hosted: Hosted, owner: int | None) -> None:
        previous = hosted._owner
        self._take(hosted)
        hosted._owner = owner
        if hosted._roles & AUTHORITY_BIT:
            hosted._roles = self._roles_for(owner)
            self._setting_changed(hosted)
        for controller in hosted._controllers():
            controller._roles_ = hosted._roles
        if owner is not None and hosted._roles & AUTHORITY_BIT:
            self._give(hosted, owner)
        for view in hosted._cell.watchers:
            view.review[hosted] = view.reowned[hosted] = None
        with self._operation():
            self.emit(self.owner_changed, hosted, previous)

    def _roles_for(self, owner: int | None) -> int:
        is_local = owner in self._local_players
        return AUTHORITY_BIT | AUTONOMOUS_BIT if is_local else AUTHORITY_BIT

    def _give(self, entity: Hosted, owner: int) -> None:
        self._connections[owner]._owned[entity] = None
        # The owner predicts from the values that it is sent, so those must be the truth.
        for slot, rounded in entity._layout.rounded:
            entity._store(slot, rounded(entity._values[slot]))
        if link := self._link_of(owner):
            link.view.review[entity] = None

    def _take(self, entity: Hosted) -> None:
        if entity._owner in self._connections:
            self._connections[entity._owner]._owned.pop(entity, None)
        if link := self._link_of(entity._owner):
            link.view.review[entity] = None
            link.view.parting[entity] = entity._values.copy()

    def _setting_changed(self, entity: Hosted) -> None:
        if entity.id in self._by_id:
            self._interest.unplaced.append(entity)
            if self._federation:
                self._federation.touched(entity)

    def _history_length(self, layout: Layout) -> int:
        return limits.REWIND_TICKS + 2 if layout.rewindable else 2

    # Connections.

    def _new_connection(
        self, address: str, token: str, stats: ConnectionStats
    ) -> Connection:
        self._last_connection += 1
        return Connection(self, self._last_connection, address, token, stats)

    def _add_local_player(self, address: str, token: str) -> Connection:
        player = self._new_connection(address, token, ConnectionStats())
        self._connections[player.id] = self._local_players[player.id] = player
        return player

    def _require_connection(self, id: int | None) -> None:
        if id is not None and (not isinstance(id, int) or id not in self._connections):
            raise UsageError(
                f"an owner is the id of a connection, and {id!r} is not one of {list(self._connections)}"
            )

    def _admitted(self) -> list[ClientLink]:
        return [link for link in self._gate.links.values() if link.is_player]

    def _link_of(self, id: int | None) -> ClientLink | None:
        connection = self._connections.get(id or 0)
        return connection._link if connection else None

    def _unlink(self, connection: Connection) -> ClientLink | None:
        link, connection._link = connection._link, None
        if link is not None:
            self._interest.forget(link.view)
        return link

    def _disconnect(self, connection: Connection, disconnect: Disconnect) -> None:
        if connection is self._host:
            raise UsageError("the host cannot be disconnected: close the server")
        if self._connections.pop(connection.id, None) is None:
            return
        self._local_players.pop(connection.id, None)
        if link := self._unlink(connection):
            self._gate.release(link, disconnect)
        with self._operation():
            self.emit(self.disconnected, connection, disconnect)
            for entity in list(connection._owned):
                if entity._alive and entity._owner == connection.id:
                    if entity._on_disconnect == "despawn":
                        self.despawn(entity)
                    else:
                        self.set_owner(entity, None)
            connection._owned.clear()

    def _shut_down(self) -> None:
        if self._federation:
            self._federation.shut_down()
        for link in list(self._gate.links.values()):
            self._gate.end(link, Disconnect(Cause.CLOSED, "the server has shut down"))
        for entity in list(self._by_id.values()):
            if entity._alive:
                self._remove(entity, Removal.DISCONNECTED)
        self._gate.transport.close()


def _require_authority(entity: Hosted, done: str) -> None:
    if not entity._roles & AUTHORITY_BIT:
        raise RoleError(
            f"{entity!r} is a proxy here, so it cannot be {done}: "
            "ask its authority with a Server-to-Authority RPC"
        )
