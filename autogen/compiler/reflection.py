"""The runtime's own view of a checked model, without generating or importing code."""

from __future__ import annotations

from collections.abc import Iterable

from autogen.compiler import model
from autogen.runtime.schema import members, structs
from autogen.runtime.schema.definition import Definition


def struct_class(name: str, fields: Iterable[model.Field]) -> type[structs.Struct]:
    body = {"__slots__": (), "_fields_": tuple(map(_field, fields))}
    return type(name, (structs.Struct,), body)


def definition_of(component: model.Component) -> Definition:
    """Return a definition with the hash and sizes of the one that would be generated."""
    inputs = component.inputs
    return Definition(
        name=component.name,
        namespace=component.namespace,
        omit_from_handshake=component.omit_from_handshake,
        input=struct_class(component.classes.input, inputs) if inputs else None,
        relations=tuple(
            members.Relation(
                relation.name,
                relation.constraint,
                namespace=relation.namespace,
                has_controller=relation.has_controller,
            )
            for relation in component.relations
        ),
        archetypes=tuple(
            members.Archetype(member.python_name, member.type.wire, init=member.init)
            for member in component.archetypes
        ),
        properties=tuple(
            members.Property(
                member.python_name,
                member.type.wire,
                member.replicate_from,
                member.replicate_to,
                init=member.init,
                container=member.container,
                rewindable=member.rewindable,
                predictable=member.predictable,
            )
            for member in component.properties
        ),
        rpcs=tuple(
            members.Rpc(
                rpc.python_name,
                rpc.invoke_from,
                rpc.handle_on,
                params=tuple(map(_field, rpc.params)),
                reliable=rpc.reliable,
            )
            for rpc in component.rpcs
        ),
    )


def _field(field: model.Field) -> structs.Field:
    return structs.Field(field.python_name, field.type.wire, init=field.init)
