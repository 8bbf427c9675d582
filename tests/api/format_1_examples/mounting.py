"""Two players race for a car's wheel over a bad link. One drives, and the other rides."""

from autogen.components.mounting import (
    Door,
    DoorSide,
    MountableComponent,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import Session

SEATS = [
    Seat((0, 0.4, 0.5), [Door(DoorSide.LEFT, (0, 1.3, 0))], drives=True),
    Seat((0, -0.4, 0.5), [Door(DoorSide.RIGHT, (0, -1.3, 0))]),
]
PLAYER = Prefab("player", NetworkTransformComponent, RiderComponent)
CAR = Prefab(
    "car",
    NetworkTransformComponent,
    MountableComponent.configure(seats=SEATS),
    VehicleComponent.configure(top_speed=20),
)

with Session([PLAYER, CAR], latency=0.06, loss=0.05, seed=1) as session:
    car = session.server.spawn(CAR)
    car.get(MountableComponent).rider_seated.connect(
        lambda rider, seat: print(f"rider {rider} sits in seat {seat}")
    )
    for _ in range(2):
        session.server.spawn(PLAYER, owner=session.connect().id)
    session.run(seconds=1)
    riders = [client.owned[0].get(RiderComponent) for client in session.clients]

    for rider in riders:
        rider.request_failed.connect(lambda reason: print("refused:", reason.name))
        rider.request_mount()  # The nearest seat. Both start to get in at once.
    session.run(seconds=2)

    for rider in riders:
        if rider.mount is None:
            rider.request_mount()
    session.run(seconds=2)

    for rider in riders:
        rider.drive(throttle=1)  # It is held. The passenger's does nothing.
    session.run(seconds=4)
    print(f"the car does {car.get(VehicleComponent).speed:.0f} m/s")
