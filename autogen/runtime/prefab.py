"""The recipe for one kind of entity."""

from __future__ import annotations

import math

from .component import Component, Configured, LocalComponent
from .errors import PrefabError
from .layout import Layout


class Prefab:
    """A named set of components with their settings. Every peer lists the same prefabs.

    Each component is a class, or the result of its `configure`. `always_relevant` and
    `priority` are the starting values of the entity's attributes of those names.
    """

    def __init__(
        self,
        name: str,
        /,
        *components: type[Component] | type[LocalComponent] | Configured,
        always_relevant: bool = False,
        priority: float = 1.0,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise PrefabError(f"a prefab's first argument is its name, not {name!r}")
        self.name = name
        self.always_relevant = always_relevant
        self.priority = checked_priority(priority)
        try:
            self._layout = Layout([_configured(entry) for entry in components])
            for part in self._layout.parts:
                part.validate()
        except PrefabError as error:
            raise PrefabError(f"prefab {name!r}: {error}") from error.__cause__

    @property
    def components(self) -> tuple[type[Component] | type[LocalComponent], ...]:
        """The classes that an entity gets, in activation order."""
        return tuple(self._layout.classes)

    def __repr__(self) -> str:
        return f"<Prefab {self.name!r}>"


def checked_priority(priority: float) -> float:
    if not 0 < priority < math.inf:
        raise ValueError(f"a priority is a finite number above 0, not {priority!r}")
    return priority


def _configured(entry: object) -> Configured:
    if isinstance(entry, Configured):
        configured = entry
    elif isinstance(entry, type) and issubclass(entry, Component | LocalComponent):
        configured = Configured(entry, {})
    elif isinstance(entry, Component | LocalComponent):
        raise PrefabError(
            f"list the class {type(entry).__name__}, not an instance of it"
        )
    else:
        raise PrefabError(
            f"{entry!r} is not a component: list a generated component class, "
            "a LocalComponent class, or the result of their configure()"
        )
    cls = configured.cls
    if issubclass(cls, LocalComponent) and cls.runs_on not in (
        "everywhere",
        "client",
        "server",
    ):
        raise PrefabError(
            f"{cls.__name__}.runs_on is {cls.runs_on!r}, "
            "not 'everywhere', 'client' or 'server'"
        )
    return configured
