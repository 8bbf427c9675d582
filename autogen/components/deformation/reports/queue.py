"""Holds a client's reports until they are sent, within its budget."""

from collections import deque

from autogen_stock.deformation import PackedImpact

from ..damage.settings import BodySettings
from .rates import TokenBucket


class ReportQueue:
    """Numbers a client's reports from 1, and holds them until their batch."""

    def __init__(self, settings: BodySettings) -> None:
        self.unsent: deque[PackedImpact] = deque()
        self.last = 0
        """The number of the latest report."""
        self._settings = settings
        self._budget = TokenBucket(settings.world, settings.max_reports_per_second)

    @property
    def first_unsent(self) -> int:
        """The number of the oldest report in `unsent`."""
        return self.last - len(self.unsent) + 1

    def add(self, impact: PackedImpact) -> bool:
        """Queue a report. Return False if the budget is spent or the queue is full."""
        # With small batches the queue may empty more slowly than the budget lets it
        # fill, so its length has a limit too.
        has_room = len(self.unsent) < self._settings.max_reports_per_second
        if not (has_room and self._budget.take()):
            return False
        self.unsent.append(impact)
        self.last += 1
        return True

    def next_batch(self) -> list[PackedImpact]:
        """Remove and return the reports to send in this tick."""
        size = min(len(self.unsent), self._settings.max_reports_per_batch)
        return [self.unsent.popleft() for _ in range(size)]
