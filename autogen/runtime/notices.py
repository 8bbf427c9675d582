"""Change events, derived by comparing an entity before and after a tick.

Writers and receivers run this same comparison, at wire precision, so they announce
the same changes in the same order: declaration order, each once, and only net ones.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .entity import Entity
    from .events import Event

    Notice = tuple[Event[*tuple[Any, ...]], tuple[Any, ...]]


class Notices:
    def __init__(self, emit: Callable[..., None]) -> None:
        self._emit = emit
        self.before: dict[Entity, list[Any]] = {}
        self._ready: dict[Entity, deque[Notice]] = {}

    def note(self, entity: Entity, before: list[Any]) -> None:
        self.before.setdefault(entity, before)

    def announce_all(self) -> None:
        # All are worked out first, so that what a handler writes is the next tick's.
        self._ready = {
            e: deque(_changes(e, before)) for e, before in self.before.items()
        }
        self.before.clear()
        for notices in self._ready.values():
            self._fire(notices)
        self._ready = {}

    def announce(self, entity: Entity) -> None:
        """Catch up on one entity, which is about to be removed."""
        if entity in self._ready:
            self._fire(self._ready[entity])
        before = self.before.pop(entity, None)
        if before is not None:
            self._fire(deque(_changes(entity, before)))

    def _fire(self, notices: deque[Notice]) -> None:
        while notices:
            event, args = notices.popleft()
            self._emit(event, *args)


def _changes(entity: Entity, before: list[Any]) -> Iterator[Notice]:
    events, after, layout = entity._events or {}, entity._values, entity._layout
    for slot in layout.announced:
        old, new = before[slot], after[slot]
        if old is new:
            continue
        prop = layout.properties[slot]
        changed, resized = events.get(("changed", slot)), events.get(("resized", slot))
        if changed is not None and prop.container:
            rounded = prop.container.element.round
            for index, element in enumerate(new):
                if index >= len(old) or (
                    element is not old[index]
                    and rounded(element) != rounded(old[index])
                ):
                    yield changed, (index, rounded(element))
        elif changed is not None and (value := prop.type.round(new)) != prop.type.round(
            old
        ):
            yield changed, (value,)
        if resized is not None and len(old) != len(new):
            yield resized, (len(new),)
