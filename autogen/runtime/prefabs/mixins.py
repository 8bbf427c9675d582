"""The mixins by which a derived component takes part in building and loading entities."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ..values import Vector3


class Validated:
    """Lets a derived component refuse settings by rules beyond their types."""

    __slots__ = ()

    def check_settings(self) -> None:
        """Raise ValueError to fail the prefab.

        There is no entity yet. It can read archetype properties, and the starting
        values of the network properties that go to every client.
        """


class Loadable:
    """Lets a controller or a component adjust to being loaded from a save."""

    __slots__ = ()

    def on_load(self, time_offset: float) -> None:
        """Called with the saved values in place, before the entity is activated.

        `time_offset` is `world.time` minus the time of saving. Add it to every time that
        the component keeps in a property.
        """


class Spatial:
    """Marks the one component of an entity that holds its position.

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
    frame_properties: ClassVar[tuple[str, ...] | None] = None
    """The rotation and the scale that `locate` applies to children: both, one or `()`.

    Set it in the class that overrides `locate`, so that `world.near` can skip far children.
    """
    compact_setting: ClassVar[str | None] = None
    """A bool archetype property, which sends the position and the rotation in 12 bytes.

    Set it in the class that sets `position_property`.
    """

    def detached_values(self: Any) -> Mapping[str, object]:
        """Return the property values that keep the entity in place without its parent.

        A child gets them if it is loaded and its parent is not. By default it is the position.
        """
        length = len(self._values_[self._entity_.layout.position])
        return {self.position_property: self.locate()[:length]}

    def locate(self: Any) -> Vector3:
        """Return the position in the world. Override it if there is a parent."""
        entity = self._entity_
        return Vector3(*entity.visible_value(entity.layout.position))
