"""Writes types and values as Python text."""

from collections.abc import Callable
from typing import Any

from autogen.compiler.codegen.layout import (
    Code,
    bytes_literal,
    call,
    prefixed,
    string,
    subscript,
    tuple_of,
)
from autogen.compiler.types.datatypes import DataType, Origin, float_literal
from autogen.compiler.types.model import Field
from autogen.runtime.values import INVALID_ENTITY_ID
from autogen.runtime.wire import SequenceOf

_BUILTIN_CLASSES = {
    "bool": "bool",
    "integer": "int",
    "bitset": "int",
    "real": "float",
    "text": "str",
    "bytes": "bytes",
}
_WIRE_TYPES = {"enum": "rt.EnumOf", "flags": "rt.FlagsOf", "struct": "rt.StructOf"}
_SHORT_DEFAULT = 32


class PythonTypes:
    """Writes annotations, wire types and literals for one module.

    `declared` and `runtime` return what that module calls a declared class and one of
    the runtime's classes. They may add an import to it.
    """

    def __init__(
        self,
        declared: Callable[[Origin], str],
        runtime: Callable[[str], str] = "rt.{}".format,
    ) -> None:
        self._declared = declared
        self._runtime = runtime

    def read_type(self, datatype: DataType) -> Code:
        """Return the annotation of a value that the runtime gives."""
        if datatype.kind in _BUILTIN_CLASSES:
            return _BUILTIN_CLASSES[datatype.kind]
        if datatype.origin:
            return self._declared(datatype.origin)
        if datatype.kind == "tuple":
            return subscript("tuple", *map(self.read_type, datatype.parts))
        if datatype.parts:
            return subscript("tuple", self.read_type(datatype.parts[0]), "...")
        return self._runtime(type(datatype.wire.default).__name__)

    def write_type(self, datatype: DataType) -> Code:
        """Return the annotation of a value that the runtime takes."""
        if datatype.kind == "coordinates":
            return subscript("rt.Iterable", "float")
        if datatype.kind == "tuple":
            return subscript("tuple", *map(self.write_type, datatype.parts))
        if datatype.kind in ("array", "vector"):
            return subscript("rt.Iterable", self.write_type(datatype.parts[0]))
        return self.read_type(datatype)

    def wire_type(self, datatype: DataType) -> Code:
        """Return the expression that builds the runtime's wire type."""
        if datatype.code:
            return datatype.code
        if datatype.origin:
            return call(_WIRE_TYPES[datatype.kind], self._declared(datatype.origin))
        parts = [self.wire_type(part) for part in datatype.parts]
        if isinstance(datatype.wire, SequenceOf):
            function = "rt.VectorOf" if datatype.kind == "vector" else "rt.ArrayOf"
            return call(function, *parts, str(datatype.wire.count))
        return call("rt.TupleOf", *parts)

    def value(self, datatype: DataType, value: Any) -> Code:
        """Return an expression for a value of `datatype`."""
        match datatype.kind:
            case "real":
                return float_literal(value)
            case "integer" if value == INVALID_ENTITY_ID == datatype.wire.default:
                return "rt.INVALID_ENTITY_ID"
            case "text":
                return string(value)
            case "bytes":
                return bytes_literal(value)
            case "coordinates":
                return _coordinates(value)
            case "transform":
                parts = (
                    _coordinates(value[0]),
                    _coordinates(value[1]),
                    float_literal(value[2]),
                )
                return call("rt.Transform", *parts)
            case "enum" | "flags":
                name = str(self.read_type(datatype))
                if value.name in type(value).__members__:
                    return f"{name}.{value.name}"
                return call(name, str(int(value)))
            case "struct":
                return self._struct(datatype, value)
            case "tuple":
                return tuple_of(map(self.value, datatype.parts, value))
            case "array" if len(value) > 1 and len(set(value)) == 1:
                return f"({self.value(datatype.parts[0], value[0])},) * {len(value)}"
            case "array" | "vector":
                return tuple_of(self.value(datatype.parts[0], item) for item in value)
        return repr(value)

    def parameter(self, field: Field) -> Code:
        """Return `name: type = default`, with the default spelt out if it is short."""
        annotated = prefixed(f"{field.python_name}: ", self.write_type(field.type))
        if not field.has_default:
            return annotated
        return f"{annotated} = {self._default(field)}"

    def _default(self, field: Field) -> str:
        kind = field.type.kind
        if kind == "coordinates":
            text = str(tuple_of(map(float_literal, field.init)))
        elif kind in _BUILTIN_CLASSES or kind == "enum":
            text = str(self.value(field.type, field.init))
        else:
            return "rt.DEFAULT"
        return text if len(text) <= _SHORT_DEFAULT and text.isascii() else "rt.DEFAULT"

    def _struct(self, datatype: DataType, value: Any) -> Code:
        triples = zip(value._fields_, datatype.parts, value._values_, strict=True)
        arguments = [
            prefixed(f"{field.name}=", self.value(part, item))
            for field, part, item in triples
            if item != field.init
        ]
        return call(str(self.read_type(datatype)), *arguments)


def _coordinates(value: Any) -> Code:
    return call(f"rt.{type(value).__name__}", *map(float_literal, value))
