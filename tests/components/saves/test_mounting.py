"""Riders and mounts in saves, whole and partial, and across patches."""

import pytest

from autogen.components.deformation import BreakableComponent
from autogen.components.mounting import (
    ControlMode,
    Door,
    DoorSide,
    MountableComponent,
    MountPhase,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.swimming import CharacterComponent, MovementMode
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import INVALID_ENTITY_ID, Prefab
from tests.components.mounting.helpers import (
    CAR,
    CAR_SEATS,
    LEFT_DOOR,
    MECH,
    PERSON,
    RIGHT_DOOR,
    Body,
    Cabin,
    body,
    copy,
    person,
    transform,
    vehicle,
)
from tests.components.saves.helpers import RESTARTS, Build, Saved, running

WALKER = Prefab("person", NetworkTransformComponent, RiderComponent, CharacterComponent)


def seat(session, mount, number, owner=None, prefab=PERSON):
    entity = session.put(prefab, owner=owner)
    assert entity.get(RiderComponent).controller.place(mount, number) is None
    return entity


def riders_of(mount):
    return [each.rider for each in mount.get(MountableComponent).occupancy]


def phase(entity):
    return entity.get(RiderComponent).state.phase


def walks(session, entity):
    start = transform(entity).translation
    entity.get(CharacterComponent).controller.steer(forward=1, yaw=0)
    session.run(1)
    return transform(entity).translation.x > start.x + 2


@pytest.mark.parametrize("start", [Build, running])
@pytest.mark.parametrize(
    ("caught", "seconds", "end"),
    [
        (MountPhase.MOUNTING, 1.0, MountPhase.SEATED),
        (MountPhase.CHANGING_SEAT, 0.6, MountPhase.SEATED),
        (MountPhase.DISMOUNTING, 0.8, MountPhase.ON_FOOT),
    ],
)
def test_a_transition_goes_on_from_where_it_was(start, caught, seconds, end):
    with Build(CAR, PERSON) as old:
        car, entity = old.put(CAR), old.put(PERSON, LEFT_DOOR)
        rider = entity.get(RiderComponent)
        old.run(2)
        if caught is MountPhase.MOUNTING:
            rider.request_mount(car, 0)
        else:
            rider.controller.place(car, 0)
            is_leaving = caught is MountPhase.DISMOUNTING
            rider.request_dismount() if is_leaving else rider.request_seat(1)
        old.run(0.3)
        data = old.server.save()
    with start(CAR, PERSON) as new:
        ids = new.server.load(data).ids
        rider = new.server.entities[ids[entity.id]].get(RiderComponent)
        assert rider.state.start_time == pytest.approx(new.server.time - 0.3)
        new.step()
        assert rider.transition.progress == pytest.approx((0.3 + 1 / 30) / seconds)
        new.check_agreement()
        new.run(seconds - 0.3 - 2 / 30)
        assert rider.state.phase is caught
        new.step()
        assert rider.state.phase is end
        new.joiner()
        new.check_agreement()


@pytest.mark.parametrize("prefab", [CAR, MECH], ids=["kept", "possessed"])
@pytest.mark.parametrize("maps_owners", [True, False])
def test_the_driver_drives_on_gets_off_and_gets_on_again(prefab, maps_owners):
    with Build(prefab, PERSON) as old:
        player = old.connect().id
        car = old.put(prefab, (5, 0, 0))
        entity = seat(old, car, 0, player)
        data = old.server.save()
    with running(prefab, PERSON) as new:
        new.connect()
        client = new.connect()
        owners = {player: client.id} if maps_owners else None
        ids = new.server.load(data, owners=owners).ids
        car, entity = (new.server.entities[ids[each.id]] for each in (car, entity))
        if not maps_owners:
            assert (car.owner, entity.owner) == (None, None)
            new.server.set_owner(entity, client.id)
        assert car.owner == client.id
        assert entity.owner == (client.id if prefab is CAR else None)
        new.run(0.5)
        new.check_agreement()
        assert car.get(Cabin).events == [("seated", entity.id, 0)]

        mine = copy(client, car).get(VehicleComponent)
        assert mine.drive(throttle=1)
        new.run(1)
        assert mine.speed == pytest.approx(8, abs=0.01)
        assert mine.speed > car.get(VehicleComponent).speed > 6
        assert not client.corrections
        mine.drive(brake=1)
        new.run(0.7)

        rider = copy(client, entity).get(RiderComponent)
        assert rider.request_dismount() is None
        new.run(1.3)
        assert (car.owner, entity.owner) == (None, client.id)
        new.board(rider, car, 0)
        assert car.owner == client.id
        new.check_agreement()


def test_each_of_two_loads_has_its_own_riders():
    with Build(CAR, PERSON) as session:
        car = session.put(CAR)
        entity = seat(session, car, 1)
        data = session.server.save([car])
        first, second = (session.server.load(data).ids for _ in range(2))
        session.server.despawn(session.server.entities[first[car.id]])
        entities = session.server.entities
        assert phase(entities[first[entity.id]]) is MountPhase.ON_FOOT
        assert riders_of(entities[second[car.id]])[1] == second[entity.id]
        assert riders_of(car)[1] == entity.id
        session.joiner()
        session.check_agreement()


def test_a_rider_saved_without_its_car_stands_where_its_seat_was():
    with Build(CAR, WALKER) as session:
        car = session.put(CAR, (10, 20, 0))
        entity = seat(session, car, 0, prefab=WALKER)
        [id] = session.server.load(session.server.save([entity])).ids.values()
        loaded = session.server.entities[id]
        assert (phase(loaded), phase(entity)) == (MountPhase.ON_FOOT, MountPhase.SEATED)
        assert transform(loaded).translation == (10, 20.5, 0.5)
        assert walks(session, loaded)
        assert loaded.get(RiderComponent).controller.place(car, 1) is None


def test_a_car_saved_without_its_driver_is_free_for_anyone():
    with Build(CAR, PERSON) as session:
        player = session.connect().id
        car = session.put(CAR)
        transform(seat(session, car, 0, player)).controller.detach()
        data = session.server.save([car])
        [id] = session.server.load(data, owners={player: player}).ids.values()
        loaded = session.server.entities[id]
        assert loaded.owner is None
        assert not any(each.seated for each in loaded.get(MountableComponent).occupancy)
        session.step()
        seat(session, loaded, 0)
        assert loaded.get(MountableComponent).driver is not None


@RESTARTS
def test_seats_are_freed_when_a_patch_removes_their_riders(kind):
    ghost = person("ghost")
    with kind(CAR, PERSON, ghost) as session:
        car = session.put(CAR)
        seat(session, car, 0, prefab=ghost)
        session.put(ghost, RIGHT_DOOR).get(RiderComponent).request_mount(car, 1)
        stays = seat(session, car, 2)
        session.restart(CAR, PERSON)
        car, stays = session.copy_of(car), session.copy_of(stays)
        assert riders_of(car) == [INVALID_ENTITY_ID, INVALID_ENTITY_ID, stays.id]
        session.joiner()
        session.check_agreement()
        assert car.get(Cabin).events == [("seated", stays.id, 2)]


@RESTARTS
@pytest.mark.parametrize(
    "patched",
    [
        [WALKER],
        [WALKER, Prefab("car", NetworkTransformComponent)],
        [CAR, Prefab("person", NetworkTransformComponent, CharacterComponent)],
    ],
    ids=["no car", "no seats", "no rider"],
)
def test_a_rider_walks_on_when_a_patch_ends_its_ride(kind, patched):
    with kind(CAR, WALKER) as session:
        entity = seat(session, session.put(CAR), 0, prefab=WALKER)
        session.restart(*patched)
        entity = session.copy_of(entity)
        assert transform(entity).parent_entity_id == INVALID_ENTITY_ID
        assert entity.get(CharacterComponent).mode is not MovementMode.SUSPENDED
        if WALKER in patched:
            assert phase(entity) is MountPhase.ON_FOOT
        assert walks(session, entity)


@RESTARTS
@pytest.mark.parametrize(
    "left", [[], [Prefab("crate", BreakableComponent)]], ids=["gone", "nowhere"]
)
def test_a_child_is_let_go_when_a_patch_removes_its_parent(kind, left):
    crate = Prefab("crate", NetworkTransformComponent)
    with kind(crate, WALKER) as session:
        child = session.put(WALKER)
        transform(child).controller.attach(session.put(crate))
        session.restart(WALKER, *left)
        session.run(5.1)
        assert transform(session.copy_of(child)).is_placed
        assert walks(session, session.copy_of(child))


@RESTARTS
def test_a_child_stays_on_a_parent_that_comes_back(kind):
    with kind(PERSON) as session:
        child, parent = session.put(PERSON), session.put(PERSON)
        transform(child).controller.attach(parent)
        session.restart(PERSON)
        session.run(5.1)
        assert transform(session.copy_of(child)).parent is session.copy_of(parent)


@RESTARTS
@pytest.mark.parametrize("change", [None, (1, 2), (2, 1)])
def test_a_patch_removes_a_seat(kind, change):
    crew = person("person", tags=["crew"])
    with kind(CAR, crew) as session:
        car = session.put(CAR, (10, 0, 0))
        driver = seat(session, car, 0, prefab=crew)
        other = seat(session, car, change[0] if change else 2, prefab=crew)
        if change:
            assert other.get(RiderComponent).request_seat(change[1]) is None
        session.restart(vehicle("car", CAR_SEATS[:2]), crew)
        car, driver, other = map(session.copy_of, (car, driver, other))
        if change:
            assert riders_of(car) == [driver.id, other.id]
            assert phase(other) is MountPhase.SEATED
        else:
            assert riders_of(car) == [driver.id, INVALID_ENTITY_ID]
            assert transform(other).translation == (10, 1.5, 0)
            assert not other.get(Body).suspended
        session.connect(prefabs=[vehicle("car", CAR_SEATS[:2]), crew])
        session.run(1)
        session.check_agreement()


def test_a_mount_stays_possessed_when_a_passenger_loses_its_seat():
    with Build(MECH, PERSON) as old:
        player = old.connect().id
        mech = old.put(MECH)
        seat(old, mech, 2)
        driver = seat(old, mech, 0, player)
        data = old.server.save()
    smaller = vehicle("mech", CAR_SEATS[:2], control_mode=ControlMode.POSSESS_MOUNT)
    with Build(smaller, PERSON) as new:
        client = new.connect()
        ids = new.server.load(data, owners={player: client.id}).ids
        assert new.server.entities[ids[mech.id]].owner == client.id
        new.server.entities[ids[driver.id]].get(RiderComponent).controller.eject()
        assert new.server.entities[ids[driver.id]].owner == client.id


@RESTARTS
def test_a_patch_adds_seats_and_one_of_them_drives(kind):
    cart = [CAR_SEATS[1]]
    with kind(vehicle("car", cart), PERSON) as session:
        car = session.put("car")
        passenger = seat(session, car, 0)
        session.restart(vehicle("car", [*cart, CAR_SEATS[0]]), PERSON)
        car, passenger = session.copy_of(car), session.copy_of(passenger)
        driver = seat(session, car, 1)
        assert riders_of(car) == [passenger.id, driver.id]
        assert driver.get(RiderComponent).drive(throttle=1)
        session.run(0.5)
        assert car.get(VehicleComponent).speed == pytest.approx(4, abs=0.3)


def test_a_rider_follows_a_seat_that_has_moved_and_now_drives():
    with Saved(vehicle("car", [Seat((0, 0, 1))]), PERSON) as old:
        player = old.connect().id
        car = old.put("car")
        entity = seat(old, car, 0, player)
        data = old.server.save()
    with Build(vehicle("car", [Seat((1, 0, 2), drives=True)]), PERSON) as new:
        client = new.connect()
        ids = new.server.load(data, owners={player: client.id}).ids
        assert transform(new.server.entities[ids[entity.id]]).translation == (1, 0, 2)
        assert new.server.entities[ids[car.id]].owner == client.id


def test_an_older_client_rides_and_drives_by_the_servers_settings():
    far_door = Seat((0, 5, 0.5), [Door(DoorSide.LEFT, (0, 9, 0))], drives=True)
    patched = Prefab(
        "car",
        NetworkTransformComponent,
        MountableComponent.configure(seats=[*[CAR_SEATS[1]] * 3, far_door]),
        VehicleComponent.configure(acceleration=3),
        Cabin,
    )
    with Build(patched, PERSON, version=2, oldest_client=1) as session:
        client = session.connect(prefabs=[CAR, PERSON], version=1)
        car, entity = session.put(patched), session.put(PERSON, (0, 10, 0), client.id)
        session.run(0.5)
        rider = copy(client, entity).get(RiderComponent)
        assert rider.nearest_seat() == (copy(client, car), 3)
        session.board(rider, car, 3)
        assert body(rider).suspended and rider.pose.translation == (0, 5, 0.5)
        before = len(client.corrections)
        assert rider.drive(throttle=1)
        session.run(1)
        assert copy(client, car).get(VehicleComponent).speed == pytest.approx(
            3, abs=0.01
        )
        assert len(client.corrections) == before
        session.check_agreement()
