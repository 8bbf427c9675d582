"""One component's whole declaration, and the source of its accessors."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import accessors
from .members import Archetype, Property, Relation, Rpc
from .placement import Placement
from .structs import Struct, StructOf

if TYPE_CHECKING:
    from .component import Component, Controller


def digest(lines: Iterable[str]) -> str:
    """Return the 64-bit hash that peers compare, in hexadecimal."""
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


class Definition:
    """What a `*.AutoComponent.xml` file says. Members have their Python names."""

    # The generated classes, which enter themselves here as they are defined.
    component_class: type[Component]
    controller_class: type[Controller]

    def __init__(
        self,
        *,
        name: str,
        namespace: str,
        description: str = "",
        override_module: str = "",
        override_component: bool = False,
        override_controller: bool = False,
        omit_from_handshake: bool = False,
        input: type[Struct] | None = None,
        relations: tuple[Relation, ...] = (),
        archetypes: tuple[Archetype, ...] = (),
        properties: tuple[Property, ...] = (),
        rpcs: tuple[Rpc, ...] = (),
    ) -> None:
        self.name = name
        self.namespace = namespace
        self.qualified_name = f"{namespace}::{name}"
        self.description = description
        self.override_module = override_module
        self.override_component = override_component
        self.override_controller = override_controller
        self.omit_from_handshake = omit_from_handshake
        self.input = StructOf(input) if input else None
        self.relations = relations
        self.archetypes = archetypes
        self.properties = properties
        self.rpcs = rpcs
        self.property_index = {p.name: index for index, p in enumerate(properties)}
        self.rpc_index = {rpc.name: index for index, rpc in enumerate(rpcs)}
        self._placement = Placement()

    @cached_property
    def hash(self) -> str:
        """Covers all that two peers must agree on, and no description or editor flag."""
        return digest(self._wire_facts())

    def _wire_facts(self) -> Iterator[str]:
        yield self.qualified_name
        for archetype in self.archetypes:
            init = archetype.type.pack(archetype.init).hex()
            yield f"archetype {archetype.name} {archetype.type} {init}"
        for p in self.properties:
            roles = f"{p.replicate_from.value} {p.replicate_to.value}"
            flags = f"{p.container is not None} {p.rewindable} {p.predictable}"
            yield f"property {p.name} {p.type} {roles} {flags} {p.type.pack(p.init).hex()}"
        for rpc in self.rpcs:
            roles = f"{rpc.invoke_from.value} {rpc.handle_on.value}"
            params = ",".join(f"{param.name}:{param.type}" for param in rpc.params)
            yield f"rpc {rpc.name} {roles} {rpc.reliable} {params}"
        if self.input:
            yield f"input {self.input}"

    # Each method below returns an accessor, typed by the annotation it is assigned to.

    def reader(self, name: str) -> Any:
        """A network property on the component."""
        return accessors.component_property(self, self.property_index[name])

    def writer(self, name: str) -> Any:
        """A network property on the controller."""
        return accessors.controller_property(self, self.property_index[name])

    def changed(self, name: str) -> Any:
        return accessors.event("changed", self.property_index[name])

    def resized(self, name: str) -> Any:
        return accessors.event("resized", self.property_index[name])

    def received(self, name: str) -> Any:
        return accessors.event("received", self.rpc_index[name])

    def archetype(self, name: str) -> Any:
        return accessors.archetype(self, [a.name for a in self.archetypes].index(name))

    def related(self, name: str) -> Any:
        """A related component, by its name with or without `Namespace::`."""
        return accessors.related(self._relation_index(name))

    def related_controller(self, name: str) -> Any:
        return accessors.related_controller(self._relation_index(name))

    def _relation_index(self, name: str) -> int:
        return next(
            index
            for index, relation in enumerate(self.relations)
            if name in (relation.name, f"{relation.namespace}::{relation.name}")
        )

    def __repr__(self) -> str:
        return f"<Definition {self.qualified_name}>"
