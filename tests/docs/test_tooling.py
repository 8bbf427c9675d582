"""The pre-commit blocks are run by tests/tooling/test_pre_commit.py."""

import json
import re
import tomllib
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
from lxml import etree

from tests.docs.pages import read, runs
from tests.docs.shell import shell
from tests.tooling.support import SETTINGS, add_component, append, autogen, edit

PAGE = "docs/tooling.md"


@pytest.fixture(autouse=True)
def new_project(folder):
    autogen("init")


def findings(exit_code=0):
    result = autogen("check", "--format=json", exit_code=exit_code)
    return {found["rule"]: found["severity"] for found in json.loads(result.stdout)}


@runs(PAGE, settings="[tool.hatch.build.hooks.autogen]")
def test_a_wheel_has_the_generated_code_and_ones_own(settings):
    *tables, packages = settings.text.split("\n\n")
    assert packages in SETTINGS.read_text()
    append(SETTINGS, "\n".join(tables))
    ours = tomllib.loads(read("pyproject.toml"))["project"]["name"]
    assert ours in tomllib.loads(settings.text)["build-system"]["requires"]

    shell("python -m pip wheel --no-deps --no-build-isolation --wheel-dir dist .")
    [wheel] = Path("dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        files = set(archive.namelist())
    assert {"game/boat.py", "generated/game/_boat_component.py"} <= files


@runs(PAGE, replacing="templates/module.py.jinja", adding="names.py.jinja")
def test_templates_extend_a_module_and_add_one(replacing, adding):
    for template in replacing, adding:
        template.save(re.match(r"{# (\S+) #}", template.text)[1])
    autogen("generate", "--templates", "templates")
    module = import_module("generated.game._boat_component")
    assert module.SOURCE == "BoatComponent.AutoComponent.xml"
    assert import_module("generated.game.names").COMPONENTS == ["BoatComponent"]
    shell("python -m black --check generated")

    autogen("generate")
    assert not Path("generated/game/names.py").exists()
    assert "SOURCE" not in Path(module.__file__).read_text()


@runs(PAGE, levels="[tool.autogen.rules]", element="autogen: ignore[")
def test_settings_choose_rules_and_a_comment_overrides_them(levels, element):
    comment, _ = element.text.splitlines()
    horn = add_component("Horn", element.text, folder="definitions/coast")
    assert findings() == {}
    edit(horn, comment, "")
    assert findings() == {
        "empty-boolean": "warning",
        "ineffective-attribute": "warning",
    }
    append(SETTINGS, levels.text)
    assert findings(exit_code=1) == {"ineffective-attribute": "error"}
    add_component("Horn", element.text, folder="definitions/coast")
    assert findings() == {}


@runs(PAGE, definition="noNamespaceSchemaLocation")
def test_a_file_can_name_the_installed_schema(definition):
    autogen("schema", "--install")
    door = Path("definitions/Door.AutoComponent.xml")
    definition.save(door)
    assert findings() == {}
    root = etree.parse(door).getroot()
    location = root.get(f"{{{root.nsmap['xsi']}}}noNamespaceSchemaLocation")
    etree.XMLSchema(file=door.parent / location).assertValid(root)
