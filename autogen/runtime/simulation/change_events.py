"""Change events and `on_replicated`, found by comparing an entity before and after.

Writers and receivers run this same comparison, at wire precision, so they announce
the same changes in the same order: declaration order, each once, and only net ones.
"""

from collections.abc import Iterator
from typing import Any

from ..rewind.snapshots import Snapshot, snapshot_codec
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
        self._closed: dict[Any, Snapshot | None] = {}
        """The log that is being announced. An entity whose turn has come has None."""
        self._firing: dict[EntityState, Iterator[_Pending]] = {}

    def announce_updates(self) -> None:
        """Call `on_replicated` for the updates that have been applied since the last call."""
        for entity in list(self._changes.received):
            self._announce_update(entity)

    def announce(self, changed: dict[Any, Snapshot | None]) -> None:
        """Fire the events for a tick whose change log has been closed.

        It takes one entity at a time. Working out thousands of events first would keep
        enough objects alive to set off a full garbage collection every few ticks.
        """
        self._closed = changed
        for entity, before in changed.items():
            if before is not None and entity.alive:
                self._announce_closed(entity)
        self._closed = {}

    def announce_last(self, entity: EntityState) -> None:
        """Fire all that is still due for an entity that is about to be removed."""
        self._announce_update(entity)
        self._announce_closed(entity)
        if before := self._changes.changed.get(entity):
            values = snapshot_codec(entity.layout).unpack(before)
            self._fire(iter(list(_events_due(entity, values, entity.values))))

    def _announce_closed(self, entity: EntityState) -> None:
        if before := self._closed.get(entity):
            self._closed[entity], unpack = None, snapshot_codec(entity.layout).unpack
            # What a handler has written since belongs to the next tick, whose log has
            # the values from before that.
            later = self._changes.changed.get(entity)
            after = entity.values if later is None else unpack(later)
            self._firing[entity] = iter(
                list(_events_due(entity, unpack(before), after))
            )
        if events := self._firing.get(entity):
            self._fire(events)
            self._firing.pop(entity, None)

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

    def _fire(self, events: Iterator[_Pending]) -> None:
        for event, args in events:
            self._dispatcher.emit(event, *args)


def _events_due(
    entity: EntityState, before: list[Any], after: list[Any]
) -> Iterator[_Pending]:
    events, layout = entity.events or {}, entity.layout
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
