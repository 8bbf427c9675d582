"""A server's end: a TCP port, and a socket and a channel for each client.

Connected players come first, and take turns to be read. Handshakes get a few
milliseconds of each poll. A connection that has ended stays for a moment, because closing
a socket that still receives would reset it, and the peer might never read the reason.
"""

from __future__ import annotations

import errno
import logging
import socket
import ssl
import time
from collections import Counter
from dataclasses import dataclass
from itertools import count
from time import perf_counter

from autogen.runtime import Cause, Closed, Disconnect
from autogen.runtime.limits import HANDSHAKE_SECONDS

from ..quic.addresses import SocketAddress, format_address
from ..rooms.fairness import host_of
from . import tcp
from .admission import Admission
from .channel import FRAMES_PER_POLL, Channel, Events, Hello, ServerChannel
from .stream import Stream

_log = logging.getLogger("autogen")

_MAX_HANDSHAKES = 512
_MAX_TURNED_AWAY = 64
_MAX_CLOSING = 256
_ACCEPTS_PER_POLL = 256
_HANDSHAKE_SHARE = 1 / 8
_HANDSHAKE_SECONDS_PER_POLL = 0.004, 0.025
_HANDSHAKE_GRACE_SECONDS = 1.0
_CLOSING_SECONDS = 5.0
_SHUTDOWN_SECONDS = 0.25
_WARNINGS_PER_MINUTE = 16
_CROWDED = Disconnect(Cause.FULL, "too many players are joining at once")
_SHUT_DOWN = Disconnect(Cause.CLOSED, "the server has shut down")


@dataclass(slots=True)
class _Handshake:
    channel: Channel
    address: SocketAddress
    host: str
    began: float


class WebListener:
    """Implements Transport for a server's WebSocket peers, numbered from `first_peer`."""

    def __init__(
        self,
        accepting: socket.socket,
        url: str,
        tls: ssl.SSLContext | None,
        admission: Admission,
        first_peer: int,
    ) -> None:
        self.url = url
        self._socket = accepting
        self._tls = tls
        self._admission = admission
        self._peers = count(first_peer)
        self._watcher: tcp.Watcher[Channel | None] = tcp.Watcher()
        self._watcher.add(accepting, None)
        # A channel is in one of these four. Each has its oldest first.
        self._handshakes: dict[int, _Handshake] = {}
        self._turned_away: dict[int, _Handshake] = {}
        """Those beyond the limit. They go on only to be told so."""
        self._open: dict[int, Channel] = {}
        self._closing: dict[Channel, float] = {}
        self._hosts: Counter[str] = Counter()
        """How many of `_handshakes` each host has."""
        self._unread: dict[Channel, None] = {}
        """Open channels that wait for their turn, which may be in the next poll."""
        self._written: set[Channel] = set()
        self._warned: dict[str, float] = {}
        self._polled_at = perf_counter()

    def poll(self) -> Events:
        """Return what has opened, arrived or closed since the last call."""
        events: Events = []
        if self._socket.fileno() < 0:
            return events
        now = perf_counter()
        readable = self._watcher.readable()
        self._read_players(readable, events, now)
        if None in readable or self._handshakes or self._turned_away:
            least, most = _HANDSHAKE_SECONDS_PER_POLL
            seconds = min(max((now - self._polled_at) * _HANDSHAKE_SHARE, least), most)
            # Each has its own half, so that a flood of either kind stops neither.
            if None in readable:
                self._accept(now, perf_counter() + seconds / 2)
            self._run_handshakes(events, now, perf_counter() + seconds / 2)
        if self._closing:
            self._run_closing(readable, now)
        self._polled_at = now
        return events

    def send(self, peer: int, datagram: bytes) -> None:
        """Queue a datagram for the next `flush`. For an unknown peer, it is dropped."""
        channel = self._open.get(peer)
        if channel is not None:
            channel.send(datagram)
            self._written.add(channel)

    def flush(self) -> None:
        """Send what is queued. A peer whose socket is backed up loses it instead."""
        for channel in self._written:
            channel.transmit()
        self._written = {each for each in self._written if each.stream.unsent}

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        """End one connection, and tell the peer why."""
        channel = self._open.pop(peer, None)
        if channel is not None:
            channel.close(disconnect)
            self._begin_closing(channel, perf_counter())

    def close(self) -> None:
        """Tell every peer that the server has shut down, and wait briefly for them."""
        if self._socket.fileno() < 0:
            return
        self._watcher.remove(self._socket)
        self._socket.close()
        for peer in list(self._open):
            self.disconnect(peer, _SHUT_DOWN)
        for peer in [*self._handshakes, *self._turned_away]:
            self._release(self._take_handshake(peer))
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        while self._closing and time.monotonic() < deadline:
            time.sleep(0.002)
            self._run_closing(self._watcher.readable(), perf_counter())
        for channel in list(self._closing):
            self._release(channel)
        self._watcher.close()

    def _read_players(
        self, readable: list[Channel | None], events: Events, now: float
    ) -> None:
        unread, is_open = self._unread, self._open.__contains__
        unread.update({each: None for each in readable if each and is_open(each.peer)})
        frames_left = FRAMES_PER_POLL
        while unread and frames_left > 0:
            for channel in list(unread):
                del unread[channel]
                frames_left -= channel.receive(events, now) or 1
                if channel.ending is not None:
                    del self._open[channel.peer]
                    events.append(Closed(channel.peer, channel.ending))
                    self._begin_closing(channel, now)
                elif channel.stream.may_have_more:
                    unread[channel] = None
                if frames_left <= 0:
                    break

    # Handshakes.

    def _accept(self, now: float, deadline: float) -> None:
        for attempt in range(_ACCEPTS_PER_POLL):
            if perf_counter() > deadline:
                return
            try:
                connected, address = self._socket.accept()
            except BlockingIOError:
                return
            except OSError as error:
                # This error comes even if nobody waits. Only at first is somebody sure to.
                out_of_files = error.errno in (errno.EMFILE, errno.ENFILE)
                if out_of_files and (attempt or not self._free_a_socket(now)):
                    return
                continue
            tcp.tune(connected)
            peer, stream = next(self._peers), Stream(connected, self._tls)
            channel = ServerChannel(stream, peer, self._admit)
            self._watcher.add(connected, channel)
            host = host_of(format_address(address))
            self._handshakes[peer] = _Handshake(channel, address, host, now)
            self._hosts[host] += 1
            if len(self._handshakes) > _MAX_HANDSHAKES:
                self._turn_away(self._least_deserving(self._handshakes[peer], now))

    def _least_deserving(self, newcomer: _Handshake, now: float) -> _Handshake:
        """Return the oldest handshake of the host with the most, or else the newcomer.

        So no host can shut the others out, and many players behind one address do not
        end each other's recent handshakes.
        """
        oldest = self._oldest_of_busiest()
        is_young = now - oldest.began < _HANDSHAKE_GRACE_SECONDS
        has_most = self._hosts[newcomer.host] >= self._hosts[oldest.host]
        return newcomer if is_young and has_most else oldest

    def _oldest_of_busiest(self) -> _Handshake:
        ((busiest, _),) = self._hosts.most_common(1)
        return next(each for each in self._handshakes.values() if each.host == busiest)

    def _turn_away(self, handshake: _Handshake) -> None:
        peer = self._take_handshake(handshake.channel.peer).peer
        self._turned_away[peer] = handshake
        if len(self._turned_away) > _MAX_TURNED_AWAY:
            self._release(self._take_handshake(next(iter(self._turned_away))))

    def _free_a_socket(self, now: float) -> bool:
        """Close a socket that is no player's, if there is one. Return whether there was."""
        self._warn("the process is out of files for WebSockets: raise `ulimit -n`", now)
        if self._closing:
            self._release(next(iter(self._closing)))
        elif self._turned_away:
            self._release(self._take_handshake(next(iter(self._turned_away))))
        elif self._handshakes:
            self._release(self._take_handshake(self._oldest_of_busiest().channel.peer))
        else:
            return False
        return True

    def _run_handshakes(self, events: Events, now: float, deadline: float) -> None:
        readable = set(self._watcher.readable())
        # Hosts with few go first. Within a host the oldest do, so that some finish.
        in_turn = sorted(self._handshakes.values(), key=lambda h: self._hosts[h.host])
        is_first = True
        for handshake in *in_turn, *self._turned_away.values():
            channel = handshake.channel
            channel.stream.flush()
            has_more = channel in readable
            while has_more and (is_first or perf_counter() < deadline):
                is_first = False
                channel.receive(events, now)
                is_over = channel.is_open or channel.ending is not None
                has_more = channel.stream.may_have_more and not is_over
            if channel.ending is not None:
                if channel.is_open:
                    events.append(Closed(channel.peer, channel.ending))
                self._begin_closing(self._take_handshake(channel.peer), now)
            elif channel.is_open:
                self._open[channel.peer] = self._take_handshake(channel.peer)
            elif now - handshake.began > HANDSHAKE_SECONDS:
                self._release(self._take_handshake(channel.peer))

    def _admit(self, peer: int, hello: Hello) -> str | Disconnect:
        if peer in self._turned_away:
            return _CROWDED
        host, port = self._handshakes[peer].address[:2]
        if not self._admission.allows_host(host):
            why = f"refused a WebSocket from {host}, which is not in listen(proxies=)"
            self._warn(why, perf_counter())
            return Disconnect(Cause.REFUSED, f"this server is reached at {self.url}")
        for origin in hello.origins:
            if not self._admission.allows_origin(origin):
                page = f"a page from {origin[:100]!r}"
                why = f"refused {page}: to let it in, add that to listen(origins=)"
                self._warn(why, perf_counter())
                return Disconnect(Cause.REFUSED, f"this server does not admit {page}")
        host = self._admission.player_host(host, hello.forwarded_for)
        if hello.forwarded_for and not self._admission.has_proxies:
            why = "ignored X-Forwarded-For: if a proxy is yours, give listen(proxies=)"
            self._warn(why, perf_counter())
        return format_address((host, port))

    def _take_handshake(self, peer: int) -> Channel:
        if peer in self._turned_away:
            return self._turned_away.pop(peer).channel
        handshake = self._handshakes.pop(peer)
        self._hosts[handshake.host] -= 1
        if not self._hosts[handshake.host]:
            del self._hosts[handshake.host]
        return handshake.channel

    def _warn(self, message: str, now: float) -> None:
        """Log a message, but so seldom that strangers cannot fill the log."""
        self._warned = {m: at for m, at in self._warned.items() if now - at < 60}
        if message not in self._warned and len(self._warned) < _WARNINGS_PER_MINUTE:
            self._warned[message] = now
            _log.warning("%s", message)

    # Closing.

    def _begin_closing(self, channel: Channel, now: float) -> None:
        self._unread.pop(channel, None)
        self._written.discard(channel)
        self._closing[channel] = now + _CLOSING_SECONDS
        channel.stream.finish()
        if channel.stream.has_ended:
            self._release(channel)
        elif len(self._closing) > _MAX_CLOSING:
            self._release(next(iter(self._closing)))

    def _run_closing(self, readable: list[Channel | None], now: float) -> None:
        for channel in self._closing.keys() & readable:
            channel.stream.skip()
        for channel, expiry in list(self._closing.items()):
            if channel.stream.has_ended or now > expiry:
                self._release(channel)
            elif channel.stream.unsent:
                channel.stream.finish()

    def _release(self, channel: Channel) -> None:
        self._closing.pop(channel, None)
        self._watcher.remove(channel.stream.socket)
        channel.stream.close()
