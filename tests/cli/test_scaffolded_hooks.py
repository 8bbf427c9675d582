"""`autogen scaffold` starts the hooks that a definition asks for."""

import ast
import subprocess
import sys
from pathlib import Path

from tests.tooling.support import autogen

STARTED = {
    "Replication": (["on_replicated"], ["on_pre_replicate"]),
    "Rewind": (["on_rewind_begin", "on_rewind_end"], []),
    "Prediction": (
        [],
        [
            "on_save_prediction",
            "on_restore_prediction",
            "on_missing_input",
            "on_unowned_step",
        ],
    ),
    "": ([], []),
}
PLAY = """
from autogen.runtime import Prefab
from autogen.testing import Session
from autogen.components.transform import NetworkTransformComponent
from game.parts import PredictionPart, ReplicationPart, RewindPart

parts = NetworkTransformComponent, PredictionPart, ReplicationPart, RewindPart
with Session([Prefab("p", *parts)], latency=0.05) as session:
    server, client = session.server, session.connect()
    entity = server.spawn("p", owner=client.id)
    session.run(seconds=0.5)
    entity.get(ReplicationPart).controller.level = 1
    session.run(seconds=0.5)
    with server.rewind(server.tick - 1):
        server.sync_rewind((0, 0, 0), 1)
    assert len(client.corrections) == 1
"""


def python(*arguments):
    run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_started_hooks_run_unedited_and_pass_mypy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("definitions").mkdir()
    for group in STARTED:
        Path(f"definitions/{group}Part.AutoComponent.xml").write_text(
            f"""<Component Name="{group}Part" Namespace="Game" Hooks="{group}"
            OverrideComponent="true" OverrideController="true" OverrideInclude="game/parts.py">
            <NetworkInput Type="bool" Name="Go"/>
            <NetworkProperty Type="int32" Name="Level" IsPredictable="true"
                             ReplicateFrom="Authority" ReplicateTo="Client"/></Component>"""
        )
    autogen("generate")
    autogen("scaffold")
    hooks = {
        node.name: [
            method.name
            for method in node.body
            if isinstance(method, ast.FunctionDef)
            and method.name.startswith("on_")
            and method.name != "on_activate"
            and not method.decorator_list
        ]
        for node in ast.parse(Path("game/parts.py").read_text()).body
        if isinstance(node, ast.ClassDef)
    }
    for group, expected in STARTED.items():
        assert (hooks[f"{group}Part"], hooks[f"{group}PartController"]) == expected
    Path("play.py").write_text(PLAY)
    python("play.py")
    python("-m", "mypy", "--strict", "--follow-imports=silent", "-m", "game.parts")
