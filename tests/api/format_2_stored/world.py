"""The game of format_1_checkpoint, and a prefab with the types that have come since."""

import runpy
from pathlib import Path

from autogen.runtime import Prefab
from autogen.testing import snapshot
from tests.game.builds import build

_FIRST = runpy.run_path(str(Path(__file__).parents[1] / "format_1_checkpoint/world.py"))
_SENT = 'ReplicateFrom="Authority" ReplicateTo="Client"'
Stall = build(
    Stall=f"""
    <NetworkProperty Type="uint16" Name="Prices" Container="Map" Key="string" Count="4" {_SENT}/>
    <NetworkProperty Type="optional&lt;Vector3&gt;" Name="Sign" {_SENT}/>
    <NetworkProperty Type="string" Name="Plan" ReplicateFrom="Authority" ReplicateTo="Server"/>
    <RemoteProcedure Name="Cry" InvokeFrom="Authority" HandleOn="Client" GenerateEventBindings="true">
        <Param Type="string" Name="Words"/>
    </RemoteProcedure>"""
).Stall
PREFABS = [*_FIRST["PREFABS"], Prefab("stall", Stall)]
ZONES, derived = _FIRST["ZONES"], _FIRST["derived"]


def _without_maps(values):
    return {k: dict(v.items()) if k == "Stall.prices" else v for k, v in values.items()}


def shown(world):
    """Return what every client is told, by entity id."""
    return _FIRST["plain"]({k: _without_maps(v) for k, v in snapshot(world).items()})


def stored(server):
    """Return each entity's settings and every network property, by its id."""
    found = _FIRST["stored"](server)
    for stall in server.each(Stall):
        more = {"Stall.prices": dict(stall.prices.items()), "Stall.plan": stall.plan}
        found[str(stall.entity.id)] |= more
    return found
