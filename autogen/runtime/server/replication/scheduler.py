"""Filling one client's packets for a tick, within its byte budget.

Usually the cells' shared sections fit, and they go as they are. An entity is *stale* when
the client lacks one of its changes: a record was lost and no later one replaces it, or the
client could not apply a record, or a section did not fit the budget. A stale entity is
*repaired* with a record of its own that has everything since. Those that have waited
longest and matter most go first.

A far cell's sections are left out in most ticks. That is a loss like any other, only
one that is known at once.
"""

from collections.abc import Iterable
from itertools import accumulate, chain
from operator import attrgetter

from ...limits import CHANGE_WINDOW
from ...protocol import packet
from ...protocol.downstream import pack_neighbour_section
from ...protocol.endpoint import Endpoint
from ...simulation.clock import Clock
from ...wire import varint
from .cell import Cell
from .encoding import Contents, SharedEncoder
from .entity import ServerEntity
from .view import ClientView

Receipt = tuple[ServerEntity, int] | Contents
"""An entity's own record, with the tick since when, or what says who is in shared sections."""

# A guess, only to skip sorting when every repair will surely fit.
_TYPICAL_REPAIR = 64
_PRIVATE = varint(packet.PRIVATE)
_sections_of = attrgetter("sections")


class Scheduler:
    """Chooses what goes into one client's packets, and in which order."""

    def __init__(
        self,
        view: ClientView,
        endpoint: Endpoint[Receipt],
        clock: Clock,
        shared: SharedEncoder,
        far_every: int,
    ) -> None:
        self._view = view
        self._endpoint = endpoint
        self._budget = endpoint.budget
        self._clock = clock
        self._shared = shared
        self._far_every = far_every
        self.urgent: dict[ServerEntity, None] = {}
        """The client's own entities that changed or ran a command in this tick."""
        self._oversized: set[ServerEntity] = set()
        """Stale, too large for a packet, and waiting for the reliable channel."""
        self._skipped: list[tuple[int, list[Receipt], list[bytes]]] = []
        """The far cells' sections of each tick since they were last sent."""
        endpoint.on_lost = self._on_lost

    def _on_lost(
        self, tick: int, receipts: Iterable[Receipt], sections: Iterable[bytes]
    ) -> None:
        mark_stale = self._view.mark_stale
        for receipt in receipts:
            if isinstance(receipt, tuple):
                mark_stale(*receipt)
                continue
            for entities, _ in filter(None, map(receipt.get, sections)):
                for entity in entities:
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
        cells = self._due_cells() if self._far_every > 1 else view.cells
        sections = list(chain.from_iterable(map(_sections_of, cells)))
        ends = list(accumulate(map(len, sections)))
        if view.entering or endpoint.outgoing.has_work:
            waiting = (ends[-1] if ends else 0) + len(view.stale) * _TYPICAL_REPAIR
            reserve = min(waiting, budget.allowance / 2)
            view.spawn_entering(budget.allowance - reserve)
            endpoint.add_reliable(max(reserve, 0))
        if sections:
            self._send_shared(sections, ends)
        if view.stale:
            self._send_repairs()
        if endpoint.outgoing.has_work:
            endpoint.add_reliable()

    def _due_cells(self) -> Iterable[Cell]:
        """Return the near cells, or every cell if it is the far ones' turn."""
        view, skipped = self._view, self._skipped
        is_early = len(skipped) < self._far_every - 1
        if is_early and view.far_cells and view.tell_of_far_rate(self._far_every):
            sections = list(chain.from_iterable(map(_sections_of, view.far_cells)))
            skipped.append((self._clock.tick, [self._shared.contents], sections))
            return view.near_cells
        for each in skipped:
            self._on_lost(*each)
        skipped.clear()
        return view.cells

    def _send_owned(self, reserve: float) -> None:
        view, previous = self._view, self._clock.tick - 1
        for entity in self.urgent:
            if entity in view.owned:
                view.mark_stale(entity, previous)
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

    def _send_shared(self, sections: list[bytes], ends: list[int]) -> None:
        view, contents = self._view, self._shared.contents
        is_choosy = view.hidden or view.entering or view.awaiting_ack
        if is_choosy and (parts := self._parts_without_withheld()):
            sections = list(filter(None, map(parts.get, sections, sections)))
            ends = list(accumulate(map(len, sections)))
        if not ends or ends[-1] <= self._budget.allowance:
            self._endpoint.add_all(sections, ends, contents)
            return
        for section in sections:
            for entity in contents[section][0]:
                if entity not in view.owned:
                    view.mark_stale(entity, self._clock.tick - 1)

    def _parts_without_withheld(self) -> dict[bytes, bytes]:
        """Return what to send in place of each section that the client must not have whole."""
        view, tick = self._view, self._clock.tick
        withheld = {
            entity
            for entity in chain(view.hidden, view.entering, view.awaiting_ack)
            if entity.cell in view.cells and entity.published == tick
        }
        return {
            section: self._shared.without(section, withheld)
            for cell in {entity.cell for entity in withheld}
            for section in cell.sections
        }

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
        stale, known = view.stale[entity], view.known[entity]
        since = stale if stale > known else known
        if since >= tick:
            del view.stale[entity]
            return
        if entity in self._oversized and not self._has_reliable_room():
            return
        audience, is_owned = view.audience(entity), entity in view.owned
        head, starts = b"", [since]
        if is_owned:
            head = _PRIVATE + varint(view.processed())
            if since > tick - CHANGE_WINDOW:
                starts = [tick - CHANGE_WINDOW, since]
        for start in starts:
            run = entity.own_section(start, audience, is_owned, tick, self._far_every)
            if len(section := head + run) <= packet.MAX_BODY:
                del view.stale[entity]
                self._endpoint.add(section, (entity, since))
                return
        # The reliable channel cuts it up, and the client still applies it whole.
        if self._has_reliable_room():
            view.update(entity)
        else:
            self._oversized.add(entity)

    def _has_reliable_room(self) -> bool:
        return self._endpoint.outgoing.unsent < self._budget.allowance
