"""What the source does before a report leaves: budget, batches and scrape spacing."""

from __future__ import annotations

import math
from collections import deque

from autogen.runtime import Vector3
from autogen_stock.deformation import LatticeDeformationComponentBase, PackedImpact

from .budget import EPSILON, TokenBucket, tick_time
from .impacts import pack
from .settings import BodySettings


class Reporter:
    """Numbers a client's reports from 1, and holds them until their batch."""

    def __init__(self, settings: BodySettings) -> None:
        self.unsent: deque[PackedImpact] = deque()
        self.last = 0
        self._settings = settings
        self._budget = TokenBucket(settings.world, settings.max_reports_per_second)

    @property
    def first_unsent(self) -> int:
        return self.last - len(self.unsent) + 1

    def add(self, impact: PackedImpact) -> bool:
        # Small batches may drain more slowly than the budget fills.
        has_room = len(self.unsent) < self._settings.max_reports_per_second
        if not (has_room and self._budget.take()):
            return False
        self.unsent.append(impact)
        self.last += 1
        return True

    def next_batch(self) -> list[PackedImpact]:
        size = min(len(self.unsent), self._settings.max_reports_per_batch)
        return [self.unsent.popleft() for _ in range(size)]


class Scraper:
    """Gathers the steps of a slide into one impact for each interval."""

    def __init__(self, settings: LatticeDeformationComponentBase) -> None:
        self.seconds = 0.0
        self._settings = settings
        self._point = Vector3()
        self._metres = 0.0
        self._reported_at = -math.inf

    def add(self, point: Vector3, speed: float, dt: float) -> None:
        self._point = point
        self._metres += speed * dt
        self.seconds += dt

    def clear(self) -> None:
        self._metres = self.seconds = 0.0

    def take(self) -> PackedImpact | None:
        """Return the slide so far, if there is one and its report is due."""
        settings, now = self._settings, tick_time(self._settings.world)
        due = self._reported_at + settings.scrape_interval - EPSILON
        if not self.seconds or now < due:
            return None
        duration = min(max(self.seconds, 0.001), round(settings.max_scrape_duration, 3))
        scrape = pack(self._point, Vector3(), self._metres / self.seconds, duration)
        self._reported_at = now
        self.clear()
        return scrape
