"""Projects as a release generated them, which every later release must run.

Never edit or regenerate one. When the compiler learns to write something new, freeze
another folder beside these.
"""

import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from autogen.runtime import v1, v2

HERE = Path(__file__).parent
DIGESTS = {"format_1": "1994028c5c24faa3"}
"""Those of later folders are in digests.json."""
INTERFACES = {"format_1": v1, "format_2": v2}


def files_of(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    names = [path.relative_to(folder).as_posix() for path in paths]
    return sorted(
        n
        for n in names
        if n.endswith((".py", ".xml", ".toml", ".json")) and "__pycache__" not in n
    )


def run(folder, *arguments):
    result = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def play(folder):
    assert run(folder, "-W", "error::UserWarning", "play.py").split()[-1] == "rewind"


@pytest.fixture(params=INTERFACES)
def project(request, tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(HERE / request.param, tmp_path / "project", ignore=ignore)


@pytest.mark.parametrize("name", DIGESTS)
def test_it_is_untouched(name):
    digest = sha256()
    for file in files_of(HERE / name):
        digest.update(file.encode() + (HERE / name / file).read_bytes())
    assert digest.hexdigest()[:16] == DIGESTS[name], "restore it, and mend the runtime"


def test_the_runtime_plays_it(project):
    play(project)


def test_the_compiler_takes_its_settings_and_definitions(project):
    shutil.rmtree(project / "generated")
    run(project, "-m", "autogen", "generate")
    play(project)


def test_the_compiler_reads_its_manifest(project):
    # Only the manifest tells that this module is ours to remove.
    module = project / "generated/depot/_note_component.py"
    assert module.exists()
    (project / "definitions/NoteComponent.AutoComponent.xml").unlink()
    run(project, "-m", "autogen", "generate")
    assert not module.exists()


@pytest.mark.parametrize("name", INTERFACES)
def test_it_uses_the_whole_interface(name):
    modules = (HERE / name).glob("generated/**/*.py")
    text = "".join(module.read_text(encoding="utf-8") for module in modules)
    assert set(re.findall(r"\b_?rt\.(\w+)", text)) == set(INTERFACES[name].__all__)
