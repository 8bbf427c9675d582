"""Dents in a lattice that the server holds and sends in chunks, and a driver predicts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autogen.components.checks import require_authority
from autogen.runtime import Entity, Loadable, Playback, Validated, World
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

from .damage import meshes
from .damage.impacts import checked_amount, checked_vector, unpack
from .damage.lattice import Grid
from .damage.settings import check_body, check_radius, require
from .deformable import Deformable, DeformableController, judges_here
from .lattice.publisher import ChunkPublisher
from .lattice.state import LatticeState, owner_judges
from .reports.queue import ReportQueue
from .reports.rates import EPSILON, tick_time
from .reports.stats import count_verdict
from .reports.validation import ImpactValidator, vetoes


class LatticeDeformationComponent(
    LatticeDeformationComponentBase, Deformable, Validated
):
    """Dents and scratches a body in a lattice that the server holds.

    A client draws the server's chunks, with its own unconfirmed hits on top.
    """

    if TYPE_CHECKING:  # Both bases have it, each with a wider type.

        @property
        def controller(self) -> LatticeDeformationComponentController: ...

    def __init__(self) -> None:
        self._lattice_state = state = LatticeState(self, self._end_tick)
        super().__init__(state, self._judge)
        self.dirt = 0.0
        """The game's to raise, on each machine. A wash puts it back to 0."""
        self._prediction = state.prediction
        self._reports = ReportQueue(self)
        self._seen_chunks: tuple[LatticeChunk, ...] = ()
        self._seen_generation = self._seen_source = 0
        self.wash_count_changed.connect(self._clear_dirt)

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range."""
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
        """Whether this machine judges the body's hits.

        The server does, unless `authority` gives that to an owning client and there is one.
        """
        return self.is_autonomous if owner_judges(self) else self.is_authority

    @property
    def pending_count(self) -> int:
        """The impacts that are drawn here, and that the server has yet to confirm."""
        return len(self._prediction.pending)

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
        if not (speed and dt and judges_here(self)):
            return False
        self._refresh()
        self._lattice_state.slide(
            self._lattice_state.world_to_body().apply(at) if in_world else at, speed, dt
        )
        return True

    def scratches(self, vertices: ArrayLike) -> NDArray[np.floating]:
        """Return how scratched each of an undamaged mesh's vertices is, from 0 to 1."""
        return meshes.scratches(self._lattice_state.drawn, vertices)

    def stats_line(self) -> str:
        """Return this copy's state and counters, for a console."""
        kind = "server lattice" if self.is_authority else "client view"
        return (
            f"{self.entity.prefab.name} {self.entity.id}: {kind}, "
            f"generation {self.generation}, {self.pending_count} pending, "
            f"{len(self._chunks)} chunks | {self.stats}"
        )

    def on_activate(self, migrating: bool) -> None:
        """Start following the server's chunks, on a client."""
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
        """Keep the predicted hits that the server accepted, and undo the others."""
        for answer in accepted:
            count_verdict(self.stats, None)
            self._prediction.accept(
                (source, answer.report), answer.chunks, self._deadline()
            )
        for refusal in refused:
            count_verdict(self.stats, refusal.reason)
        self._prediction.drop((source, refusal.report) for refusal in refused)
        self._refresh()

    def handle_refuse_unanswered(self, sender: int | None, source: int) -> None:
        """Undo a former owner's predicted hits that will get no answer."""
        self._refresh()
        unanswered = self._prediction.unanswered(source)
        for _ in unanswered:
            count_verdict(self.stats, Refusal.NOT_SOURCE)
        self._prediction.drop(unanswered)
        self._refresh()

    def handle_relay_impact(
        self, sender: int | None, impact: PackedImpact, reporter: int
    ) -> None:
        """Fire `impacted` for an impact that another machine found."""
        # A playback never found it, although its recorder may have.
        is_new = reporter != self.world.id or isinstance(self.world, Playback)
        if is_new and not self.is_authority:
            self._lattice_state.announce(impact)

    def _judge(self, impact: PackedImpact) -> bool:
        if self.is_authority:
            return self._lattice_state.record_own(impact)
        self.stats.hits += 1
        self._refresh()
        if not self._reports.add(impact):
            self.stats.over_budget += 1
            return False
        report = self._source, self._reports.last
        self._prediction.predict(report, impact, self._deadline())
        self._lattice_state.revision += 1
        self._lattice_state.jobs.add(self._end_tick)
        self._lattice_state.announce(impact)
        return True

    def _deadline(self) -> float:
        return tick_time(self.world) + self.pending_timeout - EPSILON

    def _refresh(self, *_: object) -> None:
        """Catch up with the network properties. A game may call in before their events fire."""
        if self.is_authority:
            return
        repaired = self.generation != self._seen_generation
        if repaired or self._source != self._seen_source or not self.is_source:
            self._drop_unsent()
        if repaired or self._chunks != self._seen_chunks:
            self._seen_chunks = tuple(self._chunks)
            self._prediction.confirm(self.generation, self._seen_chunks)
            self._lattice_state.confirmed_changed.emit()
        self._seen_generation, self._seen_source = self.generation, self._source
        self._lattice_state.revision += self._prediction.redraw()

    def _drop_unsent(self) -> None:
        reports = self._reports
        unsent = range(reports.first_unsent, reports.last + 1)
        self._prediction.drop((self._seen_source, report) for report in unsent)
        reports.unsent.clear()
        self._lattice_state.scrapes.clear()

    def _end_tick(self) -> bool:
        """Send or count this tick's damage. Return whether work is left."""
        if not self.entity.alive:
            return False
        self._prediction.expire(tick_time(self.world))
        self._refresh()
        if scrape := self._lattice_state.scrapes.take():
            self._judge(scrape)
        if self.is_authority:
            self.stats.published += self._lattice_state.publisher.take_count()
        elif self._reports.unsent:
            self._send_batch()
        return bool(
            self._prediction.pending
            or self._reports.unsent
            or self._lattice_state.scrapes.seconds
        )

    def _send_batch(self) -> None:
        first, batch = self._reports.first_unsent, self._reports.next_batch()
        self.controller.report_impacts(self._source, self.generation, first, batch)
        self.stats.sent += len(batch)

    def _send_reports(self) -> None:
        self._refresh()
        while self._reports.unsent:
            self._send_batch()

    def _clear_dirt(self, wash_count: int) -> None:
        self.dirt = 0.0


class LatticeDeformationComponentController(
    LatticeDeformationComponentControllerBase, DeformableController, Loadable
):
    """Checks the owner's reports, and repairs. Derive from it to override `allow_impact`."""

    if TYPE_CHECKING:  # Both bases have it, each with a wider type.

        @property
        def component(self) -> LatticeDeformationComponent: ...

    def __init__(self) -> None:
        self._lattice_state = state = self.component._lattice_state  # noqa: SLF001
        state.validator = ImpactValidator(self.component)
        state.publisher = self._publisher = ChunkPublisher(self, state.drawn)

    def repair(self) -> None:
        """Clear every dent and scratch, and mend parts and glass, on every machine."""
        require_authority(self, "repair")
        self.generation = (self.generation + 1) % 256
        self._publisher.clear()
        self._lattice_state.scrapes.clear()
        self._lattice_state.revision += 1
        self._lattice_state.confirmed_changed.emit()
        if parts := self.vehicle_parts_controller:
            parts.states = ()
            parts.glass_cracks = ()

    def wash(self) -> None:
        """Make every machine clear its dirt."""
        require_authority(self, "wash")
        self.wash_count = (self.wash_count + 1) % 256

    def on_load(self, time_offset: float) -> None:
        """Rebuild the lattice, and expect the owner to number its reports from 1 again."""
        if any(chunk.source == self.source and chunk.report for chunk in self.chunks):
            self.source += 1
        self._publisher.restore()

    def on_activate(self, migrating: bool) -> None:
        """Rebuild the true lattice from the replicated chunks, on the server."""
        if not self.is_authority:
            return
        self.world.service(_follow_owners)
        self._lattice_state.revision += self._publisher.restore()
        self._lattice_state.confirmed_changed.emit()

    def on_deactivate(self, migrating: bool) -> None:
        """Count this tick's chunks."""
        self.component.stats.published += self._publisher.take_count()

    def on_tick(self, dt: float) -> None:
        """Measure the body's speed on the server, to check reports against."""
        if self.is_authority and owner_judges(self.component):
            self._lattice_state.validator.speedometer.measure()

    def handle_report_impacts(
        self,
        sender: int | None,
        source: int,
        generation: int,
        first: int,
        impacts: tuple[PackedImpact, ...],
    ) -> None:
        """Check a batch of the owner's impacts, record those that pass, and answer."""
        assert sender is not None
        accepted, refused = [], []
        # An answer holds a report's number in 32 bits, so ignore any beyond that.
        numbers = range(first, 2**32)
        with vetoes() as ask:
            for report, impact in zip(numbers, impacts, strict=False):
                refusal = (
                    self._check_numbering(source, report)
                    or self._lattice_state.validator.check_impact(
                        generation, report - first, impact
                    )
                    or ask(self.allow_impact, sender, unpack(impact))
                    or self._lattice_state.crashes.reported(impact)
                )
                count_verdict(self.component.stats, refusal)
                if refusal is None:
                    self._publisher.last_report = report
                    changed = self._lattice_state.record(impact, sender)
                    accepted.append(AcceptedReport(report=report, chunks=changed))
                else:
                    refused.append(RefusedReport(report=report, reason=refusal))
                if not self.entity.alive:  # An `impacted` handler has despawned it.
                    return
            self.answer_reports(source, accepted, refused, to=sender)

    def _check_numbering(self, source: int, report: int) -> Refusal | None:
        if source != self.source or not owner_judges(self.component):
            return Refusal.NOT_SOURCE
        return Refusal.MALFORMED if report <= self._publisher.last_report else None

    def _change_source(self, previous: int | None) -> None:
        if previous is not None:
            # The runtime drops an ex-owner's calls, so they would never be answered.
            self.refuse_unanswered(self.source, to=previous)
        self.source += 1
        self._publisher.last_report = 0
        self._lattice_state.validator.refill()
        self._lattice_state.scrapes.clear()


def _follow_owners(world: World) -> None:
    """Watch owners once for a whole world, so that a change costs the other bodies nothing."""

    @world.owner_changed.connect
    def change_source(entity: Entity, previous: int | None) -> None:
        """Start a new source for a body whose owner judges its hits."""
        body = entity.find(LatticeDeformationComponent)
        if (
            body is not None
            and entity.alive
            and body.is_authority
            and body.authority is ImpactAuthority.OWNING_CLIENT
        ):
            body.controller._change_source(previous)  # noqa: SLF001
