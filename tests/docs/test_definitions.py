"""docs/definitions.md, and what docs/generated-code.md says that it becomes."""

from importlib import import_module
from textwrap import indent

from autogen.runtime import Prefab
from autogen.testing import Session
from tests.docs.pages import runs
from tests.tooling.support import autogen

PAGE = "docs/definitions.md"


@runs(PAGE, component='<Component Name="HealthComponent"')
def test_the_component_takes_damage_in_its_override_module(folder, component):
    component.save("definitions/HealthComponent.AutoComponent.xml")
    autogen("check", "--strict")
    autogen("generate")
    autogen("scaffold")
    module = folder / "arena/health.py"
    handler = "def handle_apply_damage"
    head, _ = module.read_text().split(handler)
    body = "(self, sender, amount): self.hit_points = self.max_health - amount\n"
    module.write_text(head + handler + body)

    health = import_module("generated.arena").HealthComponent
    with Session([Prefab("player", health)]) as session:
        alice = session.connect()
        entity = session.server.spawn("player")
        entity.get(health).apply_damage(30)
        session.run(seconds=1)
        assert alice.entities[entity.id].get(health).hit_points == 70


@runs(PAGE, component='<Component Name="HealthComponent"', types="<Types")
@runs("docs/generated-code.md", code="from generated.arena import")
def test_a_namespace_exports_its_classes_and_types(
    folder, capsys, component, types, code
):
    component.save("definitions/HealthComponent.AutoComponent.xml")
    types.save("definitions/Arena.AutoTypes.xml")
    autogen("check", "--strict")
    autogen("generate")
    autogen("scaffold")
    names = code.execute({})
    assert capsys.readouterr().out == "150.0 BLUE\n"
    assert {team.name: team.value for team in names["Team"]} == {"RED": 0, "BLUE": 5}

    arena = import_module("generated.arena")
    assert names["HealthComponent"] is arena.HealthComponent
    assert arena.MAX_WEAPONS == 2
    assert arena.Buffs.HASTE | arena.Buffs.SHIELD == 3
    assert arena.Hit().replace(victims=[4]) == arena.Hit(point=(0, 0, 0), victims=[4])


@runs(PAGE, component='<Component Name="HealthComponent"')
@runs("docs/generated-code.md", setter="@hit_points.setter")
def test_the_setter_that_is_shown_is_the_one_that_is_generated(
    folder, component, setter
):
    component.save("definitions/HealthComponent.AutoComponent.xml")
    autogen("generate")
    module = folder / "generated/arena/_health_component.py"
    assert indent(setter.text, "    ") in module.read_text()
