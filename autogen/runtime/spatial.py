"""How a component tells the runtime where its entity is."""

from __future__ import annotations

from typing import Any, ClassVar

from .values import Vector3


class Spatial:
    """A mixin for the one component of an entity that holds its position.

    Interest and `world.near` then know where the entity is. The stock transform uses
    it, and so can a game's own component. The attributes name network properties.
    """

    __slots__ = ()

    position_property: ClassVar[str]
    """A Vector2 or Vector3 that replicates to clients."""
    parent_property: ClassVar[str | None] = None
    """A NetEntityId. An entity with a parent is relevant wherever its parent is."""
    snap_properties: ClassVar[tuple[str, ...]] = ()
    """Rewindable properties across whose changes this component is never blended."""

    def locate(self: Any) -> Vector3:
        """Return the position in the world. Override it if there is a parent."""
        entity = self._entity_
        return Vector3(*entity._visible_value(entity._layout.position))
