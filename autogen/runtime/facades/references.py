"""Following an entity id that may arrive before its entity, or outlive it."""

from ..events import Event
from ..values import INVALID_ENTITY_ID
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
        """The id that is followed. Setting it fires `lost` and `found` at once."""
        return self._id

    @id.setter
    def id(self, id: int) -> None:
        entities = self._world._loop_.entities
        if self._id != INVALID_ENTITY_ID:
            entities.unfollow(self._id, self._refresh)
        self._id = id
        if id != INVALID_ENTITY_ID:
            entities.follow(id, self._refresh)
        self._refresh()

    def clear(self) -> None:
        """Stop following any id."""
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
