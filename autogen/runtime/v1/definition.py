"""The Definition that version 1's generated code declares, and asks for its accessors."""

from functools import cached_property
from typing import Any

from ..schema import definition
from . import accessors
from .placement import Placement


class Definition(definition.Definition):
    """Makes a component's accessors. Each is typed by the annotation it is assigned to."""

    @cached_property
    def _placement(self) -> Placement:
        return Placement()

    def placed_at(self, base: int) -> None:
        """Compile the accessors for where a prefab has put the component's values."""
        self._placement.add(base)

    def reader(self, name: str) -> Any:
        """Return a network property for the component."""
        index = self.property_index[name]
        return accessors.component_property(self, index, self._placement)

    def writer(self, name: str) -> Any:
        """Return a network property for the controller."""
        index = self.property_index[name]
        return accessors.controller_property(self, index, self._placement)

    def changed(self, name: str) -> Any:
        """Return the event for a change of a network property."""
        return accessors.event("changed", self.property_index[name])

    def resized(self, name: str) -> Any:
        """Return the event for a change of a Vector's length."""
        return accessors.event("resized", self.property_index[name])

    def received(self, name: str) -> Any:
        """Return the event for the arrival of an RPC."""
        return accessors.event("received", self.rpc_index[name])

    def archetype(self, name: str) -> Any:
        """Return an archetype property."""
        return accessors.archetype(self, [a.name for a in self.archetypes].index(name))

    def related(self, name: str) -> Any:
        """Return a related component, by its name with or without `Namespace::`."""
        return accessors.related(self._relation_index(name))

    def related_controller(self, name: str) -> Any:
        """Return the controller of a related component."""
        return accessors.related_controller(self._relation_index(name))

    def _relation_index(self, name: str) -> int:
        return next(
            index
            for index, relation in enumerate(self.relations)
            if name in (relation.name, f"{relation.namespace}::{relation.name}")
        )
