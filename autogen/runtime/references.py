"""Following an entity id that may arrive before its entity, or outlive it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .events import Event
from .values import INVALID_ENTITY_ID

if TYPE_CHECKING:
    from .entity import Entity
    from .world import World


class EntityReference:
    """Tells when the entity with some id is here. Connect to it, then set `id`.

    `found` and `lost` alternate. The world holds a reference for as long as it has an
    id, so `clear` it when its holder is deactivated.
    """

    def __init__(self, world: World) -> None:
        self.found: Event[Entity] = Event()
        self.lost: Event[Entity] = Event()
        self._world = world
        self._id = INVALID_ENTITY_ID
        self._entity: Entity | None = None

    @property
    def entity(self) -> Entity | None:
        """The entity, while this peer has it."""
        return self._entity

    @property
    def id(self) -> int:
        return self._id

    @id.setter
    def id(self, id: int) -> None:
        followers = self._world._references
        if self._id != INVALID_ENTITY_ID:
            followers[self._id].remove(self)
            if not followers[self._id]:
                del followers[self._id]
        self._id = id
        if id != INVALID_ENTITY_ID:
            followers.setdefault(id, []).append(self)
        self._refresh()

    def clear(self) -> None:
        self.id = INVALID_ENTITY_ID

    def _refresh(self) -> None:
        world, old = self._world, self._entity
        if old is not None and old is not world.entities.get(self._id):
            self._entity = None
            world.emit(self.lost, old)
        # A handler of `lost` may have set another id.
        new = world.entities.get(self._id)
        if new is not None and self._entity is None:
            self._entity = new
            world.emit(self.found, new)
