"""The server's checks on what a client reports."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Vector3
from autogen_stock.deformation import (
    LatticeDeformationComponentBase,
    PackedImpact,
    Refusal,
)

from .budget import TokenBucket, tick_time
from .impacts import centimetres, unpack
from .lattice import Grid
from .settings import BodySettings

# After a loss, one tick runs several inputs: alone, it shows a multiple of the speed.
_SPEED_SECONDS = 0.25


class Speedometer:
    """The recent peak of an entity's speed, as the server has moved it."""

    def __init__(self, settings: BodySettings) -> None:
        self._settings = settings
        self._transform = settings.entity.find(NetworkTransformComponent)
        self._peaks: deque[tuple[float, float]] = deque()
        """Times and speeds, each slower and later than the one before."""
        self._trail: deque[Vector3] = deque(
            maxlen=round(_SPEED_SECONDS / settings.world.dt) + 2
        )
        self._expected = (0, 0)
        """The tick and the count of teleports that would continue the trail."""

    @property
    def peak(self) -> float:
        self._forget()
        return self._peaks[0][1] if self._peaks else 0.0

    def note(self, speed: float) -> None:
        self._forget()
        peaks, now = self._peaks, tick_time(self._settings.world)
        while peaks and peaks[-1][1] <= speed:
            peaks.pop()
        if not peaks or peaks[-1][0] < now:
            peaks.append((now, speed))

    def measure(self) -> None:
        if self._transform is None:
            return
        world, resets = self._settings.world, self._transform.reset_count
        trail = self._trail
        if self._expected != (world.tick, resets):
            trail.clear()
        self._expected = world.tick + 1, resets
        trail.append(self._transform.world_translation)
        if len(trail) > 1:
            self.note(trail[0].distance(trail[-1]) / ((len(trail) - 1) * world.dt))

    def _forget(self) -> None:
        oldest = tick_time(self._settings.world) - self._settings.peak_speed_window
        while self._peaks and self._peaks[0][0] < oldest:
            self._peaks.popleft()


class Referee:
    """Judges one body's reports, the cheapest checks first and the game's veto last."""

    def __init__(self, settings: BodySettings) -> None:
        self.speedometer = Speedometer(settings)
        self._settings = settings
        self._grid = Grid.of(settings)
        self.refill()

    def refill(self) -> None:
        """Start the budgets afresh: a new source does not pay for the one before."""
        settings = self._settings
        world, depth = settings.world, settings.server_burst_factor
        self._reports = TokenBucket(world, settings.max_reports_per_second, depth)
        self._parts = TokenBucket(world, settings.max_reports_per_second, depth)
        if isinstance(settings, LatticeDeformationComponentBase):
            self._scrapes = TokenBucket(world, 1 / settings.scrape_interval, depth)

    def check_impact(
        self, generation: int, position: int, impact: PackedImpact
    ) -> Refusal | None:
        """Judge the report at `position` in a batch."""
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

    def check_part(self, generation: int) -> Refusal | None:
        if not self._parts.take():
            return Refusal.OVER_BUDGET
        return None if generation == self._settings.generation else Refusal.GENERATION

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


@contextmanager
def vetoes() -> Iterator[Callable[..., Refusal | None]]:
    """Give a function that asks a game's veto.

    A veto that raises refuses. Its error is raised after the block, so that the rest
    of a batch is still judged and answered.
    """
    errors: list[Exception] = []

    def ask(allows: Callable[..., bool], *args: object) -> Refusal | None:
        try:
            return None if allows(*args) else Refusal.VETOED
        except Exception as error:
            errors.append(error)
            return Refusal.VETOED

    yield ask
    if errors:
        raise errors[0]
