"""What a server's recorder and a client's share: entities coming and going, and keyframes.

To spare any one tick the cost, a keyframe is spread over many. It lists the entities as it
begins, and each tick writes a few of them whole. An entity that comes later is written
whole anyway. So reading from the tick in which a keyframe begins gives the entire world by
the tick in which it ends.
"""

from collections.abc import Callable, Iterable
from typing import Any

from ..facades.entity import Entity, state_of
from ..simulation.lifecycle import Removal
from ..simulation.loop import Loop
from ..simulation.state import EntityState
from . import ticks
from .blocks import BlockWriter, File

_FLUSH_SECONDS = 0.25
# A keyframe is paced so that about this many bytes are written while it lasts. A seek
# reads two such stretches at most. Even a quiet tick takes some time to read.
_KEYFRAME_BYTES = 4_000_000
_LEAST_TICK_BYTES = 8_000
# But a large world at rest gets slow keyframes, rather than costly ticks.
_BYTES_FOR_EACH_WHOLE = 1_000


class TickWriter:
    """Collects each tick's items, and writes them as a block."""

    def __init__(
        self, file: File, loop: Loop[Any], pack_whole: Callable[[Any], bytes]
    ) -> None:
        self.file = BlockWriter(file)
        self.due: dict[EntityState, None] = {}
        """The entities to write whole at the end of this tick."""
        self.last_tick = 0
        self._clock = loop.clock
        self._entities = loop.entities.by_id
        self._pack_whole = pack_whole
        self._removed: dict[int, tuple[EntityState, Removal]] = {}
        self._keyframe: list[EntityState] = []
        """What the present keyframe has yet to write."""
        self._keyframe_size = 0
        self._progress = 1.0
        """How much of the keyframe's time has passed."""
        self._flushed = 0
        loop.lifecycle.entity_added.connect(self._note)
        loop.lifecycle.entity_removed.connect(self._note_removal)
        loop.owner_changed.connect(self._note)

    def write_header(self, body: bytes) -> None:
        """Write the first block."""
        self.file.write(ticks.HEADER, 0, body, flush=True)

    def write(
        self, figures: bytes, changes: list[bytes], calls: Iterable[bytes]
    ) -> None:
        """Write a tick. Its calls see its values, and come before its removals."""
        flags = self._advance_keyframe(sum(map(len, changes)))
        parts = [figures, *changes]
        if self.due:
            parts += map(self._pack_whole, self.due)
            self.due.clear()
        parts += calls
        if self._removed:
            parts += [
                ticks.pack_remove(i, why) for i, (_, why) in self._removed.items()
            ]
            self._removed.clear()
        # Ticks must rise, even if a cluster sets the clock back.
        tick = self.last_tick = max(self._clock.tick, self.last_tick + 1)
        flush = (tick - self._flushed) * self._clock.dt >= _FLUSH_SECONDS
        if flush:
            self._flushed = tick
        self.file.write(flags, tick, b"".join(parts), flush)

    def forget(self) -> None:
        """Drop this tick's news of entities."""
        self.due.clear()
        self._removed.clear()

    def _advance_keyframe(self, changed_bytes: int) -> int:
        flags, waiting = 0, self._keyframe
        if self._progress >= 1:
            flags, self._progress = ticks.KEYFRAME_BEGINS, 0.0
            waiting += self._entities.values()
            self._keyframe_size = len(waiting)
        elif not waiting:
            self._progress += (changed_bytes + _LEAST_TICK_BYTES) / _KEYFRAME_BYTES
            return 0
        size, cost = self._keyframe_size, changed_bytes + _LEAST_TICK_BYTES
        self._progress += min(
            cost / _KEYFRAME_BYTES, cost / _BYTES_FOR_EACH_WHOLE / (size or 1)
        )
        while waiting and len(waiting) > size * (1 - self._progress):
            if (entity := waiting.pop()).alive:
                self.due[entity] = None
        return flags if waiting else flags | ticks.KEYFRAME_ENDS

    def _note(self, facade: Entity, previous_owner: int | None = None) -> None:
        entity = state_of(facade)
        if self.file.is_open and entity.alive:
            self.due[entity] = None
            # One that has left and come back within a tick was never away.
            if earlier := self._removed.pop(entity.id, None):
                self.due.pop(earlier[0], None)

    def _note_removal(self, facade: Entity, reason: Removal) -> None:
        if self.file.is_open:
            entity = state_of(facade)
            self.due[entity] = None  # For its last values.
            self._removed[entity.id] = entity, reason
