"""A game that is really generated, and its values as that package's objects."""

from importlib import import_module, invalidate_caches

from autogen.compiler import generate
from autogen.runtime import INVALID_ENTITY_ID, Prefab
from tests.breaking.games import write


class Build:
    """`folder`'s parent must be on the import path."""

    def __init__(self, game, folder):
        self.game, self.folder = game, folder
        write(game, folder)
        outcome = generate([folder / "definitions"], folder / "generated")
        assert outcome.ok, [found[4:7] for found in outcome.diagnostics]
        invalidate_caches()
        self._module = import_module(f"{folder.name}.generated.game")
        self.inputs = {}
        """The values that an owner sends, by the input's id."""
        self.processed = {}
        """The latest input that the authority ran, by entity and component id."""
        for component in game.components:
            if component.inputs:
                self._add_input_hooks(component)
        everything = Prefab("Everything", *map(self.find, game.components))
        self.prefabs = [*self._module.PREFABS, everything]

    def find(self, named):
        return getattr(self._module, named.name)

    def _add_input_hooks(self, component):
        def create_input(controller, dt):
            cls = getattr(self._module, f"{component.name}Input")
            return cls(**self.arguments(component.inputs, self.inputs))

        def process_input(controller, input, dt):
            if controller.is_authority:
                self.processed[controller.entity.id, component.id] = input

        cls = self.find(component).definition.controller_class
        cls.create_input, cls.process_input = create_input, process_input

    def arguments(self, fields, values):
        return {python_name(f): self.native(f.type, values[f.id]) for f in fields}

    def native(self, kind, value):
        """Return one of the test's values as this package's."""
        family, content = value
        match family:
            case "bool":
                return bool(content)
            case "bytes":
                return content.encode()
            case "enum":
                return self.find(kind)(_ids(kind).index(content))
            case "flags":
                return self.find(kind)(sum(1 << _ids(kind).index(i) for i in content))
            case "struct":
                return self.find(kind)(**self.arguments(kind.parts, content))
            case "pair":
                return tuple(map(self.native, kind.parts, content))
            case "array" | "vector":
                return [self.native(kind.element, each) for each in content]
        return content

    def neutral(self, kind, native):
        """Return one of this package's values as the test's."""
        if kind.family in ("enum", "flags", "struct"):
            assert type(native) is self.find(kind)
        match kind.family:
            case "real":
                content = round(native, 6)
            case "point":
                content = [round(part, 6) for part in native]
            case "bytes":
                content = native.decode()
            case "enum":
                content = _ids(kind)[native]
            case "flags":
                content = {id for n, id in enumerate(_ids(kind)) if native >> n & 1}
            case "struct":
                content = self.read(native, kind.parts)
            case "pair":
                content = list(map(self.neutral, kind.parts, native))
            case "array" | "vector":
                content = [self.neutral(kind.element, each) for each in native]
            case _:
                content = native
        return kind.family, content

    def read(self, holder, fields):
        """Return the values of some of an object's attributes, by id."""
        return {
            each.id: self.neutral(each.type, getattr(holder, python_name(each)))
            for each in fields
        }

    def write(self, holder, fields, values):
        for name, value in self.arguments(fields, values).items():
            setattr(holder, name, value)


def python_name(member):
    return member.name.lower()


def with_ids(value, ids):
    """Return a value with each entity id replaced, as loading does."""
    family, content = value
    if family == "id":
        return family, ids.get(content, INVALID_ENTITY_ID)
    if family == "struct":
        return family, {id: with_ids(each, ids) for id, each in content.items()}
    if family in ("pair", "array", "vector"):
        return family, [with_ids(each, ids) for each in content]
    return value


def _ids(declared):
    return [part.id for part in declared.parts]
