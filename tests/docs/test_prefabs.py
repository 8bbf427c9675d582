"""docs/prefabs.md."""

import sys
from importlib import import_module
from pathlib import Path

from autogen.components.deformation import ImpactAuthority, LatticeDeformationComponent
from autogen.components.mounting import MountableComponent
from autogen.testing import Session
from tests.docs.pages import find, runs
from tests.tooling.support import autogen

PAGE = "docs/prefabs.md"
FIRST = '<Prefab Name="Boss"'
TROLL = """
from arena.health import HealthComponentController
from autogen.runtime import LocalComponent
RARE_ITEMS = ["club"]
class Regenerating(HealthComponentController): ...
class Loot(LocalComponent):
    def __init__(self, coins, table): self.drop = coins, table
"""
SPRITES = """
from autogen.runtime import LocalComponent
class Sprite(LocalComponent):
    runs_on = "client"
    def __init__(self, image): self.image = image
"""


def generate(*blocks):
    health = find("docs/definitions.md", '<Component Name="HealthComponent"')
    health.save("definitions/HealthComponent.AutoComponent.xml")
    for block in blocks:
        block.save(f"definitions/Line{block.line}.AutoPrefabs.xml")
    autogen("check", "--strict")
    autogen("generate")
    autogen("scaffold")


@runs(PAGE, prefabs=FIRST, code="import BOSS")
def test_the_boss_has_its_own_health(folder, capsys, prefabs, code):
    generate(prefabs)
    assert code.execute({})["boss"].always_relevant
    assert capsys.readouterr().out == "900.0\n"


@runs(PAGE, prefabs='Namespace="Traffic"')
def test_the_bus_has_its_seats_and_the_profile_of_all_vehicles(folder, prefabs):
    generate(prefabs)
    traffic = import_module("generated.traffic")
    assert traffic.PREFABS == [traffic.BUS]
    with Session(traffic.PREFABS) as session:
        bus = session.server.spawn("Bus")
        body = bus.get(LatticeDeformationComponent)
        assert (body.max_depth, body.bounds_max) == (0.5, (5, 1.5, 3))
        assert body.authority is ImpactAuthority.OWNING_CLIENT
        driver, passenger = bus.get(MountableComponent).seats
        assert (driver.drives, driver.doors[0].position) == (True, (4, 2, 0))
        assert (passenger.drives, passenger.name) == (False, "passenger")


@runs(PAGE, base=FIRST, prefabs='<Prefab Name="Troll"')
def test_the_troll_has_its_hand_written_classes(folder, base, prefabs):
    generate(base, prefabs)
    Path("arena/troll.py").write_text(TROLL)
    arena, mine = import_module("generated.arena"), import_module("arena.troll")
    with Session(arena.PREFABS) as session:
        troll = session.server.spawn(arena.TROLL)
        health = troll.get(arena.HealthComponent)
        assert (type(health.controller), health.max_health) == (mine.Regenerating, 150)
        assert troll.get(mine.Loot).drop == (25, ["club"])


@runs(PAGE, prefabs=FIRST, code="CLIENT_PREFABS")
def test_only_the_client_imports_the_sprites(folder, prefabs, code):
    generate(prefabs)
    Path("arena/sprites.py").write_text(SPRITES)
    with Session(import_module("generated.arena").PREFABS) as session:
        boss = session.server.spawn("Boss")
        assert "arena.sprites" not in sys.modules
        names = code.execute({})
        client = session.connect(prefabs=names["CLIENT_PREFABS"])
        session.run(seconds=1)
        assert client.entities[boss.id].get(names["Sprite"]).image == "Boss.png"
