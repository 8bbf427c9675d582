"""Finds a server's addresses without holding up the game, and says why none would do."""

import socket
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from itertools import chain, zip_longest
from threading import Thread
from typing import TypeVar

from autogen.runtime import Cause, Disconnect

from .addresses import SocketAddress, format_address, is_numeric

T = TypeVar("T")

HEAD_START_SECONDS = 0.25
"""How long one address is tried alone before the next joins in, as in RFC 8305."""
_MAX_ADDRESSES = 8


def look_up(host: str, port: int) -> Future[list[SocketAddress]]:
    """Begin to find a host's addresses, in the order in which to try them."""
    return start(partial(_resolve, host, port), may_block=not is_numeric(host))


def not_found(host: str, error: OSError) -> Disconnect:
    """Explain an error from `look_up`."""
    why = f"cannot find the host {host!r}: {error.strerror}"
    return Disconnect(Cause.UNREACHABLE, why)


def unreachable(address: SocketAddress, error: OSError) -> Disconnect:
    """Explain an error in connecting to an address."""
    where = format_address(address)
    if isinstance(error, ConnectionRefusedError | ConnectionResetError):
        why = f"no server is listening at {where}: check that it is running"
    else:
        why = f"cannot reach {where}: {error.strerror}"
    return Disconnect(Cause.UNREACHABLE, why)


def _resolve(host: str, port: int) -> list[SocketAddress]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    # Alternate IPv4 and IPv6, so that a broken family delays the other only once.
    families: dict[int, list[SocketAddress]] = {}
    for family, *_, address in found:
        families.setdefault(family, []).append(address)
    in_turn = dict.fromkeys(chain.from_iterable(zip_longest(*families.values())))
    return [address for address in in_turn if address][:_MAX_ADDRESSES]


def start(work: Callable[[], T], may_block: bool) -> Future[T]:
    """Do some work now, or on a thread of its own if it could hold up the game."""
    result: Future[T] = Future()

    def run() -> None:
        """Put the outcome in the result."""
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    if may_block:
        Thread(target=run, name="autogen connect", daemon=True).start()
    else:
        run()
    return result
