import pytest

from autogen.compiler.types import names
from autogen.runtime import v1


def test_every_public_name_of_the_base_classes_is_reserved():
    public = {
        n for base in (v1.Component, v1.Controller) for n in dir(base) if n[0] != "_"
    }
    assert public <= names.RESERVED_FOR_MEMBERS


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("SpawnAIEntity", "spawn_ai_entity"),
        ("RPC_LaunchBall", "rpc_launch_ball"),
        ("hitPoints", "hit_points"),
        ("_x_", "x"),
        ("TargetIDs", "target_ids"),
        ("IDsInUse", "ids_in_use"),
        ("UsedAPIs", "used_apis"),
        ("NPCIsAlive", "npc_is_alive"),
        ("ShowHUDAsText", "show_hud_as_text"),
        ("Slot1IsFree", "slot1_is_free"),
        ("Is3D", "is3d"),
        ("Is3DSound", "is3d_sound"),
        ("P2PLink", "p2p_link"),
        ("Player1HP", "player1_hp"),
        ("Player1HPBar", "player1_hp_bar"),
        ("Team2IDs", "team2_ids"),
    ],
)
def test_snake_case(given, expected):
    assert names.snake_case(given) == expected
