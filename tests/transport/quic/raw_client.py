"""Bad input for a test's own server."""

import ssl

from qh3.quic.connection import QuicConnection

from autogen.transport.quic.qh3_adapter import configure
from tests.transport.quic.loopback import drain, local_socket


def garbage(random):
    """Return noise, or noise behind the start of a QUIC version 1 long header."""
    size = random.choice([0, 1, 8, 40, 1200, 1500, 4000])
    initial = b"\xc0\0\0\0\1\x08" + random.randbytes(8) + b"\x08" + random.randbytes(8)
    starts = [b"", initial[:5], initial + b"\0\x44\x00", initial + b"\x20"]
    return random.choice(starts) + random.randbytes(size)


class RawClient:
    """A QUIC client that goes only as far as it is told to."""

    def __init__(self, port, host="127.0.0.1"):
        self.socket = local_socket(host)
        self.server = "127.0.0.1", port
        self.quic = QuicConnection(configuration=configure(verify_mode=ssl.CERT_NONE))
        self.quic.connect(self.server, 0)
        self._said = []

    def speak(self):
        self._said = [packet for packet, _ in self.quic.datagrams_to_send(0)]
        self.repeat()
        return self._said

    def repeat(self):
        for packet in self._said:
            self.socket.sendto(packet, self.server)

    def hear(self):
        packets = [packet for packet, _ in drain(self.socket)]
        for packet in packets:
            self.quic.receive_datagram(packet, self.server, 0)
        return packets

    def close(self):
        self.socket.close()
