"""Dents in a lattice that the server holds and sends in chunks, and a driver predicts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autogen.runtime import Entity, Validated, World
from autogen_stock.deformation import (
    MAX_CHUNKS,
    AcceptedReport,
    ImpactAuthority,
    LatticeChunk,
    LatticeDeformationComponentBase,
    LatticeDeformationComponentControllerBase,
    PackedImpact,
    Refusal,
    RefusedReport,
)

from . import meshes
from .budget import EPSILON, tick_time
from .deformable import Deformable, DeformableController, require_authority
from .impacts import checked_amount, checked_vector, unpack
from .lattice import Grid, Lattice
from .material import PaintedMaterial
from .referee import Referee, vetoes
from .reporter import Reporter, Scraper
from .settings import check_body, check_radius, require
from .stats import count_verdict
from .view import View

if TYPE_CHECKING:
    from autogen.runtime import v1 as rt

_NOBODY = 2**32 - 1
"""The ConnectionId that names no connection."""


class LatticeDeformationComponent(
    LatticeDeformationComponentBase, Deformable, Validated
):
    """The true lattice on the server, and elsewhere a view of it."""

    controller: rt.ReadOnly[LatticeDeformationComponentController]
    _material: PaintedMaterial

    def __init__(self) -> None:
        super().__init__()
        self.dirt = 0.0
        """The game's to raise, on each machine. A wash puts it back to 0."""
        self._material = PaintedMaterial(self)
        self._view = View(Grid.of(self), self._material.damage, self.stats)
        # The server never redraws its view: the drawn lattice is the true one.
        self._drawn = self._view.drawn
        self._reporter = Reporter(self)
        self._scraper = Scraper(self)
        self._seen_chunks: tuple[LatticeChunk, ...] = ()
        self._seen_generation = self._seen_source = 0
        self.wash_count_changed.connect(self._clear_dirt)

    def check_settings(self) -> None:
        check_body(self)
        check_radius(self, "scratch_radius")
        require(self, "scratch_per_metre", 0, 1000)
        require(self, "pending_timeout", 0.001)
        require(self, "scrape_interval", 0.001, 60)
        require(self, "max_scrape_duration", 0.001, 60)
        if (count := len(Grid.of(self).chunks)) > MAX_CHUNKS:
            raise ValueError(
                f"a resolution of {self.resolution} makes {count} chunks, and at most "
                f"{MAX_CHUNKS} replicate: lower it, or use HistoryDeformationComponent"
            )

    @property
    def is_source(self) -> bool:
        return self.is_autonomous if self._owner_judges else self.is_authority

    @property
    def pending_count(self) -> int:
        """The impacts that are drawn here, and that the server has yet to confirm."""
        return len(self._view.pending)

    def scrape(
        self,
        point: Iterable[float],
        speed: float,
        dt: float,
        *,
        in_world: bool = False,
    ) -> bool:
        """Tell of `dt` seconds of sliding at `speed`. As with `hit`, only the source acts."""
        at = checked_vector("point", point)
        speed, dt = checked_amount("speed", speed), checked_amount("dt", dt)
        if not (speed and dt and self._is_judging()):
            return False
        self._refresh()
        self._scraper.add(self._from_world().apply(at) if in_world else at, speed, dt)
        self._upkeep.add(self._end_tick)
        return True

    def scratches(self, vertices: ArrayLike) -> NDArray[np.floating]:
        """Return how scratched each of an undamaged mesh's vertices is, from 0 to 1."""
        return meshes.scratches(self._drawn, vertices)

    def stats_line(self) -> str:
        kind = "server lattice" if self.is_authority else "client view"
        return (
            f"{self.entity.prefab.name} {self.entity.id}: {kind}, "
            f"generation {self.generation}, {self.pending_count} pending, "
            f"{len(self._chunks)} chunks | {self.stats}"
        )

    def on_activate(self, migrating: bool) -> None:
        if not self.is_authority:
            self.generation_changed.connect(self._refresh)
            self._source_changed.connect(self._refresh)
            self._chunks_changed.connect(self._refresh)
            self._chunks_resized.connect(self._refresh)
            self._refresh()

    def handle_answer_reports(
        self,
        sender: int | None,
        source: int,
        accepted: tuple[AcceptedReport, ...],
        refused: tuple[RefusedReport, ...],
    ) -> None:
        for answer in accepted:
            count_verdict(self.stats, None)
            self._view.accept((source, answer.report), answer.chunks, self._deadline())
        for refusal in refused:
            count_verdict(self.stats, refusal.reason)
        self._view.drop((source, refusal.report) for refusal in refused)
        self._refresh()

    def handle_refuse_unanswered(self, sender: int | None, source: int) -> None:
        self._refresh()
        unanswered = self._view.unanswered(source)
        for _ in unanswered:
            count_verdict(self.stats, Refusal.NOT_SOURCE)
        self._view.drop(unanswered)
        self._refresh()

    def handle_relay_impact(
        self, sender: int | None, impact: PackedImpact, reporter: int
    ) -> None:
        if not self.is_authority and reporter != self.world.id:
            self._announce(impact)

    @property
    def _owner_judges(self) -> bool:
        return (
            self.authority is ImpactAuthority.OWNING_CLIENT
            and self.entity.owner is not None
        )

    def _judge(self, impact: PackedImpact) -> bool:
        if self.is_authority:
            return self._record_own(impact)
        self.stats.hits += 1
        self._refresh()
        if not self._reporter.add(impact):
            self.stats.over_budget += 1
            return False
        report = self._source, self._reporter.last
        self._view.predict(report, impact, self._deadline())
        self._revision += 1
        self._upkeep.add(self._end_tick)
        self._announce(impact)
        return True

    def _record(self, impact: PackedImpact) -> None:
        self.controller._apply(impact)

    def _deadline(self) -> float:
        return tick_time(self.world) + self.pending_timeout - EPSILON

    def _refresh(self, *_: object) -> None:
        """Catch up with the network properties. A game may act before their events do."""
        if self.is_authority:
            return
        repaired = self.generation != self._seen_generation
        if repaired or self._source != self._seen_source or not self.is_source:
            self._drop_unsent()
        if repaired or self._chunks != self._seen_chunks:
            self._seen_chunks = tuple(self._chunks)
            self._view.confirm(self.generation, self._seen_chunks)
        self._seen_generation, self._seen_source = self.generation, self._source
        self._revision += self._view.redraw()

    def _drop_unsent(self) -> None:
        reporter = self._reporter
        unsent = range(reporter.first_unsent, reporter.last + 1)
        self._view.drop((self._seen_source, report) for report in unsent)
        reporter.unsent.clear()
        self._scraper.clear()

    def _end_tick(self) -> bool:
        if not self.entity.alive:
            return False
        self._view.expire(tick_time(self.world))
        self._refresh()
        if scrape := self._scraper.take():
            self._judge(scrape)
        if self.is_authority:
            self.controller._publish()
        elif self._reporter.unsent:
            first, batch = self._reporter.first_unsent, self._reporter.next_batch()
            self.controller.report_impacts(self._source, self.generation, first, batch)
            self.stats.sent += len(batch)
        return bool(
            self._view.pending or self._reporter.unsent or self._scraper.seconds
        )

    def _clear_dirt(self, wash_count: int) -> None:
        self.dirt = 0.0


class LatticeDeformationComponentController(
    LatticeDeformationComponentControllerBase, DeformableController
):
    """Derive from it to override `allow_impact`."""

    component: rt.ReadOnly[LatticeDeformationComponent]

    def __init__(self) -> None:
        self._referee = Referee(self.component)
        self._last_report = 0
        self._unpublished: set[int] = set()
        self._positions: dict[int, int] = {}
        """Where each damaged chunk is in `chunks`."""

    def repair(self) -> None:
        """Clear every dent and scratch, and mend parts and glass, on every machine."""
        require_authority(self, "repair")
        self.generation = (self.generation + 1) % 256
        # Left behind, a chunk would count again when the generation has wrapped.
        self.chunks = ()
        self._positions.clear()
        self._unpublished.clear()
        self.component._scraper.clear()
        self._truth.clear()
        self.component._revision += 1
        if parts := self.vehicle_parts_controller:
            parts._mend()

    def wash(self) -> None:
        """Make every machine clear its dirt."""
        require_authority(self, "wash")
        self.wash_count = (self.wash_count + 1) % 256

    def on_activate(self, migrating: bool) -> None:
        if not self.is_authority:
            return
        self.world.service(_follow_owners)
        for position, chunk in enumerate(self.chunks):
            self._positions[chunk.index] = position
            if chunk.generation == self.generation:
                self._truth.write_chunk(chunk.index, chunk.nodes)
                self.component._revision += 1
            if chunk.source == self.source:
                self._last_report = max(self._last_report, chunk.report)

    def on_deactivate(self, migrating: bool) -> None:
        self._publish()

    def on_tick(self, dt: float) -> None:
        if self.is_authority and self.component._owner_judges:
            self._referee.speedometer.measure()

    def handle_report_impacts(
        self,
        sender: int | None,
        source: int,
        generation: int,
        first: int,
        impacts: tuple[PackedImpact, ...],
    ) -> None:
        assert sender is not None
        accepted, refused = [], []
        # Numbers past the last that 32 bits can say could not be answered.
        numbers = range(first, 2**32)
        with vetoes() as ask:
            for report, impact in zip(numbers, impacts, strict=False):
                refusal = (
                    self._check_numbering(source, report)
                    or self._referee.check_impact(generation, report - first, impact)
                    or ask(self.allow_impact, sender, unpack(impact))
                )
                count_verdict(self.component.stats, refusal)
                if refusal is None:
                    self._last_report = report
                    changed = self._apply(impact, sender)
                    accepted.append(AcceptedReport(report=report, chunks=changed))
                else:
                    refused.append(RefusedReport(report=report, reason=refusal))
                if not self.entity.alive:  # A listener has found it a total loss.
                    return
            self.answer_reports(source, accepted, refused, to=sender)

    @property
    def _truth(self) -> Lattice:
        return self.component._drawn

    def _check_numbering(self, source: int, report: int) -> Refusal | None:
        if source != self.source or not self.component._owner_judges:
            return Refusal.NOT_SOURCE
        return Refusal.MALFORMED if report <= self._last_report else None

    def _apply(self, impact: PackedImpact, reporter: int = _NOBODY) -> list[int]:
        """Damage the true lattice, and return the chunks that changed."""
        body = self.component
        before = self._truth.nodes.copy()
        body._material.damage(self._truth, impact)
        if changed := self._truth.chunks_unlike(before):
            self._unpublished.update(changed)
            body._revision += 1
            body._upkeep.add(body._end_tick)
        self.relay_impact(impact, reporter)
        body._announce(impact)
        return changed

    def _publish(self) -> None:
        """Encode each changed chunk once, however many impacts the tick had."""
        for index in sorted(self._unpublished):
            chunk = LatticeChunk(
                index=index,
                generation=self.generation,
                source=self.source,
                report=self._last_report,
                nodes=self._truth.read_chunk(index),
            )
            if index in self._positions:
                self.chunks[self._positions[index]] = chunk
            else:
                self._positions[index] = len(self.chunks)
                self.chunks.append(chunk)
        self.component.stats.published += len(self._unpublished)
        self._unpublished.clear()

    def _change_source(self, previous: int | None) -> None:
        if previous is not None:
            # The runtime drops an ex-owner's calls, so they would never be answered.
            self.refuse_unanswered(self.source, to=previous)
        self.source += 1
        self._last_report = 0
        self._referee.refill()
        self.component._scraper.clear()


def _follow_owners(world: World) -> None:
    """A world's service, so that a change of owner does not call on every body."""

    @world.owner_changed.connect
    def change_source(entity: Entity, previous: int | None) -> None:
        body = entity.find(LatticeDeformationComponent)
        if (
            body is not None
            and entity.alive
            and body.is_authority
            and body.authority is ImpactAuthority.OWNING_CLIENT
        ):
            body.controller._change_source(previous)
