"""docs/patching.md, docs/saves.md and docs/reflection.md."""

import pytest

from autogen.runtime import Prefab, Role, Server, Vector3
from tests.docs.pages import runs
from tests.game.builds import build, enum, field, net_input, param, prop, rpc, struct


@runs("docs/patching.md", code="PATCHED = Prefab")
def test_an_old_client_takes_the_servers_balance(names, capsys, code):
    code.execute(names)
    assert capsys.readouterr().out == "250.0\n"


@runs("docs/saves.md", code="write_save(")
def test_a_world_is_saved_to_a_file_and_loaded(folder, names, capsys, code):
    assert code.execute(names)["dropped"] == ()
    assert capsys.readouterr().out == "42.5\n"


@runs("docs/saves.md", code="def on_load")
def test_a_bomb_keeps_the_time_that_it_had_left(names, code):
    game = build(Bomb=prop("ExplodesAt", "double", Init=5))
    code.execute(names := names | {"BombControllerBase": game.BombController})
    server = Server(
        [Prefab("bomb", game.Bomb.configure(controller=names["BombController"]))]
    )
    data = server.save([server.spawn("bomb")])
    server.update(2)
    [id] = server.load(data).ids.values()
    assert server.entities[id].get(game.Bomb).explodes_at == pytest.approx(7)


@runs("docs/saves.md", code="converters=")
def test_a_converter_rounds_old_gold(code):
    old, new = build(Chest=prop("Gold", Init=6.8)), build(Chest=prop("Gold", "int32"))
    first, server = (Server([Prefab("chest", game.Chest)]) for game in (old, new))
    code.execute({"server": server, "data": first.save([first.spawn("chest")])})
    assert next(server.each(new.Chest)).gold == 7


@runs("docs/reflection.md", code="def inspect")
def test_an_inspector_and_a_console(names, capsys, code):
    code.execute(names)
    lines = capsys.readouterr().out.splitlines()
    assert (
        f"NetworkTransformComponent.translation: vector3 = {Vector3(1.0, 2.0, 3.0)}"
        in lines
    )
    assert any(line.startswith("HealthComponent.hit_points: float") for line in lines)


def test_each_kind_has_the_attributes_that_the_page_lists():
    game = build(
        enum("Team", "Red") + struct("Item", field("Label", "string<9>")),
        Box=prop("Items", "Item", Container="Vector", Count=3)
        + prop("Pair", "AZStd::pair<int8, AzNetworking::FixedSizeBitset<11>>")
        + net_input("Aim", "AzNetworking::QuantizedValues<2, 1, -1, 1>")
        + rpc("Join", param("Team", "Team")),
    )
    definition = game.Box.definition
    items, pair = (each.type for each in definition.properties)
    assert (items.kind, items.limit, items.element.cls) == ("vector", 3, game.Item)
    [label] = items.element.fields
    assert (label.name, label.type.kind, label.type.limit) == ("label", "string", 9)
    assert [(p.kind, p.low, p.high, p.limit) for p in pair.parts] == [
        ("integer", -128, 127, None),
        ("bitset", None, None, 11),
    ]
    [aim], [join] = definition.inputs, definition.rpcs
    assert (aim.type.kind, aim.type.low, aim.type.high) == ("vector2", -1, 1)
    assert join.invoke_from is Role.AUTONOMOUS
    assert join.params[0].type.choices == {"RED": game.Team.RED}
