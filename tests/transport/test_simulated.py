from itertools import groupby
from random import Random
from statistics import mean

import pytest

from autogen.transport.conditions import Lane

COUNT = 20_000


def carry(**conditions):
    """Send one datagram a millisecond, and return each arrival's number and delay."""
    lane = Lane(Random(1), **conditions)
    for number in range(COUNT):
        lane.send(number / 1000, bytes(100), lambda data, number=number: number)
    return [
        (number, 100 - waited - number / 1000) for number, waited in lane.arrivals(100)
    ]


def test_latency_and_jitter_bound_the_delay():
    delays = [delay for _, delay in carry(latency=0.1, jitter=0.02)]
    assert (min(delays), max(delays)) == pytest.approx((0.08, 0.12), abs=1e-3)


@pytest.mark.parametrize(("burst", "run"), [(1, 1.25), (5, 5)])
def test_loss_has_its_share_and_its_bursts(burst, run):
    arrived = {number for number, _ in carry(loss=0.2, burst=burst)}
    runs = [
        len(list(group))
        for ok, group in groupby(range(COUNT), arrived.__contains__)
        if not ok
    ]
    assert (sum(runs) / COUNT, mean(runs)) == pytest.approx((0.2, run), rel=0.1)


def test_duplication_and_reordering():
    assert len(carry(duplication=0.1)) == pytest.approx(1.1 * COUNT, rel=0.01)
    numbers = [number for number, _ in carry(reordering=0.1)]
    assert numbers != sorted(numbers) == list(range(COUNT))


def test_a_bottleneck_queues_and_then_drops():
    arrivals = carry(bandwidth=50_000)
    assert len(arrivals) == pytest.approx(COUNT / 2, rel=0.02)
    assert arrivals[-1][1] == pytest.approx(0.25, abs=0.01)
