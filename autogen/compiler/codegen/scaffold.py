"""Renders the starter override modules that `autogen scaffold` writes."""

from collections.abc import Sequence

from autogen.compiler.checking.model import Component, Project
from autogen.compiler.codegen import layout
from autogen.compiler.codegen.imports import Imports
from autogen.compiler.codegen.plan import Class, Method, Module, make_class, make_method
from autogen.compiler.codegen.plan_component import names_in_classes
from autogen.compiler.codegen.plan_hooks import handler, input_methods
from autogen.compiler.codegen.python_types import PythonTypes
from autogen.compiler.codegen.templates import Templates
from autogen.compiler.parsing import stock
from autogen.compiler.types import names
from autogen.compiler.types.datatypes import Origin
from autogen.runtime.schema.roles import Role


def scaffold(project: Project, package: str, templates: Templates) -> dict[str, str]:
    """Return each override module's text by its dotted name. `package` is the output's."""
    modules: dict[str, list[Component]] = {}
    for component in project.components:
        if component.override_module:
            modules.setdefault(component.override_module, []).append(component)
    return {
        name: templates.python(
            "override.py.jinja", module=_OverridePlanner(group, package).module()
        )
        for name, group in sorted(modules.items())
    }


class _OverridePlanner:
    def __init__(self, components: Sequence[Component], package: str) -> None:
        self.components = components
        self.package = package
        self.imports = Imports(name for c in components for name in names_in_classes(c))
        self.python_types = PythonTypes(
            self._declared, lambda name: self.imports.add("autogen.runtime", name)
        )

    def module(self) -> Module:
        """Plan a module with a subclass for each class that is overridden."""
        classes = []
        for component in self.components:
            if component.override_component:
                classes.append(self._component(component))
            if component.override_controller:
                classes.append(self._controller(component))
        subject = ", ".join(component.name for component in self.components)
        return Module(
            source="",
            docstring=layout.docstring([f"The behaviour of {subject}."], 0),
            absolute_imports=self.imports.absolute(),
            classes=classes,
        )

    def _declared(self, origin: Origin) -> str:
        package = stock.PACKAGE if origin.stock else self.package
        module = f"{package}.{names.package_name(origin.namespace)}"
        return self.imports.add(module, origin.name)

    def _generated(self, component: Component, name: str) -> str:
        module = f"{self.package}.{names.package_name(component.namespace)}"
        return self.imports.add(module, name, reserved=True)

    def _handlers(self, component: Component, *roles: Role) -> list[Method]:
        return [
            handler(
                rpc, self.python_types, rpc.description or f"Handle {rpc.python_name}."
            )
            for rpc in component.rpcs
            if rpc.handle_on in roles
        ]

    def _component(self, component: Component) -> Class:
        classes = component.classes
        return make_class(
            classes.component,
            self._generated(component, classes.generated_component),
            "Exists on every peer that has the entity, and only reads.",
            methods=[_on_activate(), *self._handlers(component, Role.CLIENT)],
        )

    def _controller(self, component: Component) -> Class:
        classes = component.classes
        methods = [_on_activate()]
        if component.inputs:
            methods += input_methods(self._generated(component, classes.input))
        methods += self._handlers(component, Role.AUTHORITY, Role.AUTONOMOUS)
        return make_class(
            classes.controller,
            self._generated(component, classes.generated_controller),
            "Exists on the authority and on the owning player's machine, and writes.",
            methods=methods,
        )


def _on_activate() -> Method:
    docstring = "Set up. The entity has its initial values."
    return make_method(
        "on_activate", ["self", "migrating: bool"], paragraphs=[docstring]
    )
