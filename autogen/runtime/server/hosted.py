"""An entity on its authority, with the ticks at which its values last changed.

These stamps are all the server knows about an entity's replication: nothing is kept
per client. From them it can say what changed since any tick.

A moving entity writes the same slots tick after tick. Such a *steady* mask is not
stamped again each time: its slots' stamp is understood to be `_published`.
"""

from __future__ import annotations

from itertools import compress, count
from operator import is_not
from typing import TYPE_CHECKING, NamedTuple

from ..entity import Entity
from ..layout import slots_in
from ..limits import CHANGE_WINDOW
from ..protocol.fields import pack_fields
from ..protocol.records import MAX_AGE, RunCodec, codec_for, id_width

if TYPE_CHECKING:
    from ..prefab import Prefab
    from ..world import World
    from .interest import Cell


class Changes(NamedTuple):
    """What a record that starts from some tick has to carry."""

    mask: int
    needs: int
    """The tick of the newest change that is left out, or 0."""
    elements: dict[int, list[int]]
    """For each container in the mask, the indices that changed."""


class Hosted(Entity):
    __slots__ = (
        "_cell",
        "_codec",
        "_element_stamps",
        "_heads",
        "_memo",
        "_needs",
        "_number",
        "_parent",
        "_published",
        "_stamps",
        "_steady",
    )

    # Of the latest shared record.
    _codec: RunCodec
    _heads: tuple[bytes, bytes]

    def __init__(
        self,
        world: World,
        id: int,
        prefab: Prefab,
        owner: int | None,
        roles: int,
        cell: Cell,
    ) -> None:
        super().__init__(world, id, prefab, owner, roles, world._clock.writing)
        self._number = world._catalog.number[prefab]
        self._cell = cell
        self._parent: int | None = None
        self._stamps: dict[int, int] | None = None
        self._element_stamps: dict[int, list[int]] | None = None
        self._steady = 0
        self._published = 0
        """The last tick at which something changed that every client sees."""
        self._needs = 0
        self._memo: tuple[int, Changes, RunCodec] | None = None
        """An audience, and its record of nothing but the steady slots."""

    def _restamp(self, dirty: int, tick: int) -> Changes | None:
        """Stamp a tick's writes. Return what the shared record carries, if one is due."""
        layout = self._layout
        stamps = self._current_stamps()
        self._steady, self._memo = 0, None
        for slot in slots_in(dirty):
            stamps[slot] = tick
            if layout.containers >> slot & 1:
                self._stamp_elements(slot, tick)
        if not dirty & layout.public:
            return None
        changes = self._changes_since(tick - CHANGE_WINDOW, layout.public)
        self._needs = changes.needs
        if not self._published or changes.mask != self._codec.mask:
            self._codec = codec = codec_for(layout, changes.mask, id_width(self.id))
            self._heads = codec.heads(self._number)
        if changes.mask == dirty & layout.public and not dirty & layout.containers:
            self._steady = dirty
        return changes

    def _current_stamps(self) -> dict[int, int]:
        stamps = self._stamps
        if stamps is None:
            stamps = self._stamps = {}
        if self._steady:
            for slot in slots_in(self._steady):
                stamps[slot] = self._published
        return stamps

    def _stamp_elements(self, slot: int, tick: int) -> None:
        old, new = self._before()[slot], self._values[slot]
        if self._element_stamps is None:
            self._element_stamps = {}
        stamps = self._element_stamps.setdefault(slot, [0] * len(old))
        del stamps[len(new) :]
        for index in compress(count(), map(is_not, old, new)):
            if old[index] != new[index]:
                stamps[index] = tick
        stamps += [tick] * (len(new) - len(stamps))

    def _last_change(self, audience: int) -> int:
        if self._stamps is None:
            return 0
        stamps = self._current_stamps().items()
        return max((stamp for slot, stamp in stamps if audience >> slot & 1), default=0)

    def _changes_since(self, since: int, audience: int) -> Changes:
        mask = needs = 0
        elements = {}
        for slot, stamp in self._current_stamps().items():
            if not audience >> slot & 1:
                continue
            if stamp <= since:
                if stamp > needs:
                    needs = stamp
                continue
            mask |= 1 << slot
            if self._element_stamps and slot in self._element_stamps:
                stamps = self._element_stamps[slot]
                elements[slot] = [i for i, each in enumerate(stamps) if each > since]
                needs = max([needs, *[each for each in stamps if each <= since]])
        return tuple.__new__(Changes, (mask, needs, elements))

    def _record(self, codec: RunCodec, changes: Changes, tick: int) -> bytes:
        age = min(tick - changes.needs, MAX_AGE) if changes.needs else 0
        if not codec.has_containers:
            return codec.pack(self.id, age, self._values)
        fields = pack_fields(self._layout, self._values, changes.mask, changes.elements)
        return codec.prefix.pack(self.id, age) + fields

    def _run_of_one(self, since: int, audience: int, tick: int) -> bytes:
        """Return a section that brings a copy from tick `since` to the present."""
        if tick - since >= MAX_AGE:
            since = 0  # No age can vouch for so old a copy, so nothing is left out.
        memo = self._memo
        if memo and memo[0] == audience and memo[1].needs <= since < self._published:
            _, changes, codec = memo
        else:
            changes = self._changes_since(since, audience)
            codec = codec_for(self._layout, changes.mask, id_width(self.id))
            if self._steady and changes.mask == self._steady & audience:
                self._memo = audience, changes, codec
        head = codec.heads(self._number)[self._published >= tick - 1]
        return head + b"\1" + self._record(codec, changes, tick)
