from pathlib import Path

import pytest

from autogen.compiler import generate
from autogen.runtime import Prefab
from autogen.testing import Session
from tests.docs.pages import find, runs

PAGE = "docs/hooks.md"
CRATE, BALL = 'Name="CrateComponent"', 'Name="BallComponent"'
COPYING, HITSCAN, PREDICTING = "def physics(", "def hitscan(", "class Ball("


@pytest.fixture
def project(folder):
    pytest.importorskip("pymunk")
    find(PAGE, CRATE).save("definitions/CrateComponent.AutoComponent.xml")
    find(PAGE, BALL).save("definitions/BallComponent.AutoComponent.xml")
    assert generate(["definitions"], "generated").ok


@pytest.fixture
def printed(project, capsys):
    """Return a function that runs blocks, and gives the lines that the last one printed."""

    def run(*blocks):
        names = {}
        for block in blocks:
            capsys.readouterr()
            block.execute(names)
        return capsys.readouterr().out.splitlines()

    return run


def without(block, hook):
    return block.replace(f"def {hook}(", "def unused(")


@runs(PAGE, definition=CRATE, code=COPYING)
def test_a_body_reaches_a_clients_body_only_with_both_hooks(printed, definition, code):
    assert printed(code) == ["3.0"]
    assert printed(without(code, "on_pre_replicate")) == ["0.0"]
    assert printed(without(code, "on_replicated")) == ["0.1"]


@runs(PAGE, crate=COPYING, code=HITSCAN)
def test_a_hitscan_hits_what_was_there_and_not_what_is(printed, crate, code):
    hit = "<Entity 1 'target'>"
    assert printed(crate, code) == [hit, "None"]
    unmoved = code.replace("world.sync_rewind(middle, reach)", "")
    assert printed(crate, unmoved) == ["None", "None"]
    assert printed(
        crate,
        without(code, "on_rewind_begin").replace("self.present)", "self.position)"),
    ) == ["None", "None"]


@runs(PAGE, crate=COPYING, code=HITSCAN)
def test_a_body_that_was_far_away_is_not_hit_where_it_is_now(printed, crate, code):
    only_second = code.replace("print(hitscan(server, (10, -2), (10, 2)))", "")
    assert printed(crate, only_second) == ["None"]
    unfiltered = only_second.replace("hit.shape.entity in were_near", "True")
    assert printed(crate, unfiltered) == ["<Entity 1 'target'>"]


@pytest.mark.parametrize(("has_end", "x"), [(True, 20), (False, 10)])
@runs(PAGE, crate=COPYING, code=HITSCAN)
def test_the_body_goes_back_only_with_its_hook(project, has_end, x, crate, code):
    code = code if has_end else without(code, "on_rewind_end")
    code = code.replace(
        "    with server", "    [target] = server.each(Target)\n    with server"
    )
    names = code.execute(crate.execute({}))
    assert names["target"].body.position.x == pytest.approx(x)


@runs(PAGE, crate=COPYING, code=HITSCAN)
def test_a_shot_at_what_a_player_sees_hits_on_both_ends(project, crate, code):
    names = code.execute(crate.execute({}))
    from generated.arena import BallComponent, BallComponentController
    from generated.arena import BallComponentInput as Input

    class Shooter(BallComponentController):
        def create_input(self, dt):
            drawn = [
                t.interpolated("position") for t in self.world.each(names["Target"])
            ]
            return Input(force=drawn[0] if drawn else (0, 0))

        def process_input(self, input, dt):
            x = input.force.x
            hit = names["hitscan"](self.world, (x, -2), (x, 2))
            self.world.context.append(hit and hit.id)

    shooter = Prefab("shooter", BallComponent.configure(controller=Shooter))
    with Session([shooter, names["TARGET"]], latency=0.1, context=[]) as session:
        server, alice = session.server, session.connect(context=[])
        target = server.spawn("target")
        target.get(names["Target"]).body.velocity = (30, 0)
        server.spawn(shooter, owner=alice.id)
        session.run(seconds=2)
        assert server.context[-30:] == alice.context[-30:] == [target.id] * 30


@runs(PAGE, definition=BALL, code=PREDICTING)
def test_a_push_is_one_correction_only_with_the_hooks(printed, definition, code):
    assert printed(code) == ["0", "1"]
    before, after = printed(without(code, "on_restore_prediction"))
    assert int(before) == 0 and int(after) > 10
    with pytest.raises(TypeError):  # The state to restore is then None.
        printed(without(code, "on_save_prediction"))


@runs(PAGE, code=PREDICTING)
def test_corrections_stop_once_a_spin_that_differs_has_faded(project, code):
    names = code.execute({})
    with Session([names["BALL"]], latency=0.1) as session:
        alice = session.connect()
        ball = session.server.spawn("ball", owner=alice.id).get(names["BallComponent"])
        session.run(seconds=1)
        ball.controller.body.angular_velocity += 1
        session.run(seconds=20)
        corrections = alice.stats.corrections
        session.run(seconds=5)
        assert alice.stats.corrections == corrections > 10


@runs(PAGE, code="class ChangePrinter(")
def test_a_local_component_hears_of_every_component(names, arena, capsys, code):
    transform, health = names["NetworkTransformComponent"], arena.HealthComponent
    prefab = Prefab("p", transform, health, code.execute({})["ChangePrinter"])
    with Session([prefab]) as session:
        session.connect()
        entity = session.server.spawn(prefab)
        session.step(2)
        entity.get(transform).controller.scale = 2
        entity.get(health).controller.hit_points = 1
        session.step(2)
    assert capsys.readouterr().out == "1 ['hit_points', 'scale']\n"


def test_hooks_are_no_part_of_the_handshake(project):
    from generated.arena import CrateComponent

    path = Path("definitions/CrateComponent.AutoComponent.xml")
    path.write_text(path.read_text().replace('Hooks="Replication Rewind"', ""))
    assert generate(["definitions"], "arena").ok
    from arena.arena import CrateComponent as Bare

    assert hasattr(CrateComponent, "on_replicated") > hasattr(Bare, "on_replicated")
    with Session([Prefab("crate", CrateComponent)]) as session:
        assert session.connect(prefabs=[Prefab("crate", Bare)]).is_connected
