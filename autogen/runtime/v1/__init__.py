"""Version 1 of the interface between generated code and the runtime.

Generated code uses these names and no others, and every later runtime keeps them
working. Games import from `autogen.runtime` instead.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum, IntFlag
from typing import Any, Final

from ..facades.component import Component, Configured, Controller
from ..facades.containers import ArrayView, VectorView
from ..schema.descriptors import ReadOnly, Signal, Writable
from ..schema.members import Archetype, Constraint, Property, Relation, Rpc
from ..schema.roles import Role
from ..schema.structs import DEFAULT, KEEP, Field, Struct, StructOf, field
from ..simulation.state import Recipients
from ..staleness import warn_if_stale
from ..values import INVALID_ENTITY_ID, Quaternion, Transform, Vector2, Vector3, Vector4
from ..wire import (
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
    Quantized,
    QuantizedVector,
    Text,
    TupleOf,
    VectorOf,
)
from .definition import Definition

__all__ = [
    "BOOL",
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
    "Field",
    "Final",
    "FlagsOf",
    "IntEnum",
    "IntFlag",
    "Integer",
    "Iterable",
    "Property",
    "Quantized",
    "QuantizedVector",
    "Quaternion",
    "ReadOnly",
    "Recipients",
    "Relation",
    "Role",
    "Rpc",
    "Sequence",
    "Signal",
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
    "Writable",
    "field",
    "warn_if_stale",
]
