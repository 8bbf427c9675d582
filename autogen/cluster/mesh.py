"""The links between servers.

Every server dials every other as a client would, and so gets its proxies by the same
protocol. All that a server has to say to another goes down that same connection, in
order with its entities' state.
"""

from __future__ import annotations

import hmac
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from autogen.runtime import Connection, Transport
from autogen.runtime.limits import CHANGE_WINDOW
from autogen.runtime.server.hosted import Hosted
from autogen.runtime.server.link import ClientLink
from autogen.runtime.transport import Cause, Disconnect
from autogen.runtime.world import logger

from . import messages
from .feed import Feed
from .neighbour import NeighbourView

if TYPE_CHECKING:
    from .node import Node

_BYTES_PER_SECOND = 50e6
_REDIAL_SECONDS = 0.5


class Mesh:
    def __init__(self, node: Node, dial: Callable[[str], Transport]) -> None:
        self.links: dict[int, ClientLink] = {}
        """To the servers that have dialled this one, by member number."""
        self.views: dict[int, NeighbourView] = {}
        self.touched: dict[Hosted, None] = {}
        """Entities whose standing, owner or settings changed in this tick."""
        self._node = node
        self._dial = dial
        self._feeds: dict[int, Feed] = {}
        self._dialled: dict[int, float] = {}

    def tell(self, member: int, message: messages.Message) -> bool:
        """Send reliably, if there is a link. A link that breaks loses what it held."""
        link = self.links.get(member)
        if link is not None:
            link.write(messages.pack(message))
        return link is not None

    def admit(self, link: ClientLink) -> bool:
        """Let a peer in as a server, if it knows this server's key."""
        node, hello = self._node, link.hello
        assert hello is not None
        if not hmac.compare_digest(hello.tickets[0], node.leases.me.key.encode()):
            return False
        member, server = hello.number, node.server
        self._drop(member)
        # No player has this id, since each member's ids are above its number.
        connection = Connection(server, member, link.address, "", link.stats)
        connection.bytes_per_second = link.endpoint.budget.rate = _BYTES_PER_SECOND
        server._gate.enrol(link, link)
        link.on_end = lambda: self._forget(member, link)
        link.admit(
            connection, lambda link, interest: NeighbourView(link, interest, node)
        )
        assert isinstance(link.view, NeighbourView)
        self.links[member], self.views[member] = link, link.view
        return True

    def roster_changed(self) -> None:
        members = self._node.leases.members
        for view in self.views.values():
            view.survey()
        self._dialled = {
            member: at for member, at in self._dialled.items() if member in members
        }

    def receive(self) -> None:
        leases, clock = self._node.leases, self._node.server._clock
        for member, (address, key) in leases.members.items():
            dialled = self._dialled.get(member, -_REDIAL_SECONDS)
            is_due = clock.now - dialled >= _REDIAL_SECONDS
            if member != leases.number and member not in self._feeds and is_due:
                self._dialled[member] = clock.now
                try:
                    transport = self._dial(address)
                    self._feeds[member] = Feed(self._node, member, key, transport)
                except (OSError, ValueError) as error:
                    logger().warning("cannot dial the server at %s: %s", address, error)
        for member, feed in list(self._feeds.items()):
            feed.update(clock.dt)
            if feed.ended is not None:
                self._feeds.pop(member, None)

    def offer(self, changed: Iterable[Hosted]) -> None:
        """Tell each neighbour's view of this tick's changes."""
        server = self._node.server
        moved = server._interest.moved or []
        since = server.tick - CHANGE_WINDOW
        for view in self.views.values():
            view.review.update(dict.fromkeys([*moved, *self.touched]))
            view.reowned.update(self.touched)
            for entity in changed:
                if entity in view.known and entity._dirty & entity._layout.proxied:
                    view.mark_stale(entity, since)
        moved.clear()
        self.touched.clear()

    def close(self) -> None:
        for feed in self._feeds.values():
            feed.close()
        self._feeds.clear()

    def _drop(self, member: int) -> None:
        if link := self.links.get(member):
            replaced = Disconnect(Cause.CLOSED, "it has dialled again")
            self._node.server._gate.end(link, replaced)

    def _forget(self, member: int, link: ClientLink) -> None:
        if self.links.get(member) is link:
            del self.links[member], self.views[member]
