"""Building, activating, ticking and deactivating entities, with their hooks.

Any hook may remove its own entity, so each step checks that it is still alive, and only
what was activated is deactivated.
"""

from collections.abc import Callable, Collection, Iterable
from enum import Enum
from typing import Any

from ..events import Event
from ..schema.roles import AUTHORITY_BIT, AUTONOMOUS_BIT
from .change_events import ChangeEvents
from .dispatcher import Dispatcher
from .entity_table import EntityTable
from .hooks import LifecycleHooks, controller_hooks
from .proximity import ProximityIndex
from .rewind_sync import RewindSync
from .state import EntityState


class Removal(Enum):
    """Says why an entity left a world. The values are on the wire, so they never change."""

    DESPAWNED = 0
    OUT_OF_INTEREST = 1
    """It lives on, but too far away or filtered out."""
    DISCONNECTED = 2
    """This world has closed or lost its server."""


class Lifecycle:
    """Builds, activates, ticks and deactivates the components of a world's entities."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        entities: EntityTable[Any],
        change_events: ChangeEvents,
        proximity: ProximityIndex,
        rewind_sync: RewindSync,
        sides: Collection[str],
    ) -> None:
        """`sides` has "server", "client" or both, for a LocalComponent's `runs_on`."""
        self.entity_added: Event[Any] = Event()
        self.entity_removed: Event[Any, Removal] = Event()
        self._dispatcher = dispatcher
        self._entities = entities
        self._change_events = change_events
        self._proximity = proximity
        self._rewind_sync = rewind_sync
        self._runs_here = {"everywhere", *sides}
        self._tickers: dict[EntityState, list[Callable[..., None]]] = {}
        self._pre_replicators: dict[EntityState, list[Callable[..., None]]] = {}

    def construct(self, entity: EntityState) -> None:
        """Give a new entity its components, and run their `__init__` once all exist."""
        layout = entity.layout
        entity.components = components = [
            (
                entry.cls._create_(entity)
                if not entry.definition and entry.cls.runs_on in self._runs_here
                else None
            )
            for entry in layout.entries
        ]
        for part in layout.parts:
            components[part.position] = part.cls._create_(entity, part)
        if entity.roles & (AUTHORITY_BIT | AUTONOMOUS_BIT):
            attach_controllers(entity)
        for component, entry in zip(components, layout.entries, strict=True):
            if component is not None:
                arguments = {} if entry.definition else entry.settings
                self._dispatcher.call(component.__init__, **arguments)
        self.construct_controllers(entity)

    def construct_controllers(self, entity: EntityState) -> None:
        """Run the `__init__` of controllers that have just been attached."""
        for controller in entity.controllers():
            self._dispatcher.call(type(controller).__init__, controller)

    def activate(self, entity: EntityState) -> None:
        """Put a constructed entity in the world. From here on its writes are changes."""
        self.enter(entity)
        self.start(entity, entity.members())
        self.announce(entity)

    def enter(self, entity: EntityState) -> None:
        """Take the first step of `activate`, which runs none of the game's code."""
        entity.enter()
        self._entities.add(entity)
        self._proximity.add(entity)
        self.find_tickers(entity)

    def announce(self, entity: EntityState) -> None:
        """Take the last step of `activate`: tell the game, if the entity still lives."""
        if entity.alive:
            entity.was_announced = True
            self._dispatcher.emit(self.entity_added, entity.facade)
            self._entities.tell_followers(entity.id)

    def deactivate(self, entity: EntityState, reason: Removal) -> None:
        """Take an entity out of the world, after its last change events."""
        entity.alive = False
        self._rewind_sync.end(entity)
        self._change_events.announce_last(entity)
        self.stop(entity.members())
        entity.retire()
        for controller in entity.controllers():
            controller._roles_ = 0
        self._entities.remove(entity)
        self._tickers.pop(entity, None)
        self._pre_replicators.pop(entity, None)
        self._proximity.remove(entity)
        self._entities.tell_followers(entity.id)
        if entity.was_announced:
            self._dispatcher.emit(self.entity_removed, entity.facade, reason)

    def start(
        self,
        entity: EntityState,
        members: Iterable[LifecycleHooks],
        migrating: bool = False,
    ) -> None:
        """Call `on_activate` on some of an entity's components and controllers."""
        for member in members:
            if not entity.alive:
                return
            member._active_ = True
            if type(member).on_activate is not LifecycleHooks.on_activate:
                self._dispatcher.call(member.on_activate, migrating)

    def stop(self, members: Iterable[LifecycleHooks], migrating: bool = False) -> None:
        """Call `on_deactivate`, in reverse order, on those that are active."""
        for member in reversed(list(members)):
            if getattr(member, "_active_", False):
                member._active_ = False
                if type(member).on_deactivate is not LifecycleHooks.on_deactivate:
                    self._dispatcher.call(member.on_deactivate, migrating)

    def find_tickers(self, entity: EntityState) -> None:
        """List the hooks for each tick that are overridden, so the others cost nothing."""
        on_tick = [
            member.on_tick
            for member in entity.members()
            if type(member).on_tick is not LifecycleHooks.on_tick
        ]
        on_pre_replicate = [
            member.on_pre_replicate
            for member in controller_hooks(entity, "on_pre_replicate")
            if entity.roles & AUTHORITY_BIT
        ]
        for listed, hooks in (
            (self._tickers, on_tick),
            (self._pre_replicators, on_pre_replicate),
        ):
            if hooks:
                listed[entity] = hooks
            else:
                listed.pop(entity, None)

    def tick(self, dt: float) -> None:
        """Call every `on_tick`."""
        self._call_all(self._tickers, dt)

    def pre_replicate(self) -> None:
        """Call every `on_pre_replicate`."""
        self._call_all(self._pre_replicators)

    def _call_all(
        self, listed: dict[EntityState, list[Callable[..., None]]], *args: float
    ) -> None:
        for entity, hooks in list(listed.items()):
            for hook in hooks:
                if entity.alive:
                    try:
                        hook(*args)
                    except Exception as error:
                        self._dispatcher.report(error)


def attach_controllers(entity: EntityState) -> None:
    """Give each networked component a new controller, without running its `__init__`."""
    for part in entity.layout.parts:
        component = entity.components[part.position]
        controller = component._controller_ = part.controller_cls._create_(entity, part)
        controller._component_ = component
        controller._roles_ = entity.roles


def detach_controllers(entity: EntityState) -> None:
    """Take an entity's controllers away. One that the game still holds cannot write."""
    for controller in list(entity.controllers()):
        controller._roles_ = 0
        controller._component_._controller_ = None
