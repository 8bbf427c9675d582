import sys

import pytest


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Return the folders of two builds, which can be imported until the test ends."""
    monkeypatch.syspath_prepend(tmp_path)
    names = "first_release", "patched_release"
    yield [tmp_path / name for name in names]
    for module in [module for module in sys.modules if module.startswith(names)]:
        del sys.modules[module]
