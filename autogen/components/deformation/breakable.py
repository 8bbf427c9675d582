"""Scenery made of units that break in levels. The server judges it."""

from collections.abc import Iterable

from autogen.components.checks import require_authority
from autogen.runtime import Event, Loadable, Validated
from autogen_stock.deformation import (
    BreakableComponentBase,
    BreakableComponentControllerBase,
    BreakEvent,
)

from .damage.settings import require


class BreakableComponent(BreakableComponentBase, Validated):
    """Makes scenery of units that break in levels.

    Draw from `levels`. Throw debris and play sounds in `unit_broken`.
    """

    def __init__(self) -> None:
        self.unit_broken: Event[BreakEvent] = Event()
        """Fires in order, and never for a break from before this machine had the entity."""
        self._announced = 0

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range."""
        require(self, "unit_count", 1, 4096)
        require(self, "max_level", 1)
        require(self, "max_recent_breaks", 1, 64)

    @property
    def recent_breaks(self) -> tuple[BreakEvent, ...]:
        """The latest breaks, oldest first. A late joiner has them too."""
        # A save from before a patch may have more units, levels or breaks.
        breaks = [
            event
            for event in sorted(self._breaks, key=lambda event: event.order)
            if event.unit < self.unit_count and event.level <= self.max_level
        ]
        return tuple(breaks[-self.max_recent_breaks :])

    def on_activate(self, migrating: bool) -> None:
        """Start firing `unit_broken`, for later breaks only."""
        if self.is_authority:
            _fill_levels(self.controller)
        self._announced = _last_order(self._breaks)
        self._breaks_changed.connect(self._announce)
        self._breaks_resized.connect(self._announce)

    def _announce(self, *_: object) -> None:
        # A playback's seek can take breaks back, and they then happen again.
        self._announced = min(self._announced, _last_order(self._breaks))
        for event in self.recent_breaks:
            if event.order > self._announced:
                self._announced = event.order
                self.world.emit(self.unit_broken, event)


class BreakableComponentController(BreakableComponentControllerBase, Loadable):
    """Breaks and repairs units, on the server."""

    def break_unit(
        self,
        unit: int,
        *,
        levels: int = 1,
        point: Iterable[float] = (0, 0, 0),
        velocity: Iterable[float] = (0, 0, 0),
    ) -> bool:
        """Break a unit further, on the server. Return False if it was destroyed already."""
        require_authority(self, "break_unit")
        if not 0 <= unit < self.unit_count:
            raise ValueError(
                f"unit must be from 0 to {self.unit_count - 1}, not {unit}"
            )
        if levels < 1:
            raise ValueError(f"levels must be at least 1, not {levels}")
        _fill_levels(self)
        if self.levels[unit] >= self.max_level:
            return False
        orders = [event.order for event in self.breaks]
        event = BreakEvent(
            order=max(orders, default=0) + 1,
            unit=unit,
            level=min(self.levels[unit] + levels, self.max_level),
            point=point,
            velocity=velocity,
            time=self.world.time,
        )
        self.levels[unit] = event.level
        if len(orders) < self.max_recent_breaks:
            self.breaks.append(event)
        else:
            self.breaks[orders.index(min(orders))] = event
        return True

    def repair(self) -> None:
        """Make every unit whole, on the server."""
        require_authority(self, "repair")
        self.levels = [0] * self.unit_count

    def on_load(self, time_offset: float) -> None:
        """Move the times of the breaks, and fit the levels to today's settings."""
        self.breaks = [e.replace(time=e.time + time_offset) for e in self.breaks]
        self._fit_levels()

    def on_activate(self, migrating: bool) -> None:
        """Fit the levels of a checkpoint to today's settings."""
        if migrating and self.is_authority:
            self._fit_levels()

    def _fit_levels(self) -> None:
        kept, most = list(self.levels)[: self.unit_count], self.max_level
        self.levels = [min(level, most) for level in kept]
        _fill_levels(self)


def _fill_levels(controller: BreakableComponentController) -> None:
    if missing := controller.unit_count - len(controller.levels):
        controller.levels.extend([0] * missing)


def _last_order(breaks: Iterable[BreakEvent]) -> int:
    return max((event.order for event in breaks), default=0)
