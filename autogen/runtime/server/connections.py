"""Players joining a server and leaving it."""

from collections.abc import Callable, Mapping
from functools import partial

from ..catalog import Catalog
from ..errors import UsageError
from ..events import Event
from ..protocol import downstream
from ..simulation.changes import ChangeLog
from ..simulation.dispatcher import Dispatcher
from ..stats import ConnectionStats
from ..transport import Cause, Disconnect
from .network.link import Link
from .network.link_table import LinkTable
from .players.connection import Connection, Player
from .players.input_buffer import InputBuffer
from .players.input_queue import InputQueue
from .players.player_table import PlayerTable
from .players.remote_client import RemoteClient
from .replication.calls import OutgoingCall
from .replication.encoding import SharedEncoder
from .replication.entity import ServerEntity
from .replication.interest import Interest
from .replication.scheduler import Scheduler
from .replication.view import ClientView
from .settings import Settings

SHUT_DOWN = Disconnect(Cause.CLOSED, "the server has shut down")


class Connections:
    """Makes players and their clients, and disconnects them."""

    def __init__(
        self,
        players: PlayerTable,
        links: LinkTable,
        interest: Interest,
        shared: SharedEncoder,
        entities: Mapping[int, ServerEntity],
        changes: ChangeLog[ServerEntity],
        dispatcher: Dispatcher,
        catalog: Catalog,
        settings: Settings,
        release_owned: Callable[[Player], None],
        calls_for: Callable[[Player], list[OutgoingCall]],
    ) -> None:
        self.connected: Event[Connection] = Event()
        self.disconnected: Event[Connection, Disconnect] = Event()
        self.interrupted: Event[Connection] = Event()
        self.resumed: Event[Connection] = Event()
        self.on_leave: Callable[[Player], None] = lambda player: None
        """Tells a cluster of a disconnect, before the game hears of it."""
        self.last_id = 0
        self._players = players
        self._links = links
        self._interest = interest
        self._shared = shared
        self._entities = entities
        self._changes = changes
        self._dispatcher = dispatcher
        self._catalog = catalog
        self._settings = settings
        self._release_owned = release_owned
        self._calls_for = calls_for

    def new_player(
        self, address: str, token: str, stats: ConnectionStats, id: int | None = None
    ) -> Player:
        """Return a player who is not yet listed, with the next id unless one is given."""
        if id is None:
            id = self.last_id = self.last_id + 1
        self._players.arrivals += 1
        player = Player(id, self._players.arrivals, self._settings.bytes_per_second)
        kick = partial(self._kick, id)
        player.facade = Connection(player, address, token, stats, kick)
        return player

    def why_full(self) -> str:
        """Return why there is no room for another player, or "" if there is room."""
        most = self._settings.max_connections
        is_full = len(self._players.by_id) >= most
        return f"the server is full ({most} players)" if is_full else ""

    def add_bot(self, token: str, id: int | None = None) -> Player:
        """Add a bot, with the next id unless one is given."""
        player = self.add_local("bot", token, id)
        player.facade.is_bot = True
        return player

    def add_local(self, address: str, token: str, id: int | None = None) -> Player:
        """Add the host or a bot."""
        player = self.new_player(address, token, ConnectionStats(), id)
        self._players.by_id[player.id] = self._players.local[player.id] = player
        return player

    def add_remote(
        self,
        player: Player,
        link: Link,
        new_view: Callable[..., ClientView] = ClientView,
    ) -> RemoteClient:
        """Add a player who is at the other end of a link."""
        client = self.welcome(player, link, new_view)
        self._players.by_id[player.id], self._players.remote[player.id] = player, client
        link.on_end = partial(self.disconnect, player.id)
        return client

    def open_session(self, client: RemoteClient) -> None:
        """Let a client that has said hello come back after an interruption."""
        self._links.sessions.open(
            client.player.id,
            client.link,
            partial(self._tell_of_interruption, client),
            partial(self._resume, client),
        )

    def tell_of_return(self, player: Player) -> None:
        """Fire `resumed`, if `interrupted` was the last that the game heard of a player."""
        if player.is_away:
            player.is_away = False
            self._dispatcher.emit(self.resumed, player.facade)

    def welcome(
        self, player: Player, link: Link, new_view: Callable[..., ClientView]
    ) -> RemoteClient:
        """Start replicating to a link. `new_view` takes ClientView's arguments."""
        clock, largest = link.clock, self._catalog.largest_from_client
        delay = self._settings.max_input_delay
        buffer = InputBuffer(clock, delay) if delay else None
        inputs = InputQueue(clock, link.stats.drops, largest, buffer)
        view = new_view(player, link, self._interest, lambda: inputs.done)
        every = 1 if self._settings.far_radius is None else self._settings.far_every
        scheduler = Scheduler(view, link.endpoint, clock, self._shared, every)
        client = RemoteClient(player, link, view, inputs, scheduler, self._entities)
        link.handler = client
        link.endpoint.incoming.largest = largest
        rate = self._settings.tick_rate
        link.write(downstream.Welcome(player.id, clock.tick, rate).pack())
        return client

    def disconnect(self, id: int, disconnect: Disconnect) -> None:
        """Remove a player if they are here, tell the game, and deal with their entities."""
        player = self._players.by_id.get(id)
        if player is None:
            return
        if player is self._players.host:
            raise UsageError("the host cannot be disconnected: close the server")
        self.on_leave(player)
        if client := self._players.remove(id):
            if disconnect.cause is Cause.KICKED:
                self._links.linger(client.link, disconnect)
            else:
                self._links.release(client.link, disconnect)
        with self._dispatcher.operation():
            self._dispatcher.emit(self.disconnected, player.facade, disconnect)
            self._release_owned(player)

    def flush(self) -> None:
        """Send every player the calls that are waiting for them, ahead of a close."""
        for client in self._players.clients_on(self._links.by_peer.values()):
            self._send_last_calls(client)
            client.link.send_last()

    def close(self) -> None:
        """Disconnect every peer, after the calls that are waiting for it."""
        for link in list(self._links.by_peer.values()):
            for client in self._players.clients_on([link]):
                self._send_last_calls(client)
            self._links.close(link, SHUT_DOWN)

    def _kick(self, id: int, reason: str) -> None:
        with self._dispatcher.operation():
            if client := self._players.client_of(id):
                self._send_last_calls(client)
            self.disconnect(id, Disconnect(Cause.KICKED, reason))

    def _send_last_calls(self, client: RemoteClient) -> None:
        """Do for one client's calls what the end of the tick would have done."""
        if client.has_last_calls:  # The game's filter may kick, and is asked below.
            return
        client.has_last_calls = True
        if calls := self._calls_for(client.player):
            self._interest.update(self._changes.changed)
            client.update_view(self._dispatcher)
        if client.is_attached:
            client.view.send_last_calls(calls)

    def _tell_of_interruption(self, client: RemoteClient) -> None:
        if client.is_attached:
            client.player.is_away = True
            self._dispatcher.emit(self.interrupted, client.player.facade)

    def _resume(self, client: RemoteClient) -> None:
        if client.is_attached:
            client.view.mark_all_stale()
            client.player.facade.address = client.link.address
            self.tell_of_return(client.player)
