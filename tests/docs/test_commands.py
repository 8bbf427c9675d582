import shutil
from pathlib import Path

import pytest

from tests.docs.pages import runs
from tests.tooling.support import autogen, commit, edit

PAGE = "docs/commands.md"
BOAT = Path("definitions/BoatComponent.AutoComponent.xml")


@runs(PAGE, init="autogen init", check="autogen check", generate="autogen generate")
def test_a_new_project_is_clean_and_generates(folder, init, check, generate):
    autogen(*init.text.split()[1:])
    assert "no problems" in autogen(*check.text.split()[1:]).stderr
    autogen(*generate.text.split()[1:])
    assert Path("generated/game/__init__.py").is_file()


@runs(PAGE, finding="error[unknown-attribute]")
def test_a_misspelling_in_a_new_project_prints_the_finding(folder, finding):
    autogen("init")
    edit(BOAT, "IsRewindable", "IsRewindible")
    assert autogen("check", exit_code=1).stdout.strip() == finding.text.strip()


@runs(PAGE, code="from autogen.compiler import")
def test_python_generates_or_says_why_not(folder, code):
    autogen("init")
    code.execute({})
    autogen("generate", "--check")
    edit(BOAT, "IsRewindable", "IsRewindible")
    with pytest.raises(AssertionError, match="IsRewindible"):
        code.execute({})


@runs(
    PAGE,
    last="autogen breaking",
    tag="--against v1.0",
    copy="--against ../released",
    finding="error[breaks-client]",
)
def test_a_break_is_found_against_a_commit_a_tag_and_a_copy(
    folder, monkeypatch, last, tag, copy, finding
):
    autogen("init", "released")
    monkeypatch.chdir(shutil.copytree("released", folder / "game"))
    commit(tag="v1.0")
    edit(BOAT, 'IsPredictable="true"', 'IsPredictable="false"')
    for command in last, copy, tag:
        output = autogen(*command.text.split()[1:], exit_code=1).stdout
    assert output.strip() == finding.text.strip()
