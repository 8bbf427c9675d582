"""Applying the server's records to a client's entities.

A copy is always the server's state at one tick, and never a mixture of two. So a record
is applied only if it is newer than the copy, and the copy has what the record builds on.
If the copy is too old for it, the client asks for a repair.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ...errors import ProtocolError
from ...limits import LONGEST_BLEND
from ...prefabs.layout import SINCE, SPAN, Layout
from ...protocol.downstream import Call, Owner, Remove, State
from ...protocol.fields import merged
from ...protocol.records import Row, Run
from .repairs import RepairRequests
from .replica import Replica


class ReplicaStore:
    """Holds the entities that the present server has sent, and applies their records."""

    def __init__(
        self,
        repairs: RepairRequests,
        drops: Counter[str],
        on_confirmed: Callable[[Replica, int], None],
    ) -> None:
        """`on_confirmed` gets a predicted entity that has news, and the last command run."""
        self.by_id: dict[int, Replica] = {}
        self.newest = 0
        """The latest tick that any packet has had."""
        self.missed = 0
        """The latest tick of a record that could not be applied for lack of its entity."""
        self.ticks_between_states = 1
        """Of the entities that the server sends least often."""
        self.on_overdue: Callable[[Replica, int], None] | None = None
        """Gets an entity that has missed a turn and moved on, and the tick that it had."""
        self.repairs = repairs
        self._drops = drops
        self._on_confirmed = on_confirmed

    def add(self, entity: Replica, tick: int) -> None:
        """Start applying records to an entity whose spawn is from `tick`."""
        self.by_id[entity.id] = entity
        if self.missed > tick:  # One of its records may have overtaken the spawn.
            self.repairs.want(entity, self.missed)

    def require_new(self, spawn: State) -> None:
        """Raise ProtocolError if the entity of a spawn is here already."""
        if spawn.id in self.by_id:
            raise ProtocolError("an entity was spawned twice")

    def subject_of(self, message: State | Owner | Remove | Call) -> Replica:
        """Return the entity that a reliable message is about, which must be here."""
        entity = self.by_id.get(message.id)
        if entity is None or getattr(message, "layout", None) not in (
            None,
            entity.layout,
        ):
            raise ProtocolError("a message for an entity that is not here")
        return entity

    def apply_run(self, run: Run, tick: int) -> None:
        """Apply the records of a run that came in a packet of `tick`."""
        if run.processed is not None:
            self._apply_private(run, tick, run.processed)
            return
        entities, codec, continuing = self.by_id, run.codec, run.continuing
        layout, has_containers, store = codec.layout, codec.has_containers, codec.store
        assert isinstance(layout, Layout)
        has_hooks = layout.hooks["on_replicated"]
        for row in run.rows:
            entity = entities.get(row[0])
            if entity is None or entity.layout is not layout:
                self.missed = max(self.missed, tick)
                continue
            values = entity.confirmed
            held = values[SINCE]
            is_predicted = values is not entity.values
            if held >= tick:
                continue
            if is_predicted and entity.is_owned:
                _overhear(entity, codec.mask, row, tick)
                continue
            if row[1] and held < tick - row[1]:
                self.repairs.want(entity, tick)
                continue
            if has_containers or is_predicted:
                self.apply(entity, codec.mask, row[2:], tick)
            else:
                if has_hooks:
                    entity.begin_update()
                store(row, entity.begin_change())
                values[SINCE] = tick
            gap = tick - held
            if not continuing:
                values[SPAN] = 1
            elif gap <= LONGEST_BLEND:
                values[SPAN] = gap
                if gap > self.ticks_between_states and self.on_overdue:
                    self.on_overdue(entity, held)
            else:  # It has set off, and its first records were lost or left out.
                values[SPAN] = max(self.ticks_between_states, 2)

    def apply(
        self,
        entity: Replica,
        mask: int,
        fields: Sequence[Any],
        tick: int,
        processed: int = 0,
    ) -> None:
        """Bring an entity's confirmed values to `tick`, unless they are that new."""
        values = entity.confirmed
        if values[SINCE] >= tick:
            return
        try:
            changes = merged(values, mask, fields)
        except ProtocolError:
            self._drops["invalid value"] += 1
            self.repairs.want(entity, tick)
            return
        if entity.is_predicted:
            span = entity.save_confirmed(tick)
            self._on_confirmed(entity, processed)
        else:
            # A far entity has moved in the ticks that were left out, too.
            gap = tick - values[SINCE]
            span = gap if gap <= self.ticks_between_states else 1
            entity.begin_update()
            entity.begin_change()
        for slot, value in changes:
            values[slot] = value
        values[SINCE], values[SPAN] = tick, span

    def _apply_private(self, run: Run, tick: int, processed: int) -> None:
        for id, age, *fields in run.rows:
            entity = self.by_id.get(id)
            if not (entity and entity.layout is run.codec.layout and entity.is_owned):
                self.missed = max(self.missed, tick)
            elif age and entity.held < tick - age:
                self.repairs.want(entity, tick)
            else:
                self.apply(entity, run.codec.mask, fields, tick, processed)


def _overhear(entity: Replica, mask: int, row: Row, tick: int) -> None:
    """Keep a bystanders' record of the player's own entity, which gets records of its own.

    If those have stopped, the entity has been taken away and the message is late. It is
    then drawn from these states at once, and does not wait for a repair.
    """
    states = [each for each in entity.overheard or () if each[SINCE] > entity.held]
    values = (states[-1] if states else entity.confirmed).copy()
    if values[SINCE] >= tick or (row[1] and values[SINCE] < tick - row[1]):
        return
    with suppress(ProtocolError):
        for slot, value in merged(values, mask, row[2:]):
            values[slot] = value
        values[SINCE] = tick
        entity.overheard = [*states[-LONGEST_BLEND:], values]
