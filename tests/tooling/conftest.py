import shutil

import pytest

from tests.tooling.support import CHECKOUT


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Work in a copy of examples/build, at a path that needs escaping."""
    folder = tmp_path / "light house"
    ignored = shutil.ignore_patterns("build", "generated", "dist")
    shutil.copytree(CHECKOUT / "examples" / "build", folder, ignore=ignored)
    monkeypatch.chdir(folder)
    for name in ("NO_COLOR", "FORCE_COLOR", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    return folder
