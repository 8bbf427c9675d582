"""One line of a prefab: a component class with its settings."""

from collections.abc import Container, Mapping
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

    def is_same(self, other: "Entry") -> bool:
        """Return whether two entries are one component, though one may be derived."""
        if self.definition or other.definition:
            return self.definition is other.definition
        return issubclass(self.cls, other.cls) or issubclass(other.cls, self.cls)

    def changed_by(self, new: "Entry", given: Container[str]) -> "Entry":
        """Return `new`, with this entry's values for the settings that it leaves alone.

        A generated `configure` fills in Inits, so `given` has the keywords that it got.
        """
        settings = dict(new.settings)
        if definition := self.definition:
            for member in (*definition.archetypes, *definition.properties):
                if (
                    member.name not in given
                    and settings.get(member.name) == member.init
                ):
                    del settings[member.name]
        return new._replace(
            settings={**self.settings, **settings},
            controller=new.controller or self.controller,
        )
