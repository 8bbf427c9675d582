"""A prefab, flattened for speed.

Every network property of every component gets a slot in one list of values, and a
set of slots is an int with one bit for each. RPCs are numbered across components in
the same way.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from .clock import Clock
from .component import (
    Component,
    Configured,
    Controller,
    LocalComponent,
    Validated,
)
from .errors import PrefabError
from .freezing import freezer
from .members import Property, Rpc
from .ordering import activation_order, find_related
from .overrides import overrides, resolve
from .roles import Role
from .spatial import Spatial
from .values import Vector2, Vector3
from .wire import TupleOf

if TYPE_CHECKING:
    from .protocol.records import RunCodec

# Two entries follow the slots in a list of values, so that a copy dates itself.
SINCE: Final = -1
"""The tick from which the values hold."""
SPAN: Final = -2
"""Over how many ticks they were reached: 1, unless a client missed some."""


@lru_cache(maxsize=1024)
def slots_in(mask: int) -> tuple[int, ...]:
    slots = []
    while mask:
        lowest = mask & -mask
        slots.append(lowest.bit_length() - 1)
        mask ^= lowest
    return tuple(slots)


class Part:
    """One networked component of a prefab."""

    def __init__(
        self,
        position: int,
        entry: Configured,
        base: int,
        rpc_base: int,
        related: tuple[int | None, ...],
    ) -> None:
        assert issubclass(entry.cls, Component)
        self.cls, self.controller_cls = resolve(entry.cls, entry.controller)
        self.definition = definition = self.cls.definition
        definition._placement.add(base)
        self.position = position
        self.base = base
        self.rpc_base = rpc_base
        self.related = related
        """For each relation, the position of the other component."""
        settings = entry.settings
        self.archetypes = tuple(
            settings.get(a.name, a.init) for a in definition.archetypes
        )
        self.inits = [settings.get(p.name, p.init) for p in definition.properties]
        self.slots = {name: base + i for name, i in definition.property_index.items()}
        self.snaps: tuple[int, ...] = ()
        self.drawable: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        """The slots for names that have been drawn, if every role may read them."""

    def validate(self) -> None:
        """Let a derived component refuse its settings now, and not at the first spawn."""
        if issubclass(self.cls, Validated):
            sample = object.__new__(self.cls)
            sample._part_, sample._clock_ = self, Clock(1)
            sample._base_ = self.base
            sample._values_ = [None] * self.base + self.inits
            try:
                sample.check_settings()
            except ValueError as error:
                raise PrefabError(f"{self.definition.name}: {error}") from error

    def slot(self, name: str) -> int:
        if name not in self.slots:
            raise PrefabError(
                f"{self.definition.name} has no network property {name!r}"
            )
        return self.slots[name]


class Procedure(NamedTuple):
    """One RPC of a prefab."""

    rpc: Rpc
    part: Part
    predicted: bool


class Layout:
    def __init__(self, entries: Sequence[Configured]) -> None:
        order = activation_order([entry.cls for entry in entries])
        self.entries = [entries[position] for position in order]
        self.parts: list[Part] = []
        self.properties: list[Property] = []
        self.part_of: list[Part] = []
        self.procedures: list[Procedure] = []
        self.classes = [entry.cls for entry in self.entries]
        for position, entry in enumerate(self.entries):
            if issubclass(entry.cls, Component):
                self._add_part(position, entry, entry.cls)
        self.defaults: list[Any] = [init for part in self.parts for init in part.inits]

        self.public = self._mask(lambda p: Role.CLIENT in p.audience)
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
        self.rounded = [
            (slot, p.type.round)
            for slot, p in enumerate(self.properties)
            if p.predictable and not p.type.exact
        ]

        kinds = [p.type for p in self.properties]
        self.freeze, self.thaw, self.since = freezer(kinds)
        self.input_parts = [part for part in self.parts if part.definition.input]
        self.inputs = TupleOf(*filter(None, [p.definition.input for p in self.parts]))
        self.codecs: dict[tuple[int, int], RunCodec] = {}

        self.spatial: Part | None = None
        self.position: int | None = None
        self.parent: int | None = None
        self.placing = self.parenting = 0
        """The slots whose change may move the entity, and those that may reparent it."""
        for part in self.parts:
            if issubclass(part.cls, Spatial):
                self._place(part, part.cls)
        self._positions: dict[type, int | None] = {}

    def _add_part(self, position: int, entry: Configured, cls: type[Component]) -> None:
        definition = cls.definition
        related = tuple(find_related(r, self.classes) for r in definition.relations)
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
        definition = self.part_of[slot].definition
        namesakes = [p for p in self.parts if p.definition.name == definition.name]
        component = definition.qualified_name if namesakes[1:] else definition.name
        return f"{component}.{self.properties[slot].name}"

    def position_of(self, wanted: type) -> int | None:
        """Return where the component of a generated or derived class is."""
        try:
            return self._positions[wanted]
        except KeyError:
            pass
        if not isinstance(wanted, type) or issubclass(wanted, Controller):
            raise TypeError(f"expected a component class, got {wanted!r}")
        matches = (i for i, cls in enumerate(self.classes) if issubclass(cls, wanted))
        found = self._positions[wanted] = next(matches, None)
        return found


def exists_on(cls: type[LocalComponent], *, server: bool, client: bool) -> bool:
    return {"everywhere": True, "server": server, "client": client}[cls.runs_on]
