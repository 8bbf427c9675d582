"""Carrying a recording's values and RPCs to today's build, by name."""

from collections.abc import Sequence
from typing import Any

from ..catalog import Catalog
from ..descriptions.comparison import pairs
from ..descriptions.conversion import Convert, fields_conversion, same
from ..descriptions.matching import match
from ..prefabs.layout import Layout
from ..prefabs.values import ValueLayout
from ..recording.header import Header
from ..saves.upgrade import Converters, Plan, Upgrade
from ..schema.members import Property
from ..schema.roles import Role
from ..simulation.dispatcher import logger


class PrefabMapping:
    """Leads from one recorded prefab to the same prefab today."""

    def __init__(self, recorded: ValueLayout, plan: Plan) -> None:
        self.layout: Layout = plan.layout
        self.calls: dict[int, tuple[int, Convert]] = {}
        """For each RPC that a client can still handle: its number, and its arguments."""
        self._slots = {old: (new, convert) for old, new, convert in plan.steps}
        for old, new in pairs(recorded.placements, plan.layout.placements):
            then, now = old.definition.rpcs, new.definition.rpcs
            for i, j in match(then, now):
                convert, conflicts, _ = fields_conversion(then[i].params, now[j].params)
                if (
                    then[i].handle_on is now[j].handle_on is Role.CLIENT
                    and not conflicts
                ):
                    self.calls[old.rpc_base + i] = new.rpc_base + j, convert

    def copy(
        self, source: Sequence[Any], target: list[Any], slots: Sequence[int] | None
    ) -> None:
        """Put some recorded slots, or all, in their places among today's values."""
        routes = self._slots
        for slot in routes if slots is None else slots:
            if route := routes.get(slot):
                new, convert = route
                target[new] = source[slot] if convert is same else convert(source[slot])


def map_prefabs(
    header: Header, catalog: Catalog, converters: Converters
) -> dict[ValueLayout, PrefabMapping]:
    """Return the mapping of each prefab that still exists. Raise SaveError on a conflict."""

    def is_shown(prop: Property) -> bool:
        is_own = (
            Role.AUTONOMOUS in prop.audience or prop.replicate_from is Role.AUTONOMOUS
        )
        return Role.CLIENT in prop.audience or (is_own and header.player is not None)

    plans = Upgrade(header.description, catalog, converters, is_shown).plans
    if header.description.layouts and not plans:
        names = [each.name for each in header.description.layouts[:5]]
        logger().warning(
            "the playback will be empty: it has none of the recorded prefabs, such as %s",
            names,
        )
    return {layout: PrefabMapping(layout, plan) for layout, plan in plans.items()}
