"""Filling one client's packets for a tick, within its byte budget.

Usually the cells' shared chunks fit, and they go as they are. Whatever the client then
lacks (a lost record that no later one replaces, a record it reports it could not
apply, a chunk skipped for want of bytes) makes the entity *stale*. Stale entities get a
record of their own with everything since, the longest waiting and most important first.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from ..limits import CHANGE_WINDOW
from ..protocol import packet
from ..wire import varint
from .hosted import Hosted
from .sharing import Chunk, chunks_for

if TYPE_CHECKING:
    from .link import ClientLink


class Repair(NamedTuple):
    entity: Hosted
    since: int


Receipt = Repair | tuple[Hosted, ...]
"""What a section carried: one entity's own record, or a shared chunk's entities."""

# A guess, only to skip sorting when every repair will surely fit.
_TYPICAL_REPAIR = 64
_size_of, _chunks_of = attrgetter("size"), attrgetter("chunks")


class Scheduler:
    def __init__(self, link: ClientLink) -> None:
        self._link = link
        self._view = link.view
        self._endpoint = link.endpoint
        self._budget = link.endpoint.budget
        self._clock = link.clock
        self.urgent: dict[Hosted, None] = {}
        """The client's own entities that changed or ran a command in this tick."""
        self._oversized: set[Hosted] = set()
        """Stale, too large for a packet, and waiting for the reliable channel."""

    def on_lost(self, tick: int, receipts: Iterable[Receipt]) -> None:
        mark_stale = self._view.mark_stale
        for receipt in receipts:
            if isinstance(receipt, Repair):
                mark_stale(*receipt)
                continue
            for entity in receipt:
                # A later record either makes up for this one or is reported.
                if entity._published == tick:
                    mark_stale(entity, entity._needs)

    def fill(self) -> None:
        view, endpoint, budget = self._view, self._endpoint, self._budget
        view.restructure()
        if self._oversized:
            self._oversized.intersection_update(view.stale)
        # No one kind of traffic may take more than half while another is waiting.
        if self.urgent:
            self._send_owned(budget.allowance / 2)
        if view.unreliable:
            self._send_unreliable_calls(budget.allowance / 2)
        size = sum(map(_size_of, view.cells))
        if view.entering or endpoint.outgoing.has_work:
            reserve = min(
                size + len(view.stale) * _TYPICAL_REPAIR, budget.allowance / 2
            )
            view.admit(budget.allowance - reserve)
            endpoint.add_reliable(max(reserve, 0))
        if size:
            self._send_shared(size)
        if view.stale:
            self._send_repairs()
        if endpoint.outgoing.has_work:
            endpoint.add_reliable()

    def _send_owned(self, reserve: float) -> None:
        view = self._view
        for entity in self.urgent:
            if entity in view.owned:
                view.mark_stale(entity, self._clock.tick - 1)
                if self._budget.allowance > reserve and entity not in view.waiting:
                    self._repair(entity)
        self.urgent.clear()

    def _send_unreliable_calls(self, reserve: float) -> None:
        for section in self._view.unreliable:
            if self._budget.allowance > reserve:
                self._endpoint.add(section)
            else:
                self._endpoint.stats.drops["unreliable RPC over budget"] += 1
        self._view.unreliable = []

    def _send_shared(self, size: int) -> None:
        view = self._view
        chunks: Iterable[Chunk]
        if view.hidden or view.entering or view.waiting:
            chunks = self._chunks_without_withheld()
            size = sum([len(section) for section, _ in chunks])
        else:
            chunks = chain.from_iterable(map(_chunks_of, view.cells))
        if size <= self._budget.allowance:
            self._endpoint.add_all(chunks)
            return
        for _, entities in chunks:
            for entity in entities:
                if entity not in view.owned:
                    view.mark_stale(entity, self._clock.tick - 1)

    def _chunks_without_withheld(self) -> list[Chunk]:
        view, tick = self._view, self._clock.tick
        withheld = {
            entity
            for group in (view.hidden, view.entering, view.waiting)
            for entity in group
            if entity._published == tick
        }
        tainted = {entity._cell for entity in withheld}
        return [
            chunk
            for cell in view.cells
            for chunk in (
                chunks_for(cell, lambda entity: entity not in withheld)
                if cell in tainted
                else cell.chunks
            )
        ]

    def _send_repairs(self) -> None:
        view, tick = self._view, self._clock.tick
        due = [entity for entity in view.stale if entity not in view.waiting]
        if len(due) * _TYPICAL_REPAIR > self._budget.allowance:
            weight = view.importance()
            due.sort(key=lambda e: (tick - view.stale[e]) * weight(e), reverse=True)
        for entity in due:
            if self._budget.allowance <= 0:
                break
            self._repair(entity)

    def _repair(self, entity: Hosted) -> None:
        view, tick = self._view, self._clock.tick
        since = max(view.stale[entity], view.known[entity])
        if since >= tick:
            del view.stale[entity]
            return
        has_room = self._endpoint.outgoing.unsent < self._budget.allowance
        if not has_room and entity in self._oversized:
            return
        audience, head, starts = view.audience(entity), b"", [since]
        if entity in view.owned:
            head = varint(packet.PRIVATE) + varint(self._link.commands.done)
            if since > tick - CHANGE_WINDOW:
                starts.insert(0, tick - CHANGE_WINDOW)
        for start in starts:
            section = head + entity._run_of_one(start, audience, tick)
            if len(section) <= packet.MAX_BODY:
                del view.stale[entity]
                self._endpoint.add(section, Repair(entity, since))
                return
        # The reliable channel cuts it up, and the client still applies it whole.
        if has_room:
            view.update(entity)
        else:
            self._oversized.add(entity)
