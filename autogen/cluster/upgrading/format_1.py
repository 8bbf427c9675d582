"""Working out the description that a checkpoint of format 1 was written with.

That format has only a hash. If the game is unchanged, the old build is today's prefabs
with the first release's stock components and types in them, and the hash proves it.
"""

import json
from collections.abc import Mapping
from copy import copy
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
    pairs,
    struct_class,
)

from . import format_1_stock

F = TypeVar("F", bound=Field)


def first_release_description(catalog: Catalog, stamp: str) -> Description | None:
    """Return the description behind a stamp of format 1, or None if the game has changed."""
    release = _FirstRelease()
    try:
        description = Description(map(release.layout, catalog.own))
    except (PrefabError, ValueError):  # It uses something that was added since.
        return None
    return (
        description
        if stamp == f"format 1, protocol {description.content_hash}"
        else None
    )


class _FirstRelease:
    """Turns today's prefabs, definitions and types into what they were then."""

    def __init__(self) -> None:
        self._reader = DataReader()
        self._components = {c["name"]: c for c in json.loads(format_1_stock.COMPONENTS)}
        self._types = json.loads(format_1_stock.TYPES)
        self._definitions: dict[Definition, Definition] = {}

    def layout(self, layout: Layout) -> ValueLayout:
        """Return a prefab's old layout, whose order followed the old relations."""
        entries = []
        for entry in layout.listed:
            if today := entry.definition:
                if today not in self._definitions:
                    self._definitions[today] = self._definition(today)
                old = self._definitions[today]
                settings = _settings(entry.settings, today, old)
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
        inputs = list(map(self._field, today.input.fields if today.input else ()))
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
            conversion(today.type, kind).convert(today.init)
            if has_init
            else kind.default
        )
        return old

    def _type(self, today: wire.WireType[Any]) -> wire.WireType[Any]:
        cls = getattr(today, "cls", None)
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


def _is_stock(cls: type) -> bool:
    return cls.__module__.startswith("autogen_stock.")


def _settings(
    settings: Mapping[str, Any], today: Definition, old: Definition
) -> dict[str, Any]:
    members = pairs(
        [*today.archetypes, *today.properties], [*old.archetypes, *old.properties]
    )
    return {
        then.name: conversion(now.type, then.type).convert(settings[now.name])
        for now, then in members
        if now.name in settings
    }
