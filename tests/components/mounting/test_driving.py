from itertools import pairwise

import pytest

from autogen.components.mounting import (
    ControlMode,
    DriveInput,
    MountableComponent,
    MountPhase,
    RiderComponent,
    VehicleComponent,
    VehicleModel,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import LocalComponent, Prefab, RoleError, Server, Vector3
from tests.components.mounting.helpers import (
    CAR,
    CAR_SEATS,
    LEFT_DOOR,
    MECH,
    PERSON,
    RIGHT_DOOR,
    Street,
    body,
    copy,
    transform,
    vehicle,
)


class Odometer(LocalComponent, VehicleModel):
    """The stock car, with a wall at x = 1000, that counts its steps."""

    steps = 0

    def step(self, vehicle, motion, controls, dt):
        self.steps += 1
        moved = super().step(vehicle, motion, controls, dt)
        if moved.translation.x > 1000:
            return motion._replace(velocity=Vector3())
        return moved


COUNTED = vehicle("counted", CAR_SEATS, Odometer)


def engine(entity):
    return entity.get(VehicleComponent)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("prefab", [CAR, MECH])
def test_input_applies_at_once_is_held_and_is_never_corrected(prefab, seed):
    with Street(latency=0.1, seed=seed) as street:
        car = street.put(prefab)
        driver = street.join()
        street.board(driver, car, 0)
        mine, corrections = copy(driver.world, car), driver.world.stats.corrections
        assert engine(mine).drive(throttle=1, steering=0.13)
        street.step()
        assert engine(mine).speed > 0 == engine(car).speed
        street.run(5)
        assert engine(car).speed == pytest.approx(25)
        engine(mine).drive(brake=7)
        street.run(3)
        assert engine(car).speed == 0
        assert transform(mine).world_transform == transform(car).world_transform
        assert driver.world.stats.corrections == corrections


def test_only_the_driver_drives_and_each_machine_knows_its_part():
    with Street(COUNTED) as street:
        car = street.put(COUNTED)
        driver, passenger = street.join(), street.join(RIGHT_DOOR)
        assert not driver.drive(throttle=1)
        street.board(driver, car, 0)
        street.board(passenger, car, 1)
        assert not passenger.drive(throttle=1)
        assert not engine(copy(passenger.world, car)).drive(throttle=1)
        assert not street.real(driver).drive(throttle=1)
        street.run(1)
        assert transform(car).translation == (0, 0, 0)
        copies = [engine(copy(w, car)) for w in (street.server, *street.clients)]
        assert [each.is_driven_here for each in copies] == [False, True, False]
        assert [each.simulates_input_here for each in copies] == [True, True, False]
        assert driver.drive(steering=-1)
        street.run(1)
        assert copies[2].controls == DriveInput(steering=-1)
        assert copies[2].entity.get(Odometer).steps == 0


@pytest.mark.parametrize("prefab", [CAR, MECH])
@pytest.mark.parametrize("has_driver", [False, True])
def test_the_server_ignores_input_from_an_owner_who_is_not_driving(prefab, has_driver):
    with Street() as street:
        car = street.put(prefab)
        if has_driver:
            street.board(street.join(), car, 0)
        passenger = street.join(RIGHT_DOOR)
        street.board(passenger, car, 1)
        street.server.set_owner(car, passenger.world.id)
        street.run(1)
        controller = engine(copy(passenger.world, car)).controller
        made = type(controller.create_input(0))(DriveInput(throttle=1))
        controller.create_input = lambda dt: made
        with street.server.measure() as traffic:
            street.run(2)
        assert traffic.inputs["VehicleComponent"]
        assert transform(car).translation == (0, 0, 0)


def test_silence_lets_the_vehicle_coast_and_gains_no_steps():
    with Street(COUNTED, loss=0, jitter=0) as street:
        car = street.put(COUNTED)
        driver = street.join()
        street.board(driver, car, 0)
        driver.drive(throttle=1)
        street.run(1)
        behind = street.server.tick - car.get(Odometer).steps
        street.link(driver.world).partitioned = True
        street.run(0.45)
        speed = engine(car).speed
        assert engine(car).controls.throttle == 1
        street.run(1)
        assert engine(car).controls == DriveInput()
        assert engine(car).speed == pytest.approx(speed - 2, abs=0.3)
        street.link(driver.world).partitioned = False
        street.run(2)
        assert engine(car).controls.throttle == 1
        assert street.server.tick - car.get(Odometer).steps == behind


def test_no_tick_is_stepped_twice_as_drivers_come_and_go():
    with Street(COUNTED, loss=0, jitter=0) as street:
        car, driver = street.put(COUNTED), street.join()
        counts = []
        street.server.after_tick.connect(
            lambda dt: counts.append(car.get(Odometer).steps)
        )
        street.board(driver, car, 0)
        # Asked at the end of a tick, it reaches the server behind that tick's input.
        asked = []
        driver.world.after_tick.connect(
            lambda dt: asked or asked.append(driver.request_dismount())
        )
        street.run(1.5)
        assert car.owner is None
        # This time the new driver is silent from the start.
        street.link(driver.world).partitioned = True
        street.real(driver).controller.place(car, 0)
        street.run(1)
        assert {b - a for a, b in pairwise(counts)} == {1}


def test_a_vehicle_that_is_left_coasts_to_rest_and_forgets_the_input():
    with Street() as street:
        car = street.put(CAR)
        driver = street.join()
        street.board(driver, car, 0)
        driver.drive(throttle=1)
        street.run(1)
        driver.request_seat(1)
        street.run(1.5)
        assert car.owner is None and engine(car).speed > 0
        driver.request_seat(0)
        street.run(5)
        assert car.owner == driver.world.id and engine(car).speed == 0


def test_each_new_driver_is_obeyed_within_a_round_trip():
    with Street(latency=0.1, loss=0, jitter=0) as street:
        car = street.put(CAR)
        first, second = street.join(), street.join()
        for driver, steering in [(first, 1), (second, -1), (first, 1)]:
            street.real(driver).controller.place(car, 0)
            for _ in range(6 + 3):
                street.step()
                driver.drive(throttle=1, steering=steering)
            assert engine(car).controls.steering == steering
            street.run(3)
            street.real(driver).controller.eject()
        assert first.world.is_connected and second.world.is_connected


def test_possession_moves_control_to_the_mount_and_back():
    with Street() as street:
        mech = street.put(MECH)
        driver, passenger = street.join(), street.join(RIGHT_DOOR)
        street.board(passenger, mech, 1)
        street.board(driver, mech, 0)
        assert passenger.world.owned == (passenger.entity,)
        assert driver.world.owned == (copy(driver.world, mech),)
        assert driver.is_played_here and not driver.drive(throttle=1)
        assert driver.request_seat(2).name == "NOT_ALLOWED"
        assert driver.request_dismount() is None
        assert driver.state.phase is MountPhase.DISMOUNTING
        street.run(2)
        assert driver.world.owned == (driver.entity,) and mech.owner is None
        assert body(driver).clips[2:] == [(MountPhase.DISMOUNTING, 0), "stop"]
        street.check_agreement()


def test_only_the_server_changes_the_mode_and_it_may_under_a_driver():
    with Street() as street:
        car = street.put(CAR)
        driver = street.join()
        street.board(driver, car, 0)
        mine = copy(driver.world, car).get(MountableComponent)
        with pytest.raises(RoleError, match="only the server"):
            mine.controller.set_control_mode(ControlMode.POSSESS_MOUNT)
        for mode, owned in [
            (ControlMode.POSSESS_MOUNT, {mine.entity}),
            (ControlMode.KEEP_RIDER, {mine.entity, driver.entity}),
        ]:
            car.get(MountableComponent).controller.set_control_mode(mode)
            street.run(1)
            assert mine.active_control_mode is mode
            assert set(driver.world.owned) == owned


@pytest.mark.parametrize("prefab", [CAR, MECH])
def test_the_vehicle_follows_its_driver_to_another_player(prefab):
    with Street() as street:
        car = street.put(prefab)
        driver, heir = street.join(), street.connect()
        street.board(driver, car, 0)
        real = street.real(driver)
        street.server.set_owner(real.entity, heir.id)
        street.run(1)
        assert car.owner == heir.id and not driver.world.owned
        assert len(heir.owned) == (1 if prefab is MECH else 2)
        real.controller.eject()
        assert real.entity.owner == heir.id


@pytest.mark.parametrize("prefab", [COUNTED, MECH])
def test_offline_play_steps_once_a_tick(prefab):
    with Server([PERSON, prefab], host_plays=True, raise_errors=True) as server:

        def run(ticks):
            for _ in range(ticks):
                server.update(server.dt)

        car, me = server.spawn(prefab), server.spawn(PERSON, owner=server.id)
        rider = me.get(RiderComponent)
        transform(me).controller.translation = LEFT_DOOR
        assert rider.request_mount() is None
        run(30)
        assert engine(car).drive(throttle=1) and rider.is_played_here
        run(30)
        assert engine(car).speed == pytest.approx(8)
        assert rider.request_dismount() is None
        run(30)
        assert server.owned == (me,) and rider.state.phase is MountPhase.ON_FOOT
        assert prefab is MECH or car.get(Odometer).steps == server.tick == 90


def test_the_stock_car_and_a_model_that_extends_it():
    with Street(COUNTED) as street:
        car = street.put(COUNTED, (995, 0, 0))
        bot = street.put(PERSON).get(RiderComponent)
        bot.controller.place(car, 0)
        bot.drive(throttle=1)
        street.run(3)
        assert 999 < transform(car).translation.x <= 1000
        bot.drive(throttle=-1)
        street.run(3)
        assert engine(car).speed == -6
        transform(car).controller.teleport((0, 0, 0))
        bot.drive(throttle=1, steering=1)
        street.run(6)
        turn = engine(car).angular_velocity.z
        assert turn * engine(car).speed == pytest.approx(engine(car).grip)
        bot.drive()
        engine(car).controller.velocity = transform(car).rotation.rotate((0, 5, 0))
        street.run(0.5)
        assert engine(car).velocity.length() < 1e-9


def test_a_mounts_own_control_mode_is_obeyed():
    class Remote(MountableComponent):
        @property
        def active_control_mode(self):
            return ControlMode.POSSESS_MOUNT

    seats = Remote.configure(seats=CAR_SEATS)
    prefab = Prefab("remote", NetworkTransformComponent, seats, VehicleComponent)
    with Street(prefab) as street:
        car, rider = street.put(prefab), street.join()
        street.board(rider, car, 0)
        assert (street.real(rider).entity.owner, car.owner) == (None, rider.world.id)
