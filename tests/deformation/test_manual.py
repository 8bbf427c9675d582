"""The example and the manual's code run."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from autogen.components import deformation

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "deformation.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_manuals_code_runs(capsys):
    names = {}
    for block in blocks("python"):
        exec(block, names)
    assert capsys.readouterr().out == "bumper DETACHED\n"


def test_the_manual_names_every_setting_and_refusal():
    exported = [getattr(deformation, name) for name in deformation.__all__]
    definitions = [cls.definition for cls in exported if hasattr(cls, "definition")]
    names = [setting.name for each in definitions for setting in each.archetypes]
    names += [reason.name for reason in deformation.Refusal]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_the_example_agrees_and_draws(tmp_path, capsys, monkeypatch):
    pytest.importorskip("matplotlib")
    picture = tmp_path / "car.png"
    monkeypatch.setattr(sys, "argv", ["deformation.py", "--picture", str(picture)])
    runpy.run_path(str(ROOT / "examples" / "deformation.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "Everyone has the same lattice." in printed
    assert printed.count("refused: too_fast 1") == 2
    assert picture.read_bytes().startswith(b"\x89PNG")
