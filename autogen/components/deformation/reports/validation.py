"""The server's checks on what a client reports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autogen_stock.deformation import (
    LatticeDeformationComponentBase,
    PackedImpact,
    Refusal,
)

from ..damage.impacts import centimetres, unpack
from ..damage.lattice import Grid
from ..damage.settings import BodySettings
from .rates import TokenBucket
from .speedometer import Speedometer


class ImpactValidator:
    """Checks the impacts that a client reports for one body, the cheapest checks first."""

    def __init__(self, settings: BodySettings) -> None:
        self.speedometer = Speedometer(settings)
        self._settings = settings
        self._grid = Grid.of(settings)
        self.refill()

    def refill(self) -> None:
        """Fill the budgets, so that a new source does not pay for the one before."""
        settings = self._settings
        self._reports = report_budget(settings)
        if isinstance(settings, LatticeDeformationComponentBase):
            self._scrapes = TokenBucket(
                settings.world,
                1 / settings.scrape_interval,
                settings.server_burst_factor,
            )

    def check_impact(
        self, generation: int, position: int, impact: PackedImpact
    ) -> Refusal | None:
        """Return why the report at `position` in a batch is refused, or None."""
        settings = self._settings
        if position >= settings.max_reports_per_batch:
            return Refusal.BATCH_TOO_LARGE
        if not self._reports.take():
            return Refusal.OVER_BUDGET
        if generation != settings.generation:
            return Refusal.GENERATION
        if not self._grid.contains(impact.point):
            return Refusal.OUTSIDE
        if impact.duration:
            return self._check_scrape(impact)
        return self._check_hit(impact)

    def _check_hit(self, hit: PackedImpact) -> Refusal | None:
        settings = self._settings
        if not any(hit.direction):
            return Refusal.MALFORMED
        if hit.speed > centimetres(settings.max_plausible_speed):
            return Refusal.TOO_FAST
        if hit.speed > centimetres(self.speedometer.peak + settings.ram_allowance):
            return Refusal.ABOVE_PEAK_SPEED
        return None

    def _check_scrape(self, scrape: PackedImpact) -> Refusal | None:
        settings = self._settings
        if not isinstance(settings, LatticeDeformationComponentBase):
            return Refusal.MALFORMED
        if scrape.speed > centimetres(settings.max_plausible_speed):
            return Refusal.SLIDE_TOO_FAST
        if unpack(scrape).duration > round(settings.max_scrape_duration, 3):
            return Refusal.SCRAPE_TOO_LONG
        return None if self._scrapes.take() else Refusal.SCRAPE_TOO_OFTEN


def report_budget(settings: BodySettings) -> TokenBucket:
    """Return a full budget for the reports that the server takes from one source."""
    return TokenBucket(
        settings.world, settings.max_reports_per_second, settings.server_burst_factor
    )


@contextmanager
def vetoes() -> Iterator[Callable[..., Refusal | None]]:
    """Give a function that asks a game's veto.

    A veto that raises refuses. Its error is raised after the block, so that the rest
    of a batch is still judged and answered.
    """
    errors: list[Exception] = []

    def ask(allows: Callable[..., bool], *args: object) -> Refusal | None:
        """Return VETOED unless `allows(*args)` is true."""
        try:
            return None if allows(*args) else Refusal.VETOED
        except Exception as error:
            errors.append(error)
            return Refusal.VETOED

    yield ask
    if errors:
        raise errors[0]
