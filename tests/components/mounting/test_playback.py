from itertools import pairwise

import pytest

from autogen.components.mounting import (
    DoorSide,
    MountableComponent,
    MountPhase,
    RiderComponent,
    Seat,
)
from tests.components.mounting.helpers import (
    CAR,
    CAR_SEATS,
    PERSON,
    RIGHT_DOOR,
    Cabin,
    Street,
    body,
    copy,
    transform,
    vehicle,
)

SLOW = vehicle("slow", [Seat((0, 0, 1), mount_seconds=4)])


def test_seat_events_and_door_cues_are_the_same_everywhere():
    with Street(host_plays=True) as street:
        car = street.put(CAR)
        rider = street.join()
        street.connect()
        street.board(rider, car, 0)
        rider.request_seat(1)
        street.run(2)
        rider.request_dismount()
        street.run(2)
        id = rider.entity.id
        for world in (street.server, *street.clients):
            cabin = copy(world, car).get(Cabin)
            assert cabin.events == [
                (event, id, seat) for seat in (0, 1) for event in ("seated", "left")
            ]
            assert cabin.doors == [
                (cue, seat, side)
                for seat, side in [(0, DoorSide.LEFT), (1, DoorSide.RIGHT)]
                for cue in ("opened", "closed")
            ]


def test_a_dropped_prediction_shuts_its_door():
    with Street(latency=0.25) as street:
        car = street.put(CAR)
        rider = street.join()
        car.get(Cabin).locked = True
        mount = copy(rider.world, car).get(MountableComponent)
        rider.request_mount()
        street.run(0.45)
        assert mount.door_openness(0, DoorSide.LEFT) == 1
        street.run_until(lambda: body(rider).failures)
        assert mount.door_openness(0, DoorSide.LEFT) == 0
        assert [cue[0] for cue in mount.entity.get(Cabin).doors] == ["opened", "closed"]
        assert car.get(Cabin).doors == []


def test_a_late_joiner_enters_a_transition_part_way():
    with Street(SLOW) as street:
        mount = street.put(SLOW)
        real = street.put(PERSON, (1, 1, 0)).get(RiderComponent)
        real.request_mount()
        street.run(1)
        late = street.connect()
        street.run_until(lambda: {mount.id, real.entity.id} <= set(late.entities))
        street.step()
        seen = copy(late, real.entity).get(RiderComponent)
        [(phase, progress)] = body(seen).clips
        assert phase is MountPhase.MOUNTING and 0.25 < progress < 0.7
        assert progress == pytest.approx(real.transition.progress, abs=0.03)
        assert seen.pose.translation.distance(real.pose.translation) < 0.1


def test_a_late_joiner_sees_seated_riders_with_events_and_no_animation():
    with Street() as street:
        car = street.put(CAR)
        riders = [street.put(PERSON).get(RiderComponent) for _ in range(2)]
        for seat, rider in enumerate(riders):
            rider.controller.place(car, seat)
        street.run(1)
        late = street.connect()
        street.run(1)
        events = [
            ("seated", rider.entity.id, seat) for seat, rider in enumerate(riders)
        ]
        assert copy(late, car).get(Cabin).events == events == car.get(Cabin).events
        for seat, rider in zip(CAR_SEATS, riders, strict=False):
            seen = copy(late, rider.entity).get(RiderComponent)
            assert body(seen).clips == []
            assert seen.pose.translation == seat.position


def test_seated_riders_follow_the_mount_with_no_lag_in_any_frame():
    with Street() as street:
        car = street.put(CAR)
        driver, passenger = street.join(), street.join(RIGHT_DOOR)
        street.connect()
        street.board(driver, car, 0)
        street.board(passenger, car, 1)
        driver.drive(throttle=1, steering=0.2)
        for _ in range(200):
            street.frame(1 / 70)
            for world in (street.server, *street.clients):
                drawn = transform(copy(world, car)).render_transform
                for seat, rider in zip(CAR_SEATS, (driver, passenger), strict=False):
                    entity, place = copy(world, rider.entity), drawn.apply(
                        seat.position
                    )
                    assert entity.get(RiderComponent).pose.translation == place
                    assert transform(entity).render_translation == place
        assert transform(car).translation.length() > 10


def test_the_pose_never_jumps_for_the_player_or_a_spectator():
    with Street() as street:
        street.put(CAR, (50, 0, 0))
        rider = street.join((51, 2.5, 0))
        spectator = street.connect()
        street.run(1)
        paths = {rider: [], copy(spectator, rider.entity).get(RiderComponent): []}
        requests = rider.request_mount, lambda: rider.request_seat(1)
        for request in (*requests, rider.request_dismount):
            assert request() is None
            for _ in range(200):
                street.frame(1 / 100)
                for seen, path in paths.items():
                    path.append(seen.pose.translation)
        # A spectator misses as much of the start as the state took to arrive.
        for path, most in zip(paths.values(), (0.1, 0.6), strict=True):
            assert max(a.distance(b) for a, b in pairwise(path)) < most
            assert path[-1] == (50, -1.5, 0)


def test_a_rider_whose_mount_is_hidden_attaches_once_it_appears():
    with Street(SLOW) as street:
        mount = street.put(SLOW, (9, 0, 0))
        viewer = street.connect()
        connection = street.server.connections[viewer.id]
        connection.filter = lambda entity: entity is not mount
        real = street.put(PERSON, (9, 0, 0)).get(RiderComponent)
        real.request_mount()
        street.run(1.5)
        seen = copy(viewer, real.entity).get(RiderComponent)
        assert seen.state.phase is MountPhase.MOUNTING
        assert seen.mount is None and seen.transition is None and seen.pose
        connection.filter = None
        street.run(4)
        assert len(body(seen).clips) == 2
        assert seen.pose.translation == (9, 0, 1)


def test_leaving_and_entering_interest_balances_the_events():
    with Street(interest_radius=20) as street:
        car = street.put(CAR)
        viewer = street.join()
        bot = street.put(PERSON).get(RiderComponent)
        bot.controller.place(car, 0)
        street.run(1)
        first = copy(viewer.world, car)
        transform(car).controller.teleport((500, 0, 0))
        street.run(1)
        assert list(viewer.world.entities) == [viewer.entity.id]
        assert [event[0] for event in first.get(Cabin).events] == ["seated", "left"]
        assert viewer.request_mount(first).name == "NO_SEAT"
        transform(car).controller.teleport((0, 0, 0))
        street.run(1)
        assert copy(viewer.world, car).get(Cabin).events == [
            ("seated", bot.entity.id, 0)
        ]
        street.check_agreement()


def test_a_seat_without_doors_gives_no_door_cues():
    with Street(SLOW) as street:
        bench = street.put(SLOW)
        bot = street.put(PERSON).get(RiderComponent)
        assert bot.request_mount() is None
        street.run(2)
        assert bot.transition.door is None
        assert bench.get(MountableComponent).door_openness(0, DoorSide.LEFT) == 0
        assert bot.pose.translation.z == pytest.approx(0.5, abs=0.02)
        assert bench.get(Cabin).doors == []


def test_a_host_boards_a_moving_vehicle_where_it_is_drawn():
    with Street(host_plays=True) as street:
        street.step()
        car, bot = street.put(CAR, (-20, 0, 0)), street.put(PERSON).get(RiderComponent)
        bot.controller.place(car, 0)
        bot.drive(throttle=1)
        rider = street.put(PERSON, RIGHT_DOOR, street.server.id).get(RiderComponent)
        street.run_until(rider.nearest_seat)
        assert rider.request_mount() is None
        assert rider.pose.translation.distance(RIGHT_DOOR) < 0.01


def test_placing_and_ejecting_show_before_the_next_tick():
    with Street() as street:
        car, bot = street.put(CAR, (40, 0, 0)), street.put(PERSON).get(RiderComponent)
        street.step(2)
        bot.controller.place(car, 0)
        assert bot.pose.translation == (40, 0.5, 0.5)
        assert bot.request_seat(1) is None and bot.transition
        bot.controller.eject()
        assert bot.transition is None
