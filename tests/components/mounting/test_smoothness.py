"""What each screen draws as riders and their mounts change parent or owner."""

from itertools import pairwise

import pytest

from autogen.components.mounting import (
    MountableComponent,
    MountPhase,
    RiderComponent,
    VehicleComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from tests.components.mounting.helpers import (
    CAR_SEATS,
    PERSON,
    Street,
    copy,
    transform,
)

# It never slows, so that everything happens at 15 m/s: 0.25 m a frame.
RACER = Prefab(
    "racer",
    NetworkTransformComponent,
    MountableComponent.configure(seats=CAR_SEATS),
    VehicleComponent.configure(top_speed=15, acceleration=30, drag=0),
)


def rough_street():
    return Street(RACER, latency=0.125, jitter=0.02, loss=0.05, seed=2)


def seated(street, car, seat):
    rider = street.join()
    street.real(rider).controller.place(car, seat)
    street.run(0.7)
    return rider


def film(street, seconds, rider, car):
    """Return the paths of the rider and of the car on every client."""
    frames = []
    for _ in range(round(seconds * 60)):
        frames.append([])
        for client in street.clients:
            frames[-1] += (
                copy(client, rider.entity).get(RiderComponent).pose.translation,
                transform(copy(client, car)).render_translation,
            )
        street.frame(1 / 60)
    return frames


def steps(frames):
    return [
        a.distance(b) for path in zip(*frames, strict=True) for a, b in pairwise(path)
    ]


@pytest.mark.parametrize("seat", [0, 1], ids=["driver", "passenger"])
def test_getting_out_at_speed_jumps_on_no_screen(seat):
    with rough_street() as street:
        car = street.put(RACER)
        riders = seated(street, car, 0), seated(street, car, 1)
        riders[0].drive(throttle=1)
        street.run(1.5)
        rider = riders[seat]
        frames = film(street, 0.1, rider, car)
        assert rider.request_dismount() is None
        frames += film(street, 3, rider, car)
        assert 0.25 < max(steps(frames)) <= 0.6
        real = transform(street.real(rider).entity).translation
        assert real.x > 20
        assert all(pose.distance(real) < 1e-4 for pose in frames[-1][::2])


def test_getting_into_a_passing_car_jumps_on_no_screen():
    with rough_street() as street:
        car = street.put(RACER)
        driver, rider = seated(street, car, 0), street.join((20, -1.5, 0))
        driver.drive(throttle=1)
        street.run_until(rider.nearest_seat)
        frames = film(street, 0.05, rider, car)
        assert rider.request_mount() is None
        frames += film(street, 2, rider, car)
        assert rider.state.phase is MountPhase.SEATED
        assert 0.25 < max(steps(frames)) <= 0.6
        for pose, body in zip(frames[-1][::2], frames[-1][1::2], strict=True):
            assert pose - body == pytest.approx((0, -0.5, 0.5))


def test_a_rider_who_is_placed_or_respawned_snaps():
    with Street(RACER, loss=0) as street:
        car = street.put(RACER)
        rider, _ = street.join((100, 0, 0), PERSON), street.connect()
        street.run(1)
        real = street.real(rider)
        frames = film(street, 0.1, rider, car)
        real.controller.place(car, 1)
        frames += film(street, 0.7, rider, car)
        real.controller.eject()
        transform(real.entity).controller.teleport((200, 0, 0))
        frames += film(street, 0.7, rider, car)
        assert {round(pose.x) for each in frames for pose in each[::2]} == {0, 100, 200}
