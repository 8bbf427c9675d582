"""Plans the statement that declares a component to the runtime."""

from autogen.compiler.checking.model import (
    Archetype,
    Component,
    Property,
    Relation,
    Rpc,
)
from autogen.compiler.codegen.layout import Brackets, call, lay_out
from autogen.compiler.codegen.plan import Statement, declaration, keywords
from autogen.compiler.codegen.python_types import PythonTypes


def definition_plan(component: Component, python_types: PythonTypes) -> Statement:
    """Plan `_DEFINITION = rt.Definition(...)`."""
    identity = keywords(
        name=component.name,
        namespace=component.namespace,
        description=component.description,
        override_module=component.override_module,
        override_component=component.override_component,
        override_controller=component.override_controller,
        omit_from_handshake=component.omit_from_handshake,
    )
    if component.inputs:
        identity.append(f"input={component.classes.input}")
    members = keywords(
        relations=[_relation(each) for each in component.relations],
        archetypes=[_archetype(each, python_types) for each in component.archetypes],
        properties=[_property(each, python_types) for each in component.properties],
        rpcs=[_rpc(each, python_types) for each in component.rpcs],
    )
    code = call("_DEFINITION = rt.Definition", *identity, *members)
    return Statement(lay_out(code, 0))


def _relation(relation: Relation) -> Brackets:
    return call(
        "rt.Relation",
        f'"{relation.name}"',
        f"rt.Constraint.{relation.constraint.name}",
        *keywords(
            namespace=relation.namespace,
            has_controller=relation.has_controller,
            description=relation.description,
        ),
    )


def _archetype(member: Archetype, python_types: PythonTypes) -> Brackets:
    hidden = [] if member.expose_to_editor else ["expose_to_editor=False"]
    return declaration(
        "rt.Archetype", member, python_types, *hidden, suffix=member.suffix
    )


def _property(member: Property, python_types: PythonTypes) -> Brackets:
    return declaration(
        "rt.Property",
        member,
        python_types,
        f"rt.Role.{member.replicate_from.name}",
        f"rt.Role.{member.replicate_to.name}",
        container=member.container,
        rewindable=member.rewindable,
        predictable=member.predictable,
        events=member.events,
        public=member.public,
        expose_to_editor=member.expose_to_editor,
    )


def _rpc(rpc: Rpc, python_types: PythonTypes) -> Brackets:
    return call(
        "rt.Rpc",
        f'"{rpc.python_name}"',
        f"rt.Role.{rpc.invoke_from.name}",
        f"rt.Role.{rpc.handle_on.name}",
        *keywords(
            params=[
                declaration("rt.Field", param, python_types) for param in rpc.params
            ],
            reliable=rpc.reliable,
            events=rpc.events,
            public=rpc.public,
            description=rpc.description,
        ),
    )
