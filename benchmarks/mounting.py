"""What riding and driving cost a server, in time against a bare mover, and in bytes."""

import statistics
from collections.abc import Callable

from autogen.components.mounting import (
    MountableComponent,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Quaternion, Server
from autogen.testing import Session

from .timing import cpu_seconds, report

COUNT, TICKS, ROUNDS = 200, 30, 9
SEATS = [Seat((-row, 0, 0), drives=row == 0) for row in range(12)]
CRATE = Prefab("crate", NetworkTransformComponent)
PERSON = Prefab("person", NetworkTransformComponent, RiderComponent)
BUS = Prefab(
    "bus",
    NetworkTransformComponent,
    MountableComponent.configure(seats=SEATS),
    VehicleComponent,
)
PREFABS = [CRATE, PERSON, BUS]


def moving_crate(server: Server) -> None:
    transform = server.spawn(CRATE).get(NetworkTransformComponent).controller

    @server.before_tick.connect
    def move(dt: float) -> None:
        transform.translation += (dt, 0.0, 0.0)
        transform.rotation = Quaternion.from_yaw(server.tick * dt)


def parked_bus(server: Server) -> None:
    server.spawn(BUS)


def driven_bus(server: Server) -> None:
    driver = server.spawn(PERSON).get(RiderComponent)
    driver.controller.place(server.spawn(BUS), 0)
    driver.drive(throttle=1, steering=0.3)


def ticker(add: Callable[[Server], None]) -> Callable[[], None]:
    server = Server(PREFABS, raise_errors=True)
    for _ in range(COUNT):
        add(server)

    def run() -> None:
        for _ in range(TICKS):
            server.update(server.dt)

    return run


def report_time() -> None:
    cases = {
        "moving crate": ticker(moving_crate),
        "parked vehicle": ticker(parked_bus),
        "driven vehicle and its driver": ticker(driven_bus),
    }
    rounds = [[cpu_seconds(run) for run in cases.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(cases, medians, strict=True):
        each = seconds / COUNT / TICKS * 1e6
        report(f"tick of a {name}", f"{seconds / medians[0]:.2f} x ({each:.1f} us)")


def report_bytes() -> None:
    with Session(PREFABS, latency=0.05) as session:
        server, client = session.server, session.connect()
        bus = server.spawn(BUS)
        server.spawn(PERSON, owner=client.id)
        session.run(1)
        rider = client.owned[0].get(RiderComponent)
        with server.measure() as traffic:
            rider.request_mount(client.entities[bus.id], 1)
            session.run(2)
        for name in ("MountableComponent.occupancy", "RiderComponent.server_state"):
            report(f"getting on a bus: {name}", f"{traffic.properties[name]} bytes")
        rider.request_seat(0)
        session.run(2)
        rider.drive(throttle=1, steering=0.3)
        session.run(5)
        with server.measure() as traffic:
            session.step(TICKS)
        size = traffic.inputs["VehicleComponent"] / TICKS
        report("drive input, each tick", f"{size:.0f} bytes")
        size = traffic.components["RiderComponent"] / TICKS
        report("a seated rider, each tick", f"{size:.0f} bytes")


def main() -> None:
    report_time()
    report_bytes()


if __name__ == "__main__":
    main()
