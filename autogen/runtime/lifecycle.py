"""An entity's way into a world and out of it, and the hooks on that way.

Any hook may remove its own entity, so each step checks that it is still alive, and only
what was activated is deactivated.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .component import Attached, LocalComponent

if TYPE_CHECKING:
    from .entity import Entity
    from .world import Removal


def construct(entity: Entity) -> None:
    """Give a new entity its components, and run their `__init__`."""
    world = entity._world
    entity._bind(server=world.is_server, client=world.id is not None)
    entries = entity._layout.entries
    for component, entry in zip(entity._components, entries, strict=True):
        if component is not None:
            local = isinstance(component, LocalComponent)
            world._guard(component.__init__, **(entry.settings if local else {}))
    construct_controllers(entity)


def construct_controllers(entity: Entity) -> None:
    for controller in entity._controllers():
        entity._world._guard(type(controller).__init__, controller)


def activate(entity: Entity) -> None:
    world = entity._world
    entity._seal()
    world._by_id[entity.id] = entity
    world._by_layout.setdefault(entity._layout, {})[entity] = None
    if world._proximity:
        world._proximity.add(entity)
    find_tickers(entity)
    start(entity, entity._members())
    if entity._alive:
        entity._added = True
        world.emit(world.entity_added, entity)
        _refresh_references(entity)


def deactivate(entity: Entity, reason: Removal) -> None:
    world = entity._world
    entity._alive = False
    world._notices.announce(entity)
    stop(entity, entity._members())
    world._notices.before.pop(entity, None)
    entity._retired = True
    for controller in entity._controllers():
        controller._roles_ = 0
    del world._by_id[entity.id]
    del world._by_layout[entity._layout][entity]
    world._tickers.pop(entity, None)
    if world._proximity:
        world._proximity.remove(entity)
    _refresh_references(entity)
    if entity._added:
        world.emit(world.entity_removed, entity, reason)


def start(entity: Entity, members: Iterable[Attached], migrating: bool = False) -> None:
    for member in members:
        if not entity._alive:
            return
        member._active_ = True
        if type(member).on_activate is not Attached.on_activate:
            entity._world._guard(member.on_activate, migrating)


def stop(entity: Entity, members: Iterable[Attached], migrating: bool = False) -> None:
    for member in reversed(list(members)):
        if getattr(member, "_active_", False):
            member._active_ = False
            if type(member).on_deactivate is not Attached.on_deactivate:
                entity._world._guard(member.on_deactivate, migrating)


def find_tickers(entity: Entity) -> None:
    """List the `on_tick` hooks that are overridden, so that the others cost nothing."""
    tickers = entity._world._tickers
    members = [m for m in entity._members() if type(m).on_tick is not Attached.on_tick]
    if members:
        tickers[entity] = [member.on_tick for member in members]
    else:
        tickers.pop(entity, None)


def _refresh_references(entity: Entity) -> None:
    for reference in tuple(entity._world._references.get(entity.id, ())):
        reference._refresh()
