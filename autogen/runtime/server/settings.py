"""A server's adjustable limits."""

import math
from typing import NamedTuple, Self

from ..limits import CHANGE_WINDOW
from ..protocol.downstream import MAX_TICK_RATE, MIN_TICK_RATE
from ..protocol.upstream import checked_version

MIN_BYTES_PER_SECOND = 2000


def require_range(name: str, value: float, low: float, high: float = math.inf) -> float:
    """Return a setting's value, or raise ValueError if it is outside its range."""
    is_number = isinstance(value, int | float) and math.isfinite(value)
    if not (is_number and low <= value <= high):
        upper = "or more" if high == math.inf else f"to {high:g}"
        raise ValueError(f"{name} must be a number of {low:g} {upper}, not {value!r}")
    return value


class Settings(NamedTuple):
    """Holds the numbers that a Server was given."""

    tick_rate: float
    interest_radius: float | None
    bytes_per_second: float
    max_rewind: float
    max_connections: int
    timeout: float
    version: int | None
    oldest_client: int | None
    max_input_delay: float
    resume_seconds: float
    far_radius: float | None
    far_every: int

    def checked(self) -> Self:
        """Return these settings, or raise ValueError for one that is out of range."""
        require_range("tick_rate", self.tick_rate, MIN_TICK_RATE, MAX_TICK_RATE)
        if self.interest_radius is not None:
            require_range("interest_radius", self.interest_radius, 0.001)
        require_range("bytes_per_second", self.bytes_per_second, MIN_BYTES_PER_SECOND)
        require_range("max_rewind", self.max_rewind, 0)
        require_range("max_input_delay", self.max_input_delay, 0, 1)
        require_range("max_connections", self.max_connections, 0)
        require_range("timeout", self.timeout, 2 / self.tick_rate)
        require_range("resume_seconds", self.resume_seconds, 0)
        self._check_far_rate()
        version = checked_version("version", self.version)
        oldest = checked_version("oldest_client", self.oldest_client)
        if oldest is not None and (version is None or oldest > version):
            raise ValueError(
                f"oldest_client={oldest} needs a version of {oldest} or more, not {version}"
            )
        return self

    def _check_far_rate(self) -> None:
        # Beyond the window, a record would leave out changes that were never sent.
        if self.far_every not in range(2, CHANGE_WINDOW + 1):
            raise ValueError(
                f"far_every is a number of ticks from 2 to {CHANGE_WINDOW}, "
                f"not {self.far_every!r}"
            )
        if self.far_radius is not None:
            if self.interest_radius is None:
                raise ValueError("far_radius needs an interest_radius")
            require_range("far_radius", self.far_radius, 0, self.interest_radius)
