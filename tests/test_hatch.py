import os
import sys
import zipfile
from pathlib import Path

import pytest

from tests.tooling.support import LAMP, SETTINGS, append, edit, project, run

__all__ = ["project"]
pytestmark = pytest.mark.usefixtures("project")
HATCHLING = [sys.executable, "-m", "hatchling", "build"]


def wheel_names():
    [wheel] = Path("dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return wheel, archive.namelist()


def test_a_wheel_built_from_an_sdist_has_the_code_that_git_ignores(monkeypatch):
    run(*HATCHLING, "-t", "sdist")
    assert not Path("generated").exists()
    run(sys.executable, "-m", "tarfile", "-e", *Path("dist").glob("*.gz"), "unpacked")
    monkeypatch.chdir(next(Path("unpacked").iterdir()))
    run(*HATCHLING, "-t", "wheel")
    wheel, names = wheel_names()
    assert "generated/coast/lamp_component.md" in names
    assert not [name for name in names if "__pycache__" in name]
    script = "import generated.coast as c; print(c.__file__, c.Beam(2).name)"
    options = {
        "cwd": "dist",
        "env": {**os.environ, "PYTHONPATH": str(wheel.absolute())},
    }
    place, member = run(sys.executable, "-c", script, **options).rsplit(maxsplit=1)
    assert ".whl" in place
    assert member == "FLASHING"


def test_a_wheel_has_each_file_once_when_the_output_is_inside_a_src_package():
    Path("src").mkdir()
    Path("lighthouse").rename("src/lighthouse")
    append(SETTINGS, 'output = "src/lighthouse/net"\n')
    append(Path(".gitignore"), "*.private\n")
    Path("src/lighthouse/net").mkdir()
    Path("src/lighthouse/net/notes.private").touch()
    run(*HATCHLING, "-t", "wheel")
    _, names = wheel_names()
    assert names.count("lighthouse/net/coast/_lamp_component.py") == 1
    assert "lighthouse/net/notes.private" not in names

    edit(LAMP, '"Client"', '"Clint"')
    output = run(*HATCHLING, "-t", "wheel", ok=False)
    assert "error[invalid-value]" in output
    assert "Traceback" not in output


def test_an_editable_install_generates_in_place_and_holds_no_copy():
    append(SETTINGS, '[tool.hatch.build]\ndev-mode-dirs = ["."]\n')
    run(*HATCHLING, "-t", "wheel:editable")
    assert Path("generated/coast/_lamp_component.py").exists()
    assert not [name for name in wheel_names()[1] if "generated" in name]
