"""Filling one client's packets for a tick, within its byte budget.

Usually the cells' shared chunks fit, and they go as they are. An entity is *stale* when
the client lacks one of its changes: a record was lost and no later one replaces it, or the
client could not apply a record, or a chunk did not fit the budget. A stale entity is
*repaired* with a record of its own that has everything since. Those that have waited
longest and matter most go first.
"""

from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from ...limits import CHANGE_WINDOW
from ...protocol import packet
from ...protocol.downstream import pack_neighbour_section
from ...protocol.endpoint import Endpoint
from ...simulation.clock import Clock
from ...wire import varint
from .cell import Chunk
from .encoding import chunks_for
from .entity import ServerEntity
from .view import ClientView


class Repair(NamedTuple):
    """Notes that a packet carried an entity's changes since a tick."""

    entity: ServerEntity
    since: int


Receipt = Repair | tuple[ServerEntity, ...]
"""What a section carried: one entity's own record, or a shared chunk's entities."""

# A guess, only to skip sorting when every repair will surely fit.
_TYPICAL_REPAIR = 64
_size_of, _chunks_of = attrgetter("size"), attrgetter("chunks")


class Scheduler:
    """Chooses what goes into one client's packets, and in which order."""

    def __init__(
        self, view: ClientView, endpoint: Endpoint[Receipt], clock: Clock
    ) -> None:
        self._view = view
        self._endpoint = endpoint
        self._budget = endpoint.budget
        self._clock = clock
        self.urgent: dict[ServerEntity, None] = {}
        """The client's own entities that changed or ran a command in this tick."""
        self._oversized: set[ServerEntity] = set()
        """Stale, too large for a packet, and waiting for the reliable channel."""
        endpoint.on_lost = self._on_lost

    def _on_lost(self, tick: int, receipts: Iterable[Receipt]) -> None:
        mark_stale = self._view.mark_stale
        for receipt in receipts:
            if isinstance(receipt, Repair):
                mark_stale(*receipt)
                continue
            for entity in receipt:
                # A later record either makes up for this one or is reported.
                if entity.published == tick:
                    mark_stale(entity, entity.needs)

    def fill(self) -> None:
        """Add this tick's sections: the player's own entities first, and repairs last."""
        view, endpoint, budget = self._view, self._endpoint, self._budget
        view.send_changes()
        if self._oversized:
            self._oversized.intersection_update(view.stale)
        # No one kind of traffic may take more than half while another is waiting.
        if self.urgent:
            self._send_owned(budget.allowance / 2)
        if view.neighbours:
            self._send_neighbours(budget.allowance / 2)
        if view.unreliable:
            self._send_unreliable_calls(budget.allowance / 2)
        size = sum(map(_size_of, view.cells))
        if view.entering or endpoint.outgoing.has_work:
            reserve = min(
                size + len(view.stale) * _TYPICAL_REPAIR, budget.allowance / 2
            )
            view.spawn_entering(budget.allowance - reserve)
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
                if self._budget.allowance > reserve and entity not in view.awaiting_ack:
                    self._repair(entity)
        self.urgent.clear()

    def _send_neighbours(self, reserve: float) -> None:
        view = self._view
        for entity, body in view.neighbours.items():
            is_there = entity in view.known and entity not in view.awaiting_ack
            if is_there and self._budget.allowance > reserve:
                self._endpoint.add(pack_neighbour_section(view.processed(), body))
        view.neighbours.clear()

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
        if view.hidden or view.entering or view.awaiting_ack:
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
            for group in (view.hidden, view.entering, view.awaiting_ack)
            for entity in group
            if entity.published == tick
        }
        affected = {entity.cell for entity in withheld}
        return [
            chunk
            for cell in view.cells
            for chunk in (
                chunks_for(cell, lambda entity: entity not in withheld)
                if cell in affected
                else cell.chunks
            )
        ]

    def _send_repairs(self) -> None:
        view, tick = self._view, self._clock.tick
        due = [entity for entity in view.stale if entity not in view.awaiting_ack]
        if len(due) * _TYPICAL_REPAIR > self._budget.allowance:
            weight = view.importance()
            due.sort(key=lambda e: (tick - view.stale[e]) * weight(e), reverse=True)
        for entity in due:
            if self._budget.allowance <= 0:
                break
            self._repair(entity)

    def _repair(self, entity: ServerEntity) -> None:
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
            head = varint(packet.PRIVATE) + varint(view.processed())
            if since > tick - CHANGE_WINDOW:
                starts.insert(0, tick - CHANGE_WINDOW)
        for start in starts:
            section = head + entity.own_section(start, audience, tick)
            if len(section) <= packet.MAX_BODY:
                del view.stale[entity]
                self._endpoint.add(section, Repair(entity, since))
                return
        # The reliable channel cuts it up, and the client still applies it whole.
        if has_room:
            view.update(entity)
        else:
            self._oversized.add(entity)
