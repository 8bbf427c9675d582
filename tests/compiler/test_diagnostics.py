import random
import re
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from autogen.compiler.checking.analysis import analyse
from autogen.compiler.rules import RULES

FILE = Path("/project/A.AutoComponent.xml")
SETTING = '<ArchetypeProperty Type="{}" Name="A" Init="{}"/>'
VECTOR = '<ArchetypeProperty Type="int" Name="A" Container="Vector" Count="2" {}/>'
PROPERTY = '<NetworkProperty Type="bool" Name="A" ReplicateFrom="Authority" {}/>'


def findings(body, target="python"):
    text = f'<Component Name="Door" Namespace="Game">\n{body}\n</Component>'
    return analyse({FILE: text}, target).diagnostics


def example(text):
    kinds = [
        (part, "Types" if "<Types" in part else "Component")
        for part in text.split("\n\n")
    ]
    return {
        Path(f"/project/F{i}.Auto{kind}.xml"): part
        for i, (part, kind) in enumerate(kinds)
    }


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_reports_its_wrong_example_once_and_accepts_the_right_one(rule):
    [found] = analyse(example(rule.wrong)).diagnostics
    assert (found.rule, found.severity) == (rule.id, rule.severity)
    assert found.suggestion
    assert analyse(example(rule.right)).diagnostics == []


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


def test_applying_a_fix_resolves_its_finding():
    fixed = 0
    for rule in RULES.values():
        sources = example(rule.wrong)
        [found] = analyse(sources).diagnostics
        if found.fix:
            (line, start, _, end), replacement = found.fix
            lines = sources[found.path].split("\n")
            old = lines[line - 1]
            lines[line - 1] = old[: start - 1] + replacement + old[end - 1 :]
            sources[found.path] = "\n".join(lines)
            assert analyse(sources).diagnostics == [], rule.id
            fixed += 1
    assert fixed >= 10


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


def test_the_o3de_target_leaves_cpp_to_cpp_but_wants_its_attributes():
    member = '<ArchetypeProperty Type="{}" Name="${{Name}}" Init="{}" ExposeToEditor="1" Zz=""/>'
    found = findings(member.format("Mine", "a * b"), "o3de")
    assert sorted((d.rule, d.severity) for d in found) == [
        ("missing-attribute", "error"),
        ("missing-attribute", "error"),
        ("unknown-attribute", "warning"),
    ]
    found = findings(member.format("uint8_t", "300"), "o3de")
    assert "invalid-init" in [d.rule for d in found]


def gem_findings(body):
    return [d.rule for d in findings(body, "o3de") if d.rule != "missing-attribute"]


@pytest.mark.parametrize(
    ("kind", "init"),
    [
        ("char", "'a'"),
        ("AZ::Crc32", "'name'"),
        ("uint8_t", "static_cast<uint8_t>(-1)"),
        ("Multiplayer::NetEntityId", "Multiplayer::NetEntityId{ -1 }"),
        ("AZ::Vector3", "-AZ::Vector3::CreateAxisZ()"),
        ("AZ::Vector4", "AZ::Vector4(AZ::Vector3(1, 2, 3), 1)"),
        ("AZ::Transform", "AZ::Transform::CreateUniformScale(2.f)"),
        ("AZ::Color", "AZ::Color::CreateFromVector3(AZ::Vector3(1, 0, 0))"),
        ("AZ::Data::AssetId", "AZ::Data::AssetId(AZ::Uuid::CreateNull(), 0)"),
        ("AZStd::array<float, 3>", "{0}"),
        ("AZStd::vector<AZ::Vector3>", "AZStd::vector<AZ::Vector3>(4)"),
    ],
)
def test_a_gem_may_use_casts_and_overloads_that_python_cannot(kind, init):
    member = SETTING.format(escape(kind), escape(init))
    assert gem_findings(member) == []
    assert [found.rule for found in findings(member)] == ["invalid-init"]


@pytest.mark.parametrize(
    ("kind", "init"),
    [
        ("float", "'text'"),
        ("AZ::Vector3", "0.f"),
        ("AZ::Vector3", "AZ::Vector3(1, 2)"),
        ("AZ::Vector3", "AZ::Quaternion::CreateIdentity()"),
    ],
)
def test_a_gem_still_hears_of_a_plainly_wrong_init(kind, init):
    assert gem_findings(SETTING.format(kind, init)) == ["invalid-init"]


def test_a_gem_may_list_an_array_of_unknown_length():
    array = 'Container="Array" Count="Gem::Size" Init="{1, 2}"'
    assert gem_findings(f'<ArchetypeProperty Type="int" Name="A" {array}/>') == []


def test_in_a_gem_an_rpc_may_share_the_name_of_a_property():
    rpc = '<RemoteProcedure Name="A" InvokeFrom="Authority" HandleOn="Client"/>'
    setting = SETTING.format("int", "0")
    assert gem_findings(setting + rpc) == []
    assert gem_findings(rpc * 2) == gem_findings(setting * 2) == ["duplicate-name"]


def test_two_of_o3des_project_templates_may_hold_the_same_component():
    flags = 'OverrideComponent="0" OverrideController="0"'
    text = f'<Component Name="Door" Namespace="${{Name}}" {flags}/>'
    sources = {Path(f"/{folder}/{FILE.name}"): text for folder in "ab"}
    assert analyse(sources, "o3de").diagnostics == []


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (SETTING.format("list[int]", ""), "vector&lt;T&gt;"),
        (SETTING.format("int[4]", ""), 'Container="Array"'),
        (SETTING.format("int", "Team.Red"), "::"),
        (SETTING.format("int", "1_000"), "underscores"),
        (SETTING.format("float", "1,5"), "decimal point"),
        (SETTING.format("Vector3", "[1, 2, 3]"), "braces"),
        (SETTING.format("Vector3", "1, 2, 3"), "braces"),
        (SETTING.format("Vector3", "Vector3(x=1)"), "in order"),
        (VECTOR.format('Init="{1, 2}"'), "no Container"),
    ],
)
def test_a_habit_from_elsewhere_is_told_what_to_write(body, advice):
    [found] = findings(body)
    assert advice in found.suggestion


@pytest.mark.parametrize(
    ("include", "rules"), [("game/door.py", ["ineffective-attribute"]), ("Door.h", [])]
)
def test_an_override_module_without_a_flag_is_a_warning(include, rules):
    text = f'<Component Name="Door" Namespace="Game" OverrideInclude="{include}"/>'
    assert [found.rule for found in analyse({FILE: text}).diagnostics] == rules


@pytest.mark.parametrize("before", ["\n", "<!-- Licence -->\n"])
def test_a_late_declaration_is_refused_as_other_parsers_refuse_it(before):
    text = f'{before}<?xml version="1.0"?>\n<Component Name="A" Namespace="Game"/>'
    [found] = analyse({FILE: text}).diagnostics
    assert (found.rule, found.span[:2]) == ("xml-syntax", (2, 1))
    assert found.suggestion == "move it to the top"


def test_half_typed_text_gives_findings_and_never_an_exception():
    rng = random.Random(1)
    pieces = [*"<>/=\"' &:,{}_0\n\0", "", "<!--", "Name", "Type", "<?", "]]>"]
    for rule in RULES.values():
        for _ in range(40):
            sources = example(rule.right)
            path = rng.choice(list(sources))
            text, at = sources[path], rng.randrange(len(sources[path]))
            sources[path] = (
                text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 6, 999]) :]
            )
            analysis = analyse(sources)
            assert analysis.project or analysis.diagnostics
            assert all(found.suggestion for found in analysis.diagnostics)
