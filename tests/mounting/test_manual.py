import re
import runpy
from pathlib import Path

import pytest

from autogen.components import mounting

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "mounting.py"
MANUAL = (ROOT / "docs" / "mounting.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_example_prints_what_the_manual_says(capsys):
    runpy.run_path(str(EXAMPLE))
    assert [capsys.readouterr().out] == blocks("text")


def test_the_manuals_code_is_the_examples_or_runs():
    source, names = EXAMPLE.read_text(encoding="utf-8"), runpy.run_path(str(EXAMPLE))
    prefabs, play, *extensions = blocks("python")
    assert prefabs in source and play in source
    for block in extensions:
        exec(block, names)
    with names["Session"]([names["PLAYER"], names["TAXI"]]) as session:
        taxi = session.server.spawn(names["TAXI"])
        rider = session.server.spawn(names["PLAYER"]).get(mounting.RiderComponent)
        assert rider.request_mount() is None
        session.run(2)
        rider.drive(throttle=1)
        session.run(2)
        assert rider.request_dismount() is mounting.MountFailure.NOT_ALLOWED
        session.run(10)
        assert 99 < rider.pose.translation.x <= 100 and rider.mount is taxi


@pytest.mark.parametrize("name", ["Rider", "Mountable", "Vehicle"])
def test_every_setting_is_listed_with_its_default(name):
    for setting in getattr(mounting, f"{name}Component").definition.archetypes:
        row = re.search(rf"^\| `{setting.name}` \| ([^|]*) \|", MANUAL, re.MULTILINE)
        assert row, setting.name
        if isinstance(setting.init, float):
            assert float(row[1].split()[0]) == pytest.approx(setting.init)
