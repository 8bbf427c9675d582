"""The handshake: who gets in, and why a peer is refused."""

from collections.abc import Callable
from weakref import WeakSet

from .. import limits
from ..catalog import Catalog
from ..protocol import downstream
from ..simulation.dispatcher import Dispatcher
from ..transport import Cause, Disconnect
from .cluster_hooks import ClusterHooks
from .connections import Connections
from .network.link import Link
from .network.link_table import LinkTable
from .players.connection import Connection

Accept = Callable[[Connection], bool | str]
"""Returns True to admit a player. Anything else refuses, and text gives the reason."""


class Admission:
    """Checks a new peer's hello, asks the game's `accept`, and admits or refuses the peer."""

    def __init__(
        self,
        links: LinkTable,
        connections: Connections,
        dispatcher: Dispatcher,
        catalog: Catalog,
        accept: Accept | None,
    ) -> None:
        self.cluster: ClusterHooks | None = None
        self._links = links
        self._connections = connections
        self._dispatcher = dispatcher
        self._catalog = catalog
        self._accept = accept
        self._told_of_mismatch: WeakSet[Link] = WeakSet()

    def handshake(self, link: Link) -> None:
        """Take one step with a peer that is not yet admitted. It is called every tick."""
        if link.clock.now - link.opened_at > limits.HANDSHAKE_SECONDS:
            if link in self._told_of_mismatch:
                self._refuse(link, Cause.MISMATCH, "the definitions differ")
            else:
                self._refuse(link, Cause.TIMED_OUT, "the handshake was not finished")
        elif link.hello is None or link in self._told_of_mismatch:
            return
        elif link.hello.hash != self._catalog.hash:
            # The client works out which names differ, and closes with them.
            self._told_of_mismatch.add(link)
            link.write(downstream.Mismatch(self._catalog.manifest).pack())
        elif self.cluster and self.cluster.greet(link):
            return
        elif reason := self._connections.why_full():
            self._refuse(link, Cause.FULL, reason)
        else:
            self._ask_game(link, link.hello.token)

    def _ask_game(self, link: Link, token: str) -> None:
        player = self._connections.new_player(link.address, token, link.stats)
        verdict: object = False
        try:
            verdict = self._accept is None or self._accept(player.facade)
        except Exception as error:
            self._dispatcher.report(error)
        if link.peer not in self._links.by_peer:  # The hook closed the server.
            return
        if player.kicked_for is not None:
            verdict = player.kicked_for
        if verdict is not True:
            reason = verdict if isinstance(verdict, str) else ""
            self._refuse(
                link, Cause.REFUSED, reason or "the server refused this player"
            )
            return
        self._links.finish_handshake(link, link)
        self._connections.add_remote(player, link)
        if self.cluster:
            self.cluster.admitted(player)
        self._dispatcher.emit(self._connections.connected, player.facade)

    def _refuse(self, link: Link, cause: Cause, reason: str) -> None:
        self._links.end(link, Disconnect(cause, reason))
