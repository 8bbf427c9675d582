import re
import runpy

import pytest

from autogen.components import mounting
from tests.docs.pages import CHECKOUT, read, runs

PAGE = "docs/mounting.md"
EXAMPLE = "examples/mounting.py"


@runs(PAGE, prefabs="SEATS = [", play="for rider in riders", output="refused: TAKEN")
def test_the_set_up_is_the_examples_and_prints_the_same(capsys, prefabs, play, output):
    assert prefabs.text in read(EXAMPLE) and play.text in read(EXAMPLE)
    runpy.run_path(str(CHECKOUT / EXAMPLE))
    assert capsys.readouterr().out == output.text


@runs(PAGE, code="class Taxi(")
def test_the_taxi_stops_at_its_wall_and_keeps_its_doors_shut(code):
    names = code.execute(runpy.run_path(str(CHECKOUT / EXAMPLE)))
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
        row = re.search(
            rf"^\| `{setting.name}` \| ([^|]*) \|", read(PAGE), re.MULTILINE
        )
        assert row, setting.name
        if isinstance(setting.init, float):
            assert float(row[1].split()[0]) == pytest.approx(setting.init)
