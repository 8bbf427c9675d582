"""The first release's generated code, used together with today's."""

import shutil

from autogen.compiler import generate
from tests.api.frozen import HERE
from tests.compiler.support import tool

# The old rack has a Weak relation to SamplerComponent, which is now this new class.
SAMPLER = """
<Component Name="SamplerComponent" Namespace="Depot" Hooks="Rewind">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" HasController="true"/>
    <ComponentRelation Constraint="Optional" Name="RackComponent" HasController="true"/>
    <NetworkProperty Type="float" Name="Level" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true"/>
</Component>
"""
PLAY = """
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import Session
from depot.rack import RackComponent
from generated.depot import CartComponent
from newer.depot import SamplerComponent

prefabs = [
    Prefab("a", NetworkTransformComponent, SamplerComponent, RackComponent),
    Prefab("b", RackComponent, SamplerComponent, NetworkTransformComponent),
    Prefab("cart", SamplerComponent, CartComponent, NetworkTransformComponent),
]
with Session(prefabs) as session:
    server, client = session.server, session.connect()
    for name in "ab":
        entity = server.spawn(name, owner=client.id)
        old, new = entity.get(RackComponent), entity.get(SamplerComponent)
        session.run(seconds=0.5)
        before = server.tick
        old.controller.sampler_controller.level = 2
        new.controller.rack_controller.load = 3
        new.controller.network_transform_controller.translation = (4, 0, 0)
        session.run(seconds=0.5)

        seen = client.entities[entity.id]
        assert seen.get(RackComponent).sampler_component.level == 2
        assert seen.get(SamplerComponent).rack_component.load == 3
        assert seen.get(SamplerComponent).network_transform_component.translation.x == 4
        with server.rewind(before):
            assert (new.level, old.load) == (0, 0)
        assert (new.level, old.load) == (2, 3)

    entity = server.spawn("cart", owner=client.id)
    session.run(seconds=0.5)
    client.entities[entity.id].get(CartComponent).controller.push = 1
    session.run(seconds=0.5)
    assert entity.get(SamplerComponent).network_transform_component.translation.x > 0
"""


def test_old_new_and_stock_components_share_a_prefab(tmp_path):
    game = shutil.copytree(HERE / "format_1", tmp_path / "game")
    (game / "more").mkdir()
    (game / "more/SamplerComponent.AutoComponent.xml").write_text(SAMPLER)
    assert generate([game / "more"], game / "newer").ok
    (game / "mixed.py").write_text(PLAY)
    tool(game, "mixed")
