"""A prefab's components: their classes, their hooks, and where each finds its values."""

from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

from ..errors import PrefabError
from ..schema.members import Rpc
from ..schema.roles import Role
from ..values import Quaternion, Vector2, Vector3
from ..wire import OptionalOf, WireType
from .entry import Entry
from .frames import Frame
from .hook_mixins import HOOKS, overridden_hooks
from .mixins import Spatial
from .ordering import activation_order, find_related
from .overrides import overrides, resolve
from .values import Placement, ValueLayout, slots_in

# Two entries follow the slots in a list of values, so that a copy dates itself.
SINCE: Final = -1
"""The tick from which the values hold."""
SPAN: Final = -2
"""Over how many ticks they were reached: 1, unless a client missed some."""


class Part:
    """Gives one networked component of a prefab its classes, values and relations."""

    def __init__(
        self,
        position: int,
        entry: Entry,
        placement: Placement,
        related: tuple[int | None, ...],
    ) -> None:
        self.cls, self.controller_cls = resolve(entry.cls, entry.controller)
        definition, base, self.rpc_base, self.archetypes, self.inits = placement
        self.definition = definition
        self.base = base
        self.position = position
        """Its place among the entity's components."""
        self.related = related
        """For each relation, the position of the other component."""
        self.slots = {name: base + i for name, i in definition.property_index.items()}
        self.snaps: tuple[int, ...] = ()
        """The slots whose change means a teleport, which is never blended."""
        self.drawable: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        """The slots for names that have been drawn, if they are public and no containers."""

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


class Layout(ValueLayout):
    """Says where each of a prefab's components, properties and RPCs is."""

    def __init__(self, prefab: Any, entries: Sequence[Entry]) -> None:
        self.prefab = prefab
        """The Prefab that the game holds."""
        self.listed = entries
        """Its components in the game's order. `entries` has them in activation order."""
        self.entries = [entries[position] for position in activation_order(entries)]
        networked = [(e.definition, e.settings) for e in self.entries if e.definition]
        super().__init__(prefab.name, prefab.former_names, networked)
        self.parts: list[Part] = []
        self.part_of: list[Part] = []
        """For each slot, the component that it belongs to."""
        self.procedures: list[Procedure] = []
        self.classes = [entry.cls for entry in self.entries]
        for position, entry in enumerate(self.entries):
            if entry.definition:
                self._add_part(position, entry, self.placements[len(self.parts)])

        self.proxied_slots = slots_in(self.proxied)
        self.predictable = self.mask(lambda p: p.predictable)
        self.rewindable = self.mask(lambda p: p.rewindable)
        self.rounded_for_viewers = self.mask(
            lambda p: not (p.type.exact or _has_elements(p.type))
        )
        """Those that a player's rewind rounds. A container would cost too much at each read."""
        self.announced = slots_in(self.mask(lambda p: p.events))
        """The slots that have change events."""
        self.rounded: list[tuple[int, Callable[[Any], Any]]] = [
            (slot, p.type.round)
            for slot, p in enumerate(self.properties)
            if p.predictable and not p.type.exact
        ]
        """The predictable slots that lose precision on the wire, and how each rounds."""

        self.input_parts = [part for part in self.parts if part.definition.input]

        self.spatial: Part | None = None
        self.position: int | None = None
        self.parent: int | None = None
        """The slots of the position and of the parent's id, if the entity has them."""
        self.placing = self.parenting = 0
        """The slots whose change may move the entity, and those that may reparent it."""
        self.relative_to: int | None = None
        """The slot of the parent's id, if the place in the world depends on the parent's."""
        self.frame: Frame | None = None
        """How it depends on that, if the component says so."""
        self.compact = 0
        """The slots that go in their compact form to all but those who predict them."""
        for part in self.parts:
            if issubclass(part.cls, Spatial):
                self._place(part, part.cls)
                self.compact = self._compact_slots(part, part.cls)
        self.seen_as = self.types_of(range(len(self.properties)), self.compact)
        """For each slot, the type that says how it is rounded for those who only watch."""
        self._positions: dict[type, int | None] = {}

        self.hooks = self._find_hooks()
        """For each hook of the mixins, the positions of the components that override it."""
        self.rewinders = sorted(
            {*self.hooks["on_rewind_begin"], *self.hooks["on_rewind_end"]}
        )

    def _add_part(self, position: int, entry: Entry, placement: Placement) -> None:
        definition = placement.definition
        related = tuple(find_related(r, self.entries) for r in definition.relations)
        part = Part(position, entry, placement, related)
        self.parts.append(part)
        self.classes[position] = part.cls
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
        kind = next(each for each in cls.__mro__ if "locate" in vars(each))
        self.relative_to = None if kind is Spatial else self.parent
        # A subclass with a `locate` of its own may place children in another way.
        names = vars(kind).get("frame_properties")
        if self.relative_to is not None and names is not None:
            frame = Frame(kind, position, *self._frame_slots(part, names))
            # A rewind must give all of these at the same moment.
            slots = self.placing | sum(1 << part.slot(each) for each in names)
            if (self.rewindable & slots) in (0, slots):
                self.frame = frame

    def _compact_slots(self, part: Part, cls: type[Spatial]) -> int:
        # From that class alone, since a subclass may have had this name for its own use.
        owner = next(each for each in cls.__mro__ if "position_property" in vars(each))
        setting = vars(owner).get("compact_setting")
        if setting is None:
            return 0
        names = [each.name for each in part.definition.archetypes]
        if setting not in names:
            raise PrefabError(
                f"{part.definition.name} has no archetype property {setting!r}"
            )
        slots = map(part.slot, (cls.position_property, *(cls.frame_properties or ())))
        is_on = part.archetypes[names.index(setting)]
        return sum(1 << slot for slot in slots) & self.compactable if is_on else 0

    def _frame_slots(
        self, part: Part, names: Sequence[str]
    ) -> tuple[int | None, int | None]:
        """Return the slots of the rotation and of the scale, which their types tell apart."""
        slots = {type(self.defaults[slot]): slot for slot in map(part.slot, names)}
        if len(slots) < len(names) or slots.keys() - {Quaternion, float}:
            raise PrefabError(
                f"frame_properties of {part.definition.name} may name one Quaternion "
                f"and one float, not {tuple(names)}"
            )
        return slots.get(Quaternion), slots.get(float)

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


def _has_elements(kind: WireType[Any]) -> bool:
    inner = kind.element if isinstance(kind, OptionalOf) else kind
    return inner.element is not None
