from types import SimpleNamespace

import pytest

from autogen.compiler import generate
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Removal, Vector3
from autogen.testing import Session
from tests.docs.pages import runs
from tests.game.builds import build, net_input

PAGE = "docs/prediction.md"


def join(session):
    """Return a player, and their entity on their machine and on the server."""
    alice = session.connect(context={"throttle": 0})
    entity = session.server.spawn("player", owner=alice.id)
    session.run(seconds=1)
    return alice, alice.owned[0], entity


@runs(PAGE, definition="<Component", code="def create_input(")
def test_an_input_moves_its_owner_at_once_and_uncorrected(
    folder, capsys, definition, code
):
    definition.save("definitions/RunnerComponent.AutoComponent.xml")
    assert generate(["definitions"], "generated").ok
    names = code.execute({})
    assert capsys.readouterr().out == "0.1 0.0\n"

    with Session([names["PLAYER"]], latency=0.1, loss=0.1, seed=1) as session:
        alice, *copies = join(session)
        mine, servers = (each.get(names["RunnerComponent"]) for each in copies)
        alice.context["throttle"] = 0.5
        session.step()
        assert (mine.distance, servers.distance) == (pytest.approx(0.1), 0)
        session.step(29)
        alice.context["throttle"] = 0
        session.run(seconds=1)
        assert mine.distance == servers.distance == pytest.approx(3)
        assert not alice.corrections


@runs(PAGE, guard="if not self.is_replaying")
def test_a_guarded_effect_is_not_repeated_in_a_replay(arena, guard):
    processed, heard = [], []

    class Runner(arena.RunnerComponentController):
        def create_input(self, dt):
            return arena.RunnerComponentInput()

        def process_input(self, input, dt):
            if self.is_autonomous:
                processed.append(tick := self.input_tick)
                guard.execute(
                    {"self": self, "play_footstep": lambda: heard.append(tick)}
                )

    player = Prefab("player", arena.RunnerComponent.configure(controller=Runner))
    with Session([player], latency=0.1) as session:
        *_, entity = join(session)
        entity.get(arena.RunnerComponent).controller.distance = 5
        session.run(seconds=1)
    assert heard == sorted(set(processed)) != processed


@pytest.mark.parametrize(("stamina", "is_granted"), [(1, True), (0, False)])
@runs(PAGE, methods="def predict_set_sprinting(")
def test_a_predicted_call_shows_at_once_and_a_refusal_corrects_it(
    names, arena, stamina, is_granted, methods
):
    methods.execute(names)

    class Sprinter(arena.SprinterComponentController):
        predict_set_sprinting = names["predict_set_sprinting"]
        handle_set_sprinting = names["handle_set_sprinting"]

    sprinter = arena.SprinterComponent.configure(controller=Sprinter, stamina=stamina)
    with Session([Prefab("player", sprinter)], latency=0.1) as session:
        alice, *copies = join(session)
        mine, servers = (each.get(arena.SprinterComponent) for each in copies)
        mine.controller.set_sprinting(True)
        assert mine.sprinting and not servers.sprinting
        session.run(seconds=1)
        assert mine.sprinting == servers.sprinting == is_granted
        assert len(alice.corrections) == (not is_granted)


@runs(PAGE, code="with server.rewind(tick)")
def test_a_rewind_reads_the_past_and_writes_the_present(names, arena, code):
    with Session(names["PREFABS"]) as session:
        server = session.server
        entity = server.spawn("player")
        victim = entity.get(arena.HealthComponent)
        session.step(5)
        names.update(server=server, victim=victim, tick=server.tick, point=Vector3())
        victim.controller.hit_points = 60
        entity.get(NetworkTransformComponent).controller.translation = (50, 0, 0)
        session.step(5)
        assert code.execute(names)["hit"] == (100, [entity])
        assert victim.hit_points == 50


@runs(PAGE, code="def burst(")
def test_a_removed_ball_bursts_once_it_is_drawn_where_it_landed(names, code):
    with Session(names["PREFABS"], latency=0.05) as session:
        alice, ball = session.connect(), session.server.spawn("player")
        session.run(seconds=1)
        drawn, bursts = alice.entities[ball.id].get(NetworkTransformComponent), []
        sprite = SimpleNamespace(
            explode=lambda: bursts.append(drawn.render_translation.x)
        )
        code.execute(
            {"world": alice, "sprites": {drawn.entity: sprite}, "Removal": Removal}
        )
        for x in range(1, 11):
            session.step()
            ball.get(NetworkTransformComponent).controller.translation = (x, 0, 0)
        session.server.despawn(ball)
        session.run_until(lambda: not alice.entities)
        assert bursts == [] and drawn.render_translation.x < 10
        session.run(seconds=1)
        assert bursts == [10]


@runs("docs/prediction.md", code="spawn_predicted(")
def test_a_rocket_appears_at_once_and_is_adopted(names, code):
    game = build(Gun=net_input("Fire", "bool"))

    class Gun(game.GunController):
        is_loaded = True
        process_input = code.execute({})["process_input"]

        def create_input(self, dt):
            fire, self.is_loaded = self.is_loaded, False
            return game.GunInput(fire=fire)

        def aim(self, rocket):
            rocket.get(names["NetworkTransformComponent"]).controller.scale = 2

    prefab = names["Prefab"]
    rocket = prefab("rocket", names["NetworkTransformComponent"])
    with names["Session"](
        [prefab("gun", game.Gun.configure(controller=Gun)), rocket], latency=0.1
    ) as session:
        client = session.connect()
        session.server.spawn("gun", owner=client.id)
        session.run_until(lambda: len(client.entities) == 2)
        [*_, mine] = client.entities.values()
        assert mine.prefab is rocket and len(session.server.entities) == 1
        session.run(1)
        assert client.entities.keys() == session.server.entities.keys()
        assert client.entities[mine.id] is mine


@runs("docs/prediction.md", code="predict_within=30")
def test_a_prefab_opts_in_to_being_predicted_nearby(names, code):
    assert code.execute(names)["CAR"].predict_within == 30
