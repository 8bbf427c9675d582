"""Sockets that never block."""

import errno
import ipaddress
import socket
from contextlib import suppress

from .addresses import format_address, is_numeric

READ_SIZE = 2048
READS_PER_POLL = 4096
"""A flood cannot hold up the game's loop for longer than this many reads."""

# Room for what arrives during a stall. The system may grant less.
_BUFFER_SIZES = (4 << 20, 1 << 20)
# For finding the default route. They are reserved for documentation: no host has them.
_ELSEWHERE = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}
_ADVICE = {
    errno.EADDRINUSE: "the port is in use. Stop the program that has it, or choose "
    "another; port=0 picks a free one",
    errno.EADDRNOTAVAIL: "this machine has no such address. Listen on 0.0.0.0, and "
    "give a router's address as public_address",
    errno.EACCES: "this user may not use the port. Choose another, above 1023",
    errno.EAFNOSUPPORT: "this machine has no IPv6. Listen on an IPv4 address",
}


def open_socket(host: str) -> socket.socket:
    """Return a socket of the family that an IP address belongs to."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    udp = socket.socket(family, socket.SOCK_DGRAM)
    udp.setblocking(False)
    for option in socket.SO_RCVBUF, socket.SO_SNDBUF:
        for size in _BUFFER_SIZES:
            with suppress(OSError):
                udp.setsockopt(socket.SOL_SOCKET, option, size)
                break
    return udp


def bind(host: str, port: int) -> socket.socket:
    """Return a socket that listens on a port. Raise ValueError or OSError, with advice."""
    host = "127.0.0.1" if host == "localhost" else host
    if not (isinstance(host, str) and is_numeric(host)):
        raise ValueError(
            f"host is an IP address of this machine, or '0.0.0.0' or '::' for all of "
            f"them, not {host!r}. Give the name that players use as public_address"
        )
    if not (type(port) is int and 0 <= port < 65536):
        raise ValueError(f"port must be a number from 0 to 65535, not {port!r}")
    udp = None
    try:
        udp = open_socket(host)
        if udp.family == socket.AF_INET6:
            with suppress(OSError):
                udp.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        udp.bind((host, port))
    except OSError as error:
        if udp is not None:
            udp.close()
        why = _ADVICE.get(error.errno or 0, error.strerror)
        where = format_address((host, port))
        raise OSError(error.errno, f"cannot listen on {where}: {why}") from None
    return udp


def reachable_host(udp: socket.socket) -> str:
    """Return the address to give to players: for a wildcard, that of the default route."""
    host: str = udp.getsockname()[0]
    if not ipaddress.ip_address(host).is_unspecified:
        return host
    for family in dict.fromkeys([socket.AF_INET, udp.family]):
        # Connecting a UDP socket only consults the routing table. Nothing is sent.
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((_ELSEWHERE[family], 9))
            return str(probe.getsockname()[0])
    return "127.0.0.1"
