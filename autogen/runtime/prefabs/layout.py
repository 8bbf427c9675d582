"""A prefab, flattened for speed.

Every network property of every component gets a slot in one list of values, and a
set of slots is an int with one bit for each. RPCs are numbered across components in
the same way.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Final, NamedTuple

from ..errors import PrefabError
from ..schema.definition import Definition
from ..schema.members import Property, Rpc
from ..schema.roles import Role
from ..values import Vector2, Vector3
from ..wire import TupleOf
from .entry import Entry
from .hook_mixins import HOOKS, overridden_hooks
from .mixins import Spatial
from .ordering import activation_order, find_related
from .overrides import overrides, resolve

# Two entries follow the slots in a list of values, so that a copy dates itself.
SINCE: Final = -1
"""The tick from which the values hold."""
SPAN: Final = -2
"""Over how many ticks they were reached: 1, unless a client missed some."""


@lru_cache(maxsize=1024)
def slots_in(mask: int) -> tuple[int, ...]:
    """Return the slots whose bits are set in a mask, in order."""
    slots = []
    while mask:
        lowest = mask & -mask
        slots.append(lowest.bit_length() - 1)
        mask ^= lowest
    return tuple(slots)


class Part:
    """Places one networked component in its prefab, with that prefab's settings."""

    def __init__(
        self,
        position: int,
        entry: Entry,
        base: int,
        rpc_base: int,
        related: tuple[int | None, ...],
    ) -> None:
        self.cls, self.controller_cls = resolve(entry.cls, entry.controller)
        definition: Definition = self.cls.definition
        self.definition = definition
        self.position = position
        """Its place among the entity's components."""
        self.base = base
        """The slot of its first property."""
        self.rpc_base = rpc_base
        """The number of its first RPC."""
        self.related = related
        """For each relation, the position of the other component."""
        settings = entry.settings
        self.archetypes = tuple(
            settings.get(a.name, a.init) for a in definition.archetypes
        )
        self.inits = [settings.get(p.name, p.init) for p in definition.properties]
        self.slots = {name: base + i for name, i in definition.property_index.items()}
        self.snaps: tuple[int, ...] = ()
        """The slots whose change means a teleport, which is never blended."""
        self.drawable: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        """The slots for names that have been drawn, if every role may read them."""

    def slot(self, name: str) -> int:
        """Return the slot of a network property, which must exist."""
        if name not in self.slots:
            raise PrefabError(
                f"{self.definition.name} has no network property {name!r}"
            )
        return self.slots[name]


class Procedure(NamedTuple):
    """Describes one RPC of a prefab. `predicted` says that the owner runs it early."""

    rpc: Rpc
    part: Part
    predicted: bool


class Layout:
    """Says where each of a prefab's components, properties and RPCs is."""

    def __init__(self, prefab: Any, entries: Sequence[Entry]) -> None:
        self.prefab = prefab
        """The Prefab that the game holds."""
        self.entries = [entries[position] for position in activation_order(entries)]
        self.parts: list[Part] = []
        self.properties: list[Property] = []
        self.part_of: list[Part] = []
        """For each slot, the component that it belongs to."""
        self.procedures: list[Procedure] = []
        self.classes = [entry.cls for entry in self.entries]
        for position, entry in enumerate(self.entries):
            if entry.definition:
                self._add_part(position, entry, entry.definition)
        self.defaults: list[Any] = [init for part in self.parts for init in part.inits]

        self.public = self._mask(lambda p: Role.CLIENT in p.audience)
        """All that every client receives."""
        self.hidden = self._mask(lambda p: Role.CLIENT not in p.audience)
        """All the others."""
        self.private = self._mask(lambda p: Role.AUTONOMOUS in p.audience)
        """All that an owner receives, the public slots included."""
        self.proxied = self._mask(lambda p: Role.SERVER in p.audience)
        """All that another server receives."""
        self.proxied_slots = slots_in(self.proxied)
        self.owner_written = self._mask(lambda p: p.replicate_from is Role.AUTONOMOUS)
        self.predictable = self._mask(lambda p: p.predictable)
        self.containers = self._mask(lambda p: p.container is not None)
        self.rewindable = self._mask(lambda p: p.rewindable)
        self.announced = slots_in(self._mask(lambda p: p.events))
        """The slots that have change events."""
        self.rounded = [
            (slot, p.type.round)
            for slot, p in enumerate(self.properties)
            if p.predictable and not p.type.exact
        ]
        """The predictable slots that lose precision on the wire, and how each rounds."""

        self.input_parts = [part for part in self.parts if part.definition.input]
        self.inputs = TupleOf(*filter(None, [p.definition.input for p in self.parts]))
        self.codecs: dict[tuple[int, int], Any] = {}
        """The protocol keeps its encoders here, so that they go when the prefab does."""

        self.spatial: Part | None = None
        self.position: int | None = None
        self.parent: int | None = None
        """The slots of the position and of the parent's id, if the entity has them."""
        self.placing = self.parenting = 0
        """The slots whose change may move the entity, and those that may reparent it."""
        for part in self.parts:
            if issubclass(part.cls, Spatial):
                self._place(part, part.cls)
        self._positions: dict[type, int | None] = {}

        self.hooks = self._find_hooks()
        """For each hook of the mixins, the positions of the components that override it."""
        self.rewinders = sorted(
            {*self.hooks["on_rewind_begin"], *self.hooks["on_rewind_end"]}
        )

    def _add_part(self, position: int, entry: Entry, definition: Definition) -> None:
        related = tuple(find_related(r, self.entries) for r in definition.relations)
        part = Part(
            position, entry, len(self.properties), len(self.procedures), related
        )
        self.parts.append(part)
        self.classes[position] = part.cls
        self.properties += definition.properties
        self.part_of += [part] * len(definition.properties)
        for rpc in definition.rpcs:
            predicted = rpc.invoke_from is Role.AUTONOMOUS and overrides(
                part.controller_cls, definition.controller_class, rpc.predictor_name
            )
            self.procedures.append(Procedure(rpc, part, predicted))

    def _find_hooks(self) -> dict[str, list[int]]:
        hooks: dict[str, list[int]] = {name: [] for name in HOOKS}
        controllers = {part.position: part.controller_cls for part in self.parts}
        for position, cls in enumerate(self.classes):
            if position in controllers:
                names = [
                    *overridden_hooks(cls, "component", controllers[position]),
                    *overridden_hooks(controllers[position], "controller", cls),
                ]
            else:
                names = list(overridden_hooks(cls, None))
            for name in names:
                hooks[name].append(position)
        return hooks

    def _mask(self, wanted: Callable[[Property], bool]) -> int:
        return sum(1 << slot for slot, p in enumerate(self.properties) if wanted(p))

    def _place(self, part: Part, cls: type[Spatial]) -> None:
        name = part.definition.name
        if self.spatial:
            raise PrefabError(
                f"{self.spatial.definition.name} and {name} both give the entity a position"
            )
        self.spatial = part
        self.position = position = part.slot(cls.position_property)
        is_point = isinstance(self.defaults[position], Vector2 | Vector3)
        if not (is_point and self.public >> position & 1):
            raise PrefabError(
                f"{self.label(position)} must be a Vector2 or Vector3 that "
                "replicates to clients, to serve as a position"
            )
        if cls.parent_property:
            self.parent = part.slot(cls.parent_property)
            self.parenting = 1 << self.parent
        self.placing = 1 << position | self.parenting
        part.snaps = tuple(map(part.slot, cls.snap_properties))

    def label(self, slot: int) -> str:
        """Name a slot for people, as in "HealthComponent.hit_points"."""
        definition = self.part_of[slot].definition
        namesakes = [p for p in self.parts if p.definition.name == definition.name]
        component = definition.qualified_name if namesakes[1:] else definition.name
        return f"{component}.{self.properties[slot].name}"

    def position_of(self, wanted: Any) -> int | None:
        """Return where the component of a generated or derived class is."""
        try:
            return self._positions[wanted]
        except KeyError:
            pass
        # Only a controller has `_component_`.
        if not isinstance(wanted, type) or hasattr(wanted, "_component_"):
            raise TypeError(f"expected a component class, got {wanted!r}")
        matches = (i for i, cls in enumerate(self.classes) if issubclass(cls, wanted))
        found = self._positions[wanted] = next(matches, None)
        return found
