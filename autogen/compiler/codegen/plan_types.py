"""Plans the module of declared types, and each namespace's package."""

from collections import Counter
from collections.abc import Mapping, Sequence

from autogen.compiler.checking.model import Project
from autogen.compiler.codegen import imports, layout
from autogen.compiler.codegen.plan import (
    Class,
    Module,
    Statement,
    make_class,
    struct_plan,
)
from autogen.compiler.codegen.python_types import PythonTypes
from autogen.compiler.parsing import stock
from autogen.compiler.types import names
from autogen.compiler.types.datatypes import Origin
from autogen.compiler.types.model import Declaration

TYPES_MODULE = "_types"


def stock_module(namespace: str) -> str:
    """Return the import name of a stock namespace's package."""
    return f"{stock.PACKAGE}.{names.package_name(namespace)}"


def names_in_types_module(declarations: Sequence[Declaration]) -> dict[Origin, str]:
    """Name each declaration in the module that all namespaces share."""
    uses = Counter(declaration.origin.name for declaration in declarations)
    scope = imports.Imports(_field_names(declarations))
    chosen = {}
    # Unique names are claimed first, so that a prefixed name never displaces one.
    for origin in sorted((d.origin for d in declarations), key=lambda o: uses[o.name]):
        name = origin.name
        if uses[name] > 1:
            name = origin.namespace.replace("::", "").lstrip("_") + name
        chosen[origin] = scope.claim(name)
    return chosen


def types_plan(
    declarations: Sequence[Declaration], local: Mapping[Origin, str]
) -> Module:
    """Plan `_types.py`. `local` gives each declaration's name in it."""
    scope = imports.Imports([*local.values(), *_field_names(declarations)])
    if not all(map(_is_plain_alias, declarations)):
        scope.add_runtime()

    def name_of(origin: Origin) -> str:
        """Return what this module calls a declaration, importing a stock one."""
        if origin in local:
            return local[origin]
        return scope.add(stock_module(origin.namespace), origin.name)

    python_types = PythonTypes(name_of)
    classes, statements = [], []
    for declared in declarations:
        name = local[declared.origin]
        if declared.kind == "struct":
            fields = declared.fields
            classes.append(
                struct_plan(name, declared.description, fields, python_types)
            )
        elif declared.kind in ("enum", "flags"):
            classes.append(_enum_plan(name, declared))
        else:
            if declared.kind == "alias":
                code = layout.prefixed(
                    f"{name} = ", python_types.read_type(declared.type)
                )
            else:
                value = python_types.value(declared.type, declared.value)
                code = layout.prefixed(f"{name}: rt.Final = ", value)
            docstring = layout.docstring([declared.description], 0)
            statements.append(Statement(layout.lay_out(code, 0), docstring))
    return Module(
        source=layout.comment(", ".join(sorted({d.source.name for d in declarations}))),
        docstring='"""Declared types and constants. Import them from their namespaces."""',
        absolute_imports=scope.absolute(),
        data_classes=classes,
        statements=statements,
    )


def namespace_plans(project: Project, local: Mapping[Origin, str]) -> dict[str, Module]:
    """Return the `__init__` of each namespace, by its package's name."""
    exports: dict[str, dict[tuple[str, str], str]] = {}
    for origin, name in local.items():
        imported = exports.setdefault(origin.namespace, {})
        imported[f"..{TYPES_MODULE}", name] = origin.name
    for component in project.components:
        classes = component.classes
        module = f".{names.module_name(component.name)}"
        defined = [classes.generated_component, classes.generated_controller]
        if component.inputs:
            defined.append(classes.input)
        for name in defined:
            exports.setdefault(component.namespace, {})[module, name] = name

    plans = {}
    for namespace, imported in exports.items():
        exported = sorted(imported.values(), key=imports.export_key)
        listed = "".join(f'{layout.INDENT}"{name}",\n' for name in exported)
        plans[names.package_name(namespace)] = Module(
            source="",
            docstring=layout.docstring([f"The namespace {namespace}."], 0),
            relative_imports=imports.statements(imported),
            statements=[Statement(f"__all__ = [\n{listed}]")],
        )
    return plans


def _is_plain_alias(declared: Declaration) -> bool:
    """Return whether a declaration can be written without importing the runtime."""
    annotation = PythonTypes(lambda _: "").read_type(declared.type)
    return declared.kind == "alias" and "rt." not in str(annotation)


def _field_names(declarations: Sequence[Declaration]) -> list[str]:
    structs = (declared for declared in declarations if declared.kind == "struct")
    return [field.python_name for struct in structs for field in struct.fields]


def _enum_plan(name: str, declared: Declaration) -> Class:
    members, seen = [], set()
    for value in declared.fields:
        # Linters flag a repeated number, so an alias names the first value instead.
        first = type(declared.type.wire.default)(value.init).name
        code = f"{value.python_name} = {first if value.init in seen else value.init}"
        members.append(Statement(code, layout.docstring([value.description], 1)))
        seen.add(value.init)
    base = "rt.IntFlag" if declared.kind == "flags" else "rt.IntEnum"
    return make_class(name, base, declared.description, [members])
