"""Turns the many small steps of a slide into a few impacts."""

import math

from autogen.runtime import Vector3
from autogen_stock.deformation import LatticeDeformationComponentBase, PackedImpact

from ..damage.impacts import pack
from ..reports.rates import EPSILON, tick_time


class ScrapeCollector:
    """Gathers the steps of a slide into one impact for each interval."""

    def __init__(self, settings: LatticeDeformationComponentBase) -> None:
        self.seconds = 0.0
        """How long the slide has lasted since it was last taken."""
        self._settings = settings
        self._point = Vector3()
        self._metres = 0.0
        self._reported_at = -math.inf

    def add(self, point: Vector3, speed: float, dt: float) -> None:
        """Add `dt` seconds of sliding. The latest point stands for the whole slide."""
        self._point = point
        self._metres += speed * dt
        self.seconds += dt

    def clear(self) -> None:
        """Forget the slide so far."""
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
