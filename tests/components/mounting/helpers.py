"""Prefabs and helpers that the mounting tests share."""

from autogen.components.mounting import (
    ControlMode,
    Door,
    DoorSide,
    MountableComponent,
    MountPhase,
    MountRules,
    RiderAnimator,
    RiderComponent,
    Seat,
    VehicleComponent,
)
from autogen.components.suspension import Suspendable
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import INVALID_ENTITY_ID, LocalComponent, Prefab
from autogen.testing import Session

LEFT_DOOR, RIGHT_DOOR = (0, 1.5, 0), (0, -1.5, 0)
CAR_SEATS = [
    Seat((0, 0.5, 0.5), [Door(DoorSide.LEFT, LEFT_DOOR)], drives=True),
    Seat((0, -0.5, 0.5), [Door(DoorSide.RIGHT, RIGHT_DOOR)]),
    Seat(
        (-1.5, 0, 0.5),
        [Door(DoorSide.LEFT, (-1.5, 1.5, 0)), Door(DoorSide.RIGHT, (-1.5, -1.5, 0))],
        allowed_tags=["crew"],
    ),
]
BUS_SEATS = [
    Seat((3 - row, 0, 1), [Door(DoorSide.LEFT, LEFT_DOOR)], drives=row == 0)
    for row in range(12)
]


class Body(LocalComponent, RiderAnimator, Suspendable):
    """Notes what mounting tells a rider."""

    def __init__(self):
        self.suspended = False
        self.clips, self.failures, self.phases = [], [], []

    def on_activate(self, migrating):
        rider = self.entity.get(RiderComponent)
        rider.request_failed.connect(self.failures.append)
        rider.state_changed.connect(lambda state: self.phases.append(state.phase))

    def set_suspended(self, suspended):
        self.suspended = suspended

    def play(self, transition):
        self.clips.append((transition.phase, transition.progress))

    def stop(self, transition):
        self.clips.append("stop")


class Cabin(LocalComponent, MountRules):
    """Notes a mount's events, and has locks that only this machine knows of."""

    def __init__(self):
        self.events, self.doors = [], []
        self.locked, self.blocked = False, set()

    def on_activate(self, migrating):
        mount = self.entity.get(MountableComponent)
        mount.rider_seated.connect(lambda *args: self.events.append(("seated", *args)))
        mount.rider_left.connect(lambda *args: self.events.append(("left", *args)))
        mount.door_opened.connect(lambda *args: self.doors.append(("opened", *args)))
        mount.door_closed.connect(lambda *args: self.doors.append(("closed", *args)))

    def may_sit(self, rider, seat):
        return not self.locked

    def may_pass(self, rider, seat, door):
        return door.side not in self.blocked


def vehicle(name, seats, *extras, **settings):
    mountable = MountableComponent.configure(seats=seats, **settings)
    return Prefab(
        name, NetworkTransformComponent, mountable, VehicleComponent, Cabin, *extras
    )


def person(name, *extras, **settings):
    rider = RiderComponent.configure(**settings)
    return Prefab(name, NetworkTransformComponent, rider, Body, *extras)


PERSON, CREW = person("person"), person("crew", tags=["crew"])
CAR, BUS = vehicle("car", CAR_SEATS), vehicle("bus", BUS_SEATS)
MECH = vehicle("mech", CAR_SEATS, control_mode=ControlMode.POSSESS_MOUNT)


class Street(Session):
    """A session with latency, jitter and loss, unless a test says otherwise."""

    def __init__(self, *prefabs, **settings):
        defaults = {"latency": 0.06, "jitter": 0.01, "loss": 0.1, "seed": 1}
        super().__init__(
            [PERSON, CREW, CAR, BUS, MECH, *prefabs], **defaults | settings
        )

    def put(self, prefab, at=(0, 0, 0), owner=None, **options):
        def init(entity):
            transform(entity).controller.translation = at

        return self.server.spawn(prefab, owner=owner, init=init, **options)

    def join(self, at=LEFT_DOOR, prefab=PERSON, **options):
        """Return a new client's own rider, once it has had time to see the street."""
        client = self.connect()
        entity = self.put(prefab, at, client.id, **options)
        self.run_until(lambda: entity.id in client.entities)
        self.run(0.7)
        return client.entities[entity.id].get(RiderComponent)

    def board(self, rider, mount, seat):
        assert rider.request_mount(copy(rider.world, mount), seat) is None
        self.run_until(lambda: rider.state.phase is MountPhase.SEATED)
        self.run(0.7)

    def real(self, component):
        return copy(self.server, component.entity).get(type(component))

    def check_agreement(self):
        for world in (self.server, *self.clients):
            assert seating(world) == seating(self.server)
            check_seats(world)


def copy(world, entity):
    return world.entities[entity.id]


def transform(entity):
    return entity.get(NetworkTransformComponent)


def body(rider):
    return rider.entity.get(Body)


def seating(world):
    riders = {
        r.entity.id: (r.state, r.entity.owner) for r in world.each(RiderComponent)
    }
    mounts = {
        m.entity.id: (list(m.occupancy), m.entity.owner)
        for m in world.each(MountableComponent)
    }
    return riders, mounts


def check_seats(world):
    """Seats and riders name each other, and riders are children of their mounts."""
    by_seats = {
        (mount.entity.id, seat): (each.rider, each.seated)
        for mount in world.each(MountableComponent)
        for seat, each in enumerate(mount.occupancy)
        if each.rider != INVALID_ENTITY_ID
    }
    by_riders = {}
    for rider in world.each(RiderComponent):
        state = rider.state
        assert transform(rider.entity).parent_entity_id == state.mount
        if rider.is_authority or rider.is_autonomous:
            assert body(rider).suspended == (state.phase is not MountPhase.ON_FOOT)
        for seat in {state.seat, state.previous_seat} - {255}:
            assert (state.mount, seat) not in by_riders
            seated = state.phase is MountPhase.SEATED
            by_riders[state.mount, seat] = rider.entity.id, seated
    assert by_seats == by_riders
