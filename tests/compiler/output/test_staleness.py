"""Importing generated code says when its definitions have changed."""

import runpy
import shutil
import warnings

import pytest

ARMOR = '<ArchetypeProperty Type="float" Name="Armor"/>'


def warnings_on_import(output):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        runpy.run_path(str(output / "__init__.py"))
    return [str(each.message) for each in caught]


@pytest.mark.parametrize(
    ("change", "file"),
    [
        (lambda p: p.component("Door", ARMOR), "Door.AutoComponent.xml"),
        (lambda p: p.component("Gate"), "Gate.AutoComponent.xml"),
        (lambda p: p.component("Gate", namespace="Town"), "Gate.AutoComponent.xml"),
        (lambda p: p.types(""), "Game.AutoTypes.xml"),
        (lambda p: p.prefabs('<Prefab Name="Gate"/>'), "Game.AutoPrefabs.xml"),
        (lambda p: p.component("Door").unlink(), "Door.AutoComponent.xml"),
    ],
)
def test_a_forgotten_run_is_named_until_it_is_made(project, change, file):
    project.component("Door")
    project.component("Lamp")
    project.generate()
    assert warnings_on_import(project.output) == []
    change(project)
    assert warnings_on_import(project.output) == [
        f"the generated code is older than {file}: run `autogen generate`"
    ]
    project.generate()
    assert warnings_on_import(project.output) == []


def test_output_that_arrives_with_its_definitions_is_not_stale(project, tmp_path):
    project.component("Door")
    project.generate()
    cache = shutil.copytree(project.output / "__pycache__", tmp_path / "cache")
    project.component("Door", ARMOR)
    project.generate()
    shutil.copytree(cache, project.output / "__pycache__", dirs_exist_ok=True)
    assert warnings_on_import(project.output) == []


def test_a_package_without_its_definitions_is_not_stale(project):
    project.component("Door")
    project.generate()
    shutil.rmtree(project.definitions)
    assert warnings_on_import(project.output) == []


@pytest.mark.parametrize("damage", ["", "[]", "{}", '{"definitions": 1}'])
def test_a_damaged_record_is_ignored(project, damage):
    project.component("Door")
    project.generate()
    project.component("Door", ARMOR)
    (project.output / "__pycache__/autogen-sources.json").write_text(damage)
    assert warnings_on_import(project.output) == []


def test_code_from_a_later_release_says_to_upgrade():
    with pytest.raises(ImportError, match=r"interface v3.*upgrade autogen"):
        from autogen.runtime import v3  # noqa: F401
