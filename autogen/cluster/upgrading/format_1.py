"""Working out the description that a checkpoint of format 1 was written with.

That format has only a hash. If the game is unchanged, the old build is today's prefabs
with the first release's stock components and types in them, and the hash proves it.
"""

import json
from collections.abc import Collection, Mapping
from copy import copy
from itertools import chain, combinations
from typing import Any, TypeVar

from autogen.runtime import Definition, PrefabError, wire
from autogen.runtime.internal import (
    Catalog,
    Constraint,
    DataReader,
    Description,
    Field,
    Layout,
    Relation,
    StructOf,
    ValueLayout,
    activation_order,
    conversion,
    match,
    pairs,
    struct_class,
)

from . import format_1_stock

F = TypeVar("F", bound=Field)

_MOST_DOUBTS = 6


def first_release_description(catalog: Catalog, stamp: str) -> Description | None:
    """Return the description behind a stamp of format 1, or None if the game has changed."""
    first = _FirstRelease(given=())
    likeliest = first.description(catalog)
    doubts = list(first.doubts)[:_MOST_DOUBTS]
    others = (
        _FirstRelease(given).description(catalog)
        for count in range(1, len(doubts) + 1)
        for given in combinations(doubts, count)
    )
    for guess in chain([likeliest], others):
        if guess and stamp == f"format 1, protocol {guess.content_hash}":
            return guess
    return None


class _FirstRelease:
    """Turns today's prefabs, definitions and types into what they were then.

    Where a stock Init has changed, a value that equals today's is in doubt. The game may
    have left it out, or have given that very value. `given` has the names to take as given.
    """

    def __init__(self, given: Collection[str]) -> None:
        self.doubts: dict[str, None] = {}
        self._given = given
        self._reader = DataReader()
        self._components = {c["name"]: c for c in json.loads(format_1_stock.COMPONENTS)}
        self._types = json.loads(format_1_stock.TYPES)
        self._definitions: dict[Definition, Definition] = {}

    def description(self, catalog: Catalog) -> Description | None:
        """Return the old build, or None if the game uses something that was added since."""
        try:
            return Description(map(self._layout, catalog.own))
        except (PrefabError, ValueError):
            return None

    def _layout(self, layout: Layout) -> ValueLayout:
        """Return a prefab's old layout, whose order followed the old relations."""
        entries = []
        for entry in layout.listed:
            if today := entry.definition:
                if today not in self._definitions:
                    self._definitions[today] = self._definition(today)
                old = self._definitions[today]
                settings = self._settings(entry.settings, today, old)
                entries.append(entry._replace(definition=old, settings=settings))
            else:
                entries.append(entry)
        ordered = [entries[position] for position in activation_order(entries)]
        networked = [(e.definition, e.settings) for e in ordered if e.definition]
        return ValueLayout(layout.name, (), networked)

    def _definition(self, today: Definition) -> Definition:
        data = self._components.get(today.qualified_name)
        if data and _is_stock(today.component_class):
            old = self._reader.component(data)
            old.relations = tuple(
                Relation(name, Constraint(constraint), namespace=namespace)
                for name, constraint, namespace in data["relations"]
            )
            return old
        # A game's own component may hold stock types.
        properties, rpcs = list(map(self._field, today.properties)), list(
            map(copy, today.rpcs)
        )
        for prop in properties:
            if prop.container and isinstance(prop.type, wire.SequenceOf):
                prop.container = prop.type
        for rpc in rpcs:
            rpc.params = tuple(map(self._field, rpc.params))
        inputs = list(map(self._field, today.inputs))
        return Definition(
            name=today.name,
            namespace=today.namespace,
            omit_from_handshake=today.omit_from_handshake,
            input=struct_class(inputs) if inputs else None,
            relations=today.relations,
            archetypes=list(map(self._field, today.archetypes)),
            properties=properties,
            rpcs=rpcs,
        )

    def _field(self, today: F) -> F:
        old = copy(today)
        old.type = kind = self._type(today.type)
        has_init = today.init != today.type.default
        old.init = (
            self._value(today.type, kind, today.init) if has_init else kind.default
        )
        return old

    def _type(self, today: wire.WireType[Any]) -> wire.WireType[Any]:
        cls = today.cls
        if cls and _is_stock(cls) and cls.__name__ in self._types:
            return self._reader.type(self._types[cls.__name__])
        match today:
            case wire.ArrayOf() | wire.VectorOf():
                return type(today)(self._type(today.element), today.count)
            case wire.TupleOf():
                return wire.TupleOf(*map(self._type, today.parts))
            case StructOf():
                return StructOf(struct_class(map(self._field, today.fields)))
        return today

    def _settings(
        self, settings: Mapping[str, Any], today: Definition, old: Definition
    ) -> dict[str, Any]:
        members = pairs(
            [*today.archetypes, *today.properties], [*old.archetypes, *old.properties]
        )
        return {
            then.name: self._member_value(now, then, settings[now.name])
            for now, then in members
            if now.name in settings
        }

    def _member_value(self, now: Field, then: Field, value: Any) -> Any:
        if value == now.init:
            is_unchanged = conversion(then.type, now.type).convert(then.init) == value
            if not is_unchanged:
                self.doubts[now.name] = None
            if is_unchanged or now.name not in self._given:
                return then.init
        return self._value(now.type, then.type, value)

    def _value(
        self, now: wire.WireType[Any], then: wire.WireType[Any], value: Any
    ) -> Any:
        if isinstance(now, StructOf) and isinstance(then, StructOf):
            values = [field.init for field in then.fields]
            for i, j in match(now.fields, then.fields):
                values[j] = self._member_value(
                    now.fields[i], then.fields[j], value._values_[i]
                )
            return then.cls._from_checked_(tuple(values))
        if now.element and then.element:
            return tuple(
                [self._value(now.element, then.element, each) for each in value]
            )
        if now.parts:
            return tuple(map(self._value, now.parts, then.parts, value))
        return conversion(now, then).convert(value)


def _is_stock(cls: type) -> bool:
    return cls.__module__.startswith("autogen_stock.")
