"""A cluster opens a checkpoint only if its stamp matches, so an upgrade must not move it."""

import importlib

from autogen.cluster import records
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Component, Prefab, catalog

FAMILIES = "transform", "mounting", "deformation", "swimming"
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


def stock_hashes():
    modules = [importlib.import_module(f"autogen.components.{f}") for f in FAMILIES]
    exported = [getattr(module, name) for module in modules for name in module.__all__]
    return {
        cls.definition.name: cls.definition.hash
        for cls in exported
        if isinstance(cls, type)
        and issubclass(cls, Component)
        and hasattr(cls, "definition")
    }


def test_the_stock_definitions_keep_their_hashes():
    hashes = stock_hashes()
    changed = [name for name in RELEASED if hashes.get(name) != RELEASED[name]]
    assert not changed, "stored worlds that use these need a migration"
    assert hashes.keys() == RELEASED.keys(), "add the new component to RELEASED"


def test_the_stamp_outlives_a_new_packet_format(monkeypatch):
    prefabs = [Prefab("rock", NetworkTransformComponent.configure(scale=2.0))]
    before = catalog.Catalog(prefabs)
    monkeypatch.setattr(catalog, "WIRE_VERSION", catalog.WIRE_VERSION + 1)
    after = catalog.Catalog(prefabs)
    assert after.hash != before.hash
    assert (
        records.stamp(after)
        == records.stamp(before)
        == "format 1, protocol 11b4d817cefe8b82"
    )
