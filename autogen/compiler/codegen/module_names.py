"""What one generated module calls each class, member and builtin."""

from collections.abc import Iterable, Iterator, Mapping

from autogen.compiler.checking.model import Component, Identity, Property, Relation, Rpc
from autogen.compiler.codegen.imports import Imports
from autogen.compiler.parsing import stock
from autogen.compiler.types import names
from autogen.compiler.types.datatypes import Origin
from autogen.runtime.schema.members import Constraint

TYPES_MODULE = "_types"
# The templates use these. A definition may too, so they are not reserved: an imported
# class that has one of them is given another name.
_USED_BY_TEMPLATES = ("found", "frozenset", "property", "self", "slot", "value")


def stock_module(namespace: str) -> str:
    """Return the import name of a stock namespace's package."""
    return f"{stock.PACKAGE}.{names.package_name(namespace)}"


class ModuleNames:
    """Gives a template its names, and imports each that comes from elsewhere.

    `own` holds the names that the module defines, its classes' members included.
    """

    def __init__(self, own: Iterable[str], local: Mapping[Origin, str]) -> None:
        self._own = set(own)
        self._local = local
        self.imports = Imports([*self._own, *_USED_BY_TEMPLATES])

    def builtin(self, name: str) -> str:
        """Return a builtin's name, or another for it if the module has taken that one."""
        return self.imports.add("builtins", name) if name in self._own else name

    def declared(self, origin: Origin) -> str:
        """Return the name of a type or a constant from a types file."""
        if origin in self._local:
            return self._local[origin]
        return self.imports.add(stock_module(origin.namespace), origin.name)


class ComponentNames(ModuleNames):
    """Names things in a component's module. `types` has the names in `_types.py`."""

    def __init__(self, component: Component, types: Mapping[Origin, str]) -> None:
        super().__init__(names_in_classes(component), {})
        self._component = component
        self._types = types
        self.imports.add("typing", "TYPE_CHECKING", reserved=True)

    def declared(self, origin: Origin) -> str:
        """Return the name of a type from a types file, and import it."""
        if origin.stock:
            return super().declared(origin)
        return self.imports.add(f"..{TYPES_MODULE}", self._types[origin])

    def generated(self, component: Component, name: str) -> str:
        """Return the name of one of the component's generated classes."""
        return name

    def member(
        self, member: Property | Rpc, on_controller: bool, suffix: str = ""
    ) -> str:
        """Return a property's or an RPC's name, or with `suffix` that of its event."""
        return names.on_component(member.name, member.public or on_controller, suffix)

    def related(self, relation: Relation, controller: bool) -> str:
        """Return the name of the property for a related component, or its controller."""
        name = relation.name
        return names.related_controller(name) if controller else names.escaped(name)

    def related_type(self, relation: Relation, controller: bool) -> str:
        """Return the annotation of a related component, or of its controller."""
        if relation.target is None:
            return "rt.Any"
        name = self.class_of(relation.target, controller)
        return name if relation.constraint is Constraint.REQUIRED else f"{name} | None"

    def class_of(self, other: Identity, controller: bool) -> str:
        """Return the class that an entity will really have, derived or generated."""
        classes = other.classes
        if controller:
            derived, name = classes.controller, classes.generated_controller
        else:
            derived, name = classes.component, classes.generated_component
        own = other.qualified_name == self._component.qualified_name
        if other.override_module and name != derived:
            module = other.override_module
            if other.stock:
                module = stock.public_module(module)
            return self.imports.add(module, derived, for_types=True, reserved=own)
        if own:
            return name
        if other.stock:
            module = stock_module(other.namespace)
        elif other.namespace == self._component.namespace:
            module = f".{names.module_name(other.name)}"
        else:
            module = f"..{names.package_name(other.namespace)}"
        return self.imports.add(module, name, for_types=True)


def names_in_classes(component: Component) -> Iterator[str]:
    """Yield each name that a component's classes may use. Imports must avoid them."""
    yield from component.classes
    for group in component.hooks:
        yield from names.HOOK_METHODS[group]
    typed = *component.archetypes, *component.properties, *component.inputs
    others: list[Rpc | Relation] = [*component.rpcs, *component.relations]
    for name in [m.name for m in typed] + [m.name for m in others]:
        stem = names.snake_case(name)
        yield from (stem, f"{stem}_", f"handle_{stem}", f"predict_{stem}")
        yield from (f"{stem}_changed", f"{stem}_resized", f"{stem}_received")
    for relation in component.relations:
        yield names.related_controller(relation.name)
