"""Sending a tick's packets for one player with one system call.

Linux can take several UDP packets at once, and cut them apart late (*segmentation offload*,
or GSO). That halves the cost of sending, but all except the last must have one size. A
tick's packets are nearly full, so a little padding makes them so.
"""

import errno
import socket
import sys
from contextlib import suppress
from struct import Struct

from .addresses import SocketAddress

OWN_PREFIX = b"\xfd"
"""Begins the transport's own datagrams, and a few of the runtime's, which get through."""
PADDED_PREFIX = OWN_PREFIX + b"\x00padded"
"""No packet of the runtime begins so."""

_PADDED = Struct("<8sH")
_MOST_PADDING = 1 / 8
"""Of the bytes that are sent. Beyond that, bandwidth matters more than system calls."""
_UDP_SEGMENT = 103
_SEGMENT_SIZE = Struct("H")
_MOST_SEGMENTS = 48
"""The system takes 64 of them, and 64 kB."""
_UNSUPPORTED = errno.EIO, errno.EINVAL, errno.EOPNOTSUPP, errno.EMSGSIZE


def equalize(datagrams: list[bytes]) -> None:
    """Pad all but the last datagram to one size, if that takes few bytes."""
    sizes = list(map(len, datagrams))
    longest, total = max(sizes), sum(sizes)
    padding = longest * (len(sizes) - 1) - total + sizes.pop()
    if 0 < padding <= total * _MOST_PADDING:
        for index, size in enumerate(sizes):
            head = _PADDED.pack(PADDED_PREFIX, size)
            datagrams[index] = head + datagrams[index].ljust(longest, b"\0")


def unpadded(datagram: bytes) -> bytes:
    """Return what `equalize` has padded."""
    size = int.from_bytes(datagram[len(PADDED_PREFIX) : _PADDED.size], "little")
    return datagram[_PADDED.size : _PADDED.size + size]


class BatchSender:
    """Sends packets through a socket, several at a time if the system can."""

    def __init__(self, udp: socket.socket) -> None:
        self._socket = udp
        self.can_batch = False
        if sys.platform == "linux":
            with suppress(
                OSError
            ):  # Before Linux 4.18, it would send one large packet.
                udp.getsockopt(socket.IPPROTO_UDP, _UDP_SEGMENT)
                self.can_batch = True

    def send(self, packets: list[bytes], address: SocketAddress) -> None:
        """Send packets in order. A full buffer or a missing route is a loss."""
        start, count = 0, len(packets)
        while start < count:
            size, end = len(packets[start]), start + 1
            while self.can_batch and end < count and len(packets[end - 1]) == size:
                if len(packets[end]) > size or end - start == _MOST_SEGMENTS:
                    break
                end += 1
            try:
                if end - start == 1:
                    self._socket.sendto(packets[start], address)
                else:
                    option = socket.IPPROTO_UDP, _UDP_SEGMENT, _SEGMENT_SIZE.pack(size)
                    self._socket.sendmsg(packets[start:end], [option], 0, address)
            except OSError as error:
                if end - start > 1 and error.errno in _UNSUPPORTED:
                    self.can_batch = False  # Some network devices and tunnels cannot.
                    continue
            start = end
