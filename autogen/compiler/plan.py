"""What templates are given: finished text, so that they only loop and substitute."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from autogen.compiler import layout
from autogen.compiler.layout import Brackets, Code, call, prefixed, string, subscript
from autogen.compiler.model import Field
from autogen.compiler.spelling import Spelling


class Statement(NamedTuple):
    code: str
    docstring: str = ""


class Method(NamedTuple):
    signature: str
    docstring: str
    body: str
    decorator: str


class Class(NamedTuple):
    header: str
    docstring: str
    groups: Sequence[Sequence[Statement]]
    """Attributes, with a blank line between groups."""
    methods: Sequence[Method]


class Module(NamedTuple):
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
    header = layout.lay_out(call(f"class {name}", base), 0, ":")
    docstring = layout.docstring([description], 1)
    return Class(header, docstring, [group for group in groups if group], methods)


def make_attribute(
    name: str, annotation: Code, value: Brackets | None = None, description: str = ""
) -> Statement:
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
    signature = Brackets(f"def {name}(", parameters, f") -> {returns}:")
    return Method(
        layout.lay_out(signature, 1),
        layout.docstring(paragraphs, 2),
        layout.lay_out(body, 2),
        decorator,
    )


def declaration(
    function: str, field: Field, spelling: Spelling, *arguments: Code, **options: object
) -> Brackets:
    """Return the call that declares a typed member to the runtime."""
    head = [f'"{field.python_name}"', spelling.wire_type(field.type), *arguments]
    if field.init != field.type.wire.default:
        head.append(prefixed("init=", spelling.value(field.type, field.init)))
    options["expose_to_script"] = field.expose_to_script
    options["description"] = field.description
    return call(function, *head, *keywords(**options))


def keywords(**options: object) -> list[Code]:
    """Return keyword arguments, less those that the runtime assumes."""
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
    name: str, description: str, fields: Sequence[Field], spelling: Spelling
) -> Class:
    declared = [declaration("rt.Field", field, spelling) for field in fields]
    names = [field.python_name for field in fields]
    kept = [f"{f.python_name}: {spelling.write_type(f.type)} = rt.KEEP" for f in fields]
    setup = [
        Statement("__slots__ = ()"),
        Statement(layout.lay_out(Brackets("_fields_ = (", declared), 1)),
    ]
    accessors = [
        make_attribute(
            field.python_name,
            subscript("rt.ReadOnly", spelling.read_type(field.type)),
            call("rt.field", str(index)),
            field.description,
        )
        for index, field in enumerate(fields)
    ]
    methods = [
        make_method(
            "__init__",
            ["self", *map(spelling.parameter, fields)],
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
