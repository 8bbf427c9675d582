"""Making a world's entities follow a recording's."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..client.prediction.neighbours import NEIGHBOUR_ROLES
from ..client.prediction.timelines import SHORTEST_BLEND_SECONDS
from ..client.replicas.fades import Fade, faded, steady
from ..client.replicas.replica import Replica
from ..events import Event
from ..prefabs.layout import SINCE, SPAN
from ..prefabs.values import ValueLayout
from ..recording.scene import RecordedEntity
from ..recording.ticks import Called
from ..schema.roles import CLIENT_BIT
from ..simulation import hooks
from ..simulation.change_events import ChangeEvents
from ..simulation.clock import Clock
from ..simulation.dispatcher import Dispatcher
from ..simulation.drawing import Drawing
from ..simulation.entity_table import EntityTable
from ..simulation.lifecycle import (
    Lifecycle,
    Removal,
    attach_controllers,
    detach_controllers,
)
from ..simulation.state import EntityState, Environment
from .mapping import PrefabMapping

# As on a client, whose timelines.py gives the reason.
_BLEND_PER_DELAY = 4


class Actor(Replica):
    """Is an entity of a playback."""

    __slots__ = ("is_ahead",)

    is_ahead: bool
    """Whether the recorder was predicting it, and so drew it in the present."""


class PlaybackDrawing(Drawing):
    """Draws each entity at the moment at which the recorder drew it."""

    def __init__(self, clock: Clock, dispatcher: Dispatcher) -> None:
        super().__init__(clock, dispatcher)
        self.delay = 1.0
        """How many ticks in the past an entity is drawn, unless it is ahead."""

    def drawn_tick(self, entity: EntityState) -> float:
        """Return the moment at which an entity is drawn in this frame."""
        assert isinstance(entity, Actor)
        clock = self.clock
        return clock.tick + clock.fraction - (1 if entity.is_ahead else self.delay)

    def known_tick(self, entity: EntityState) -> int:
        """Return the tick of an entity's latest values."""
        since: int = entity.values[SINCE]
        return max(since, int(self.drawn_tick(entity)) + 1)

    def values(self, entity: EntityState, slots: list[int]) -> list[Any]:
        """Return some of one component's slots as they should be drawn in this frame."""
        assert isinstance(entity, Actor)
        tick = self.drawn_tick(entity)
        values = entity.values_at(slots, tick)
        if not entity.fades:
            return values
        snaps = entity.layout.part_of[slots[0]].snaps
        drawn_snaps = entity.values_at(snaps, tick) if snaps else []
        return faded(entity.fades, entity.layout, slots, values, drawn_snaps)

    def all_values(self, entity: Actor) -> list[Any]:
        """Return all of an entity's slots as they are drawn, without fades."""
        tick, values = self.drawn_tick(entity) - self.clock.fraction, []
        for part in entity.layout.parts:
            if part.slots:
                values += entity.values_at(list(part.slots.values()), tick)
        return values


class Pasts:
    """Listens to a scene in place of a stage, and keeps each entity's states for a seek."""

    def __init__(self, entities: Mapping[int, RecordedEntity]) -> None:
        self.states: dict[RecordedEntity, list[list[Any]]] = {}
        """Oldest first, each with its span and its tick at the end."""
        for entity in entities.values():
            self.changed(entity, None)

    def changed(self, entity: RecordedEntity, slots: Sequence[int] | None) -> None:
        """Keep a state."""
        state = [*entity.values, entity.span, entity.since]
        self.states.setdefault(entity, []).append(state)

    def removed(self, entity: RecordedEntity, reason: Removal) -> None:
        """Forget an entity."""
        del self.states[entity]

    def renumbered(self, entity: RecordedEntity) -> None:
        """Do nothing."""

    def called(self, entity: RecordedEntity, called: Called) -> None:
        """Do nothing: a seek runs no RPC."""


class Stage:
    """Listens to a scene, and does the same to entities that have components."""

    def __init__(
        self,
        environment: Environment,
        dispatcher: Dispatcher,
        lifecycle: Lifecycle,
        entities: EntityTable[Actor],
        change_events: ChangeEvents,
        drawing: PlaybackDrawing,
        owner_changed: Event[Any, int | None],
        mappings: Mapping[ValueLayout, PrefabMapping],
        player: int | None,
    ) -> None:
        self._environment = environment
        self._dispatcher = dispatcher
        self._lifecycle = lifecycle
        self._entities = entities
        self._change_events = change_events
        self._drawing = drawing
        self._owner_changed = owner_changed
        self._mappings = mappings
        self._player = player
        self._actors: dict[RecordedEntity, Actor] = {}

    def changed(self, entity: RecordedEntity, slots: Sequence[int] | None) -> None:
        """Give an entity its next values, or spawn it."""
        actor, mapping = self._actors.get(entity), self._mappings.get(entity.layout)
        if mapping is None or self._dispatcher.is_closed:
            return
        if actor is None:
            self._activate(self._create(entity, mapping))
            return
        switches = entity.is_predicted != actor.is_ahead
        before = self._drawing.all_values(actor) if switches else None
        _store(actor, mapping, entity.values, slots, entity.span, entity.since)
        if before is not None:
            self._switch_timeline(actor, before)
        if slots is None:
            self._follow_owner(actor, entity)

    def removed(self, entity: RecordedEntity, reason: Removal) -> None:
        """Deactivate an entity."""
        actor = self._actors.pop(entity, None)
        if actor and actor.alive:
            self._lifecycle.deactivate(actor, reason)

    def renumbered(self, entity: RecordedEntity) -> None:
        """Give a predicted spawn the server's id."""
        actor = self._actors.get(entity)
        if actor and actor.alive:
            self._entities.renumber(actor, entity.id)
            self._entities.tell_followers(entity.id)

    def called(self, entity: RecordedEntity, called: Called) -> None:
        """Run the handler of an RPC that every client got, or that the recorder got."""
        actor, (call, to) = self._actors.get(entity), called
        route = actor and self._mappings[entity.layout].calls.get(call.number)
        if actor and route and to is None:
            self._change_events.announce_updates()
            if actor.alive:
                number, convert = route
                args = convert(call.args)
                hooks.handle_rpc(self._dispatcher, actor, number, None, args)

    def cut_to(self, pasts: Pasts) -> None:
        """Make the world that of another moment. An entity that is in both stays itself."""
        wanted = {e.id: e for e in pasts.states if e.layout in self._mappings}
        kept = {}
        for old, actor in list(self._actors.items()):
            if (entity := wanted.get(old.id)) and entity.layout is old.layout:
                kept[entity] = actor
            else:
                self.removed(old, Removal.OUT_OF_INTEREST)
        self._actors = kept.copy()
        new = [
            self._create(entity, self._mappings[entity.layout])
            for entity in wanted.values()
            if entity not in kept
        ]
        for entity, actor in self._actors.items():
            mapping, states = self._mappings[entity.layout], pasts.states[entity]
            for state in states:
                _store(actor, mapping, state, None, state[SPAN], state[SINCE])
                if state is states[0]:
                    actor.history = None
            actor.is_ahead, actor.fades = entity.is_predicted, None
        # Hooks run only now, when every entity has the values of the new moment.
        for actor in new:
            self._activate(actor)
        for entity, actor in kept.items():
            self._follow_owner(actor, entity)

    def _roles(self, entity: RecordedEntity) -> int:
        """What the recorder owned or predicted is as a neighbour, that is never stepped."""
        is_own = entity.owner is not None and entity.owner == self._player
        return NEIGHBOUR_ROLES if is_own or entity.is_predicted else CLIENT_BIT

    def _create(self, entity: RecordedEntity, mapping: PrefabMapping) -> Actor:
        layout, roles = mapping.layout, self._roles(entity)
        values = [*layout.defaults, entity.span, entity.since]
        mapping.copy(entity.values, values, None)
        actor = Actor(self._environment, entity.id, layout, entity.owner, roles, values)
        actor.is_ahead = entity.is_predicted
        self._actors[entity] = actor
        return actor

    def _activate(self, actor: Actor) -> None:
        if not self._dispatcher.is_closed:
            self._lifecycle.construct(actor)
        if self._dispatcher.is_closed:  # Perhaps by a component's __init__.
            actor.alive, actor.is_retired = False, True
        else:
            self._lifecycle.activate(actor)

    def _switch_timeline(self, actor: Actor, before: list[Any]) -> None:
        actor.is_ahead, actor.history = not actor.is_ahead, None
        clock, delay = self._environment.clock, self._drawing.delay
        seconds = max(_BLEND_PER_DELAY * delay * clock.dt, SHORTEST_BLEND_SECONDS)
        actor.add_fade(Fade(before, actor.values.copy(), steady(clock, seconds)))

    def _follow_owner(self, actor: Actor, entity: RecordedEntity) -> None:
        if not actor.alive:
            return
        previous, actor.owner = actor.owner, entity.owner
        if actor.roles != (roles := self._roles(entity)):
            actor.roles = roles
            detach_controllers(actor)
            if roles != CLIENT_BIT:
                attach_controllers(actor)
                self._lifecycle.construct_controllers(actor)
        if actor.owner != previous:
            self._dispatcher.emit(self._owner_changed, actor.facade, previous)


def _store(
    actor: Actor,
    mapping: PrefabMapping,
    source: Sequence[Any],
    slots: Sequence[int] | None,
    span: int,
    since: int,
) -> None:
    actor.begin_update()
    values = actor.begin_change()
    if since < values[SINCE]:
        actor.history = None
    mapping.copy(source, values, slots)
    values[SPAN], values[SINCE] = span, since
