"""Freezes games with the real tools, by the commands in the docs. It takes minutes."""

import ast
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.docs.pages import CHECKOUT, runs
from tests.docs.shell import environment
from tests.freezing.playing import assert_plays, run

pytestmark = pytest.mark.skipif(
    not os.environ.get("AUTOGEN_FREEZE"), reason="slow: set AUTOGEN_FREEZE=1"
)
PAGE = "docs/freezing.md"
COMPILER = {"autogen.compiler", "black", "click", "jinja2", "lxml", "pydantic"}


def with_pyinstaller(command, folder):
    build(command, folder)
    # Its list of what went into the archive of modules.
    _, modules = ast.literal_eval((folder / "build/play/PYZ-00.toc").read_text())
    return folder / "dist/play/play", {name for name, *_ in modules}


def with_nuitka(command, folder):
    # These flags spare time and memory, and ask for a report. None adds a module.
    flags = "--lto=no --jobs=1 --report=report.xml"
    build("CFLAGS=-O0 " + command.replace("play.py", f"{flags} play.py"), folder)
    modules = ElementTree.parse(folder / "report.xml").findall("module")
    return folder / "play.dist/play.bin", {module.get("name") for module in modules}


def build(command, folder):
    subprocess.run(command, shell=True, cwd=folder, env=environment(), check=True)


def freeze(tool, folder, pyinstaller, nuitka):
    """Return the program that a tool makes of `play.py`, and its modules' names."""
    if tool == "pyinstaller":
        return with_pyinstaller(pyinstaller.text, folder)
    return with_nuitka(nuitka.text, folder)


@pytest.fixture(params=["pyinstaller", "nuitka"])
def tool(request):
    return request.param


@runs(PAGE, pyinstaller="pyinstaller play.py", nuitka="-m nuitka")
def test_a_frozen_game_plays(tool, game, redis, pyinstaller, nuitka):
    program, modules = freeze(tool, game, pyinstaller, nuitka)
    assert "coast.lamp" in modules
    assert not modules & {*COMPILER, "numpy"}

    # From source, the game would now warn that its generated code is stale.
    with (game / "definitions/HornComponent.AutoComponent.xml").open("a") as file:
        file.write("<!-- Edited. -->")
    with pytest.raises(AssertionError, match="older than HornComponent"):
        run(sys.executable, game / "play.py", "check")
    shutil.rmtree(game / "coast")
    assert_plays([program], redis)


@runs(PAGE, pyinstaller="pyinstaller play.py", nuitka="-m nuitka")
def test_a_frozen_game_of_the_first_release_plays(tool, tmp_path, pyinstaller, nuitka):
    # It imports its override modules by name, as the page tells such a game to.
    folder = shutil.copytree(CHECKOUT / "tests/api/format_1", tmp_path / "game")
    program, modules = freeze(tool, folder, pyinstaller, nuitka)
    assert not modules & COMPILER
    assert run(program)[-1] == "rewind"
