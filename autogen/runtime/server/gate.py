"""Who gets in: the transport's peers, their handshakes and their timeouts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from .. import limits
from ..protocol import downstream
from ..transport import Cause, Closed, Disconnect, Opened, Received, Transport
from .connection import Connection
from .link import ClientLink

if TYPE_CHECKING:
    from .server import Server

Accept = Callable[[Connection], bool | str]
"""Returns True to admit a player. Text refuses with that reason, as all else does."""


class Gate:
    def __init__(
        self, server: Server, transport: Transport, accept: Accept | None
    ) -> None:
        self.transport = transport
        self.links: dict[int, ClientLink] = {}
        self._server = server
        self._accept = accept
        self._strangers: dict[ClientLink, None] = {}
        """Connected, and not yet admitted."""
        self._told_of_mismatch: set[ClientLink] = set()
        self._closed: list[Closed] = []

    def poll(self) -> None:
        now = self._server._clock.now
        for event in self.transport.poll():
            if type(event) is Received:
                link = self.links.get(event.peer)
                if link is not None:
                    link.hold(event.datagram, now - event.waited)
            elif isinstance(event, Opened):
                self._open(event)
            elif isinstance(event, Closed) and event.peer in self.links:
                self._closed.append(event)

    def receive(self) -> None:
        now, timeout = self._server._clock.now, self._server._settings.timeout
        for link in list(self.links.values()):
            link.receive()
            if link.fault is not None:
                self.end(link, link.fault)
            elif not link.is_admitted:
                self._greet(link)
            elif now - link.endpoint.last_heard > timeout:
                silence = f"the server heard nothing from this client for {timeout:g} s"
                self.end(link, Disconnect(Cause.TIMED_OUT, silence))

    def see_off(self) -> None:
        """End the connections that have closed. Their last commands have run by now."""
        closed, self._closed = self._closed, []
        for peer, disconnect in closed:
            if peer in self.links:
                self.end(self.links[peer], disconnect)

    def end(self, link: ClientLink, disconnect: Disconnect) -> None:
        if link.on_end is not None:
            self.release(link, disconnect)
            link.on_end()
        elif link.is_admitted:
            self._server._disconnect(link.connection, disconnect)
        else:
            self.release(link, disconnect)
            if disconnect.cause is not Cause.MOVED:
                self._server.emit(self._server.refused, link.address, disconnect)

    def release(self, link: ClientLink, disconnect: Disconnect) -> None:
        if self.links.pop(link.peer, None) is not None:
            self._strangers.pop(link, None)
            self._told_of_mismatch.discard(link)
            reason = disconnect.reason[: limits.MAX_REASON_LENGTH]
            self.transport.disconnect(link.peer, Disconnect(disconnect.cause, reason))

    def enrol(self, stranger: ClientLink, link: ClientLink) -> None:
        """Let a stranger in, as `link`: itself, or one that was made ready for it."""
        del self._strangers[stranger]
        self.links[stranger.peer] = link

    def _open(self, event: Opened) -> None:
        if len(self._strangers) >= limits.MAX_HANDSHAKES:
            # The host with the most gives up its oldest, so none can keep others out.
            hosts = [link.address.rpartition(":")[0] for link in self._strangers]
            oldest = list(self._strangers)[hosts.index(max(hosts, key=hosts.count))]
            self.end(
                oldest, Disconnect(Cause.FULL, "too many players are joining at once")
            )
        link = self.links[event.peer] = ClientLink(
            self._server, event.peer, event.address
        )
        self._strangers[link] = None

    def _greet(self, link: ClientLink) -> None:
        server = self._server
        if server._clock.now - link.opened_at > limits.HANDSHAKE_SECONDS:
            if link in self._told_of_mismatch:
                self.end(link, Disconnect(Cause.MISMATCH, "the definitions differ"))
            else:
                self.end(
                    link, Disconnect(Cause.TIMED_OUT, "the handshake was not finished")
                )
        elif link.hello is None or link in self._told_of_mismatch:
            return
        elif link.hello.hash != server._catalog.hash:
            # The client works out which names differ, and closes with them.
            self._told_of_mismatch.add(link)
            link.write(downstream.Mismatch(server._catalog.manifest).pack())
        elif server._federation and server._federation.greet(link):
            return
        elif len(server._connections) >= server._settings.max_connections:
            full = f"the server is full ({server._settings.max_connections} players)"
            self.end(link, Disconnect(Cause.FULL, full))
        else:
            self._admit(link, link.hello.token)

    def _admit(self, link: ClientLink, token: str) -> None:
        server = self._server
        connection = server._new_connection(link.address, token, link.stats)
        verdict: object = False
        try:
            verdict = self._accept is None or self._accept(connection)
        except Exception as error:
            server._report(error)
        if link.peer not in self.links:  # The hook closed the server.
            return
        if connection._kicked_for is not None:
            verdict = connection._kicked_for
        if verdict is not True:
            reason = verdict if isinstance(verdict, str) else ""
            self.end(
                link,
                Disconnect(Cause.REFUSED, reason or "the server refused this player"),
            )
            return
        self.enrol(link, link)
        link.admit(connection)
        server._connections[connection.id] = connection
        if server._federation:
            server._federation.welcome(connection)
        server.emit(server.connected, connection)
