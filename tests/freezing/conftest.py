import shutil
from pathlib import Path

import pytest

from tests.cluster.conftest import redis, redis_installed  # noqa: F401
from tests.docs.shell import shell


@pytest.fixture
def game(tmp_path):
    """A copy of the game, with its code generated."""
    folder = shutil.copytree(Path(__file__).with_name("game"), tmp_path / "game")
    shell("autogen generate", folder)
    return folder
