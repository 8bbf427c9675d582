import sys
from importlib import import_module
from pathlib import Path

import pytest

from autogen import runtime
from autogen.compiler import generate
from autogen.components.transform import NetworkTransformComponent
from autogen.testing import Session


def forget_projects():
    for name in list(sys.modules):
        if name.partition(".")[0] in ("generated", "arena"):
            del sys.modules[name]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work in an empty folder, and import from it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    forget_projects()
    yield tmp_path
    forget_projects()


@pytest.fixture(scope="session")
def arena(tmp_path_factory):
    """Generate the components that the pages' fragments speak of."""
    root = tmp_path_factory.mktemp("fragments")
    outcome = generate([Path(__file__).with_name("definitions")], root / "fragments")
    assert outcome.ok, outcome.diagnostics
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        return import_module("fragments.arena")


@pytest.fixture
def names(arena):
    """Return what a fragment takes for granted."""
    player = runtime.Prefab("player", NetworkTransformComponent, arena.HealthComponent)
    return {
        **{name: getattr(runtime, name) for name in runtime.__all__},
        **{name: getattr(arena, name) for name in arena.__all__},
        "NetworkTransformComponent": NetworkTransformComponent,
        "Session": Session,
        "PLAYER": player,
        "PREFABS": [player],
    }
