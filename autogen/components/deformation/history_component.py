"""Dents that every machine works out for itself from a replicated history of hits."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from autogen.components.checks import require_authority
from autogen.runtime import Event, Loadable, Validated
from autogen_stock.deformation import (
    MAX_RETAINED_HITS,
    MAX_SECTIONS,
    DamageSnapshot,
    HistoryDeformationComponentBase,
    HistoryDeformationComponentControllerBase,
    PackedImpact,
    Refusal,
)

from .damage.impacts import checked_vector, millimetres, unpack
from .damage.settings import check_body, require
from .deformable import Deformable, DeformableController
from .history.recovery import RecoveryQueue, waiting_recoveries
from .history.refit import refit
from .history.sections import Section
from .history.state import HistoryState
from .reports.queue import ReportQueue
from .reports.stats import count_verdict
from .reports.validation import ImpactValidator, vetoes

_MAX_NODES = 2**18


class HistoryDeformationComponent(
    HistoryDeformationComponentBase, Deformable, Validated
):
    """Dents a body on every machine by replaying the same numbered hits.

    Nothing is predicted: a player's own dent shows when the server has numbered it.
    """

    if TYPE_CHECKING:  # Both bases have it, each with a wider type.

        @property
        def controller(self) -> HistoryDeformationComponentController: ...

    def __init__(self) -> None:
        self._history_state = HistoryState(self)
        super().__init__(self._history_state, self._judge)
        self.recovered: Event[()] = Event()
        """Fires when a queued recovery has replayed the stored hits."""
        self._replay = self._history_state.replay
        self._reports = ReportQueue(self)
        self.world.service(RecoveryQueue)  # It runs the recoveries that wait.
        self._is_recovering = False
        self._seen_generation = 0
        self._old_hits = 0
        """The order of the last hit that came before this machine had the entity."""

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range."""
        check_body(self)
        for name in "max_hit_history", "max_damage_deltas":
            require(self, name, 1, MAX_RETAINED_HITS)
        require(self, "snapshot_every_hits", 1)
        require(self, "hardening", 0, 1000)
        require(self, "max_resistance", 0, 1)
        if math.prod(self.resolution) > _MAX_NODES:
            raise ValueError(
                f"resolution may have {_MAX_NODES:,} nodes in all, not {self.resolution}"
            )
        if not 1 <= math.prod(self.section_counts) <= MAX_SECTIONS:
            raise ValueError(
                f"section_counts must make from 1 to {MAX_SECTIONS} sections, "
                f"not {self.section_counts}"
            )
        for zone in self.zones:
            if not (0 <= zone.resistance <= 1 and min(zone.high - zone.low) >= 0):
                raise ValueError(
                    f"zones need low below high and a resistance from 0 to 1, not {zone}"
                )

    @property
    def is_source(self) -> bool:
        """Whether this machine judges the body's hits.

        The owner does, or the server if there is none. Without `replicates`, each machine does.
        """
        if not self.replicates:
            return True
        return self.is_authority if self.entity.owner is None else self.is_autonomous

    @property
    def is_recovering(self) -> bool:
        """Whether it waits in the world's RecoveryQueue, and so lacks some damage."""
        return self._is_recovering

    @property
    def is_geometry_exact(self) -> bool:
        """False while recovering, and from missing a hit for good until a repair."""
        return self._replay.is_exact and not self._is_recovering

    @property
    def hit_count(self) -> int:
        """The hits since the last repair that `sections` accounts for."""
        return self._replay.order - self._replay.start

    @property
    def sections(self) -> tuple[Section, ...]:
        """Each section's damage, with Z varying fastest. Exact, however old the hits."""
        sections = self._replay.sections
        return tuple(map(sections.unpacked, range(len(sections.packed))))

    def section_at(self, point: Iterable[float]) -> Section:
        """Return the section nearest to a point in the body's space."""
        sections = self._replay.sections
        at = [*map(millimetres, checked_vector("point", point))]
        return sections.unpacked(sections.index_at(at))

    def stats_line(self) -> str:
        """Return this copy's state and counters, for a console."""
        shape = "exact" if self.is_geometry_exact else "inexact"
        return (
            f"{self.entity.prefab.name} {self.entity.id}: {shape} history, "
            f"generation {self.generation}, {self.hit_count} applied, "
            f"{len(self._hits)} retained | {self.stats}"
        )

    def on_activate(self, migrating: bool) -> None:
        """Start following the history, and replay or queue the hits that it already has."""
        self._seen_generation = self.generation
        self._old_hits = self._newest_order()
        if not (self.is_authority or self.replicates):
            self.generation_changed.connect(self._history_state.clear)
        elif not self.is_authority:
            # This event fires first, and a game's handler expects the damage to be gone.
            self.generation_changed.connect(self._on_history_changed)
            self._repaired_after_changed.connect(self._on_history_changed)
            self._snapshot_changed.connect(self._on_history_changed)
            self._hits_changed.connect(self._on_history_changed)
            self._hits_resized.connect(self._on_history_changed)
        if self._hits and not self.is_authority:
            self._queue_recovery()
        else:
            # A server cannot wait: it needs the sections to number the next hit.
            self._catch_up()

    def on_deactivate(self, migrating: bool) -> None:
        """Leave the recovery queue."""
        self.world.service(waiting_recoveries).pop(self._recover, None)

    def _newest_order(self) -> int:
        return max((hit.order for hit in self._hits), default=0)

    def _judge(self, impact: PackedImpact) -> bool:
        if self.is_authority or not self.replicates:
            return self._history_state.record_own(impact)
        self.stats.hits += 1
        self._drop_stale_reports()
        if not self._reports.add(impact):
            self.stats.over_budget += 1
            return False
        self._history_state.jobs.add(self._end_tick)
        return True

    def _drop_stale_reports(self) -> None:
        if self.generation != self._seen_generation or not self.is_source:
            self._seen_generation = self.generation
            self._reports.unsent.clear()

    def _end_tick(self) -> bool:
        """Send this tick's batch of reports. Return whether more are waiting."""
        self._drop_stale_reports()
        if self.entity.alive and (batch := self._reports.next_batch()):
            self.controller.report_impacts(self.generation, batch)
            self.stats.sent += len(batch)
        return self.entity.alive and bool(self._reports.unsent)

    def _send_reports(self) -> None:
        while self._end_tick():
            pass

    def _on_history_changed(self, *_: object) -> None:
        if self._is_recovering:
            return
        replay = self._replay
        # After an outage, hits may have been overwritten before they came.
        behind = self._newest_order() - max(replay.order, self._repaired_after)
        if behind > replay.capacity:
            self._queue_recovery()
        else:
            self._catch_up()

    def _queue_recovery(self) -> None:
        self._old_hits = self._newest_order()
        self._is_recovering = True
        self.world.service(waiting_recoveries)[self._recover] = None

    def _take_over(self) -> None:
        """Catch up at once on becoming the authority, which numbers the next hit."""
        if self._is_recovering:
            self.world.service(waiting_recoveries).pop(self._recover, None)
            self._recover()
        else:
            self._catch_up()

    def _recover(self) -> None:
        self._is_recovering = False
        self._catch_up()
        self.world.emit(self.recovered)

    def _catch_up(self) -> None:
        replay = self._replay
        before = replay.start, replay.order
        newest = max(self._newest_order(), self._snapshot.order, self._repaired_after)
        # Only a playback's seek takes hits back.
        has_gone_back = newest < replay.order or self._repaired_after < replay.start
        if has_gone_back:
            self._old_hits = newest
        if has_gone_back or self._repaired_after > replay.start:
            replay.restart(self._repaired_after)
        applied = replay.catch_up(self._snapshot, self._hits)
        self.stats.received += len(applied)
        if before != (replay.start, replay.order):
            self._history_state.revision += 1
            self._history_state.confirmed_changed.emit()
        for hit in applied:
            if hit.order > self._old_hits:
                self._history_state.announce(hit.impact)


class HistoryDeformationComponentController(
    HistoryDeformationComponentControllerBase, DeformableController, Loadable
):
    """Checks and numbers the owner's hits. Derive from it to override `allow_impact`."""

    if TYPE_CHECKING:  # Both bases have it, each with a wider type.

        @property
        def component(self) -> HistoryDeformationComponent: ...

    def __init__(self) -> None:
        self._history_state = self.component._history_state  # noqa: SLF001
        self._history_state.validator = ImpactValidator(self.component)
        self._reporter_id: int | None = None

    def repair(self) -> None:
        """Clear all damage, on every machine."""
        require_authority(self, "repair")
        self._history_state.clear()
        self.generation = (self.generation + 1) % 256
        if self.replicates:
            self.repaired_after = self._history_state.replay.order
        self.snapshot = DamageSnapshot()
        self.hits = ()

    def on_load(self, time_offset: float) -> None:
        """Fit the saved history to today's settings."""
        refit(self, self._history_state.replay)

    def on_activate(self, migrating: bool) -> None:
        """Fit a checkpoint's history to today's settings, and replay it."""
        if migrating and self.is_authority:
            refit(self, self._history_state.replay)
            self.component._take_over()  # noqa: SLF001

    def on_tick(self, dt: float) -> None:
        """Measure the body's speed on the server, to check reports against."""
        if self.is_authority and not self.component.is_source:
            self._history_state.validator.speedometer.measure()

    def handle_report_impacts(
        self, sender: int | None, generation: int, impacts: tuple[PackedImpact, ...]
    ) -> None:
        """Check a batch of the owner's hits, and record those that pass."""
        assert sender is not None
        if sender != self._reporter_id:
            self._reporter_id = sender
            self._history_state.validator.refill()
        with vetoes() as ask:
            for position, impact in enumerate(impacts):
                refusal = (
                    (None if self.replicates else Refusal.NOT_SOURCE)
                    or self._history_state.validator.check_impact(
                        generation, position, impact
                    )
                    or ask(self.allow_impact, sender, unpack(impact))
                )
                count_verdict(self.component.stats, refusal)
                if refusal is None and self.entity.alive:
                    self._history_state.record(impact)
