"""The records that templates receive, and helpers that make them.

A plan holds finished text, so that a template only loops and substitutes.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from autogen.compiler.codegen import layout
from autogen.compiler.codegen.layout import (
    Brackets,
    Code,
    call,
    prefixed,
    string,
    subscript,
)
from autogen.compiler.codegen.python_types import PythonTypes
from autogen.compiler.types.model import Field


class Statement(NamedTuple):
    """A statement or a class attribute, with the docstring that follows it."""

    code: str
    docstring: str = ""


class Method(NamedTuple):
    """The text of a method's parts. A part that it lacks is ""."""

    signature: str
    docstring: str
    body: str
    decorator: str


class Class(NamedTuple):
    """The text of a class's parts."""

    header: str
    docstring: str
    groups: Sequence[Sequence[Statement]]
    """Attributes, with a blank line between groups."""
    methods: Sequence[Method]


class Module(NamedTuple):
    """The text of a module's parts. Templates receive it as `module`."""

    source: str
    """The names of the files that it comes from."""
    docstring: str
    absolute_imports: Sequence[str] = ()
    relative_imports: Sequence[str] = ()
    type_imports: Sequence[Sequence[str]] = ()
    data_classes: Sequence[Class] = ()
    """Enums, structs and inputs, which the statements may use."""
    statements: Sequence[Statement] = ()
    classes: Sequence[Class] = ()


def make_class(
    name: str,
    base: str,
    description: str,
    groups: Iterable[Sequence[Statement]] = (),
    methods: Sequence[Method] = (),
) -> Class:
    """Plan a class with one base. Empty groups are left out."""
    header = layout.lay_out(call(f"class {name}", base), 0, ":")
    docstring = layout.docstring([description], 1)
    return Class(header, docstring, [group for group in groups if group], methods)


def make_attribute(
    name: str, annotation: Code, value: Brackets | None = None, description: str = ""
) -> Statement:
    """Plan `name: annotation = value` in a class."""
    docstring = layout.docstring([description], 1) if description else ""
    return Statement(layout.attribute(name, annotation, value), docstring)


def make_method(
    name: str,
    parameters: Iterable[Code],
    returns: str = "None",
    paragraphs: Iterable[str] = (),
    body: Code = "",
    decorator: str = "",
) -> Method:
    """Plan a method. `paragraphs` make its docstring."""
    signature = Brackets(f"def {name}(", parameters, f") -> {returns}:")
    return Method(
        layout.lay_out(signature, 1),
        layout.docstring(paragraphs, 2),
        layout.lay_out(body, 2),
        decorator,
    )


def declaration(
    function: str,
    field: Field,
    python_types: PythonTypes,
    *arguments: Code,
    **options: object,
) -> Brackets:
    """Return the call that declares a typed member to the runtime."""
    head = [f'"{field.python_name}"', python_types.wire_type(field.type), *arguments]
    if field.init != field.type.wire.default:
        head.append(prefixed("init=", python_types.value(field.type, field.init)))
    options["expose_to_script"] = field.expose_to_script
    options["description"] = field.description
    return call(function, *head, *keywords(**options))


def keywords(**options: object) -> list[Code]:
    """Return keyword arguments, leaving out those that equal the runtime's defaults."""
    arguments: list[Code] = []
    for name, value in options.items():
        if bool(value) == (name in ("public", "reliable")):
            continue
        if isinstance(value, list):
            arguments.append(Brackets(f"{name}=(", value))
        else:
            text = string(value) if isinstance(value, str) else value
            arguments.append(f"{name}={text}")
    return arguments


def struct_plan(
    name: str, description: str, fields: Sequence[Field], python_types: PythonTypes
) -> Class:
    """Plan the class of a struct, or of a component's input."""
    declared = [declaration("rt.Field", field, python_types) for field in fields]
    names = [field.python_name for field in fields]
    kept = [
        f"{f.python_name}: {python_types.write_type(f.type)} = rt.KEEP" for f in fields
    ]
    setup = [
        Statement("__slots__ = ()"),
        Statement(layout.lay_out(Brackets("_fields_ = (", declared), 1)),
    ]
    accessors = [
        make_attribute(
            field.python_name,
            subscript("rt.ReadOnly", python_types.read_type(field.type)),
            call("rt.field", str(index)),
            field.description,
        )
        for index, field in enumerate(fields)
    ]
    methods = [
        make_method(
            "__init__",
            ["self", *map(python_types.parameter, fields)],
            body=call("self._init_", *names),
        ),
        make_method(
            "replace",
            ["self", "*", *kept],
            name,
            ["Return a copy with some fields changed."],
            call("return self._replace_", *names),
        ),
    ]
    return make_class(name, "rt.Struct", description, [setup, accessors], methods)
