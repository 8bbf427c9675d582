import sys
from pathlib import Path

import pytest

pytest.importorskip("pymunk")

PROJECT = Path(__file__).parents[2] / "examples" / "harbor"
sys.path.insert(0, str(PROJECT))


@pytest.fixture
def project():
    return PROJECT
