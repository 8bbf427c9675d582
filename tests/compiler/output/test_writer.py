import json
import os
import shutil

import pytest

from autogen.compiler import CannotRunError
from autogen.compiler.output.writer import MANIFEST
from tests.compiler.support import DOOR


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
