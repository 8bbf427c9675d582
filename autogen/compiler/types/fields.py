"""Reads the attributes that typed members share: Type, Container, Count and Init."""

from collections.abc import Iterable
from typing import Any

from autogen.compiler.parsing.document import Node
from autogen.compiler.parsing.expressions import Call, ExpressionError, parse_value
from autogen.compiler.types.datatypes import DataType, sequence_of
from autogen.compiler.types.model import Field
from autogen.compiler.types.names import former_names, runtime_name
from autogen.compiler.types.scope import Scope
from autogen.runtime.schema import structs

_FILL_A_VECTOR = "remove the Init, or use the Type vector&lt;T&gt; with no Container"


def has_container(node: Node) -> bool:
    """Return whether a member is an Array or a Vector. An input never is."""
    return node.name != "NetworkInput" and node.get("Container") in ("Array", "Vector")


def read_field(node: Node, scope: Scope) -> dict[str, Any] | None:
    """Return the arguments of a `Field`, or None after reporting why not."""
    element = scope.read_attribute(node, "Type", scope.read_type)
    datatype = _with_container(node, element, scope)
    if element is None:
        return None
    attribute = "DefaultValue" if node.name == "Param" else "Init"
    init = datatype.wire.default if datatype else None
    if node.get(attribute):
        init = scope.read_attribute(
            node, attribute, lambda _: _init(node, attribute, element, datatype, scope)
        )
    if datatype is None or init is None:
        return None
    return {
        "name": node.get("Name"),
        "python_name": runtime_name(node, node.get("Name")),
        "former_names": former_names(node),
        "description": node.description,
        "type": datatype,
        "init": init,
        "has_default": node.name != "Param" or bool(node.get(attribute)),
        "expose_to_script": node.flag("ExposeToScript"),
    }


def struct_class(name: str, fields: Iterable[Field]) -> type[structs.Struct]:
    """Build a struct's class in memory, with the layout of the generated one."""
    body = {"__slots__": (), "_fields_": tuple(map(runtime_field, fields))}
    return type(name, (structs.Struct,), body)


def runtime_field(field: Field) -> structs.Field:
    """Return the runtime's description of a field."""
    return structs.Field(
        field.python_name,
        field.type.wire,
        init=field.init,
        former_names=field.former_names,
    )


def _with_container(
    node: Node, element: DataType | None, scope: Scope
) -> DataType | None:
    if not has_container(node):
        unused = node.get("Count") and node.name != "NetworkInput"
        if unused and "Container" not in node.rejected:
            node.report(
                "ineffective-attribute",
                "Count",
                "Count has no effect without a container",
                'add Container="Array" or Container="Vector", or remove it',
            )
        return element
    resizable = node.get("Container") == "Vector"
    if not node.get("Count"):
        if "Count" in node.attributes or node.lacks("Count"):
            what = "the most that it can hold" if resizable else "its length"
            message = f"{'a Vector' if resizable else 'an Array'} needs a Count"
            advice = f'add Count="...", {what}'
            node.report("missing-count", "Container", message, advice)
        return None

    def contain(text: str) -> DataType | None:
        """Return the container's type, given the text of its Count."""
        count = scope.read_count(text)
        return element and sequence_of(element, count, resizable=resizable)

    return scope.read_attribute(node, "Count", contain)


def _init(
    node: Node, attribute: str, element: DataType, whole: DataType | None, scope: Scope
) -> Any:
    text = node.get(attribute)
    try:
        value = scope.read_value(text, element)
    except ExpressionError as error:
        # The Init is not a value for one element. It may be a list of all elements.
        listed = parse_value(text) if has_container(node) and text[0] == "{" else None
        if not (isinstance(listed, Call) and len(listed.arguments) > 1):
            raise
        if node.get("Container") == "Vector":
            message = "a Vector starts empty, so its Init cannot list elements"
            raise ExpressionError(
                error.rule, message, _FILL_A_VECTOR, may_be_valid_cpp=True
            ) from None
        return whole and scope.value(listed, whole)
    if whole is None or whole is element:
        return value
    if whole.kind == "vector" and value != element.wire.default:
        message = "Init has no effect: a Vector starts empty"
        node.report("ineffective-attribute", attribute, message, _FILL_A_VECTOR)
    filled = (value,) * len(whole.wire.default)
    try:
        whole.wire.check_size(filled, "the filled array")
    except ValueError as error:
        raise ExpressionError("limit-exceeded", str(error), "lower the Count") from None
    return filled
