"""Sending a tick's packets for one player with one system call.

Linux can take several UDP packets at once, and cut them apart late (*segmentation offload*,
or GSO). All except the last must have one size. A tick's packets are nearly full, so a
little padding makes them so. `python -m benchmarks batching` shows from how many that pays.
"""

import errno
import socket
import sys
from contextlib import suppress
from struct import Struct

from autogen.runtime import MAX_DATAGRAM

from .addresses import SocketAddress

OWN_PREFIX = b"\xfd"
"""Begins the transport's own datagrams, and a few of the runtime's, which get through."""
PADDED_PREFIX = OWN_PREFIX + b"\x00padded"
"""No packet of the runtime begins so."""

_HEADS = [
    PADDED_PREFIX + size.to_bytes(2, "little") for size in range(MAX_DATAGRAM + 1)
]
_MOST_PADDING = 1 / 8
"""Of the bytes that are sent. Beyond that, bandwidth matters more than system calls."""
LEAST_BATCH = 6
_UDP_SEGMENT = 103
_SEGMENT_SIZE = Struct("H")
_MOST_SEGMENTS = 48
"""The system takes 64 of them, and 64 kB."""
_UNSUPPORTED = errno.EIO, errno.EINVAL, errno.EOPNOTSUPP, errno.EMSGSIZE


def equalize(datagrams: list[bytes]) -> None:
    """Pad all but the last datagram to one size, if that takes few bytes."""
    sizes = list(map(len, datagrams))
    longest, total = max(sizes), sum(sizes)
    if 0 < longest * (len(sizes) - 1) - total + sizes.pop() <= total * _MOST_PADDING:
        for index, size in enumerate(sizes):
            datagrams[index] = _HEADS[size] + datagrams[index].ljust(longest, b"\0")


def unpadded(datagram: bytes) -> bytes:
    """Return what `equalize` has padded."""
    start = len(PADDED_PREFIX) + 2
    return datagram[
        start : start + int.from_bytes(datagram[start - 2 : start], "little")
    ]


class BatchSender:
    """Sends packets through a socket, several at a time if the system can."""

    def __init__(self, udp: socket.socket) -> None:
        self._socket = udp
        self.can_batch = False
        if sys.platform == "linux":
            # Before Linux 4.18, it would send one large packet.
            with suppress(OSError):
                udp.getsockopt(socket.IPPROTO_UDP, _UDP_SEGMENT)
                self.can_batch = True

    def send(self, packets: list[bytes], address: SocketAddress) -> None:
        """Send packets in order. A full buffer or a missing route is a loss."""
        if self.can_batch and LEAST_BATCH <= len(packets) <= _MOST_SEGMENTS:
            *sizes, last = map(len, packets)
            size = sizes[0]
            if sizes.count(size) == len(sizes) and last <= size:
                option = socket.IPPROTO_UDP, _UDP_SEGMENT, _SEGMENT_SIZE.pack(size)
                try:
                    self._socket.sendmsg(packets, (option,), 0, address)
                    return
                except OSError as error:
                    # Some network devices and tunnels cannot.
                    self.can_batch = error.errno not in _UNSUPPORTED
        elif self.can_batch and packets[_MOST_SEGMENTS:]:
            for start in range(0, len(packets), _MOST_SEGMENTS):
                self.send(packets[start : start + _MOST_SEGMENTS], address)
            return
        for packet in packets:
            try:  # noqa: SIM105 (suppress is slow)
                self._socket.sendto(packet, address)
            except OSError:
                pass
