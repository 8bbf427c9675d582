"""A connection's bytes, with or without TLS, through a socket that never blocks.

TLS runs on buffers in memory. An `SSLSocket` could hold data that no selector sees, and
must be given a refused write again, which would forbid dropping it.
"""

import os
import socket
import ssl
from contextlib import suppress

from . import tcp

_READ_SIZE = 4096
"""Small, so that peers take turns even when one sends the shortest frames."""
_RECORD_SIZE = 1 << 14
_LAST_READS = 16


def server_context(
    certificate: str | os.PathLike[str], key: str | os.PathLike[str] | None
) -> ssl.SSLContext:
    """Return a server's TLS settings, given its PEM files."""
    context = _context(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key)
    except ssl.SSLError as error:
        raise ValueError(f"TLS cannot use {certificate}: {error}") from None
    return context


def client_context(authorities: bytes) -> ssl.SSLContext:
    """Return a client's TLS settings, given the authorities to trust as PEM text."""
    context = _context(ssl.PROTOCOL_TLS_CLIENT)
    # The comments between certificates may hold any character, and `ssl` takes ASCII.
    context.load_verify_locations(cadata=authorities.decode("ascii", "ignore"))
    return context


def _context(side: int) -> ssl.SSLContext:
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= ssl.OP_NO_RENEGOTIATION
    return context


class Stream:
    """Reads and writes a connected socket. A client gives the `server_name` to check."""

    def __init__(
        self,
        connected: socket.socket,
        context: ssl.SSLContext | None,
        server_name: str | None = None,
    ) -> None:
        self.socket = connected
        self.bytes_read = 0
        self.may_have_more = False
        """Whether the last read was full."""
        self.has_ended = False
        """Whether the peer will send no more."""
        self.unsent = bytearray()
        """What the socket has refused so far. It has to go before anything else."""
        self._tls: ssl.SSLObject | None = None
        self._is_ready = context is None
        self._early = b""
        if context is not None:
            self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
            self._tls = context.wrap_bio(
                self._incoming, self._outgoing, server_name is None, server_name
            )
            self._decrypt(self._tls, b"")  # A client speaks first.

    def read(self) -> bytes:
        """Read the socket once, and return what that gave. Raise SSLError if TLS fails."""
        self.may_have_more = False
        try:
            data = self.socket.recv(_READ_SIZE)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            self.has_ended = True
            return b""
        self.bytes_read += len(data)
        self.may_have_more = len(data) == _READ_SIZE
        return data if self._tls is None else self._decrypt(self._tls, data)

    def write(self, data: bytes) -> None:
        """Send some bytes, and keep those that the socket refuses."""
        if self._tls is None:
            self.unsent += data
        elif self._is_ready:
            with suppress(ssl.SSLError):  # Reading has reported it.
                self._tls.write(data)
            self.unsent += self._outgoing.read()
        else:
            self._early += data
        self.flush()

    def flush(self) -> bool:
        """Offer the socket what it has refused. Return whether it has taken it all."""
        if self.unsent:
            try:
                del self.unsent[: self.socket.send(self.unsent)]
            except BlockingIOError:
                pass
            except OSError:  # Reading finds the end, after the peer's last words.
                self.unsent.clear()
        return not self.unsent

    def widen(self) -> None:
        """Let the socket take much more, as the connection is about to end."""
        tcp.widen(self.socket)

    def skip(self) -> None:
        """Read the socket once, and throw the bytes away."""
        try:
            self.has_ended |= not self.socket.recv(_RECORD_SIZE)
        except BlockingIOError:
            pass
        except OSError:
            self.has_ended = True

    def finish(self) -> None:
        """Tell the peer that nothing follows, if all has been sent."""
        if self.flush():
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Close the socket."""
        # Closing with unread bytes resets the connection, and loses the unsent ones.
        with suppress(OSError):
            for _ in range(_LAST_READS):
                if not self.socket.recv(4 * _RECORD_SIZE):
                    break
        self.socket.close()

    def _decrypt(self, tls: ssl.SSLObject, data: bytes) -> bytes:
        self._incoming.write(data)
        plain = b""
        try:
            if not self._is_ready:
                tls.do_handshake()
                self._is_ready = True
                if self._early:
                    tls.write(self._early)
            while part := tls.read(_RECORD_SIZE):
                plain += part
            self.has_ended = True
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLZeroReturnError:
            self.has_ended = True
        finally:
            self.unsent += self._outgoing.read()
            self.flush()
        return plain
