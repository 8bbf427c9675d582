"""The transport's peers: opening a link for each, timing it out, and ending it."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from ... import limits
from ...events import Event
from ...simulation.dispatcher import Dispatcher
from ...transport import Cause, Closed, Disconnect, Opened, Received, Transport
from .link import Link
from .sessions import ResumableSession, Sessions

_REPLACED = Disconnect(Cause.TIMED_OUT, "the player has resumed on another connection")
_RESUMABLE = Cause.TIMED_OUT, Cause.UNREACHABLE, Cause.MOVED
"""A client closes with MOVED when it gives up one connection for another."""


class LinkTable:
    """Keeps a server's links, and is the only part that polls its transport."""

    def __init__(
        self,
        transport: Transport,
        new_link: Callable[[int, str], Link],
        dispatcher: Dispatcher,
        timeout: float,
        max_connections: int,
        sessions: Sessions,
    ) -> None:
        self.transport = transport
        self.new_link = new_link
        """Makes a link from a peer's number and address, without listing it."""
        self.by_peer: dict[int, Link] = {}
        self.refused: Event[str, Disconnect] = Event()
        self.sessions = sessions
        self._dispatcher = dispatcher
        self.timeout = timeout
        self._most_handshakes = max_connections + limits.MAX_HANDSHAKES
        self._handshaking: dict[Link, None] = {}
        """Connected, and not yet admitted."""
        self._closed: dict[Link, tuple[Disconnect, float]] = {}
        """Those whose peers have left, each with why and until when its calls are run."""
        self._lingering: dict[Link, tuple[Disconnect, float]] = {}
        """Those that are sent their last calls, each with why and until when."""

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
                until = now + limits.GOODBYE_SECONDS
                self._closed[self.by_peer[event.peer]] = event.disconnect, until

    def receive(self, now: float, handshake: Callable[[Link], None]) -> None:
        """Read every link, and pass each that is not yet admitted to `handshake`."""
        for link in list(self.by_peer.values()):
            link.receive()
            if link.fault is not None:
                self.end(link, link.fault)
            elif link.handler is None:
                self._greet(link, handshake)
            elif link in self._lingering:
                disconnect, until = self._lingering[link]
                if now >= until or not link.has_undelivered_calls:
                    link.send_last()
                    self.release(link, disconnect)
            else:
                self._check_silence(link, now)

    def send(self) -> None:
        """Send every link's packets for this tick.

        Each step is taken for all links before the next. A processor runs three short
        loops a sixth faster than one long one.
        """
        for step in Link.begin_sending, Link.fill, Link.finish_sending:
            for link in self.by_peer.values():
                step(link)

    def is_closing(self, link: Link) -> bool:
        """Return whether a link's peer has left, so that its commands should not wait."""
        return link in self._closed

    def end_closed(self, now: float) -> None:
        """End the links whose peers have left. Call it after their commands have run."""
        for link, (disconnect, until) in list(self._closed.items()):
            session = self.sessions.by_link.get(link)
            if link not in self._closed:  # A handler has ended it.
                continue
            if session and disconnect.cause in _RESUMABLE:
                del self._closed[link]
                self.sessions.interrupt(session)
            elif now >= until or not link.has_unhandled_calls:
                self.end(link, disconnect)

    def close(self, link: Link, disconnect: Disconnect) -> None:
        """End a link at once, after sending its last calls as well as can be."""
        link.send_last()
        self.end(link, self._lingering.get(link, (disconnect,))[0])

    def linger(self, link: Link, disconnect: Disconnect) -> None:
        """Release a link once its last calls have arrived, or when their time is up."""
        is_reachable = link.peer in self.by_peer and link not in self._closed
        if link.has_undelivered_calls and is_reachable:
            link.is_muted = False
            self.sessions.close(link, disconnect)
            self._lingering[link] = disconnect, link.clock.now + limits.GOODBYE_SECONDS
        else:
            self.release(link, disconnect)

    def end(self, link: Link, disconnect: Disconnect) -> None:
        """Release a link, and tell whoever it belongs to."""
        self.release(link, disconnect)
        link.on_end(disconnect)

    def release(self, link: Link, disconnect: Disconnect) -> None:
        """Tell a link's peer why it is dropped, and forget the link."""
        if self.by_peer.pop(link.peer, None) is not None:
            for table in self._handshaking, self._closed, self._lingering:
                table.pop(link, None)
            self.sessions.close(link, disconnect)
            reason = disconnect.reason[: limits.MAX_REASON_LENGTH]
            self.transport.disconnect(link.peer, Disconnect(disconnect.cause, reason))

    def finish_handshake(self, newcomer: Link, link: Link) -> None:
        """Let a peer go on as `link`: its own, or one that was made ready for it."""
        del self._handshaking[newcomer]
        self.by_peer[newcomer.peer] = link
        if closed := self._closed.pop(newcomer, None):
            self._closed[link] = closed

    def _greet(self, link: Link, handshake: Callable[[Link], None]) -> None:
        if link.claim is None:
            link.is_muted = link.is_muted and not link.stats.packets_received
            handshake(link)
        elif link in self._handshaking and link not in self._closed:
            granted = self.sessions.grant(link.claim)
            if isinstance(granted, ResumableSession):
                self._move(granted, link)
            elif granted:
                self.end(link, granted)

    def _check_silence(self, link: Link, now: float) -> None:
        session = self.sessions.by_link.get(link)
        if session and not self.sessions.watch(session):
            return
        if (silence := now - link.endpoint.last_heard) > self.timeout:
            seconds = round(silence) if session else self.timeout
            reason = f"the server heard nothing from this client for {seconds:g} s"
            self.end(link, Disconnect(Cause.TIMED_OUT, reason))

    def _move(self, session: ResumableSession, newcomer: Link) -> None:
        """Give a session's link the peer that has claimed it."""
        link, old_peer = session.link, session.link.peer
        del self._handshaking[newcomer], self.by_peer[newcomer.peer]
        self._closed.pop(link, None)
        link.peer, link.address = newcomer.peer, newcomer.address
        # It keeps its place, since players' inputs run in this order.
        self.by_peer = {each.peer: each for each in self.by_peer.values()}
        self.transport.disconnect(old_peer, _REPLACED)
        self.sessions.resume(session)

    def _open(self, event: Opened) -> None:
        if len(self._handshaking) >= self._most_handshakes:
            # The host with the most handshakes loses its oldest. So one host cannot
            # keep the others out.
            hosts = [link.address.rpartition(":")[0] for link in self._handshaking]
            ((busiest, _),) = Counter(hosts).most_common(1)
            oldest = list(self._handshaking)[hosts.index(busiest)]
            self.end(
                oldest, Disconnect(Cause.FULL, "too many players are joining at once")
            )
        link = self.by_peer[event.peer] = self.new_link(event.peer, event.address)
        link.on_end = partial(self._report_refusal, event.address)
        # A client that resumes would take a new link's packets for those of its session.
        link.is_muted = bool(self.sessions.seconds)
        self._handshaking[link] = None

    def _report_refusal(self, address: str, disconnect: Disconnect) -> None:
        if disconnect.cause is not Cause.MOVED:
            self._dispatcher.emit(self.refused, address, disconnect)
