import json
import os
import shutil
import subprocess
import sys

import pytest

from autogen.compiler import CannotRunError, generate
from autogen.compiler.output.writer import MANIFEST

INPUT = '<NetworkInput Type="float" Name="Push" Description="Tür"/>'
DOOR = "game/_door.py"


def test_a_change_is_seen_by_content_whatever_the_modification_time(project, tmp_path):
    path = project.component("Door", INPUT)
    project.generate()
    before = path.stat()
    project.component("Door", INPUT.replace("float", "int32"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.generate(write=False).changes
    project.generate()
    assert not project.generate(write=False).changes
    generate([project.definitions], tmp_path / "clean")
    assert project.files()[DOOR] == (tmp_path / "clean" / DOOR).read_bytes()


@pytest.mark.parametrize("damage", [os.remove, lambda path: path.write_text("x = 1")])
def test_damaged_output_is_restored(project, damage):
    project.component("Door")
    project.generate()
    good = project.files()
    damage(project.output / DOOR)
    assert len(project.generate().changes) == 1
    assert project.files() == good


def test_an_included_types_file_is_loaded_and_watched(project):
    types = project.folder / "Far.AutoTypes.xml"
    text = '<Types Namespace="Game"><Alias Name="Force" Type="float"/></Types>'
    types.write_text(text)
    include = '<Include File="../../Far.AutoTypes.xml"/><Include File="a.h"/>'
    project.component("Door", include + INPUT.replace("float", "Force"))
    assert project.generate().ok
    types.write_text(text.replace("float", "int32"))
    project.generate()
    assert b"rt.INT32" in project.files()[DOOR]


def test_only_our_own_files_are_removed_and_unchanged_ones_are_untouched(project):
    project.component("Door")
    old = project.component("Old", namespace="Gone")
    project.generate()
    (project.output / "mine.py").write_text("x = 1")
    shutil.copy(project.output / DOOR, project.output / "my_copy.py")
    os.utime(project.output / DOOR, (1, 1))
    old.unlink()
    broken = project.component("Broken", "<Oops/>")
    before = project.files()
    assert not project.generate().ok
    assert project.files() == before
    broken.unlink()
    project.generate()
    assert set(before) - set(project.files()) == {"gone/__init__.py", "gone/_old.py"}
    assert not (project.output / "gone").exists()
    assert (project.output / DOOR).stat().st_mtime == 1


def test_a_file_that_we_did_not_write_is_never_overwritten(project):
    project.component("Door")
    (project.output / "game").mkdir(parents=True)
    (project.output / DOOR).write_text("mine")
    with pytest.raises(CannotRunError, match="did not write"):
        project.generate()
    assert project.files() == {DOOR: b"mine"}


def test_a_manifest_from_the_future_is_refused(project):
    project.generate()
    (project.output / MANIFEST).write_text(json.dumps({"format": 2}))
    with pytest.raises(CannotRunError, match="upgrade"):
        project.generate()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_a_file_as_people_save_it_gives_the_same_output(project, encoding):
    path = project.component("Door", INPUT)
    project.generate()
    text = path.read_text("utf-8").replace('"float"', '" float "').replace(" N", "\tN")
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n<!-- é -->\n{text}'
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert project.generate(write=False)[-2:] == ([], [])


def test_output_is_the_same_from_any_directory_order_seed_and_locale(project):
    project.types('<Enum Name="E"><Value Name="A"/></Enum>')
    project.component("Door", INPUT)
    project.component("Bell", INPUT.replace("float", "E"), namespace="Other")
    project.generate()
    expected = project.files()
    moved = shutil.move(project.definitions, project.folder / "déjà vu")
    shutil.rmtree(project.output)
    paths = sorted(os.listdir(moved), reverse=True)
    command = [
        sys.executable,
        "-m",
        "autogen",
        "generate",
        *paths,
        "-o",
        project.output,
    ]
    environment = {
        **os.environ,
        "PYTHONHASHSEED": "7",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
    }
    subprocess.run(command, cwd=moved, env=environment, check=True)
    assert project.files() == expected


def test_libraries_are_imported_only_when_needed(project):
    project.component("Door", INPUT)
    script = (
        "import sys, autogen.cli, autogen.compiler as c; c.generate(['definitions'], 'out');"
        "print(*sorted({'black', 'jinja2', 'lxml', 'pydantic'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script]
    runs = [subprocess.check_output(command, cwd=project.folder).split() for _ in "12"]
    assert runs == [[b"jinja2", b"lxml", b"pydantic"], []]


def test_a_module_follows_changes_to_what_it_relates_to_and_uses(project):
    project.types('<Constant Name="Most" Type="int" Value="11"/>')
    project.component("Lock")
    project.component(
        "Door",
        '<ComponentRelation Constraint="Weak" Name="Lock"/>'
        '<ArchetypeProperty Type="int" Name="Size" Init="Most"/>',
    )
    project.generate()
    project.component("Lock", "", 'OverrideComponent="1" OverrideInclude="my.lock"')
    project.generate()
    assert b"from my.lock import Lock" in project.files()[DOOR]
    project.types('<Constant Name="Most" Type="int" Value="22"/>')
    project.generate()
    assert b"init=22" in project.files()[DOOR]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_linked_folder_is_searched_once_and_a_loop_is_not_followed(project):
    door = project.component("Door", INPUT)
    library = door.parent.rename(project.folder / "library")
    (project.definitions / "linked").symlink_to(library)
    (project.definitions / "twice").symlink_to(library)
    (library / "loop").symlink_to(project.folder)
    assert project.generate().sources == [project.definitions / "linked" / door.name]
    assert generate([project.definitions, library], project.output).ok
    assert DOOR in project.files()
