"""A checkpoint of format 1 has only a hash, so what went into that hash must never move."""

import json

import autogen_stock._types as stock_types
from autogen.cluster import records
from autogen.cluster.upgrading import format_1_stock
from autogen.cluster.upgrading.format_1 import first_release_description
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, catalog
from autogen.runtime.descriptions.reader import DataReader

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
