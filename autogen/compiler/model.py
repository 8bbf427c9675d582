"""The checked model. It is frozen, and holds no XML and nothing invalid.

`name` is as the definition spells it, and `python_name` as the runtime knows it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from autogen.compiler.datatypes import DataType, Origin
from autogen.compiler.names import ClassNames, class_names
from autogen.runtime.schema.members import Constraint
from autogen.runtime.schema.roles import Role


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)


class Field(_Model):
    """A struct's field, an input, or an RPC's parameter."""

    name: str
    python_name: str
    description: str
    type: DataType
    """Of the whole value, container included."""
    init: Any
    has_default: bool = True
    """False for a parameter that the caller must give."""
    expose_to_script: bool = False


class Archetype(Field):
    suffix: str
    expose_to_editor: bool


class Property(Field):
    replicate_from: Role
    replicate_to: Role
    container: bool
    public: bool
    rewindable: bool
    predictable: bool
    events: bool
    expose_to_editor: bool


class Rpc(_Model):
    name: str
    python_name: str
    description: str
    invoke_from: Role
    handle_on: Role
    params: tuple[Field, ...]
    public: bool
    reliable: bool
    events: bool


class Identity(_Model):
    """All that one component needs to know of another."""

    name: str
    namespace: str
    override_component: bool
    override_controller: bool
    override_module: str
    stock: bool

    @property
    def classes(self) -> ClassNames:
        return class_names(self.name, self.override_component, self.override_controller)

    @property
    def qualified_name(self) -> str:
        return f"{self.namespace}::{self.name}"


class Relation(_Model):
    name: str
    namespace: str
    description: str
    constraint: Constraint
    has_controller: bool
    target: Identity | None
    """None for a hand-written component."""


class Component(Identity):
    source: Path
    description: str
    omit_from_handshake: bool
    relations: tuple[Relation, ...]
    archetypes: tuple[Archetype, ...]
    properties: tuple[Property, ...]
    rpcs: tuple[Rpc, ...]
    inputs: tuple[Field, ...]


class Declaration(_Model):
    """One child of a types file. A Quantized is an alias."""

    kind: Literal["constant", "alias", "enum", "flags", "struct"]
    origin: Origin
    source: Path
    description: str
    type: DataType
    value: Any = None
    fields: tuple[Field, ...] = ()
    """A struct's fields, or an enum's values."""


class Project(_Model):
    components: tuple[Component, ...]
    declarations: tuple[Declaration, ...]
    """Each comes after those that it uses."""
