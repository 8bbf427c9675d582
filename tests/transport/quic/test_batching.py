"""A tick's packets in one system call."""

import errno
import sys
from random import Random

import pytest

from autogen.runtime import MAX_DATAGRAM, Received
from autogen.transport.quic.batching import equalize, unpadded


class Spy:
    """Stands in for a socket, and logs how it is asked to send."""

    def __init__(self, udp, error=None):
        self.udp, self.error, self.calls = udp, error, []

    def sendto(self, packet, address):
        self.calls.append(1)
        self.udp.sendto(packet, address)

    def sendmsg(self, packets, *arguments):
        if self.error:
            raise OSError(self.error, "refused")
        self.calls.append(len(packets))
        self.udp.sendmsg(packets, *arguments)


def deliver(net, ends, sizes, error=None):
    """Send datagrams in one flush, check that they arrive, and return the system calls."""
    server, client, peer = ends
    for _ in range(5):  # Finish the handshake.
        for end in server, client:
            end.poll(), end.flush()
    batches = server._batches
    batches._socket = spy = Spy(server._socket, error)
    sent, got = [Random(size).randbytes(size) for size in sizes], []
    for datagram in sent:
        server.send(peer, datagram)
    server.flush()

    def has_all():
        got.extend(e.datagram for e in client.poll() if isinstance(e, Received))
        return len(got) >= len(sent)

    net.until(has_all)
    assert got == sent
    return spy.calls


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux batches")


@on_linux
@pytest.mark.parametrize(
    ("sizes", "calls"),
    [
        ([1100, MAX_DATAGRAM, 1033, 1090, 1149, 400], [6]),
        ([1100, 1050, 300], [1, 1, 1]),
        ([MAX_DATAGRAM] * 60 + [99], [48, 13]),
        ([1100, 600] * 3, [1] * 6),
    ],
)
def test_nearly_full_packets_leave_together_and_arrive_whole(net, ends, sizes, calls):
    assert deliver(net, ends, sizes) == calls


@on_linux
def test_a_device_that_cannot_batch_loses_nothing_and_is_not_asked_again(net, ends):
    assert deliver(net, ends, [1100, 1050] * 3, errno.EIO) == [1] * 6
    assert not ends[0]._batches.can_batch


def test_padding_is_at_most_an_eighth():
    random = Random(1)
    for _ in range(300):
        plain = [
            bytes(random.randrange(700, 1151)) for _ in range(random.randrange(3, 9))
        ]
        equalize(padded := plain.copy())
        assert sum(map(len, padded)) <= sum(map(len, plain)) * 1.125 + 10 * len(plain)
        assert padded == plain or list(map(unpadded, padded[:-1])) == plain[:-1]
