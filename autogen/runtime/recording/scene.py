"""A recording's entities at one tick, as bare values."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from ..errors import ProtocolError
from ..limits import LONGEST_BLEND, MAX_PARENT_DEPTH, MAX_RECORDED_VALUES
from ..prefabs.values import ValueLayout, slots_in
from ..protocol.downstream import Remove
from ..protocol.fields import merged
from ..simulation.lifecycle import Removal
from ..values import Quaternion, Transform, Vector3
from .header import Header
from .ticks import Called, Item, Records, Renumber, Whole

_COST_OF_AN_ENTITY = 32


class RecordedEntity:
    """Holds one entity, in the terms of the build that recorded it."""

    __slots__ = ("id", "is_predicted", "layout", "owner", "since", "span", "values")

    def __init__(self, id: int, layout: ValueLayout) -> None:
        self.id = id
        self.layout = layout
        self.owner: int | None = None
        self.is_predicted = False
        """Whether the values are a client's own prediction."""
        self.values: list[Any] = []
        """By slot. One that the recorder was not sent has the description's value."""
        self.since = 0
        """The tick that the values are of. On a client it is the server's, unless predicted."""
        self.span = 1


class Listener(Protocol):
    """Hears what happens in a scene."""

    def changed(self, entity: RecordedEntity, slots: Sequence[int] | None) -> None:
        """Hear of new values. Without slots, the entity may be new or differ in any way."""

    def removed(self, entity: RecordedEntity, reason: Removal) -> None:
        """Hear that an entity has gone."""

    def renumbered(self, entity: RecordedEntity) -> None:
        """Hear that a predicted spawn has the server's id."""

    def called(self, entity: RecordedEntity, called: Called) -> None:
        """Hear of an RPC."""


class Scene:
    """Applies ticks in order. It skips what is about an entity that it does not have yet."""

    def __init__(self, header: Header, index: int) -> None:
        self.entities: dict[int, RecordedEntity] = {}
        self.index = index
        """The place of its last tick among the recording's."""
        self._header = header
        self._room = MAX_RECORDED_VALUES

    def apply(self, items: Iterable[Item], listener: Listener | None) -> None:
        """Apply the next tick. Raise ProtocolError if it is malformed."""
        self.index += 1
        for item in items:
            if isinstance(item, Records):
                self._change(item, listener)
            elif isinstance(item, Whole):
                self._replace(item, listener)
            elif isinstance(item, Remove):
                self._remove(item.id, item.reason, listener)
            elif isinstance(item, Renumber):
                self._renumber(item, listener)
            elif listener:
                entity = self.entities.get(item.call.id)
                if entity and entity.layout is item.call.layout:
                    listener.called(entity, item)

    def position(self, entity: RecordedEntity) -> Vector3 | None:
        """Return an entity's place in the world, if it has one and its parents are here."""
        place = self._local(entity)
        for _ in range(MAX_PARENT_DEPTH):
            if place is None or (parent := self.parent(entity)) is None:
                break
            outer = self._local(entity := parent)
            place = outer and outer * place
        return place.translation if place else None

    def parent(self, entity: RecordedEntity) -> RecordedEntity | None:
        """Return the entity in whose space another is, if that is here."""
        slot = self._header.places[entity.layout].parent
        return None if slot is None else self.entities.get(entity.values[slot])

    def _local(self, entity: RecordedEntity) -> Transform | None:
        position, _, rotation, scale = self._header.places[entity.layout]
        values = entity.values
        if position is None:
            return None
        return Transform(
            Vector3(*values[position]),
            Quaternion() if rotation is None else values[rotation],
            1.0 if scale is None else values[scale],
        )

    def _change(self, records: Records, listener: Listener | None) -> None:
        since, (codec, continuing, rows, _) = records
        entities, layout, store = self.entities, codec.layout, codec.store
        has_containers, is_client = codec.has_containers, bool(self._header.player)
        for row in rows:
            entity = entities.get(row[0])
            if entity is None or entity.layout is not layout:
                continue
            gap = since - entity.since
            # A client records what arrives, so the client's own rules decide what holds.
            if is_client and (entity.is_predicted or gap <= 0 or 0 < row[1] < gap):
                continue
            if not has_containers:
                store(row, entity.values)
            else:
                try:
                    changes = merged(entity.values, codec.mask, row[2:])
                except ProtocolError:
                    if is_client:
                        continue
                    raise
                for slot, value in changes:
                    entity.values[slot] = value
            entity.since = since
            if is_client:
                entity.span = (
                    1 if not continuing else gap if gap <= LONGEST_BLEND else 2
                )
            if listener:
                listener.changed(entity, codec.slots)

    def _replace(self, whole: Whole, listener: Listener | None) -> None:
        layout, entity = whole.layout, self.entities.get(whole.id)
        if entity is None or entity.layout is not layout:
            self._remove(whole.id, Removal.OUT_OF_INTEREST, listener)
            self._room -= len(layout.properties) + _COST_OF_AN_ENTITY
            if self._room < 0:
                raise ProtocolError("too many entities at once")
            entity = self.entities[whole.id] = RecordedEntity(whole.id, layout)
        values = layout.defaults.copy()
        for slot, value in zip(slots_in(whole.mask), whole.fields, strict=True):
            values[slot] = value
        before = entity.values, entity.owner, entity.is_predicted, bool(entity.since)
        entity.values, entity.owner = values, whole.owner
        entity.is_predicted = whole.is_predicted
        entity.since, entity.span = whole.since, whole.span
        if listener and before != (values, whole.owner, whole.is_predicted, True):
            listener.changed(entity, None)

    def _remove(self, id: int, reason: Removal, listener: Listener | None) -> None:
        if entity := self.entities.pop(id, None):
            self._room += len(entity.layout.properties) + _COST_OF_AN_ENTITY
            if listener:
                listener.removed(entity, reason)

    def _renumber(self, ids: Renumber, listener: Listener | None) -> None:
        if ids.old in self.entities and ids.old != ids.new:
            self._remove(ids.new, Removal.OUT_OF_INTEREST, listener)
            entity = self.entities[ids.new] = self.entities.pop(ids.old)
            entity.id = ids.new
            if listener:
                listener.renumbered(entity)
