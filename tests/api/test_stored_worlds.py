"""A checkpoint of format 1 has only a hash, so what went into that hash must never move."""

import json
import os
import shutil
import subprocess
import sys

import autogen_stock._types as stock_types
from autogen.cluster import records
from autogen.cluster.upgrading import format_1_stock
from autogen.cluster.upgrading.format_1 import first_release_description
from autogen.compiler import generate
from autogen.components.mounting import MountableComponent, Seat
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Server, catalog
from autogen.runtime.descriptions.reader import DataReader
from tests.api.frozen import HERE
from tests.game.builds import build, field, net_input, param, prop, rpc, struct
from tests.tooling.support import edit

RELEASED = {
    "NetworkTransformComponent": "6792e2a4bf2ea817",
    "MountableComponent": "a340b8dfa6c5d0a6",
    "RiderComponent": "3827b060dbec7669",
    "VehicleComponent": "8e4f5faa969fe83b",
    "BreakableComponent": "9c1a3c0c564944d2",
    "FelledTreesComponent": "745f07073d1c7a78",
    "HistoryDeformationComponent": "5c3b4cbd5139fa80",
    "LatticeDeformationComponent": "fbc5a38db5dd4e35",
    "VehiclePartsComponent": "b1e8c4edcea88210",
    "CharacterComponent": "75f072468248c0ed",
    "SeaComponent": "5743d1f99f9c800c",
    "SwimmingComponent": "47e331faedadb64d",
    "WaterBodyComponent": "c7cfc7af87c96821",
}


def test_the_frozen_stock_definitions_have_the_hashes_of_the_first_release():
    frozen = map(DataReader().component, json.loads(format_1_stock.COMPONENTS))
    assert {each.name: each.hash for each in frozen} == RELEASED


def test_the_frozen_stock_types_are_still_known_by_their_names():
    for name in json.loads(format_1_stock.TYPES):
        assert getattr(stock_types, name).__name__ == name


def test_the_stamps_outlive_a_new_packet_format(monkeypatch):
    prefabs = [Prefab("rock", NetworkTransformComponent.configure(scale=2.0))]
    before = catalog.Catalog(prefabs)
    monkeypatch.setattr(catalog, "WIRE_VERSION", catalog.WIRE_VERSION + 1)
    after = catalog.Catalog(prefabs)
    assert after.hash != before.hash
    assert records.RecordCodec(after).stamp == records.RecordCodec(before).stamp
    assert first_release_description(after, "format 1, protocol 11b4d817cefe8b82")
    assert not first_release_description(after, "format 1, protocol 11b4d817cefe8b83")


def test_a_game_that_uses_stock_types_is_known_by_its_first_stamp():
    game = build(
        struct("Stop", field("Door", "Mounting::Door")),
        Route=prop("Stops", "Stop", Container="Vector", Count=3)
        + prop("Side", "Mounting::DoorSide", Init="Right")
        + net_input("Wanted", "Mounting::DoorSide")
        + rpc("Open", param("Door", "Mounting::Door")),
    )
    seats = MountableComponent.configure(seats=[Seat(position=(1, 2, 3))])
    bus = Prefab("bus", game.Route, seats, NetworkTransformComponent)
    today = Server([bus])._loop_.catalog
    assert first_release_description(today, "format 1, protocol c4ceaf7c131835aa")


GROWTH = [
    (
        "multiplayer/NetworkTransformComponent.AutoComponent.xml",
        '<NetworkProperty Type="Vector3" Name="Translation"',
        prop("Heat", Init=2) + '<NetworkProperty Type="Vector3" Name="Translation"',
    ),
    (
        "multiplayer/NetworkTransformComponent.AutoComponent.xml",
        "</Component>",
        '<ComponentRelation Constraint="Weak" Name="BreakableComponent"/></Component>',
    ),
    (
        "mounting/Mounting.AutoTypes.xml",
        '<Value Name="Back"/>',
        '<Value Name="Back"/><Value Name="Roof"/>',
    ),
    (
        "mounting/Mounting.AutoTypes.xml",
        'Name="OpensAt" Init="0.2"',
        'Name="OpensAt" Init="0.3"',
    ),
    (
        "mounting/Mounting.AutoTypes.xml",
        'it is shut again."/>',
        'it is shut again."/>' + field("Width"),
    ),
    (
        "mounting/VehicleComponent.AutoComponent.xml",
        'Name="Acceleration" Init="8"',
        'Name="Acceleration" Init="9"',
    ),
]


def test_format_1_still_opens_when_the_stock_components_have_grown(tmp_path):
    root = HERE.parents[1]
    definitions = shutil.copytree(root / "definitions", tmp_path / "definitions")
    for file, old, new in GROWTH:
        edit(definitions / file, old, new)
    grown = tmp_path / "grown" / "autogen_stock"
    assert generate([definitions], grown).diagnostics == []
    tests = [
        f"{__file__}::test_a_game_that_uses_stock_types_is_known_by_its_first_stamp",
        f"{HERE}/test_frozen_checkpoint.py::test_every_entity_comes_back_with_every_value",
    ]
    program = (
        "import sys, pytest, autogen_stock.mounting as stock; stock.DoorSide.ROOF;"
        "sys.exit(pytest.main(sys.argv[1:]))"
    )
    result = subprocess.run(
        [sys.executable, "-c", program, "-q", "-p", "no:cacheprovider", *tests],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(grown.parent)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
