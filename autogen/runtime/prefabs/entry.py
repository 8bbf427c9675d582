"""One line of a prefab: a component class with its settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..schema.definition import Definition
from ..schema.members import Relation


class Entry(NamedTuple):
    """Describes one of a prefab's components, networked or local."""

    cls: type[Any]
    settings: Mapping[str, Any]
    controller: type[Any] | None
    """The controller class that the prefab asks for, in place of the usual one."""
    definition: Definition | None
    """None for a LocalComponent."""

    @property
    def name(self) -> str:
        """The name by which messages and relations know the component."""
        return self.definition.name if self.definition else self.cls.__name__

    @property
    def relations(self) -> tuple[Relation, ...]:
        """Its relations to other components. A LocalComponent has none."""
        return self.definition.relations if self.definition else ()
