import json
from pathlib import Path

import pytest

from tests.tooling.support import LAMP, SETTINGS, add_component, append, autogen, edit

pytestmark = pytest.mark.usefixtures("project")
EMPTY = '<ArchetypeProperty Type="int" Name="{}"\n ExposeToEditor=""/>'
IGNORE = "<!-- autogen: ignore[empty-boolean] -->"


def findings(*arguments, exit_code=0, **options):
    result = autogen(
        "check", "--format=json", *arguments, exit_code=exit_code, **options
    )
    return [(f["line"], f["severity"], f["rule"]) for f in json.loads(result.stdout)]


def set_rule(rule, level):
    append(SETTINGS, f'rules.{rule} = "{level}"\n')


def test_a_warning_can_be_raised_or_ignored_even_after_a_cached_run():
    add_component("Horn", EMPTY.format("A"))
    assert "warning[empty-boolean]" in autogen("generate").stdout
    set_rule("empty-boolean", "error")
    assert findings(exit_code=1) == [(3, "error", "empty-boolean")]
    assert "error[empty-boolean]" in autogen("generate", exit_code=1).stdout
    edit(SETTINGS, '"error"', '"ignore"')
    assert findings("--strict") == []
    assert autogen("generate").stdout == ""


def test_an_error_is_ignored_only_if_the_generated_code_is_still_right():
    horn = add_component("Horn", '<NetworkInput Type="bool" Name="Blow" Zzz="1"/>')
    set_rule("unknown-attribute", "ignore")
    autogen("generate")
    assert "blow" in Path("generated/coast/_horn.py").read_text()
    edit(horn, "Type=", "Tpye=")
    assert "cannot be ignored" in autogen("generate", exit_code=1).stdout


def test_a_gem_may_ignore_any_rule():
    set_rule("missing-attribute", "ignore")
    assert findings("--target=o3de") == []
    edit(SETTINGS, 'rules.missing-attribute = "ignore"', 'target = "o3de"')
    assert (1, "error", "missing-attribute") in findings(exit_code=1)


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        (f"{IGNORE}\n{EMPTY.format('A')}\n{EMPTY.format('B')}", [6]),
        (f"{EMPTY.format('A')} {IGNORE}\n{EMPTY.format('B')}", [5]),
        (f"{EMPTY.format('A')}\n{IGNORE}\n{EMPTY.format('B')}", [3]),
        (f"<!-- autogen: ignore[xml-syntax] -->\n{EMPTY.format('A')}", [4]),
    ],
)
def test_a_comment_silences_one_rule_for_one_element(body, lines):
    add_component("Horn", body)
    set_rule("empty-boolean", "error")
    assert [line for line, *_ in findings(exit_code=1)] == lines


def test_a_comment_silences_no_error_and_must_name_a_rule():
    comments = "<!-- autogen: ignore -->\n<!-- autogen: ignore[unknown-type] why -->"
    add_component("Horn", f'{comments}\n<NetworkInput Type="flaot" Name="A"/>')
    assert findings(exit_code=1) == [
        (2, "warning", "invalid-ignore"),
        (4, "error", "unknown-type"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('rules.empty-bolean = "ignore"', "did you mean empty-boolean?"),
        ('rules.empty-boolean = "off"', 'set to "ignore" or "error"'),
        ('rules = ["empty-boolean"]', "must be a table"),
        ('ignore = ["empty-boolean"]', "[tool.autogen.rules]"),
        ('traget = "o3de"', "did you mean target?"),
        ('target = "c++"', '"python" or "o3de"'),
    ],
)
def test_a_bad_setting_says_what_would_work(line, message):
    append(SETTINGS, line)
    assert message in autogen("check", exit_code=2).stderr


def test_standard_input_stands_in_for_a_file_of_its_project(project, monkeypatch):
    good = LAMP.read_text()
    LAMP.write_text("broken on disk")
    add_component("Horn", "<Oops/>")
    monkeypatch.chdir(project.parent)
    name = f"--stdin-filename={project / LAMP}"
    assert findings(name, input=good) == []
    assert findings(
        name, "-", input=good.replace("::Steady", "::Stead"), exit_code=1
    ) == [(2, "error", "invalid-init")]
    new = f"--stdin-filename={project}/definitions/New.AutoComponent.xml"
    text = good.replace("LampComponent", "Buoy").encode("utf-16")
    assert findings(new, input=text) == []
    assert (
        "not a definition" in autogen("check", "--stdin-filename=a", exit_code=2).stderr
    )
