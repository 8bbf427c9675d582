"""The attributes `FormerName` and `IsSaved`."""

import importlib

import pytest

from autogen.compiler.checking.analysis import analyse
from autogen.compiler.checking.runtime_definition import definition_of
from tests.compiler.golden.cases import GOLDEN, model
from tests.compiler.support import example

ROLES = 'ReplicateFrom="Authority" ReplicateTo="Client"'
CALL = 'InvokeFrom="Server" HandleOn="Authority"'
DOOR = '<Component Name="Door" Namespace="Game">{}</Component>'
TYPES = '<Types Namespace="Game">{}</Types>'
PLACES = [
    ("{}", '<Component Namespace="Game" {}/>\n\n'),
    (DOOR, f'<NetworkProperty Type="int" {ROLES} {{}}/>'),
    (DOOR, '<ArchetypeProperty Type="int" {}/>'),
    (DOOR, '<NetworkInput Type="int" {}/>'),
    (DOOR, f"<RemoteProcedure {CALL} {{}}/>"),
    (
        DOOR.format(f'<RemoteProcedure Name="Call" {CALL}>{{}}</RemoteProcedure>'),
        '<Param Type="int" {}/>',
    ),
    (TYPES.format('<Struct Name="S">{}</Struct>'), '<Field Type="int" {}/>'),
    (TYPES.format('<Enum Name="E">{}</Enum>'), "<Value {}/>"),
    (TYPES.format('<Flags Name="F">{}</Flags>'), "<Value {}/>"),
]


def findings(place, *attributes, target="python"):
    parent, child = place
    text = parent.format("".join(map(child.format, attributes))).strip()
    return analyse(example(text), target).diagnostics


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("first", "second", "rules"),
    [
        ("Old Older Old", "", []),
        ("B", "A", ["duplicate-name"] * 2),
        ("Old", "Older Old", ["duplicate-name"]),
        ("A", "", ["invalid-name"]),
        ("Old,Older", "", ["invalid-name"]),
        ("_1", "", ["invalid-name"]),
        ("Game::", "", ["invalid-name"]),
    ],
)
def test_former_names_are_checked(place, first, second, rules):
    both = f'Name="A" FormerName="{first}"', f'Name="B" FormerName="{second}"'
    assert [found.rule for found in findings(place, *both)] == rules


def test_names_are_compared_as_the_runtime_spells_them():
    [own] = findings(PLACES[1], 'Name="HitPoints" FormerName="hit_points"')
    assert "still called hit_points" in own.message
    [own] = findings(PLACES[0], 'Name="A" FormerName="Game::A"')
    assert "still called Game::A" in own.message
    assert findings(PLACES[0], 'Name="A" FormerName="Other::A"') == []
    [qualified] = findings(PLACES[1], 'Name="A" FormerName="Game::B"')
    assert "only a component" in qualified.suggestion


@pytest.mark.parametrize(
    ("place", "name"),
    [*((place, "FormerName") for place in PLACES), (PLACES[1], "IsSaved")],
)
def test_they_are_errors_for_o3de(place, name):
    every = findings(place, f'Name="A" {name}="false"', target="o3de")
    [found] = [each for each in every if each.rule != "missing-attribute"]
    assert (found.rule, found.severity) == ("unknown-attribute", "error")
    assert f"{name} is for Python only" in found.message


@pytest.mark.parametrize("generated", [True, False])
def test_the_runtime_gets_its_own_spelling_of_each(generated, monkeypatch):
    monkeypatch.syspath_prepend(GOLDEN)
    if generated:
        health = importlib.import_module("former_names.expected.game").Health.definition
    else:
        health = definition_of(model("former_names").components[0])
    hit_points, last_hit = health.properties
    team, buffs = last_hit.type.cls._fields_

    assert health.former_names == ("Game::Life", "Prototype::Life")
    assert health.archetypes[0].former_names == ("max_hp",)
    assert (hit_points.former_names, hit_points.saved) == (("hp", "type_"), True)
    assert (last_hit.former_names, last_hit.saved) == ((), False)
    assert health.input.cls._fields_[0].former_names == ("parry",)
    assert health.rpcs[0].former_names == ("cure",)
    assert health.rpcs[0].params[0].former_names == ("to_",)
    assert team.former_names == ("side",)
    assert type(team.init).__former_names__ == {"DARK_BLUE": ["BLUE", "NAVY_BLUE"]}
    assert type(buffs.init).__former_names__ == {"HASTE": ["SPEED"]}
    assert [value.name for value in type(team.init)] == ["RED", "DARK_BLUE"]
