"""Loss and congestion, as two endpoints see them on links of many kinds."""

import gc
from random import Random

import pytest

from autogen.runtime import ConnectionStats
from autogen.runtime.protocol.endpoint import Endpoint
from autogen.runtime.protocol.upstream import Command, read_command
from autogen.transport.conditions import Lane

SECTION = bytes(1000)


class Pair:
    """A sender that wants to send some full packets in each tick, and a receiver."""

    def __init__(self, packets, tick_rate=30, **conditions):
        self.packets, self.dt, self.now = packets, 1 / tick_rate, 0.0
        self.down, self.up = (Lane(Random(seed), **conditions) for seed in (1, 2))
        self.sender, self.receiver = self._endpoint(self.down), self._endpoint(self.up)

    def _endpoint(self, lane):
        return Endpoint(
            lambda datagrams: [lane.send(self.now, each, bytes) for each in datagrams],
            ConnectionStats(),
            bytes_per_second=2000 * self.packets / self.dt,
            largest_message=0,
            now=0,
        )

    def set(self, **conditions):
        self.down.set(**conditions)
        self.up.set(**conditions)

    def answer(self):
        """Deliver what was sent, and bring its acks back."""
        self._receive(self.receiver, self.down)
        self.receiver.begin(0, self.now, self.dt)
        self.receiver.finish()
        self._receive(self.sender, self.up)

    def _receive(self, end, lane):
        for datagram, waited in lane.arrivals(self.now):
            if header := end.inspect(datagram):
                end.accept(header, len(datagram), self.now - waited)

    def run(self, seconds):
        """Return the share of packets counted as lost, and of those wanted that were sent."""
        stats, ticks, added = self.sender.stats, round(seconds / self.dt), 0
        lost, sent = stats.packets_lost, stats.packets_sent
        for _ in range(ticks):
            self.now += self.dt
            for end, lane in (self.sender, self.up), (self.receiver, self.down):
                self._receive(end, lane)
                end.begin(0, self.now, self.dt)
            for _ in range(self.packets):
                if self.sender.budget.allowance > 0:
                    self.sender.add(SECTION)
                    added += 1
            self.sender.finish()
            self.receiver.finish()
        loss = (stats.packets_lost - lost) / (stats.packets_sent - sent)
        return loss, added / ticks / self.packets


@pytest.mark.parametrize(
    ("packets", "tick_rate", "latency"),
    [(90, 30, 0.05), (1500, 2, 0.05), (4, 60, 0.6), (4, 30, 1.5), (80, 10, 0.6)],
)
def test_a_fast_or_slow_link_shows_no_false_loss(packets, tick_rate, latency):
    assert Pair(packets, tick_rate, latency=latency).run(2 + 4 * latency) == (0, 1)


@pytest.mark.parametrize(("packets", "tick_rate"), [(60, 30), (4, 120)])
def test_packets_that_come_far_out_of_order_are_not_lost(packets, tick_rate):
    pair = Pair(packets, tick_rate, latency=0.1, jitter=0.1, reordering=0.2)
    pair.run(2)
    loss, carried = pair.run(3)
    assert loss < 0.005 and carried == 1


def test_a_tick_of_many_players_does_not_set_off_the_garbage_collector():
    pairs = [Pair(4) for _ in range(500)]
    frame = Command(1, 0, 0, 5, 0, None, [(7, b"input")]).pack()
    for _ in range(6):
        gc.collect(0)
        before = gc.get_stats()[0]["collections"]
        commands = [read_command(1, frame) for _ in pairs]
        commands.clear()
        for pair in pairs:
            pair.now += pair.dt
            pair.sender.begin(0, pair.now, pair.dt)
        for pair in pairs:
            for _ in range(120):
                pair.sender.add(bytes(32))
        collections = gc.get_stats()[0]["collections"] - before
        for pair in pairs:
            pair.sender.finish()
            pair.answer()
    assert pairs[0].sender.stats.packets_sent >= 18
    assert collections == 0


def test_a_lost_ack_does_not_add_to_the_loss_of_a_fast_link():
    loss, _ = Pair(90, latency=0.05, loss=0.1).run(4)
    assert 0.08 < loss < 0.13


def test_an_ordinary_link_needs_no_extra_ack():
    pair = Pair(8, latency=0.05, jitter=0.02, loss=0.1)
    pair.run(3)
    assert pair.receiver.stats.packets_sent == 90


@pytest.mark.parametrize(
    ("latency", "conditions"),
    [(0.07, {}), (0.12, {}), (0.7, {}), (0.2, {"jitter": 0.04, "loss": 0.1})],
)
def test_a_longer_route_is_not_congestion(latency, conditions):
    pair = Pair(4, latency=0.02, **conditions)
    pair.run(3)
    pair.set(latency=latency)
    pair.run(4 + 6 * latency)
    assert pair.run(5)[1] == 1


def test_jitter_is_not_congestion():
    assert Pair(2, 60, latency=0.15, jitter=0.15).run(30)[1] == 1


def test_the_rate_is_back_soon_after_an_outage():
    pair = Pair(20, latency=0.05)
    pair.run(1)
    pair.set(loss=1)
    pair.run(6)
    pair.set(loss=0)
    pair.run(0.3)
    assert pair.run(1)[1] == 1


@pytest.mark.parametrize("bandwidth", [20_000, 60_000, 110_000])
def test_a_bottleneck_is_not_a_longer_route(bandwidth):
    pair = Pair(4, latency=0.03)
    pair.run(2)
    pair.down.set(bandwidth=bandwidth)
    pair.run(10)
    loss, carried = pair.run(20)
    assert loss < 0.12 and carried * 120_000 > 0.7 * bandwidth
