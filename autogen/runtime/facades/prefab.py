"""The recipe for one kind of entity."""

import math
from collections.abc import Iterable
from copy import copy
from typing import Any, Self

from ..errors import PrefabError
from ..prefabs.entry import Entry
from ..prefabs.layout import Layout
from ..prefabs.mixins import Validated
from .component import Component, Configured, LocalComponent


class Prefab:
    """Names a set of components with their settings. Every peer lists the same prefabs.

    Each component is a class, or the result of its `configure`. `always_relevant` and
    `priority` are the starting values of the entity's attributes of those names.
    `former_names` are those by which older clients and saves know the prefab.
    `predict_within` has the clients of players within so many metres predict it too.
    """

    def __init__(
        self,
        name: str,
        /,
        *components: type[Component] | type[LocalComponent] | Configured,
        always_relevant: bool = False,
        priority: float = 1.0,
        former_names: Iterable[str] = (),
        predict_within: float | None = None,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise PrefabError(f"a prefab's first argument is its name, not {name!r}")
        self.name = name
        if isinstance(former_names, str):
            raise TypeError(f"former_names is a list: write [{former_names!r}]")
        self.former_names = tuple(former_names)
        self.always_relevant = always_relevant
        self.priority = checked_priority(priority)
        if predict_within is not None and not 0 < predict_within < math.inf:
            raise ValueError(
                f"predict_within is a number of metres above 0, not {predict_within!r}"
            )
        self.predict_within = predict_within
        self._lay_out_(map(_entry, components))

    def _lay_out_(self, entries: Iterable[Entry]) -> None:
        try:
            self._layout_ = Layout(self, tuple(entries))
            check_settings(self._layout_)
            if self.predict_within and self._layout_.position is None:
                raise PrefabError("predict_within needs a component with a position")
        except PrefabError as error:
            raise PrefabError(f"prefab {self.name!r}: {error}") from error.__cause__

    def with_component(
        self, component: type[Component] | type[LocalComponent], /, **settings: Any
    ) -> Self:
        """Return a copy of this prefab, with a component added or changed.

        The keywords are those of the component's `configure`. If the prefab has the
        component already, it keeps its place and the settings that you do not give.
        """
        if isinstance(component, Configured):
            # It holds a value for every setting, so it would undo the prefab's own.
            raise TypeError(
                "give the class and its settings, without configure(): "
                f"with_component({component.cls.__name__}, name=value)"
            )
        new, listed = _entry(component), list(self._layout_.listed)
        at = next((i for i, old in enumerate(listed) if old.is_same(new)), None)
        cls = new.cls
        if at is not None and issubclass(listed[at].cls, cls):
            cls = listed[at].cls
        new = _entry(cls.configure(**settings) if settings else cls)
        if at is None:
            listed.append(new)
        else:
            listed[at] = listed[at].changed_by(new, settings)
        changed = copy(self)
        changed._lay_out_(listed)
        return changed

    @property
    def components(self) -> tuple[type[Component] | type[LocalComponent], ...]:
        """The classes that an entity gets, in activation order."""
        return tuple(self._layout_.classes)

    def __repr__(self) -> str:
        return f"<Prefab {self.name!r}>"


def layout_of(prefab: Prefab) -> Layout:
    """Return the layout behind a prefab that a game has passed in."""
    if prefab._layout_.prefab is not prefab:  # The game has copied the prefab.
        prefab._layout_ = copy(prefab._layout_)
        prefab._layout_.prefab = prefab
    return prefab._layout_


def checked_priority(priority: float) -> float:
    """Return a priority, or raise ValueError if it is not a usable one."""
    if not 0 < priority < math.inf:
        raise ValueError(f"a priority is a finite number above 0, not {priority!r}")
    return priority


def check_settings(layout: Layout) -> None:
    """Let derived components refuse their settings now, and not at the first spawn."""
    for part in layout.parts:
        if issubclass(part.cls, Validated) and issubclass(part.cls, Component):
            try:
                part.cls._sample_(part).check_settings()
            except ValueError as error:
                raise PrefabError(f"{part.definition.name}: {error}") from error


def _entry(entry: object) -> Entry:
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
    return Entry(*configured, cls.definition if issubclass(cls, Component) else None)
