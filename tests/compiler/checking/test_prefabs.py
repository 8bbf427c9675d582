"""What `autogen check` finds in prefab files, and the model that they give."""

from pathlib import Path

import pytest

from autogen.compiler.checking.analysis import analyse
from autogen.compiler.checking.runtime_definition import definition_of
from autogen.components.mounting import MountableComponent
from tests.compiler.golden.cases import model
from tests.compiler.support import example

FILE = Path("/project/Game.AutoPrefabs.xml")
ROLES = 'ReplicateFrom="Authority" ReplicateTo="Client"'
DEFINITIONS = f"""<Types Namespace="Game">
<Enum Name="Team"><Value Name="Red"/><Value Name="Blue"/></Enum>
<Struct Name="Pad"><Field Type="int" Name="A" Init="1"/><Field Type="int" Name="B" Init="2"/></Struct>
<Struct Name="Suit"><Field Type="Pad" Name="Pad"/><Field Type="Team" Name="Team"/></Struct>
<Constant Name="Few" Type="uint8" Value="3"/></Types>

<Component Name="Health" Namespace="Game">
<ArchetypeProperty Type="uint8" Name="Lives"/>
<ArchetypeProperty Type="string" Name="Label"/>
<ArchetypeProperty Type="Suit" Name="Suit" Init="{{{{5, 6}}, Blue}}"/>
<ArchetypeProperty Type="int" Name="Pair" Container="Array" Count="2"/>
<ArchetypeProperty Type="Pad" Name="Pads" Container="Vector" Count="2"/>
<ArchetypeProperty Type="int" Name="Fixed" ExposeToEditor="false"/>
<NetworkProperty Type="int" Name="Points" {ROLES}/></Component>

<Component Name="Ghost" Namespace="Game">
<ComponentRelation Constraint="Required" Name="Glow" Include="glow.py"/>
<ComponentRelation Constraint="Incompatible" Name="Shadow" Include="shadow.py"/></Component>"""


def prefabs(body, namespace="Game"):
    return f'<Prefabs Namespace="{namespace}">\n{body}\n</Prefabs>'


def checked(body, *more, **options):
    sources = example("\n\n".join([DEFINITIONS, *more]))
    return analyse({**sources, FILE: prefabs(body)}, **options)


def prefab(body="", more="", name="A"):
    return f'<Prefab Name="{name}" {more}>{body}</Prefab>'


def health(body, **options):
    return prefab(f'<Use Component="Health">{body}</Use>', **options)


def local(body):
    return prefab(f'<Local Class="a.B">{body}</Local>')


def use(*components):
    return "".join(f'<Use Component="{each}"/>' for each in components)


def value(name, text):
    return f'<Set Name="{name}" Value="{text}"/>'


def inside(name, body):
    return f'<Set Name="{name}">{body}</Set>'


ABSTRACT = 'IsAbstract="true"'
CLASHING = use("LatticeDeformationComponent", "HistoryDeformationComponent")
HEIR = prefab(more='Extends="A"', name="B")
MISTAKES = {
    "unknown-component": [
        (prefab(use("Helth")), "did you mean Health?"),
        (prefab(use("NetworkTransform")), "did you mean NetworkTransformComponent?"),
        (prefab(use("Other::Health")), "did you mean Game::Health?"),
        (prefab(use("ShallowWaterComponent", "RiderComponent")), "<Local Class="),
    ],
    "unknown-setting": [
        (health(value("Live", 1)), "did you mean Lives?"),
        (health(value("Fixed", 1)), 'ExposeToEditor="true"'),
        (health(value("Points", 1)), 'ExposeToEditor="true"'),
        (health(inside("Suit", value("Teem", "Red"))), "did you mean Team?"),
    ],
    "invalid-init": [
        (health(value("Lives", 256)), "fits uint8"),
        (health(value("Lives", "'a'")), "a whole number"),
        (health(value("Pair", "true")), "a whole number"),
        (health(value("Pair", "{1, 2, 3}")), "at most 2"),
        (health(value("Label", "two words")), "Value=\"'text'\""),
        (health(inside("Suit", value("Team", "Blu"))), "did you mean Blue?"),
        (health(inside("Pads", "<Item/>" * 3)), "at most 2"),
        (health(inside("Pair", '<Item Value="1"/>')), "got 1"),
        (health('<Set Name="Pads" Value="{}"><Item/></Set>'), "twice"),
        (prefab(more='Priority="0"'), "above 0"),
        (prefab(more='PredictWithin="-1"'), "above 0"),
        (local(value("image", "a.png")), "in quotes"),
        (local(value("size", "1e999")), "inf"),
        (local('<Set Name="a" Value="1" Import="a.b"/>'), "both"),
    ],
    "unknown-constant": [(local(value("image", "wall")), "in quotes")],
    "unknown-element": [
        (health(inside("Pads", value("A", 1))), "in an <Item>"),
        (health(inside("Suit", "<Item/>")), "in a <Set>"),
        (health(inside("Lives", "<Item/>")), "in a Value"),
        (prefab(value("Lives", 1)), "move it into"),
    ],
    "unknown-attribute": [
        (health('<Set Name="Lives" Import="a.b"/>'), "<Local>"),
        (health('<Set Name="Lives" Vaule="1"/>'), "did you mean Value?"),
    ],
    "missing-attribute": [
        (health('<Set Name="Lives"/>'), "has no Value"),
        (health(value("Lives", "")), "is empty"),
        (prefab("<Use/>"), "has no Component"),
    ],
    "duplicate-name": [
        (prefab() * 2, "already defined"),
        (prefab(use("Health", "Game::Health")), "already in this prefab"),
        (prefab('<Local Class="a.B"/>' * 2), "already in this prefab"),
        (health(value("Lives", 1) * 2), "already set"),
        ("".join(prefab(more='FormerName="Z"', name=n) for n in "AB"), "former name"),
    ],
    "name-collision": [
        (prefab(name="BigBus") + prefab(name="big_bus"), "BIG_BUS"),
        (prefab(name="Few"), "FEW"),
        (prefab(name="Prefabs"), "the list of the namespace's prefabs"),
        (local(value("Size", 1) + value("size", 1)), "a second time"),
    ],
    "invalid-name": [
        (prefab(name="TypeChecking"), "reserved"),
        (prefab(more='FormerName="A"'), "still called A"),
        (prefab('<Local Class="Sprite"/>'), "the module and the name"),
        (prefab('<Local Class="a/b.py:C"/>'), "did you mean a.b.C?"),
        (prefab('<Use Component="Health" Controller="a.b; c.d"/>'), "import path"),
        (local(value("class", 1)), "keyword argument"),
    ],
    "unknown-prefab": [
        (prefab(name="Rider") + prefab(use("Ghost"), 'Extends="Ridr"'), "mean Rider?")
    ],
    "extends-cycle": [
        (prefab(more='Extends="B"') + HEIR, "A -> B -> A"),
        (prefab(use("Ghost"), 'Extends="A"') + HEIR, "A -> A"),
    ],
    "unmet-relation": [
        (prefab(use("RiderComponent")) + HEIR, '"NetworkTransformComponent"/> to A'),
        (prefab(use("RiderComponent"), ABSTRACT) + HEIR, "/> to B"),
        (prefab(CLASHING, ABSTRACT) + HEIR, "incompatible"),
        (prefab(use("Ghost")), '<Local Class="module.Glow"/>'),
        (prefab(use("Ghost") + '<Local Class="a.Shadow"/>'), "incompatible"),
    ],
    "ineffective-attribute": [(prefab(more=f'{ABSTRACT} FormerName="Z"'), "abstract")],
}


@pytest.mark.parametrize(
    ("rule", "body", "words"),
    [(rule, *case) for rule, cases in MISTAKES.items() for case in cases],
)
def test_a_mistake_gives_one_finding_that_names_its_cause(rule, body, words):
    [found] = checked(body).diagnostics
    assert (found.rule, found.path, found.span.line) == (rule, FILE, 2)
    assert words in found.full_message


@pytest.mark.parametrize(
    ("base", "own", "expected"),
    [
        ("", value("Lives", "Few"), 3),
        ("", value("Pair", 7), (7, 7)),
        ("", value("Pair", "{7, 8}"), (7, 8)),
        ("", inside("Pair", '<Item/><Item Value="8"/>'), (0, 8)),
        ("", inside("Suit", inside("Pad", value("B", 9))), ((5, 9), 1)),
        (value("Suit", "{{3}}"), inside("Suit", value("Team", "Blue")), ((3, 2), 1)),
        (value("Suit", "{{3, 4}}"), value("Suit", "{}"), ((1, 2), 0)),
        (value("Pads", "{{7}, {8}}"), inside("Pads", "<Item/>"), ((1, 2),)),
        (value("Pads", "{{7}}"), value("Pads", "{}"), ()),
        (value("Lives", 4), value("Lives", 0), 0),
        (value("Lives", 4), "", 4),
    ],
)
def test_a_value_is_laid_over_the_inherited_one(base, own, expected):
    def plain(value):
        value = getattr(value, "_values_", value)
        return tuple(map(plain, value)) if isinstance(value, tuple) else value

    heir = health(own, more='Extends="A"', name="B")
    [built] = checked(heir + health(base, more=ABSTRACT)).project.prefabs
    [setting] = built.uses[0].settings
    assert plain(setting.value) == expected


def test_the_model_has_what_is_inherited_and_where_it_is_written():
    boss, player, bus = model("prefab_files").prefabs
    assert (boss.python_name, boss.always_relevant) == ("FINAL_BOSS", True)
    assert (boss.former_names, player.former_names) == ((), ("hero", "main-character"))
    transform, life, sprite = boss.uses
    assert (transform.component.stock, sprite.component) == (True, None)
    assert [each.place.span.line for each in (boss, transform, life)] == [13, 3, 14]
    lines = {each.python_name: each.place.span.line for each in life.settings}
    assert lines == {"max_health": 5, "armour": 15, "team": 16}
    files = [each.place.path.name.partition(".")[0] for each in bus.uses]
    assert files == ["Game", "Game", "Game", "Traffic"]
    assert (
        definition_of(bus.uses[3].component).hash == MountableComponent.definition.hash
    )


def test_relevance_and_priority_are_inherited_until_they_are_given():
    body = prefab(more='AlwaysRelevant="true" Priority="Few"') + HEIR
    body += prefab(more='Extends="B" AlwaysRelevant="false" Priority="1"', name="C")
    found = [(p.always_relevant, p.priority) for p in checked(body).project.prefabs]
    assert found == [(True, 3), (True, 3), (False, 1)]


def test_the_distance_to_predict_within_is_inherited():
    body = prefab(more='PredictWithin="Few"') + HEIR + prefab(name="C")
    assert [p.predict_within for p in checked(body).project.prefabs] == [3, 3, None]


def test_names_across_namespaces():
    bases = [prefabs(prefab(more=ABSTRACT), space) for space in ("Cars", "Boats")]
    [found] = checked(HEIR, *bases).diagnostics
    assert (found.rule, found.suggestion) == (
        "ambiguous-name",
        "write Boats::A or Cars::A",
    )
    assert checked(prefab(more='Extends="Cars::A"'), *bases).diagnostics == []
    [found] = checked(prefab(), prefabs(prefab(), "Cars")).diagnostics
    assert found.rule == "duplicate-name"


def test_the_name_of_the_list_is_taken_only_beside_a_prefab():
    constant = (
        '<Types Namespace="{}"><Constant Name="Prefabs" Type="int" Value="1"/></Types>'
    )
    assert checked(prefab(name="Health"), constant.format("Other")).diagnostics == []
    assert checked(prefab(more=ABSTRACT), constant.format("Game")).diagnostics == []
    [found] = checked(prefab(), constant.format("Game")).diagnostics
    assert (found.rule, found.path.name) == ("name-collision", "F3.AutoTypes.xml")


def test_a_syntax_error_elsewhere_leaves_nested_values_as_they_are():
    nested = health(inside("Suit", inside("Pad", value("A", 1))))
    [found] = checked(nested + prefab(more="Priority=2", name="B")).diagnostics
    assert found.rule == "xml-syntax"


def test_a_comment_silences_a_warning():
    body = prefab(more='AlwaysRelevant=""')
    assert [found.rule for found in checked(body).diagnostics] == ["empty-boolean"]
    assert checked(f"<!-- autogen: ignore[empty-boolean] -->{body}").diagnostics == []


def test_a_file_is_one_error_for_o3de():
    [found] = analyse({FILE: prefabs(prefab(use("Any")))}, "o3de").diagnostics
    assert (found.rule, found.span.line) == ("unknown-element", 1)


def test_long_chains_and_deep_values_do_not_exhaust_the_stack():
    chain = [prefab(more=f'Extends="P{n + 1}"', name=f"P{n}") for n in range(1500)]
    first = checked("".join(chain) + health("", name="P1500")).project.prefabs[0]
    assert first.uses[0].component.name == "Health"
    deep = health('<Set Name="Suit">' * 2000 + "</Set>" * 2000)
    assert "limit-exceeded" in [found.rule for found in checked(deep).diagnostics]
