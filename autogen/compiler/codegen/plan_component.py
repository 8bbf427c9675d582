"""Plans one component's module: its classes, and what they import."""

from collections.abc import Iterator, Mapping

from autogen.compiler.checking.model import (
    Archetype,
    Component,
    Identity,
    Property,
    Relation,
    Rpc,
)
from autogen.compiler.codegen import layout
from autogen.compiler.codegen.imports import Imports
from autogen.compiler.codegen.layout import Brackets, Code, call, subscript, tuple_of
from autogen.compiler.codegen.plan import (
    Class,
    Method,
    Module,
    Statement,
    make_attribute,
    make_class,
    make_method,
    struct_plan,
)
from autogen.compiler.codegen.plan_definition import definition_plan
from autogen.compiler.codegen.plan_hooks import handler, input_methods, predictor
from autogen.compiler.codegen.plan_types import TYPES_MODULE, stock_module
from autogen.compiler.codegen.python_types import PythonTypes
from autogen.compiler.parsing.stock import public_module
from autogen.compiler.types import names
from autogen.compiler.types.datatypes import Origin
from autogen.runtime.schema.members import Constraint
from autogen.runtime.schema.roles import Role

_HANDLED = {
    Role.AUTHORITY: "on the authority",
    Role.AUTONOMOUS: "on the owning player's machine",
    Role.CLIENT: "on every client that has the entity",
}


def component_plan(component: Component, types: Mapping[Origin, str]) -> Module:
    """Plan a component's module. `types` gives declared types' names in `_types.py`."""
    return _Planner(component, types).module()


def names_in_classes(component: Component) -> Iterator[str]:
    """Yield each name that a component's classes may use. Imports must avoid them."""
    yield from component.classes
    typed = *component.archetypes, *component.properties, *component.inputs
    others: list[Rpc | Relation] = [*component.rpcs, *component.relations]
    for name in [m.name for m in typed] + [m.name for m in others]:
        stem = names.snake_case(name)
        yield from (stem, f"{stem}_", f"handle_{stem}", f"predict_{stem}")
        yield from (f"{stem}_changed", f"{stem}_resized", f"{stem}_received")
    for relation in component.relations:
        yield names.related_controller(relation.name)


def _accessor(kind: str, name: str) -> Brackets:
    return call(f"_DEFINITION.{kind}", f'"{name}"')


class _Planner:
    def __init__(self, component: Component, types: Mapping[Origin, str]) -> None:
        self.component = component
        self.classes = component.classes
        self.types = types
        self.imports = Imports(names_in_classes(component))
        self.imports.add_runtime()
        self.python_types = PythonTypes(self._declared)

    def module(self) -> Module:
        """Plan the whole module. Imports are read last, since planning adds to them."""
        component, python_types, inputs = self.component, self.python_types, []
        if fields := component.inputs:
            summary = f"One tick of a player's input to {component.name}."
            inputs.append(
                struct_plan(self.classes.input, summary, fields, python_types)
            )
        shared = [list(self._relations()), list(self._archetypes())]
        classes = [self._component_class(shared), self._controller_class(shared)]
        definition = definition_plan(component, python_types)
        return Module(
            source=layout.comment(component.source.name),
            docstring=layout.docstring([f"{component.qualified_name}."], 0),
            absolute_imports=self.imports.absolute(),
            relative_imports=self.imports.relative(),
            type_imports=self.imports.for_types(),
            data_classes=inputs,
            statements=[definition],
            classes=classes,
        )

    def _declared(self, origin: Origin) -> str:
        if origin.stock:
            return self.imports.add(stock_module(origin.namespace), origin.name)
        return self.imports.add(f"..{TYPES_MODULE}", self.types[origin])

    def _class_of(self, other: Identity, *, controller: bool) -> str:
        """Return the class that an entity will really have, derived or generated."""
        classes = other.classes
        if controller:
            derived, name = classes.controller, classes.generated_controller
        else:
            derived, name = classes.component, classes.generated_component
        own = other.qualified_name == self.component.qualified_name
        if other.override_module and name != derived:
            module = other.override_module
            if other.stock:
                module = public_module(module)
            return self.imports.add(module, derived, for_types=True, reserved=own)
        if own:
            return name
        if other.stock:
            module = stock_module(other.namespace)
        elif other.namespace == self.component.namespace:
            module = f".{names.module_name(other.name)}"
        else:
            module = f"..{names.package_name(other.namespace)}"
        return self.imports.add(module, name, for_types=True)

    def _component_class(self, shared: list[list[Statement]]) -> Class:
        component = self.component
        readers = [self._reader(member) for member in component.properties]
        methods = [self._configure()]
        for rpc in component.rpcs:
            if rpc.invoke_from is Role.SERVER:
                name = names.on_component(rpc.name, rpc.public)
                methods.append(self._sender(rpc, name))
            elif rpc.handle_on is Role.CLIENT:
                methods.append(self._handler(rpc))
        controller = self._class_of(component, controller=True)
        groups = [
            _setup("controller", controller),
            *shared,
            readers,
            list(self._signals(on_controller=False)),
        ]
        return make_class(
            self.classes.generated_component,
            "rt.Component",
            component.description or f"What every peer has of {component.name}.",
            groups,
            methods,
        )

    def _controller_class(self, shared: list[list[Statement]]) -> Class:
        component = self.component
        methods = input_methods(self.classes.input) if component.inputs else []
        for rpc in component.rpcs:
            methods.append(self._sender(rpc, rpc.python_name))
            if rpc.handle_on is not Role.CLIENT:
                methods.append(self._handler(rpc))
            if rpc.invoke_from is Role.AUTONOMOUS:
                methods.append(predictor(rpc, self.python_types))
        groups = [
            _setup("component", self._class_of(component, controller=False)),
            *shared,
            [self._writer(member) for member in component.properties],
            list(self._signals(on_controller=True)),
        ]
        return make_class(
            self.classes.generated_controller,
            "rt.Controller",
            f"What the authority and the owner have of {component.name}.",
            groups,
            methods,
        )

    def _relations(self) -> Iterator[Statement]:
        every_name = [relation.name for relation in self.component.relations]
        for relation in self.component.relations:
            if relation.constraint is Constraint.INCOMPATIBLE:
                continue
            key = relation.name
            if every_name.count(key) > 1:
                key = f"{relation.namespace}::{key}"
            yield make_attribute(
                names.escaped(relation.name),
                self._related_type(relation, controller=False),
                _accessor("related", key),
                relation.description,
            )
            if relation.has_controller:
                yield make_attribute(
                    names.related_controller(relation.name),
                    self._related_type(relation, controller=True),
                    _accessor("related_controller", key),
                )

    def _related_type(self, relation: Relation, *, controller: bool) -> Code:
        if relation.target is None:
            return subscript("rt.ReadOnly", "rt.Any")
        name = self._class_of(relation.target, controller=controller)
        required = relation.constraint is Constraint.REQUIRED
        return subscript("rt.ReadOnly", name if required else f"{name} | None")

    def _archetypes(self) -> Iterator[Statement]:
        for archetype in self.component.archetypes:
            yield make_attribute(
                archetype.python_name,
                subscript("rt.ReadOnly", self.python_types.read_type(archetype.type)),
                _accessor("archetype", archetype.python_name),
                archetype.description,
            )

    def _reader(self, member: Property) -> Statement:
        read = self.python_types.read_type(member.type)
        if member.container:
            [element] = member.type.parts
            read = subscript("rt.Sequence", self.python_types.read_type(element))
        return make_attribute(
            names.on_component(member.name, member.public),
            subscript("rt.ReadOnly", read),
            _accessor("reader", member.python_name),
            member.description,
        )

    def _writer(self, member: Property) -> Statement:
        python_types = self.python_types
        read = python_types.read_type(member.type)
        if member.container:
            view = "rt.VectorView" if member.type.kind == "vector" else "rt.ArrayView"
            [element] = member.type.parts
            read = subscript(
                view, python_types.read_type(element), python_types.write_type(element)
            )
        return make_attribute(
            member.python_name,
            subscript("rt.Writable", read, python_types.write_type(member.type)),
            _accessor("writer", member.python_name),
            member.description,
        )

    def _signals(self, *, on_controller: bool) -> Iterator[Statement]:
        def signal(member: Property | Rpc, kind: str, *arguments: Code) -> Statement:
            """Plan the attribute of one event."""
            public = member.public or on_controller
            return make_attribute(
                names.on_component(member.name, public, f"_{kind}"),
                subscript("rt.Signal", *arguments or ["()"]),
                _accessor(kind, member.python_name),
            )

        read_type = self.python_types.read_type
        for member in self.component.properties:
            if member.events and member.container:
                yield signal(member, "changed", "int", read_type(member.type.parts[0]))
                if member.type.kind == "vector":
                    yield signal(member, "resized", "int")
            elif member.events:
                yield signal(member, "changed", read_type(member.type))
        for rpc in self.component.rpcs:
            if rpc.events:
                yield signal(rpc, "received", *[read_type(p.type) for p in rpc.params])

    def _configure(self) -> Method:
        members: list[Archetype | Property] = [
            *self.component.archetypes,
            *self.component.properties,
        ]
        settings = [member for member in members if member.expose_to_editor]
        base = self.classes.generated_controller
        controller = f"controller: type[{base}] | None = None"
        passed = [f"{member.python_name}={member.python_name}" for member in settings]
        return make_method(
            "configure",
            ["cls", "*", *map(self.python_types.parameter, settings), controller],
            "rt.Configured",
            ["Return this component with settings of its own, for a prefab."],
            call("return cls._configure_", "controller", *passed),
            "@classmethod",
        )

    def _sender(self, rpc: Rpc, name: str) -> Method:
        parameters = ["self", *map(self.python_types.parameter, rpc.params)]
        arguments: list[Code] = [
            f'"{rpc.python_name}"',
            tuple_of(p.python_name for p in rpc.params),
        ]
        if rpc.handle_on is Role.CLIENT:
            parameters += ["*", "to: rt.Recipients = None"]
            arguments.append("to")
        summary = f"Call handle_{names.snake_case(rpc.name)} {_HANDLED[rpc.handle_on]}."
        described = [
            f"{p.python_name}: {p.description}" for p in rpc.params if p.description
        ]
        paragraphs = [rpc.description or summary, *described]
        return make_method(
            name, parameters, "None", paragraphs, call("self._call_", *arguments)
        )

    def _handler(self, rpc: Rpc) -> Method:
        docstring = f"Override to handle {rpc.python_name} {_HANDLED[rpc.handle_on]}."
        return handler(rpc, self.python_types, docstring)


def _setup(partner: str, partner_class: str) -> list[Statement]:
    return [
        Statement("__slots__ = ()"),
        Statement("definition = _DEFINITION"),
        make_attribute(partner, subscript("rt.ReadOnly", partner_class)),
    ]
