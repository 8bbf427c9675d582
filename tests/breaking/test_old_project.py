"""How `autogen breaking` finds and reads the old version."""

import json
import shutil
from pathlib import Path

import pytest

from tests.tooling.support import (
    LAMP,
    SETTINGS,
    TYPES,
    append,
    autogen,
    commit,
    edit,
    project,
    run,
)

__all__ = ["project"]
pytestmark = pytest.mark.usefixtures("project")


def add_a_value(types=TYPES):
    edit(types, "</Enum>", '<Value Name="Red"/></Enum>')


def broken_files(*arguments):
    result = autogen("breaking", "--format=json", *arguments, exit_code=1)
    found = json.loads(result.stdout)
    assert {each["rule"] for each in found} == {"breaks-client"}
    return [Path(each["path"]).name for each in found]


def failure(*arguments):
    result = autogen("breaking", *arguments, exit_code=2)
    assert result.stdout == ""
    return result.stderr


def test_a_revision_is_read_without_a_change_to_the_repository(project):
    commit(tag="v1")
    add_a_value()
    commit()
    append(LAMP, "<!-- Staged. -->")
    run("git", "add", "--all")
    append(LAMP, "<!-- Not staged. -->")

    def contents():
        return {p: p.read_bytes() for p in project.rglob("*") if p.is_file()}

    before = contents()
    assert autogen("breaking").stderr == "Compared with HEAD: no problems.\n"
    assert broken_files("--against", "v1") == [TYPES.name]
    assert broken_files("--against", "HEAD~1") == [TYPES.name]
    assert contents() == before


def test_a_project_in_a_subfolder_is_found_from_anywhere(project, monkeypatch):
    commit(project.parent)
    add_a_value()
    assert broken_files() == [TYPES.name]
    assert broken_files(str(LAMP)) == [TYPES.name]
    monkeypatch.chdir(project.parent)
    assert broken_files(f"{project.name}/definitions") == [TYPES.name]
    # As in a hook, where git says only where its own folder is.
    monkeypatch.setenv("GIT_DIR", str(project.parent / ".git"))
    monkeypatch.chdir(project / "definitions")
    assert broken_files() == [TYPES.name]


def test_the_old_version_has_its_own_settings_and_included_files(project):
    shared = project.parent / "shared" / TYPES.name
    shared.parent.mkdir()
    TYPES.rename(shared)
    include = f'<Include File="../shared/{TYPES.name}"/>'
    edit(LAMP, "</Component>", f"{include}Stray text</Component>")
    Path("definitions").rename("xml")
    settings = SETTINGS.read_text()
    append(SETTINGS, 'sources = ["xml"]\nrules = { unexpected-text = "ignore" }')
    commit(project.parent)

    SETTINGS.write_text(settings)
    Path("xml").rename("definitions")
    edit(LAMP, "Stray text", "")
    autogen("breaking")
    add_a_value(shared)
    assert broken_files() == [TYPES.name]


def test_links_lead_to_the_old_files():
    Path("definitions").rename("real")
    Path("definitions").symlink_to("real")
    TYPES.rename("types.txt")
    TYPES.symlink_to(Path("types.txt").absolute())
    commit()
    add_a_value()
    assert broken_files() == [TYPES.name]


def test_a_submodule_is_read_as_it_was():
    commit("definitions")
    commit()
    add_a_value()
    commit("definitions")
    assert broken_files() == [TYPES.name]


def test_a_source_outside_the_repository_is_read_as_it_is_today():
    Path("../shared").mkdir()
    TYPES.rename(f"../shared/{TYPES.name}")
    append(SETTINGS, 'sources = ["definitions", "../shared"]')
    commit()
    edit(LAMP, '"Client"', '"Server"')
    assert broken_files() == [LAMP.name]


def test_no_commit_and_a_revision_without_the_project_pass(project):
    note = "Compared nothing: HEAD has no definitions of this project.\n"
    run("git", "init", cwd=project.parent)
    assert autogen("breaking").stderr == note
    assert "neither a folder nor a git revision" in failure("--against", "v1")
    # A project above it is another one.
    for name in "definitions", SETTINGS:
        Path(name).rename(project.parent / name)
    commit(project.parent)
    shutil.copytree("../definitions", "definitions")
    shutil.copy(project.parent / SETTINGS, SETTINGS)
    add_a_value()
    result = autogen("breaking", "--format=json")
    assert (result.stdout, result.stderr) == ("[]\n", note)


def test_errors_in_the_old_version_are_named_as_git_names_files():
    edit(LAMP, '"Beam" Name', '"Bean" Name')
    commit(tag="v1")
    edit(LAMP, '"Bean"', '"Beam"')
    assert failure("--against=v1") == (
        "error: cannot compare with v1, as its definitions have errors:\n"
        f"  v1:{LAMP}:2: unknown type Bean\n"
    )
    append(SETTINGS, "ouput = 1")
    commit()
    edit(SETTINGS, "ouput = 1", "")
    assert failure().startswith("error: HEAD:pyproject.toml: in [tool.autogen], ouput")


def test_a_folder_needs_no_git_and_a_revision_says_that_it_does(project, monkeypatch):
    shutil.copytree(project, "../released")
    assert "HEAD is not a folder, and cannot be read as a revision" in failure()
    commit()
    add_a_value()
    monkeypatch.setenv("PATH", "")
    assert broken_files("--against", "../released") == [TYPES.name]
    assert broken_files("--against", "../released/definitions") == [TYPES.name]
    assert failure().endswith(": git is not on the PATH\n")
    assert "no definitions to compare with" in failure("--against", "templates")


def test_a_shallow_clone_is_told_to_fetch(project, monkeypatch):
    commit()
    commit()
    run("git", "clone", "--depth=1", project.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    autogen("breaking")
    assert "git fetch --unshallow" in failure("--against", "HEAD~1")


@pytest.mark.parametrize("ref", ["--all", "-h", "HEAD:definitions", str(LAMP), "a..b"])
def test_what_names_no_commit_is_refused(ref):
    commit()
    message = f"error: {ref} is neither a folder nor a git revision\n"
    assert failure(f"--against={ref}") == message


def test_an_empty_name_is_not_the_working_directory():
    assert "--against is empty" in failure("--against=")


def test_a_name_that_is_a_folder_and_a_revision_must_say_which():
    commit(tag="v1")
    add_a_value()
    shutil.copytree("definitions", "v1/definitions")
    assert "write ./v1 for the folder, or v1~0 for" in failure("--against=v1")
    autogen("breaking", "--against=./v1")
    assert broken_files("--against=v1~0") == [TYPES.name]


def test_a_gem_is_refused():
    append(SETTINGS, 'target = "o3de"')
    assert "Python games only" in failure()
