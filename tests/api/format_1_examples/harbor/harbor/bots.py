"""Bots, on the server or as clients. Each plays a tour: a generator, resumed once a frame."""

import math
from collections.abc import Callable, Iterator

from autogen.components.mounting import MountableComponent, MountPhase, VehicleComponent
from autogen.components.swimming import SwimState
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Connection, Entity, Prefab, Server, World

from .generated.harbor import SailorComponent
from .player import Player
from .prefabs import BUS, CAR

Steps = Iterator[None]
Tour = Callable[[Player], Steps]


def driver(me: Player) -> Steps:
    """Take a passenger, ram the barrier and back away. Repair the car next time."""
    car = _first(me.world, CAR)
    if me.rider.mount is car:
        yield from _wait(me, 4)
        me.sailor.repair()
        yield from _drive_to(me, car, -9, throttle=-1)
    else:
        yield from _go(me, -6, 1.5)
        yield from _go(me, -6, 5.2)
        yield from _board(me, car, seat=0)
    beside = car.get(MountableComponent).occupancy
    yield from _wait(me, 5, until=lambda: beside[1].seated)
    me.say("Hold on to something")
    me.rider.drive(throttle=1)
    vehicle = car.get(VehicleComponent)
    yield from _wait(me, 5, until=lambda: vehicle.speed > 3)
    yield from _wait(me, 5, until=lambda: vehicle.speed <= 0)
    yield from _drive_to(me, car, -0.5, throttle=-0.7)


def passenger(me: Player) -> Steps:
    """Ride along for one crash, get out and push a crate."""
    car = _first(me.world, CAR)
    vehicle = car.get(VehicleComponent)
    if me.position.x > 0:
        yield from _go(me, -7, 0.8)
    yield from _board(me, car, seat=1)
    yield from _wait(me, 10, until=lambda: vehicle.speed > 3)
    yield from _wait(me, 5, until=lambda: vehicle.speed <= 0)
    me.say("That will buff out")
    yield from _wait(me, 1.5)
    me.rider.request_dismount()
    yield from _wait(me, 3, until=lambda: me.rider.mount is None)
    yield from _go(me, 3, 0.8)
    yield from _go(me, 8, 1)


def diver(me: Player) -> Steps:
    """Jump off the quay, and stay down until rescued."""
    rescues = me.sailor.rescues
    me.say("Watch how long I can hold my breath")
    yield from _go(me, -4, 0.7)
    me.walk(-1.3, up=-1)
    yield from _wait(me, 5, until=lambda: me.position.y < -4)
    me.walk(None, up=-1)
    yield from _wait(me, 20, until=lambda: me.sailor.rescues > rescues)
    me.walk(None)


def gunner(me: Player) -> Steps:
    """Squirt the nearest sailor, throw a ball and fetch a refill."""
    yield from _go(me, -7.2, 0.6)
    yield from _go(me, -7.2, -1.5)
    for _ in _wait(me, 4):
        nearby = me.world.near(me.position, me.pistol.reach)
        targets = [e for e in nearby if e.find(SailorComponent) and e is not me.entity]
        if targets:
            seen = targets[0].get(NetworkTransformComponent).render_translation
            me.pistol.hold(me.bearing(seen), trigger=True)
        yield
    me.pistol.hold(0, trigger=False)
    me.sailor.throw(-0.2)
    yield from _go(me, -7.2, -3.5)
    yield from _wait(me, 1)


def swimmer(me: Player) -> Steps:
    """Swim a lap of the basin."""
    if SwimState.SWIMMING not in me.swimmer.state_tags:
        me.say("The water is lovely")
        yield from _go(me, -2.5, 0.7)
    for x, y in ((0, -2.5), (6, -3.5), (3, -7)):
        yield from _go(me, x, y)


def busman(me: Player) -> Steps:
    """Shuttle along the quay, and wait at each end."""
    bus = _first(me.world, BUS)
    if me.rider.mount is not bus:
        yield from _go(me, -5, 1.5)
        yield from _go(me, -4, 5.8)
        yield from _board(me, bus, seat=1)
        me.rider.request_seat(0)
        yield from _wait(me, 3, until=lambda: me.rider.is_driving)
        me.say("All aboard")
    for x, throttle in ((14, 0.6), (-5, -0.8)):
        yield from _drive_to(me, bus, x, throttle)
        yield from _wait(me, 4)


TOURS: dict[str, Tour] = {
    tour.__name__: tour for tour in (driver, passenger, gunner, swimmer, busman, diver)
}


def play(owner: World | Connection, tour: Tour, *, repeat: bool) -> Steps:
    """Wait for the harbor to arrive, and then play."""
    while (me := Player.of(owner)) is None:
        yield
    while len(list(me.world.each(VehicleComponent))) < 3:
        yield
    yield from tour(me)
    while repeat:
        yield
        yield from tour(me)


def company(server: Server, count: int) -> list[Steps]:
    """Add that many bots to a server, each with a tour of its own to repeat."""
    names = list(TOURS)[:count]
    return [play(server.add_bot(name), TOURS[name], repeat=True) for name in names]


def _first(world: World, prefab: Prefab) -> Entity:
    found = (entity for entity in world.entities.values() if entity.prefab is prefab)
    return min(found, key=lambda entity: entity.id)


def _wait(
    me: Player, seconds: float, until: Callable[[], object] = lambda: False
) -> Steps:
    """Every step gives up in the end, since a player may be in the way."""
    deadline = me.world.time + seconds
    while me.world.time < deadline and not until():
        yield


def _go(me: Player, x: float, y: float) -> Steps:
    for _ in _wait(me, 6, until=lambda: math.dist(me.position[:2], (x, y)) < 0.4):
        me.walk(me.bearing((x, y)))
        yield
    me.walk(None)


def _board(me: Player, vehicle: Entity, seat: int) -> Steps:
    (door,) = vehicle.get(MountableComponent).seats[seat].doors
    transform = vehicle.get(NetworkTransformComponent)
    for _ in _wait(
        me, 8, until=lambda: me.rider.server_state.phase is MountPhase.SEATED
    ):
        if me.rider.mount is None:
            me.walk(me.bearing(transform.world_transform.apply(door.position)))
            me.rider.request_mount(vehicle, seat)
        yield
    me.walk(None)


def _drive_to(me: Player, vehicle: Entity, x: float, throttle: float) -> Steps:
    transform = vehicle.get(NetworkTransformComponent)
    me.rider.drive(throttle=throttle)
    yield from _wait(me, 8, until=lambda: (transform.translation.x - x) * throttle > 0)
    me.rider.drive(brake=1)
    yield from _wait(me, 3, until=lambda: not vehicle.get(VehicleComponent).speed)
