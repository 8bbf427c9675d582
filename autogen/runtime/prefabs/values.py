"""A prefab's values, flattened for speed. It knows definitions, and no classes.

Every network property of every component gets a slot in one list of values, and a
set of slots is an int with one bit for each. RPCs are numbered across components in
the same way. That is all that the wire and saves need, so another build's prefab can
have a layout here too.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..schema.definition import Definition
from ..schema.lossless import Codec, lossless
from ..schema.members import Property, Rpc
from ..schema.roles import Role
from ..wire import TupleOf, WireType
from ..wire.compact import COMPACT_FORMS


@lru_cache(maxsize=1024)
def slots_in(mask: int) -> tuple[int, ...]:
    """Return the slots whose bits are set in a mask, in order."""
    slots = []
    while mask:
        lowest = mask & -mask
        slots.append(lowest.bit_length() - 1)
        mask ^= lowest
    return tuple(slots)


class Placement(NamedTuple):
    """Places one networked component in its prefab, with that prefab's settings."""

    definition: Definition
    base: int
    """The slot of its first property."""
    rpc_base: int
    """The number of its first RPC."""
    archetypes: tuple[Any, ...]
    inits: list[Any]

    @property
    def name(self) -> str:
        """The component's qualified name."""
        return self.definition.qualified_name

    @property
    def former_names(self) -> tuple[str, ...]:
        """The component's earlier qualified names."""
        return self.definition.former_names

    @property
    def settings(self) -> dict[str, Any]:
        """The archetype and starting values that differ from the definition's, by name."""
        members = *self.definition.archetypes, *self.definition.properties
        values = zip(members, (*self.archetypes, *self.inits), strict=True)
        return {member.name: value for member, value in values if value != member.init}


class ValueLayout:
    """Says where each of a prefab's properties and RPCs is, and who receives it."""

    def __init__(
        self,
        name: str,
        former_names: Sequence[str],
        components: Iterable[tuple[Definition, Mapping[str, Any]]],
    ) -> None:
        """`components` has each definition with its settings, in activation order."""
        self.name = name
        self.former_names = former_names
        self.placements: list[Placement] = []
        self.properties: list[Property] = []
        self.rpcs: list[Rpc] = []
        for definition, settings in components:
            self._place_component(definition, settings)
        self.defaults = [init for each in self.placements for init in each.inits]
        inputs = [each.definition.input for each in self.placements]
        self.inputs = TupleOf(*filter(None, inputs))

        self.public = self.mask(lambda p: Role.CLIENT in p.audience)
        """All that every client receives."""
        self.hidden = self.mask(lambda p: Role.CLIENT not in p.audience)
        """All the others."""
        self.private = self.mask(lambda p: Role.AUTONOMOUS in p.audience)
        """All that an owner receives, the public slots included."""
        self.proxied = self.mask(lambda p: Role.SERVER in p.audience)
        """All that another server receives."""
        self.owner_written = self.mask(lambda p: p.replicate_from is Role.AUTONOMOUS)
        self.containers = self.mask(lambda p: p.container is not None)
        self.compactable = self.mask(lambda p: p.type.signature in COMPACT_FORMS)
        self.codecs: dict[tuple[int, int, int], Any] = {}
        """The protocol keeps its encoders here, so that they go when the prefab does."""

    @cached_property
    def lossless(self) -> list[Codec]:
        """For each slot, how its value is stored."""
        return [lossless(prop.type) for prop in self.properties]

    def mask(self, wanted: Callable[[Property], bool]) -> int:
        """Return the slots of the properties that pass a test."""
        return sum(1 << slot for slot, p in enumerate(self.properties) if wanted(p))

    def types_of(self, slots: Iterable[int], compact: int) -> list[WireType[Any]]:
        """Return how some slots are sent, if those in `compact` have their compact form."""
        kinds = {slot: self.properties[slot].type for slot in slots}
        return [
            COMPACT_FORMS[kind.signature] if compact >> slot & 1 else kind
            for slot, kind in kinds.items()
        ]

    def not_default(self, values: Sequence[Any], slots: Iterable[int]) -> int:
        """Return the mask of those `slots` whose values differ from the defaults."""
        mask, defaults = 0, self.defaults
        for slot in slots:
            value, default = values[slot], defaults[slot]
            if value is not default and (
                value != default
                or not self.properties[slot].type.identical(value, default)
            ):
                mask |= 1 << slot
        return mask

    def _place_component(
        self, definition: Definition, settings: Mapping[str, Any]
    ) -> None:
        archetypes = [settings.get(a.name, a.init) for a in definition.archetypes]
        inits = [settings.get(p.name, p.init) for p in definition.properties]
        base, rpc_base = len(self.properties), len(self.rpcs)
        self.placements.append(
            Placement(definition, base, rpc_base, tuple(archetypes), inits)
        )
        self.properties += definition.properties
        self.rpcs += definition.rpcs
