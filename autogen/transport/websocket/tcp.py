"""TCP sockets that never block, and that hold little unsent data."""

import errno
import os
import select
import selectors
import socket
import sys
from contextlib import suppress
from typing import Generic, TypeVar

from ..quic.addresses import SocketAddress, format_address

T = TypeVar("T")

_BACKLOG = 1024
_UNSENT_BYTES = 16 << 10
_BUFFER_BYTES = 64 << 10
_LAST_BYTES = 1 << 20
_TCP_NOTSENT_LOWAT = 25
"""Linux's number. A Python built on old headers, such as conda's, has no name for it."""
_SELECT_SIZE = 500
"""On Windows, one `select` takes at most 512 sockets."""
_ADVICE = {
    errno.EADDRINUSE: "the port is in use. Stop the program that has it, or choose "
    "another; websocket_port=0 picks a free one",
    errno.EACCES: "this user may not use the port. Choose another, above 1023",
}


def bind(host: str, port: int) -> socket.socket:
    """Return a socket that listens on a port. Raise ValueError or OSError, with advice."""
    if not (type(port) is int and 0 <= port < 65536):
        raise ValueError(
            f"websocket_port must be a number from 0 to 65535, not {port!r}"
        )
    try:
        tcp = socket.create_server(
            (host, port),
            family=_family(host),
            backlog=_BACKLOG,
            dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
        )
    except OSError as error:
        why = _ADVICE.get(error.errno or 0, error.strerror)
        where = format_address((host, port))
        raise OSError(error.errno, f"cannot listen on TCP {where}: {why}") from None
    tcp.setblocking(False)
    return tcp


def begin_connecting(address: SocketAddress) -> socket.socket:
    """Return a socket that is on its way to an address. Ask `has_connected` next."""
    tcp = socket.socket(_family(address[0]))
    try:
        tune(tcp)
        with suppress(BlockingIOError):
            tcp.connect(address)
    except OSError:
        tcp.close()
        raise
    return tcp


def has_connected(tcp: socket.socket) -> bool:
    """Return whether a socket has reached its address. Raise OSError if it never will."""
    with selectors.DefaultSelector() as selector:
        selector.register(tcp, selectors.EVENT_WRITE)
        is_settled = bool(selector.select(0))
    if code := tcp.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        raise OSError(code, os.strerror(code))
    return is_settled


def tune(tcp: socket.socket) -> None:
    """Make a socket send at once, and refuse more while a little waits to be sent.

    What the system has taken cannot be dropped, and it would take megabytes.
    """
    tcp.setblocking(False)
    with suppress(OSError):
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not _limit_unsent(tcp, _UNSENT_BYTES):
        with suppress(OSError):
            tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)


def widen(tcp: socket.socket) -> None:
    """Let a socket take the last calls of a connection, which cannot be sent again."""
    _limit_unsent(tcp, _LAST_BYTES)
    with suppress(OSError):
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _LAST_BYTES)


def _limit_unsent(tcp: socket.socket, size: int) -> bool:
    """Limit the unsent bytes but not those in flight, if the system can do that."""
    # macOS has the option too, but there it does not make `send` refuse.
    if sys.platform == "linux":
        with suppress(OSError):
            tcp.setsockopt(socket.IPPROTO_TCP, _TCP_NOTSENT_LOWAT, size)
            return True
    return False


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


class Watcher(Generic[T]):
    """Finds the sockets that have something to read. The others cost nothing."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def add(self, tcp: socket.socket, owner: T) -> None:
        """Watch a socket."""
        self._selector.register(tcp, selectors.EVENT_READ, owner)

    def remove(self, tcp: socket.socket) -> None:
        """Stop watching a socket, before it is closed."""
        self._selector.unregister(tcp)

    def readable(self) -> list[T]:
        """Return the owners of the sockets that can be read now."""
        if not isinstance(self._selector, selectors.SelectSelector):
            return [key.data for key, _ in self._selector.select(0)]
        keys = self._selector.get_map()
        files = list(keys)
        return [
            keys[file].data
            for first in range(0, len(files), _SELECT_SIZE)
            for file in select.select(files[first : first + _SELECT_SIZE], [], [], 0)[0]
        ]

    def close(self) -> None:
        """Release the system's resources."""
        self._selector.close()
