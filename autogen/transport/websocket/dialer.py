"""A native client's end: find the server's addresses, and keep the first that connects."""

from __future__ import annotations

import os
import socket
import ssl
from collections import deque
from concurrent.futures import Future
from functools import lru_cache, partial
from pathlib import Path
from time import perf_counter

from autogen.runtime import Cause, Closed, Disconnect, Transport

from ..quic.addresses import SocketAddress, format_address
from ..quic.authorities import read_authorities, system_authorities
from ..quic.lookup import HEAD_START_SECONDS, look_up, not_found, start, unreachable
from . import tcp
from .channel import FRAMES_PER_POLL, ClientChannel, Events
from .closing import LOST
from .stream import Stream, client_context
from .urls import WebAddress, split_room

_SERVER = 0

# Parsing the system's authorities is slow, so clients share the result.
_shared_context = lru_cache(maxsize=4)(client_context)


def dial(server: WebAddress, trust: str | os.PathLike[str] | None) -> Transport:
    """Return a transport to a server, as `connect` describes."""
    if trust is not None and not server.is_secure:
        raise ValueError("trust is for wss://, and ws:// is not encrypted")
    return Dialer(server, None if trust is None else read_authorities(Path(trust)))


def _configure(server: WebAddress, authorities: bytes | None) -> ssl.SSLContext | None:
    if not server.is_secure:
        return None
    return _shared_context(system_authorities() if authorities is None else authorities)


class Dialer:
    """Implements Transport for a client. It tries each address until one connects."""

    def __init__(self, server: WebAddress, authorities: bytes | None) -> None:
        """`authorities` are the caller's own. With None, the system's are trusted."""
        self._server = server
        self._authorities = authorities
        self._tls = start(
            partial(_configure, server, authorities), may_block=server.is_secure
        )
        self._lookup: Future[list[SocketAddress]] | None = look_up(
            server.host, server.port
        )
        self._untried: deque[SocketAddress] = deque()
        self._attempts: dict[socket.socket, SocketAddress] = {}
        self._next_attempt = 0.0
        self._failure = Disconnect(Cause.UNREACHABLE)
        self._channel: ClientChannel | None = None
        self._is_over = False

    def redial(self, join_string: str) -> Transport:
        """Return a new transport: for "" to the same server, or else to another URL."""
        server = split_room(join_string)[0] if join_string else self._server
        return Dialer(server, self._authorities)

    def poll(self) -> Events:
        """Return what has opened, arrived or closed since the last call."""
        events: Events = []
        if not self._is_over:
            now, channel = perf_counter(), self._channel
            ending = self._read(channel, events, now) if channel else self._dial(now)
            if ending is not None:
                events.append(Closed(_SERVER, ending))
                self.close()
        return events

    def send(self, peer: int, datagram: bytes) -> None:
        """Queue a datagram for the next `flush`. Before connecting, it is dropped."""
        if self._channel is not None and self._channel.is_open:
            self._channel.send(datagram)

    def flush(self) -> None:
        """Send what is queued, or drop it if the socket is backed up."""
        if self._channel is not None:
            self._channel.transmit()

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        """Tell the server why the connection ends, and close every socket."""
        self._stop_trying()
        if self._channel is not None:
            self._channel.close(disconnect)
            self._channel.stream.close()
        self._channel, self._is_over = None, True

    def close(self) -> None:
        """End the connection, with the cause CLOSED."""
        self.disconnect(_SERVER, Disconnect(Cause.CLOSED))

    def _read(
        self, channel: ClientChannel, events: Events, now: float
    ) -> Disconnect | None:
        frames_left = FRAMES_PER_POLL
        while frames_left > 0 and channel.ending is None:
            frames_left -= channel.receive(events, now) or 1
            if not channel.stream.may_have_more:
                break
        if channel.ending == LOST and not channel.is_open:
            why = f"{self._server} closed the connection without an answer"
            other = "ws" if self._server.is_secure else "wss"
            return Disconnect(
                Cause.UNREACHABLE, f"{why}: it may be busy, or use {other}://"
            )
        return channel.ending

    def _dial(self, now: float) -> Disconnect | None:
        """Go on connecting. Return why, if it cannot succeed."""
        if self._lookup is not None:
            if not (self._lookup.done() and self._tls.done()):
                return None
            if fault := self._tls.exception():
                why = f"cannot read the certificate authorities: {fault}"
                return Disconnect(Cause.UNTRUSTED, why)
            try:
                self._untried.extend(self._lookup.result())
            except OSError as error:
                return not_found(self._server.host, error)
            self._lookup = None
        while self._untried and (not self._attempts or now >= self._next_attempt):
            address = self._untried.popleft()
            try:
                self._attempts[tcp.begin_connecting(address)] = address
                self._next_attempt = now + HEAD_START_SECONDS
            except OSError as error:
                self._failure = unreachable(address, error)
        for attempt, address in list(self._attempts.items()):
            try:
                if tcp.has_connected(attempt):
                    self._choose(attempt)
                    return None
            except OSError as error:
                self._failure = unreachable(address, error)
                del self._attempts[attempt]
                attempt.close()
        return None if self._attempts or self._untried else self._failure

    def _choose(self, connected: socket.socket) -> None:
        stream = Stream(connected, self._tls.result(), self._server.host.rstrip("."))
        address = format_address(self._attempts.pop(connected))
        self._stop_trying()
        self._channel = ClientChannel(stream, self._server, address)

    def _stop_trying(self) -> None:
        while self._attempts:
            self._attempts.popitem()[0].close()
