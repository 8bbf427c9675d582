"""A world's sense of when it is."""

import math

# Absorbs the rounding in a frame time that is meant to be exactly one tick.
_SLACK = 1e-6


class Clock:
    """The present tick, and the moment that components are being asked to read."""

    __slots__ = (
        "dt",
        "fraction",
        "input_tick",
        "now",
        "replaying",
        "rewound",
        "tick",
        "viewer",
        "writing",
    )

    def __init__(self, tick_rate: float, tick: int = 0) -> None:
        self.dt = 1 / tick_rate
        self.tick = tick
        self.writing = tick + 1
        """The tick that a write belongs to: this one until it is sent, then the next."""
        self.fraction = 0.0
        """How far the next tick has come."""
        self.now = 0.0
        """Seconds of `update` so far. It times the network, not the game."""
        self.rewound: float | None = None
        self.viewer: int | None = None
        """The player whose entities stay in the present while the rest are rewound."""
        self.input_tick: int | None = None
        self.replaying = False

    def ticks(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))

    def advance(self, seconds: float, catch_up: float) -> int:
        """Return how many ticks have fallen due.

        Beyond `catch_up` seconds, tick numbers are skipped and not run, so that time
        stays true and a slow machine does not fall ever further behind.
        """
        self.fraction += seconds / self.dt
        due = math.floor(self.fraction + _SLACK)
        self.fraction -= due
        if abs(self.fraction) < _SLACK:
            self.fraction = 0.0
        skipped = max(0, due - self.ticks(catch_up))
        self.tick += skipped
        return due - skipped

    def begin_tick(self) -> None:
        self.tick += 1
        self.writing = self.tick

    def close_tick(self) -> None:
        self.writing = self.tick + 1
