import re

import pytest

from autogen.compiler.checking.analysis import analyse
from autogen.compiler.rules import RULES
from tests.compiler.support import FILE, SETTING, VECTOR, example, findings

PROPERTY = '<NetworkProperty Type="bool" Name="A" ReplicateFrom="Authority" {}/>'


@pytest.mark.parametrize(
    ("body", "rule", "at"),
    [
        (PROPERTY.format('\n\tReplicateTo="Clint"\n'), "invalid-value", "ReplicateTo"),
        (
            PROPERTY.format('ReplicateTo="Client" IsPublic="yes"'),
            "invalid-value",
            "IsP",
        ),
        (
            PROPERTY.format('ReplicateTo="Client" Container="Aray"'),
            "invalid-value",
            "Cont",
        ),
        (
            PROPERTY.format('ReplicateTo="Authority"'),
            "invalid-role-pair",
            "ReplicateTo",
        ),
        (PROPERTY.format('ReplicateTu="Client"'), "unknown-attribute", "ReplicateTu"),
        (
            '<ComponentRelation Constraint="Requird" Name="X"/>',
            "invalid-value",
            "Constr",
        ),
        ('<NetworkInput Type="bool"/>', "missing-attribute", "NetworkInput"),
        (
            '<NetworkInput Type="bool" Name="A">\n<Include File="a.h"/>',
            "xml-syntax",
            "Net",
        ),
        ('<NetworkInput Type="bool Name="A"/>', "xml-syntax", "Type"),
        ('<NetworkInput Type="bool" Name="A"', "xml-syntax", "NetworkInput"),
        (SETTING.format("float", "true"), "invalid-init", "Init"),
        (SETTING.format("float", "1e99"), "invalid-init", "Init"),
        (SETTING.format("int", "1.5"), "invalid-init", "Init"),
        (SETTING.format("Vector3", "Vector3(1, 2)"), "invalid-init", "Init"),
        (SETTING.format("Vector3", "Vector2(1, 2)"), "invalid-init", "Init"),
        (SETTING.format("int", "print(1).x"), "invalid-init", "Init"),
        (SETTING.format("vector&lt;int>", "vector&lt;int>(4)"), "invalid-init", "Init"),
        ('<Include File="Game.AutoType.xml"/>', "missing-include", "File"),
        (VECTOR.format('Init="5"'), "ineffective-attribute", "Init"),
        (SETTING.format("int", "{" * 999), "limit-exceeded", "Init"),
    ],
)
def test_one_mistake_is_one_finding_at_its_attribute(body, rule, at):
    [found] = findings(body)
    before = body[: body.index(at)].split("\n")
    assert found.rule == rule
    assert found.span[:2] == (len(before) + 1, len(before[-1]) + 1)


def test_independent_problems_are_reported_together_and_nothing_is_written(project):
    project.component(
        "Door",
        '<NetworkInput Type="bool" Name="In" Inti="true"/>\n'
        '<NetworkProperty Type="bool" Name="A" ReplicateFrom="Client" ReplicateTo="Server"/>\n'
        '<ArchetypeProperty Type="bool" Name="B" Container="Array"/>\n'
        '<ArchetypeProperty Type="vector<flaot>" Name="C"/>',
    )
    assert [(d.span.line, d.rule) for d in project.generate().diagnostics] == [
        (2, "unknown-attribute"),
        (3, "invalid-value"),
        (4, "missing-count"),
        (5, "unknown-type"),
        (5, "xml-syntax"),
    ]
    assert not project.output.exists()


def test_a_collision_names_both_lines_and_counts_derived_names():
    [found] = findings(
        '<RemoteProcedure Name="Hit" InvokeFrom="Authority" HandleOn="Client"/>\n'
        '<ArchetypeProperty Type="int" Name="HandleHit"/>'
    )
    assert found.rule == "name-collision"
    assert re.findall(r"xml:(\d)", found.message) == ["3", "2"]


def test_a_required_cycle_is_listed():
    [found] = analyse(example(RULES["required-cycle"].wrong)).diagnostics
    assert "Door -> Lock -> Door" in found.message


@pytest.mark.parametrize(
    ("include", "rules"), [("game/door.py", ["ineffective-attribute"]), ("Door.h", [])]
)
def test_an_override_module_without_a_flag_is_a_warning(include, rules):
    text = f'<Component Name="Door" Namespace="Game" OverrideInclude="{include}"/>'
    assert [found.rule for found in analyse({FILE: text}).diagnostics] == rules
