"""A client's end: find the server's addresses, try them, and keep the one that answers."""

from __future__ import annotations

import os
import ssl
from collections import deque
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from time import perf_counter

from autogen.runtime import Cause, Closed, Disconnect, Transport

from ..rooms.joining import RoomClient
from .addresses import JoinString, SocketAddress
from .authorities import read_authorities, system_authorities
from .client_socket import ClientSocket
from .lookup import HEAD_START_SECONDS, look_up, not_found, start, unreachable
from .qh3_adapter import (
    TIMER_SECONDS,
    Channel,
    Configuration,
    Events,
    client_handshake,
    configure,
)

_SERVER = 0


def dial(join_string: str, trust: str | os.PathLike[str] | None) -> Transport:
    """Return a transport to a server or to one of its rooms, as `connect` describes."""
    server = JoinString.parse(join_string)
    if trust is None:
        return _connect(server, None)
    if server.fingerprint is not None:
        raise ValueError("trust is for a join string that has no fingerprint")
    return _connect(server, read_authorities(Path(trust)))


def _connect(server: JoinString, authorities: bytes | None) -> Transport:
    dialer = Dialer(server, authorities)
    return RoomClient(dialer, server.room, perf_counter) if server.room else dialer


def _configure(server: JoinString, authorities: bytes | None) -> Configuration:
    if server.fingerprint is None:
        return configure(
            server_name=server.host.rstrip("."),
            verify_mode=ssl.CERT_REQUIRED,
            cadata=system_authorities() if authorities is None else authorities,
        )
    # CERT_NONE turns off only the authorities. The fingerprint is still checked.
    return configure(assert_fingerprint=server.fingerprint, verify_mode=ssl.CERT_NONE)


class Dialer:
    """Implements Transport for a client. It tries each address until one connects."""

    def __init__(self, server: JoinString, authorities: bytes | None) -> None:
        """`authorities` are the caller's own. With None, the system's are trusted."""
        self._server = server
        self._authorities = authorities
        self._configuration = start(
            partial(_configure, server, authorities),
            may_block=server.fingerprint is None and authorities is None,
        )
        self._lookup: Future[list[SocketAddress]] | None = look_up(
            server.host, server.port
        )
        self._untried: deque[SocketAddress] = deque()
        self._attempts: list[_Attempt] = []
        self._next_attempt = 0.0
        self._chosen: _Attempt | None = None
        self._failure: Disconnect | None = None
        self._is_over = False

    def redial(self, join_string: str) -> Transport:
        """Return a transport to another server of a cluster, or for "" to the same one."""
        if not join_string:
            return Dialer(self._server, self._authorities)
        return _connect(JoinString.parse(join_string), self._authorities)

    def poll(self) -> Events:
        """Return what has opened, arrived or closed since the last call."""
        if self._is_over:
            return []
        now = perf_counter()
        if self._chosen is None:
            return self._dial(now)
        self._chosen.read(now)
        return self._report(self._chosen)

    def send(self, peer: int, datagram: bytes) -> None:
        """Queue a datagram for the next `flush`. Before connecting, it is dropped."""
        if self._chosen is not None:
            self._chosen.channel.send(datagram)
            self._chosen.is_written = True

    def flush(self) -> None:
        """Send what is queued, and run QUIC's timers when they are due."""
        now = perf_counter()
        for attempt in self._attempts:
            attempt.write(now)

    def disconnect(self, peer: int, disconnect: Disconnect) -> None:
        """Tell the server why the connection ends, and close every socket."""
        for attempt in self._attempts:
            attempt.close(disconnect)
        self._attempts, self._chosen, self._is_over = [], None, True

    def close(self) -> None:
        """End the connection, with the cause CLOSED."""
        self.disconnect(_SERVER, Disconnect(Cause.CLOSED))

    def _report(self, attempt: _Attempt) -> Events:
        events = attempt.events.copy()
        attempt.events.clear()
        if attempt.channel.ending is not None:
            events.append(Closed(_SERVER, attempt.channel.ending))
            self.close()
        return events

    def _dial(self, now: float) -> Events:
        if self._lookup is not None:
            if not (self._lookup.done() and self._configuration.done()):
                return []
            self._failure = self._take_preparations(self._lookup)
            self._lookup = None
        for attempt in list(self._attempts):
            attempt.read(now)
            if attempt.channel.is_open:
                return self._choose(attempt)
            if failure := attempt.failure:
                self._attempts.remove(attempt)
                attempt.close(failure)
                self._fail(failure)
        while self._untried and (not self._attempts or now >= self._next_attempt):
            address = self._untried.popleft()
            try:
                configuration = self._configuration.result()
                self._attempts.append(_Attempt(address, configuration, now))
                self._next_attempt = now + HEAD_START_SECONDS
            except OSError as error:
                self._fail(unreachable(address, error))
        # Once a server has refused, stop: waiting for other addresses would hide why.
        failure = self._failure
        if failure and (not self._attempts or failure.cause is not Cause.UNREACHABLE):
            self.close()
            return [Closed(_SERVER, failure)]
        return []

    def _take_preparations(
        self, lookup: Future[list[SocketAddress]]
    ) -> Disconnect | None:
        """Queue the server's addresses, or return why there is no use in trying."""
        if fault := self._configuration.exception():
            why = f"cannot read the system's certificate authorities: {fault}"
            return Disconnect(Cause.UNTRUSTED, why)
        try:
            self._untried.extend(lookup.result())
        except OSError as error:
            return not_found(self._server.host, error)
        return None

    def _fail(self, failure: Disconnect) -> None:
        if self._failure is None or self._failure.cause is Cause.UNREACHABLE:
            self._failure = failure

    def _choose(self, chosen: _Attempt) -> Events:
        for attempt in self._attempts:
            if attempt is not chosen:
                attempt.close(Disconnect(Cause.CLOSED))
        self._attempts, self._chosen = [chosen], chosen
        return self._report(chosen)


class _Attempt:
    """Connects to one address, with a socket and a channel of its own."""

    def __init__(
        self, address: SocketAddress, configuration: Configuration, now: float
    ) -> None:
        self._socket = ClientSocket(address, now)
        address = self._socket.server
        quic = client_handshake(configuration, address, now)
        self.events: Events = []
        self.channel = Channel(quic, _SERVER, address, self._emit, self.events, {})
        self.is_written = False
        self._timers_due = 0.0

    @property
    def failure(self) -> Disconnect | None:
        """Why the handshake cannot finish. ICMP can be forged, so it ends nothing later."""
        error = self._socket.error
        refusal = unreachable(self.channel.address, error) if error else None
        return self.channel.ending or refusal

    def read(self, now: float) -> None:
        """Pass the packets that wait on the socket to the channel."""
        channel = self.channel
        for packet in self._socket.read(now):
            if channel.ending is not None:
                return
            channel.receive(packet, channel.address, now)
        # QUIC allows no change of address during the handshake.
        if channel.is_established:
            self._socket.rebind_if_silent(now)

    def write(self, now: float) -> None:
        """Send what is queued, and run the timers when they are due."""
        channel = self.channel
        if self.is_written:
            self.is_written = False
            channel.transmit(now)
        if now >= self._timers_due or not channel.is_established:
            self._timers_due = now + TIMER_SECONDS
            channel.run_timers(now)

    def close(self, disconnect: Disconnect) -> None:
        """Close the channel and then the socket."""
        self.channel.close(disconnect, perf_counter())
        self.channel.release()
        self._socket.close()

    def _emit(self, packet: bytes, address: SocketAddress) -> None:
        self._socket.send(packet)
