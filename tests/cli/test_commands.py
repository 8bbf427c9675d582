import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from autogen.cli.app import commands

BOAT = Path("definitions/BoatComponent.AutoComponent.xml")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def autogen(*arguments, exit_code=0):
    result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def python(*arguments):
    result = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_a_new_project_runs_and_mypy_sees_its_controller():
    autogen("init")
    autogen("generate")
    output = python("play.py")
    assert "rower 8.00 m, server 8.00 m, onlooker 8.00 m" in output
    assert "has finished: True" in output
    with open("play.py", "a") as script:
        script.write("reveal_type(on_rower.controller)\n")
    report = python("-m", "mypy", "--strict", "--follow-imports=silent", "play.py")
    assert "game.boat.BoatComponentController" in report
    assert "would overwrite" in autogen("init", exit_code=2).stderr


def test_the_shared_example_runs_unchanged():
    example = Path(__file__).parents[3] / "shared" / "example"
    if not example.is_dir():
        pytest.skip("needs ../shared")
    shutil.copytree(example, ".", dirs_exist_ok=True)
    autogen("generate")
    assert "all three clients agree" in python("play.py")


def test_check_and_diff_write_nothing():
    autogen("init")
    assert "missing" in autogen("generate", "--check", exit_code=1).stdout
    assert not Path("generated").exists()
    autogen("generate")
    edit(BOAT, 'Init="2.0"', 'Init="2.5"')
    assert "+            init=2.5," in autogen("generate", "--diff", exit_code=1).stdout
    assert "stale" in autogen("generate", "--check", exit_code=1).stdout


def test_findings_as_text_and_json():
    autogen("init")
    edit(BOAT, "IsRewindable", "IsRewindible")
    assert autogen("check", exit_code=1).stdout == (
        f"{BOAT}:11:43: error[unknown-attribute]: <NetworkProperty> has no attribute IsRewindible\n"
        '    IsPredictable="true" IsRewindible="true"\n'
        "                         ^^^^^^^^^^^^\n"
        "    help: did you mean IsRewindable?\n"
    )
    [found] = json.loads(autogen("check", "--format", "json", exit_code=1).stdout)
    assert (found["line"], found["column"], found["rule"]) == (
        11,
        43,
        "unknown-attribute",
    )


def test_a_warning_fails_only_when_strict_and_is_repeated_when_nothing_changed():
    autogen("init")
    edit(BOAT, 'IsRewindable="true"', 'IsRewindable=""')
    warning = autogen("check", "--strict", exit_code=1).stdout
    assert autogen("generate").stdout == autogen("generate").stdout == warning


def test_init_keeps_caches_out_of_git_and_leaves_an_ignore_file_alone():
    autogen("init", "new")
    assert "__pycache__/" in Path("new/.gitignore").read_text()
    Path(".gitignore").write_text("mine")
    autogen("init")
    assert Path(".gitignore").read_text() == "mine"


def test_no_definitions_give_a_message_and_an_empty_package():
    assert "autogen init" in autogen("generate", exit_code=2).stderr
    Path("definitions").mkdir()
    assert "There is no" in autogen("generate").stderr
    python("-c", "import generated")


def test_a_bad_setting_gets_a_suggestion():
    Path("pyproject.toml").write_text('[tool.autogen]\nouput = "x"')
    assert "did you mean output?" in autogen("check", exit_code=2).stderr


def test_inspect_and_explain():
    autogen("init")
    row = "property progress float 4 Authority -> Server, Autonomous, Client"
    assert row in " ".join(autogen("inspect").stdout.split())
    assert 'Count="4"' in autogen("explain", "missing-count").stdout
    assert "missing-count?" in autogen("explain", "mising-count", exit_code=2).stderr


def test_inspecting_one_file_sees_the_projects_types():
    autogen("init")
    types = '<Types Namespace="Game"><Alias Name="Level" Type="uint8"/></Types>'
    member = '<ArchetypeProperty Type="Level" Name="Depth"/>'
    Path("definitions/G.AutoTypes.xml").write_text(types)
    path = Path("definitions/Dock.AutoComponent.xml")
    path.write_text(f'<Component Name="Dock" Namespace="Game">{member}</Component>')
    shown = autogen("inspect", str(path)).stdout
    assert "depth" in shown and "Boat" not in shown


def test_scaffolded_modules_that_name_each_other_run_unedited_and_are_kept():
    Path("definitions").mkdir()
    routes = [
        "Authority Client",
        "Authority Autonomous",
        "Autonomous Authority",
        "Server Authority",
    ]
    rpcs = "".join(
        f'<RemoteProcedure Name="{a}To{b}" InvokeFrom="{a}" HandleOn="{b}">'
        '<Param Type="Vector3" Name="To" DefaultValue="{}"/></RemoteProcedure>'
        for a, b in map(str.split, routes)
    )
    for name, other in [("Rider", "Mount"), ("Mount", "Rider")]:
        Path(f"definitions/{name}.AutoComponent.xml").write_text(
            f"""<Component Name="{name}" Namespace="Game" OverrideComponent="true"
            OverrideController="true" OverrideInclude="game/{name.lower()}.py">
            <ComponentRelation Constraint="Weak" Name="{other}" HasController="true"/>
            <NetworkInput Type="bool" Name="Go"/>{rpcs}</Component>"""
        )
    autogen("generate")
    autogen("scaffold")
    Path("play.py").write_text("""
from game.rider import Rider
from game.mount import Mount
from autogen.runtime import Prefab
from autogen.testing import Session

assert "handle_authority_to_client" in vars(Rider)
with Session([Prefab("p", Rider, Mount)]) as session:
    client = session.connect()
    entity = session.server.spawn("p", owner=client.id)
    session.run(seconds=0.5)
    controller = entity.get(Rider).controller
    controller.authority_to_client()
    controller.authority_to_autonomous()
    controller.server_to_authority()
    client.entities[entity.id].get(Rider).controller.autonomous_to_authority()
    session.run(seconds=0.5)
    assert controller.mount is entity.get(Mount)
""")
    python("play.py")
    python("-c", "import game.mount, game.rider")
    python("-m", "black", "--check", "game")
    Path("game/rider.py").write_text("mine")
    autogen("scaffold")
    assert Path("game/rider.py").read_text() == "mine"


def test_one_file_is_checked_as_part_of_its_project():
    autogen("init")
    types = Path("definitions/Game.AutoTypes.xml")
    types.write_text(
        '<Types Namespace="Game"><Alias Name="Real" Type="float"/>'
        '<Alias Name="Broken" Type="flaot"/></Types>'
    )
    edit(BOAT, '"float"', '"Real"')
    assert "Checked 1 file: no problems" in autogen("check", str(BOAT)).stderr
    assert "flaot" in autogen("check", str(types), exit_code=1).stdout
