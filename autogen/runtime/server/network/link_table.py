"""The transport's peers: opening a link for each, timing it out, and ending it."""

from collections.abc import Callable
from functools import partial

from ... import limits
from ...events import Event
from ...simulation.dispatcher import Dispatcher
from ...transport import Cause, Closed, Disconnect, Opened, Received, Transport
from .link import Link


class LinkTable:
    """Keeps a server's links, and is the only part that polls its transport."""

    def __init__(
        self,
        transport: Transport,
        new_link: Callable[[int, str], Link],
        dispatcher: Dispatcher,
        timeout: float,
    ) -> None:
        self.transport = transport
        self.new_link = new_link
        """Makes a link from a peer's number and address, without listing it."""
        self.by_peer: dict[int, Link] = {}
        self.refused: Event[str, Disconnect] = Event()
        self._dispatcher = dispatcher
        self._timeout = timeout
        self._handshaking: dict[Link, None] = {}
        """Connected, and not yet admitted."""
        self._closed: list[Closed] = []

    def poll(self, now: float) -> None:
        """Take the transport's events. Datagrams wait in their links for the next tick."""
        for event in self.transport.poll():
            if type(event) is Received:
                link = self.by_peer.get(event.peer)
                if link is not None:
                    link.hold(event.datagram, now - event.waited)
            elif isinstance(event, Opened):
                self._open(event)
            elif isinstance(event, Closed) and event.peer in self.by_peer:
                self._closed.append(event)

    def receive(self, now: float, handshake: Callable[[Link], None]) -> None:
        """Read every link, and pass each that is not yet admitted to `handshake`."""
        for link in list(self.by_peer.values()):
            link.receive()
            if link.fault is not None:
                self.end(link, link.fault)
            elif link.handler is None:
                handshake(link)
            elif now - link.endpoint.last_heard > self._timeout:
                silence = (
                    f"the server heard nothing from this client for {self._timeout:g} s"
                )
                self.end(link, Disconnect(Cause.TIMED_OUT, silence))

    def is_closing(self, link: Link) -> bool:
        """Return whether a link's peer has left, so that it ends in this tick."""
        return any(peer == link.peer for peer, _ in self._closed)

    def end_closed(self) -> None:
        """End the links whose peers have left. Call it after their last commands have run."""
        closed, self._closed = self._closed, []
        for peer, disconnect in closed:
            if peer in self.by_peer:
                self.end(self.by_peer[peer], disconnect)

    def end(self, link: Link, disconnect: Disconnect) -> None:
        """Release a link, and tell whoever it belongs to."""
        self.release(link, disconnect)
        link.on_end(disconnect)

    def release(self, link: Link, disconnect: Disconnect) -> None:
        """Tell a link's peer why it is dropped, and forget the link."""
        if self.by_peer.pop(link.peer, None) is not None:
            self._handshaking.pop(link, None)
            reason = disconnect.reason[: limits.MAX_REASON_LENGTH]
            self.transport.disconnect(link.peer, Disconnect(disconnect.cause, reason))

    def finish_handshake(self, newcomer: Link, link: Link) -> None:
        """Let a peer go on as `link`: its own, or one that was made ready for it."""
        del self._handshaking[newcomer]
        self.by_peer[newcomer.peer] = link

    def _open(self, event: Opened) -> None:
        if len(self._handshaking) >= limits.MAX_HANDSHAKES:
            # The host with the most handshakes loses its oldest. So one host cannot
            # keep the others out.
            hosts = [link.address.rpartition(":")[0] for link in self._handshaking]
            oldest = list(self._handshaking)[hosts.index(max(hosts, key=hosts.count))]
            self.end(
                oldest, Disconnect(Cause.FULL, "too many players are joining at once")
            )
        link = self.by_peer[event.peer] = self.new_link(event.peer, event.address)
        link.on_end = partial(self._report_refusal, event.address)
        self._handshaking[link] = None

    def _report_refusal(self, address: str, disconnect: Disconnect) -> None:
        if disconnect.cause is not Cause.MOVED:
            self._dispatcher.emit(self.refused, address, disconnect)
