"""The frame loop of every way to play."""

import time
from collections.abc import Iterator, Sequence

from autogen.runtime import World

_FRAME = 1 / 60


def frames(worlds: Sequence[World]) -> Iterator[float]:
    """Update this process's worlds for ever, and yield each frame's seconds."""
    previous = time.perf_counter()
    while True:
        time.sleep(max(previous + _FRAME - time.perf_counter(), 0))
        now = time.perf_counter()
        seconds, previous = now - previous, now
        for world in worlds:
            world.update(seconds)
        yield seconds
