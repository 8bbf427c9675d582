from random import Random

import pytest

from autogen.transport.conditions import Lane


@pytest.mark.parametrize(("loss", "burst"), [(0.3, 3), (0.8, 1.5), (0.9, 2)])
def test_bursts_lose_the_stated_share(loss, burst):
    lane = Lane(Random(1), loss=loss, burst=burst)
    for _ in range(10_000):
        lane.send(0, b"", bytes)
    assert 1 - len(list(lane.arrivals(0))) / 10_000 == pytest.approx(loss, abs=0.02)


def test_a_condition_without_an_upper_limit_says_so():
    with pytest.raises(ValueError, match="latency must be 0 or more, not -1"):
        Lane(Random(1), latency=-1)
