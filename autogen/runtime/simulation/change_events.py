"""Change events and `on_replicated`, found by comparing an entity before and after.

Writers and receivers run this same comparison, at wire precision, so they announce
the same changes in the same order: declaration order, each once, and only net ones.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from ..wire import FrozenMap, MapOf
from .changes import ChangeLog
from .dispatcher import Dispatcher
from .drafts import frozen
from .state import AnyEvent, EntityState

_Pending = tuple[AnyEvent, tuple[Any, ...]]
"""An event to fire, with its arguments."""


class ChangeEvents:
    """Fires the `changed`, `resized` and `removed` events of one world's entities."""

    def __init__(self, changes: ChangeLog[Any], dispatcher: Dispatcher) -> None:
        self._changes = changes
        self._dispatcher = dispatcher
        self._pending: dict[EntityState, deque[_Pending]] = {}

    def announce_updates(self) -> None:
        """Call `on_replicated` for the updates that have been applied since the last call."""
        for entity in list(self._changes.received):
            self._announce_update(entity)

    def announce(self, changed: Mapping[Any, list[Any] | None]) -> None:
        """Fire the events for a tick whose change log has been closed."""
        # All are worked out first, so that what a handler writes is the next tick's.
        self._pending = {
            entity: deque(_events_due(entity, before))
            for entity, before in changed.items()
            if before is not None and entity.alive
        }
        for events in self._pending.values():
            self._fire(events)
        self._pending = {}

    def announce_last(self, entity: EntityState) -> None:
        """Fire all that is still due for an entity that is about to be removed."""
        self._announce_update(entity)
        if entity in self._pending:
            self._fire(self._pending[entity])
        if before := self._changes.changed.get(entity):
            self._fire(deque(_events_due(entity, before)))

    def _announce_update(self, entity: EntityState) -> None:
        before, layout = self._changes.received.pop(entity, None), entity.layout
        if before is None:
            return
        changed = [
            (layout.part_of[slot].position, prop.name)
            for slot, old in before.items()
            if old != (new := entity.values[slot])
            and entity.roles & (prop := layout.properties[slot]).readers
            and prop.type.round(old) != prop.type.round(new)
        ]
        for position in layout.hooks["on_replicated"]:
            is_local = layout.entries[position].definition is None
            names = frozenset([n for at, n in changed if is_local or at == position])
            component = entity.components[position]
            if names and getattr(component, "_active_", False):
                self._dispatcher.call(component.on_replicated, names)

    def _fire(self, events: deque[_Pending]) -> None:
        while events:
            event, args = events.popleft()
            self._dispatcher.emit(event, *args)


def _events_due(entity: EntityState, before: list[Any]) -> Iterator[_Pending]:
    events, layout = entity.events or {}, entity.layout
    after = entity.values
    for slot in layout.announced:
        old, new = before[slot], after[slot]
        if old is new or old == new:
            continue
        prop = layout.properties[slot]
        changed, resized = events.get(("changed", slot)), events.get(("resized", slot))
        if prop.container:
            old, new = frozen(old), frozen(new)
            if isinstance(prop.container, MapOf):
                removed = events.get(("removed", slot))
                yield from _map_events(prop.container, old, new, removed, changed)
                continue
        if changed is not None and prop.container:
            rounded = prop.container.element.round
            for index, element in enumerate(new):
                if index >= len(old) or (
                    element is not old[index]
                    and rounded(element) != rounded(old[index])
                ):
                    yield changed, (index, rounded(element))
        elif changed is not None:
            value = prop.type.round(new)
            if value != prop.type.round(old):
                yield changed, (value,)
        if resized is not None and len(old) != len(new):
            yield resized, (len(new),)


def _map_events(
    kind: MapOf[Any, Any],
    old: FrozenMap[Any, Any],
    new: FrozenMap[Any, Any],
    removed: AnyEvent | None,
    changed: AnyEvent | None,
) -> Iterator[_Pending]:
    gone, touched = old.differences(new)
    if removed is not None:
        yield from ((removed, (key,)) for key in gone)
    if changed is not None:
        rounded = kind.element.round
        for key in touched:
            value = rounded(new[key])
            if key not in old or value != rounded(old[key]):
                yield changed, (key, value)
