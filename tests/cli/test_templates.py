from pathlib import Path

import pytest

from tests.tooling.support import LAMP, TEMPLATE, autogen, edit

pytestmark = pytest.mark.usefixtures("project")
PAGE = Path("generated/coast/lamp_component.md")


def write(name, text):
    path = Path("mine", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_a_partial_makes_no_file_but_changing_it_makes_the_output_stale():
    write("_title.jinja", "One")
    write("all.txt.jinja", '{% include "_title.jinja" %}')
    autogen("generate", "--templates", "mine")
    assert not Path("generated/_title").exists()
    write("_title.jinja", "Two")
    autogen("generate", "--templates", "mine", "--check", exit_code=1)


@pytest.mark.parametrize("edited", [False, True])
def test_a_file_without_a_header_is_removed_only_if_it_is_as_we_wrote_it(edited):
    autogen("generate")
    assert "- `beam`: Beam, sent to Client" in PAGE.read_text()
    if edited:
        PAGE.write_text("My notes")
    TEMPLATE.unlink()
    autogen("generate")
    assert PAGE.exists() == edited


def test_scaffold_uses_the_projects_template():
    Path("templates/override.py.jinja").write_text("MINE=1")
    edit(LAMP, "Description=", 'OverrideComponent="1" OverrideInclude="a" Description=')
    autogen("scaffold")
    assert Path("a.py").read_text() == "MINE = 1\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt.jinja", "\n{{ nothing }}", "a.txt.jinja:2: UndefinedError"),
        ("a.txt.jinja", "\n\n{% for %}", "a.txt.jinja:3: TemplateSyntaxError"),
        ("module.py.jinja", '{% include "gone" %}', "module.py.jinja:1: TemplateNotF"),
        ("a.py.jinja", "def", "a.py.jinja gives invalid Python"),
        ("{compnent}.md.jinja", "", "the placeholders"),
        ("{namespace}/__init__.py.jinja", "", "a second time"),
    ],
)
def test_a_bad_template_is_named_and_nothing_is_written(name, text, message):
    write(name, text)
    assert message in autogen("generate", "--templates", "mine", exit_code=2).stderr
    assert not Path("generated").exists()
