import pytest

from autogen.components.mounting import MountableComponent, RiderComponent, Seat
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import Session
from tests.docs.pages import runs

PAGE = "docs/testing.md"


@runs(PAGE, code="snapshot(alice)")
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


@runs(PAGE, first="snapshot(alice)", code="print(trace)", table="largest jump")
def test_a_trace_prints_its_table(capsys, first, code, table):
    code.execute(first.execute({}))
    assert capsys.readouterr().out.strip() == table.text.strip()


@runs(PAGE, code="session.trace(rider")
def test_a_traced_pose_moves_smoothly_into_the_seat(code):
    seats = MountableComponent.configure(seats=[Seat((1, 0, 0))])
    bench = Prefab("bench", NetworkTransformComponent, seats)
    person = Prefab("person", NetworkTransformComponent, RiderComponent)
    with Session([bench, person]) as session:
        session.server.spawn(bench)
        rider = session.server.spawn(person)
        session.step(3)
        names = {"session": session, "rider": rider, "RiderComponent": RiderComponent}
        trace = code.execute(names)["trace"]
        rider.get(RiderComponent).request_mount()
        session.run(seconds=2)
    seen = trace[session.server]
    assert seen.samples[-1].position == pytest.approx((1, 0, 0))
    assert 0.03 < seen.largest_jump < 0.2
