"""Version 2 of the interface between generated code and the runtime.

Generated code uses these names, and every later runtime keeps them working. Games import
from `autogen.runtime` instead. On a component or a controller it also uses:

- `_values_`, an indexable store, and `_base_`, the index of its first property there;
- `_part_.archetypes`, the prefab's settings, in the order of declaring;
- `_roles_` and `_entity_.roles`, as bits, and `_rewind_.tick`, which is None in the present;
- `begin_write` and `rewound_value` of `_entity_`;
- the `_sunder_` methods of the base classes.

It assumes nothing else about how values are kept or sent.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum, IntFlag
from typing import TYPE_CHECKING, Any

from .events import Event
from .facades.component import Component, Configured, Controller
from .facades.containers import ArrayView, ReadOnlyView, VectorView, assign
from .facades.maps import MapView, ReadOnlyMapView
from .lazy import BUNDLING, lazy_exports
from .prefabs.hook_mixins import PredictionHooks, ReplicationHooks, RewindHooks, stub
from .schema.definition import Definition
from .schema.members import Archetype, Constraint, Property, Relation, Rpc
from .schema.roles import AUTHORITY_BIT as AUTHORITY
from .schema.roles import AUTONOMOUS_BIT as AUTONOMOUS
from .schema.roles import SERVER_BIT as SERVER
from .schema.roles import Role
from .schema.structs import DEFAULT, KEEP, Field, Struct, StructOf, fields
from .simulation.replies import Reply
from .simulation.state import Recipients
from .staleness import warn_if_stale
from .values import INVALID_ENTITY_ID, Quaternion, Transform, Vector2, Vector3, Vector4
from .wire import (
    BOOL,
    BYTES,
    DOUBLE,
    ENTITY_ID,
    FLOAT,
    HALF,
    INT8,
    INT16,
    INT32,
    INT64,
    PACKED_QUATERNION,
    QUATERNION,
    STRING,
    TRANSFORM,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    UUID,
    VECTOR2,
    VECTOR3,
    VECTOR4,
    ArrayOf,
    Bitset,
    Bytes,
    EnumOf,
    FlagsOf,
    Integer,
    MapOf,
    OptionalOf,
    Quantized,
    QuantizedVector,
    Text,
    TupleOf,
    VectorOf,
)

if not TYPE_CHECKING:
    # A project's own template may add code that was written for version 1.
    __getattr__, _ = lazy_exports(
        __name__,
        {"autogen.runtime.v1": ["Final", "ReadOnly", "Signal", "Writable", "field"]},
    )

__all__ = [
    "AUTHORITY",
    "AUTONOMOUS",
    "BOOL",
    "BUNDLING",
    "BYTES",
    "DEFAULT",
    "DOUBLE",
    "ENTITY_ID",
    "FLOAT",
    "HALF",
    "INT8",
    "INT16",
    "INT32",
    "INT64",
    "INVALID_ENTITY_ID",
    "KEEP",
    "PACKED_QUATERNION",
    "QUATERNION",
    "SERVER",
    "STRING",
    "TRANSFORM",
    "UINT8",
    "UINT16",
    "UINT32",
    "UINT64",
    "UUID",
    "VECTOR2",
    "VECTOR3",
    "VECTOR4",
    "Any",
    "Archetype",
    "ArrayOf",
    "ArrayView",
    "Bitset",
    "Bytes",
    "Component",
    "Configured",
    "Constraint",
    "Controller",
    "Definition",
    "EnumOf",
    "Event",
    "Field",
    "FlagsOf",
    "IntEnum",
    "IntFlag",
    "Integer",
    "Iterable",
    "MapOf",
    "MapView",
    "Mapping",
    "OptionalOf",
    "PredictionHooks",
    "Property",
    "Quantized",
    "QuantizedVector",
    "Quaternion",
    "ReadOnlyMapView",
    "ReadOnlyView",
    "Recipients",
    "Relation",
    "ReplicationHooks",
    "Reply",
    "RewindHooks",
    "Role",
    "Rpc",
    "Sequence",
    "Struct",
    "StructOf",
    "Text",
    "Transform",
    "TupleOf",
    "Vector2",
    "Vector3",
    "Vector4",
    "VectorOf",
    "VectorView",
    "assign",
    "fields",
    "lazy_exports",
    "stub",
    "warn_if_stale",
]
