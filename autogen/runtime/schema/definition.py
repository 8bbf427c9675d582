"""One component's whole declaration, and the hash by which peers compare it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from .members import Archetype, Property, Relation, Rpc
from .structs import Field, Struct, StructOf

_UNHASHED = {("Multiplayer::NetworkTransformComponent", "compact_updates")}
"""Settings that came after the first release, whose clients can join a game that leaves
them off. A prefab's own hash still covers one that is on."""


def digest(lines: Iterable[str]) -> str:
    """Return the 64-bit hash that peers compare, in hexadecimal."""
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


class Definition:
    """Holds what a `*.AutoComponent.xml` file says. Members have their Python names."""

    # The generated classes, which enter themselves here as they are defined.
    component_class: type[Any]
    controller_class: type[Any]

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
        relations: Sequence[Relation] = (),
        archetypes: Sequence[Archetype] = (),
        properties: Sequence[Property] = (),
        rpcs: Sequence[Rpc] = (),
        former_names: Sequence[str] = (),
    ) -> None:
        self.name = name
        self.namespace = namespace
        self.qualified_name = f"{namespace}::{name}"
        self.former_names = tuple(former_names)
        """Its earlier qualified names."""
        self.description = description
        self.override_module = override_module
        self.override_component = override_component
        self.override_controller = override_controller
        self.omit_from_handshake = omit_from_handshake
        self.input = StructOf(input) if input else None
        self.inputs: tuple[Field, ...] = self.input.fields if self.input else ()
        self.relations = tuple(relations)
        self.archetypes: tuple[Archetype, ...] = tuple(archetypes)
        self.properties: tuple[Property, ...] = tuple(properties)
        self.rpcs: tuple[Rpc, ...] = tuple(rpcs)
        self.property_index = {p.name: index for index, p in enumerate(properties)}
        self.rpc_index = {rpc.name: index for index, rpc in enumerate(rpcs)}
        self.checks: dict[str, Callable[[Any], Any]] = {
            p.name: p.type.checker(f"{name}.{p.name}") for p in properties
        }
        """For each property, what returns a value in its stored form, or raises."""
        self.element_checks: dict[int, Callable[[Any], Any]] = {
            index: p.container.element.checker(f"{name}.{p.name}")
            for index, p in enumerate(properties)
            if p.container
        }
        """The same for one element of each container, by the property's index."""

    @cached_property
    def hash(self) -> str:
        """The hash of all that two peers must agree on: no description or editor flag."""
        return digest(self._wire_facts())

    def _wire_facts(self) -> Iterator[str]:
        yield self.qualified_name
        for archetype in self.archetypes:
            if (self.qualified_name, archetype.name) in _UNHASHED:
                continue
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
            if rpc.returns:
                yield f"returns {rpc.returns}"
        if self.input:
            yield f"input {self.input}"

    def __repr__(self) -> str:
        return f"<Definition {self.qualified_name}>"
