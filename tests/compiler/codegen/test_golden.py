"""The cases in ../golden, whose README tells how to add and update them."""

import importlib
import sys

import black
import pytest

from autogen.compiler.codegen import templates
from autogen.compiler.types import names
from autogen.runtime import Prefab
from autogen.testing import Session
from tests.compiler.golden.cases import CASES, GOLDEN, checked_in, model, rendered


@pytest.fixture
def load(monkeypatch):
    """Import a module of the cases, and forget them all afterwards."""
    monkeypatch.syspath_prepend(GOLDEN)
    yield importlib.import_module
    for name in [name for name in sys.modules if name.partition(".")[0] in CASES]:
        del sys.modules[name]


@pytest.mark.parametrize("case", CASES)
def test_the_output_is_as_expected(case):
    assert rendered(case) == checked_in(case), "if it is right, run `make generate`"


@pytest.mark.parametrize("case", CASES)
def test_black_is_needed_only_for_overlong_lines_and_scaffolds(case, monkeypatch):
    formatted, changed = templates.formatted, []

    def spy(source, *arguments, **options):
        result = formatted(source, *arguments, **options)
        changed.append(result != source)
        return result

    monkeypatch.setattr(templates, "formatted", spy)
    files = rendered(case)

    assert changed == {"overlong_lines": [True], "scaffolds": [True] * 2}.get(case, [])
    for text in files.values():
        assert black.format_str(text, mode=black.Mode()) == text


@pytest.mark.parametrize("case", CASES)
def test_every_name_imports_and_every_component_reaches_a_client(case, load):
    exported = {}
    for path in (GOLDEN / case).glob("expected/*/__init__.py"):
        package = load(f"{case}.expected.{path.parent.name}")
        exported[path.parent.name] = {n: getattr(package, n) for n in package.__all__}
    assert exported
    components = {
        each.name: exported[names.package_name(each.namespace)][
            each.classes.generated_component
        ]
        for each in model(case).components
    }
    stock = load("autogen.components.transform").NetworkTransformComponent
    for name, cls in components.items():
        required = [
            components.get(relation.name, stock)
            for relation in cls.definition.relations
            if relation.constraint.value == "Required"
        ]
        with Session([Prefab(name, cls, *required)]) as session:
            client = session.connect()
            entity = session.server.spawn(name, owner=client.id)
            session.step(5)
            assert isinstance(client.entities[entity.id].get(cls), cls)


def test_members_named_like_the_templates_own_names_keep_their_values(load):
    game = load("colliding_members.expected.game")
    with Session([Prefab("p", game.Names.configure(final=4, self=5))]) as session:
        client, entity = session.connect(), session.server.spawn("p")
        writer = entity.get(game.Names).controller
        writer.property, writer.value, writer.slot = 1, 2, 3
        session.step(5)
        seen = client.entities[entity.id].get(game.Names)
        values = seen.property, seen.value, seen.slot, seen.final, seen.self
        assert values == (1, 2, 3, 4, 5)


def test_the_sample_game_plays(load):
    load("sample_game.play").play()
