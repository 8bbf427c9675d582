"""Carrying stored values from the build that wrote them to today's."""

from collections import Counter
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from ..catalog import Catalog
from ..descriptions.comparison import pairs, property_conversion
from ..descriptions.conversion import Convert, plain, same
from ..descriptions.description import Description
from ..descriptions.matching import match, summary
from ..errors import SaveError
from ..prefabs.layout import Layout
from ..prefabs.values import Placement, ValueLayout
from ..schema.members import Property

Converters = Mapping[str, Callable[[Any], Any]]
"""For a property whose type has changed, as in "Chest.gold": what makes its new value."""


class Plan(NamedTuple):
    """Says how the entities of one stored prefab come back."""

    layout: Layout
    steps: list[tuple[int, int, Convert]]
    """Each stored slot that is kept, with its slot today and its conversion."""
    dropped: list[str]


class Upgrade:
    """Maps one stored build to a catalog. It raises SaveError if the two conflict."""

    def __init__(
        self,
        stored: Description,
        catalog: Catalog,
        converters: Converters,
        is_kept: Callable[[Property], bool] = lambda prop: prop.saved,
    ) -> None:
        self._is_kept = is_kept
        self._converters = converters
        self._conflicts: list[str] = []
        self.plans: dict[ValueLayout, Plan] = {}
        for i, j in match(stored.layouts, catalog.own):
            self.plans[stored.layouts[i]] = self._plan(
                stored.layouts[i], catalog.own[j]
            )
        if self._conflicts:
            raise SaveError(
                f"{summary(self._conflicts)}. Change the type back, or pass a converter"
            )
        self._counts: Counter[ValueLayout] = Counter()

    def values(
        self, stored: ValueLayout, values: Mapping[int, Any]
    ) -> list[Any] | None:
        """Return an entity's values in today's slots, or None if its prefab is gone.

        A slot that `values` lacks has the stored prefab's default.
        """
        self._counts[stored] += 1
        plan = self.plans.get(stored)
        if plan is None:
            return None
        result, defaults = plan.layout.defaults.copy(), stored.defaults
        for old, new, convert in plan.steps:
            value = values[old] if old in values else defaults[old]
            result[new] = value if convert is same else convert(value)
        return result

    @property
    def dropped(self) -> tuple[str, ...]:
        """What the entities so far have lost, each thing once."""
        found: list[str] = []
        for layout, count in self._counts.items():
            entities = "1 entity" if count == 1 else f"{count:,} entities"
            plan = self.plans.get(layout)
            found += plan.dropped if plan else [f"{entities} of prefab {layout.name!r}"]
        return tuple(dict.fromkeys(found))

    def _plan(self, stored: ValueLayout, layout: Layout) -> Plan:
        plan = Plan(layout, [], [])
        matched = pairs(stored.placements, layout.placements)
        for old, new in matched:
            self._add_component(plan, old, new)
        kept = {old.name for old, _ in matched}
        plan.dropped.extend(
            f"{each.name} of prefab {stored.name!r}"
            for each in stored.placements
            if each.name not in kept
            and any(map(self._is_kept, each.definition.properties))
        )
        return plan

    def _add_component(self, plan: Plan, stored: Placement, today: Placement) -> None:
        properties = today.definition.properties
        found = dict(match(stored.definition.properties, properties))
        for index, old in enumerate(stored.definition.properties):
            name = f"{stored.name}.{old.name}"
            if not self._is_kept(old):
                continue
            if index not in found or not self._is_kept(new := properties[found[index]]):
                plan.dropped.append(name)
                continue
            convert, conflicts, fields = property_conversion(old, new)
            if not conflicts:
                plan.dropped.extend(name + path for path in fields)
            elif converter := self._converter(today, old, new):
                convert = converter
            else:
                self._conflicts += [
                    each.within(old, new)
                    .within(stored, today)
                    .sentence("as stored", "now")
                    for each in conflicts
                ]
            plan.steps.append((stored.base + index, today.base + found[index], convert))

    def _converter(
        self, today: Placement, old: Property, new: Property
    ) -> Convert | None:
        name = f"{today.definition.name}.{new.name}"
        function = self._converters.get(
            f"{today.name}.{new.name}", self._converters.get(name)
        )
        if function is None:
            return None

        def convert(value: Any) -> Any:
            try:
                return new.type.checked(function(plain(old.type, value)), "its result")
            except Exception as error:
                raise SaveError(
                    f"the converter for {name} failed: {error!r}"
                ) from error

        return convert


def checked_converters(converters: Converters | None, catalog: Catalog) -> Converters:
    """Return the converters, or raise ValueError for one that names no property."""
    if not converters:
        return {}
    known = {
        f"{component}.{prop.name}"
        for layout in catalog.layouts
        for each in layout.placements
        for component in (each.name, each.definition.name)
        for prop in each.definition.properties
    }
    for name, function in converters.items():
        if name not in known:
            close = get_close_matches(str(name), known, n=1)
            advice = (
                f"did you mean {close[0]!r}?" if close else 'write "Component.property"'
            )
            raise ValueError(f"converters: there is no property {name!r}: {advice}")
        if not callable(function):
            raise TypeError(f"converters: {name!r} needs a function, not {function!r}")
    return dict(converters)
