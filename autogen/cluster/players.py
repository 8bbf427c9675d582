"""Players who move between servers, with their entities or after a crash.

A player holds a ticket, and its digest travels with their entities. The server that
gets those has a connection ready before the client arrives, so that the game can go on
calling it. A ticket opens that connection once, and is then replaced.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from autogen.runtime import Cause, Connection, Disconnect
from autogen.runtime.protocol import downstream
from autogen.runtime.protocol.upstream import MAX_SERIAL
from autogen.runtime.server.link import ClientLink

from .records import Player

if TYPE_CHECKING:
    from .node import Node

_NO_PEER = -1
_LATE = Disconnect(Cause.TIMED_OUT, "the player did not follow to this server")
_DISMISSED = Disconnect(Cause.MOVED, "the server has given up the player's zone")


def _digest(ticket: bytes) -> bytes:
    return hashlib.sha256(ticket).digest()


class Players:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._server = node.server
        self._tickets: WeakKeyDictionary[Connection, bytes] = WeakKeyDictionary()
        self._awaited: dict[bytes, ClientLink] = {}
        """By the digest of the ticket that each will show."""

    def welcome(self, connection: Connection) -> None:
        """Give a player a new ticket."""
        self._tickets[connection] = secrets.token_bytes(16)
        self._send_roster(connection)
        self._node.checkpoints.dirty.update(connection._owned)

    def roster_changed(self) -> None:
        for connection in self._server._connections.values():
            self._send_roster(connection)

    def describe(self, id: int | None) -> Player | None:
        connection = self._server._connections.get(id or 0)
        if connection is None or (link := connection._link) is None:
            return None
        if connection in self._tickets:
            digest = _digest(self._tickets[connection])
        else:
            digest = next(key for key, each in self._awaited.items() if each is link)
        commands = link.commands
        return Player(
            connection.id,
            connection.token,
            digest,
            commands.done,
            commands.bank,
            connection.viewpoint or (),
        )

    def is_in_transit(self, id: int | None) -> bool:
        link = self._server._link_of(id)
        return link is not None and link.peer == _NO_PEER

    def expect(self, players: Iterable[Player]) -> list[Connection]:
        server, connections = self._server, []
        for player in players:
            if player.id in server._connections:
                continue
            link = ClientLink(server, _NO_PEER, "on the way")
            connection = Connection(
                server, player.id, link.address, player.token, link.stats
            )
            connection.viewpoint = player.viewpoint or None
            link.admit(connection)
            link.commands.resume(player.processed, player.bank)
            server._connections[player.id] = connection
            self._awaited[player.ticket_digest] = link
            connections.append(connection)
        return connections

    def attach(self, stranger: ClientLink) -> None:
        """Join a client to the connection that waits for it. Otherwise it may wait too."""
        hello = stranger.hello
        assert hello is not None
        for ticket in hello.tickets:
            link = self._awaited.pop(_digest(ticket), None)
            if link is not None and (reason := link.connection._kicked_for) is not None:
                self._server._gate.release(stranger, Disconnect(Cause.KICKED, reason))
                return
            if link is not None and link.connection._link:
                link.peer = stranger.peer
                link.address = link.connection.address = stranger.address
                link.endpoint.take_over(stranger.endpoint)
                done = min(max(link.commands.done, hello.number), MAX_SERIAL)
                link.commands.resume(done, link.commands.bank)
                link.hello = hello
                self._server._gate.enrol(stranger, link)
                self.welcome(link.connection)
                return

    def look(self) -> None:
        """Do for those on the way what the server does for those who are here."""
        for link in list(self._awaited.values()):
            if link.connection._link:
                link.view.look(self._server._filter_of(link.connection))

    def send(self) -> None:
        for link in self._awaited.values():
            if link.connection._link:
                link.view.restructure()
                link.view.unreliable.clear()

    def expire(self) -> None:
        latest = self._server._clock.now - self._node.recovery_seconds
        for digest, link in list(self._awaited.items()):
            # One who was kicked on the way is still awaited, to be told why.
            if link.opened_at < latest:
                del self._awaited[digest]
                if link.connection._link:
                    self._server._disconnect(link.connection, _LATE)

    def send_on(self, id: int, address: str) -> None:
        """Tell a player who was handed over where to go, after this tick's last RPCs."""
        link = self._server._link_of(id)
        if link is not None:
            link.view.restructure()
            link.write(downstream.Move(address, link.commands.done).pack())
            link.on_end = lambda: None
            self._let_go(link.connection)

    def dismiss(self, id: int | None) -> None:
        """Send a player to find their server, which is no longer this one."""
        link = self._server._link_of(id)
        if link is not None:
            self._server._gate.release(link, _DISMISSED)
            self._let_go(link.connection)

    def _let_go(self, connection: Connection) -> None:
        server = self._server
        del server._connections[connection.id]
        server._unlink(connection)
        self._node.departed.append(connection)

    def _send_roster(self, connection: Connection) -> None:
        leases = self._node.leases
        if connection in self._tickets and connection._link:
            members = list(leases.members.values())[: downstream.MAX_ROSTER_ADDRESSES]
            addresses = tuple(member.address for member in members)
            ticket = self._tickets[connection]
            roster = downstream.Roster(ticket, leases.seconds, addresses)
            connection._link.write(roster.pack())
