"""The path that an entity really took, against which each peer's drawing is judged.

It is a list of places, joined by straight lines. Its velocity is a running median. That
keeps a start, a stop and a turn sharp, and drops a jump: a teleport, a correction, or
the seam between two owners.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from autogen.runtime import Vector3

STILL = 0.05
"""Metres a second. A smaller speed, or error in speed, is taken for rounding."""
MAX_DELAY = 2.0
"""Seconds. A peer is looked for no further back or ahead."""

# A path may pass one place twice. A second's change of delay then weighs as much as
# missing the place by this many seconds of travel.
_DELAY_WEIGHT = 0.2


class TruePath:
    """Finds when an entity was at a place, and how it was moving then."""

    def __init__(self, points: Sequence[tuple[float, Vector3]], tick: float) -> None:
        self._times = [time for time, _ in points]
        self._places = [place for _, place in points]
        self.start = self._times[0]
        self.tick = tick
        raw = [(b - a) / (end - start) for (start, a), (end, b) in pairwise(points)]
        frame = (self._times[-1] - self.start) / len(raw)
        reach = max(2, round(2 * tick / frame))
        self._velocities = []
        for index in range(len(raw)):
            # A window that is cut short on one side only would misjudge an acceleration.
            side = min(reach, index, len(raw) - 1 - index)
            axes = zip(*raw[index - side : index + side + 1], strict=True)
            self._velocities.append(Vector3(*map(median, axes)))

    def velocities(self, moment: float, seconds: float) -> tuple[Vector3, Vector3]:
        """Return the velocities just before and just after a frame that ends at `moment`."""
        # Two lines of margin, because the path cuts corners and so blurs the moment.
        before = max(self._line_at(moment - seconds) - 2, 0)
        after = min(self._line_at(moment) + 2, len(self._velocities) - 1)
        return self._velocities[before], self._velocities[after]

    def find(
        self,
        place: Vector3,
        expected: float,
        within: tuple[float, float],
        heading: Vector3 | None = None,
    ) -> tuple[float, float]:
        """Return the moment at which the path is nearest to `place`, and the distance.

        Of several moments, it prefers the one nearest to `expected`. With a `heading`,
        it leaves out the parts of the path that go the other way.
        """
        first, last = map(self._line_at, within)
        middle = min(max(self._line_at(expected), first), last)
        speed = max(each.length() for each in self.velocities(expected, 0))
        weight = _DELAY_WEIGHT * max(speed, STILL)
        least, found = math.inf, (expected, math.inf)
        for lines in (range(middle, last + 1), range(middle - 1, first - 1, -1)):
            for line in lines:
                start, end = self._times[line : line + 2]
                if weight * max(start - expected, expected - end) >= least:
                    break
                a, b = self._places[line : line + 2]
                if heading is not None and heading.dot(b - a) < 0:
                    continue
                if a == b:
                    moment, distance = min(max(expected, start), end), a.distance(place)
                else:
                    share = nearest_share(a, b, place)
                    moment = start + share * (end - start)
                    distance = (a + (b - a) * share).distance(place)
                if (cost := distance + weight * abs(moment - expected)) < least:
                    least, found = cost, (moment, distance)
        return found

    def _line_at(self, moment: float) -> int:
        return bisect_left(self._times, moment, 1, len(self._times) - 1) - 1


def nearest_share(a: Vector3, b: Vector3, point: Vector3) -> float:
    """Return how far from `a` to `b` the nearest place to `point` is, from 0 to 1."""
    line = b - a
    square = line.dot(line)
    return min(max(line.dot(point - a) / square, 0.0), 1.0) if square else 0.0
