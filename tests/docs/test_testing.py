from autogen.components.transform import NetworkTransformComponent
from autogen.testing import Session
from tests.docs.pages import runs

PAGE = "docs/testing.md"


@runs(PAGE, code="with Session([PLAYER]")
def test_a_session_replicates_a_write(code):
    entity = code.execute({})["entity"]
    assert entity.get(NetworkTransformComponent).translation == (4, 0, 0)


@runs(PAGE, code=".measure()")
def test_measuring_names_the_property_that_costs(names, arena, capsys, code):
    with Session(names["PREFABS"]) as session:
        session.connect()
        health = session.server.spawn("player").get(arena.HealthComponent).controller
        session.run(seconds=1)
        health.hit_points = 40
        traffic = code.execute({"session": session})["traffic"]
    size, name = capsys.readouterr().out.splitlines()[0].split()
    assert name == "HealthComponent.hit_points"
    assert 0 < int(size) == traffic.components["HealthComponent"] < traffic.total
    assert not traffic.rpcs and not traffic.inputs and set(traffic.properties) == {name}
