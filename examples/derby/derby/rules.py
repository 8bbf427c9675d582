"""What only the server does: park the cars, admit players, and run the hens and the bot."""

import math
from random import Random

from autogen.components.mounting import VehicleComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Connection, Entity, Prefab, Quaternion, Server, Vector3

from .player import Player
from .prefabs import BALE_SIZE, BALES, CAR, EAST, HEN, NORTH, PADDOCK, PLAYER

_PARKING = [(-6.0, 0.0, 0.0), (6.0, 0.0, math.pi), (-18.0, 10.0, -1.6)]
_LAP = [(21, -11), (19, 13), (0, 11), (-21, 11), (-19, -13), (0, -11)]


def open_paddock(server: Server, hens: int) -> None:
    server.spawn(PADDOCK)
    for place in _PARKING:
        _spawn(server, CAR, *place)
    server.after_tick.connect(_Flock(server, hens).step)

    @server.connected.connect
    def welcome(connection: Connection) -> None:
        # Players take turns to start beside the driver's door of the first two cars.
        turn = connection.id - 1
        x, y, yaw = _PARKING[turn % 2]
        aside = (3 + turn // 2 % 4) * math.cos(yaw)
        _spawn(server, PLAYER, x, y + aside, yaw, owner=connection.id)


def add_bot(server: Server) -> None:
    """Put a driver in the last car, who does laps and backs out of trouble."""
    bot = Player.of(server.add_bot())
    *_, car = server.each(VehicleComponent)
    assert bot
    bot.rider.controller.place(car.entity, 0)
    corner, stuck = 4, 0.0

    @server.before_tick.connect
    def drive(dt: float) -> None:
        nonlocal corner, stuck
        here = car.entity.get(NetworkTransformComponent).translation
        way = Vector3(*_LAP[corner]) - here
        if way.length() < 6:
            corner = (corner + 1) % len(_LAP)
        stuck = stuck + dt if abs(car.speed) < 1 or stuck > 1 else 0.0
        if stuck > 1:
            bot.press(1, -1)
            stuck %= 2.2
        else:
            bot.head_for(*(way.normalized() * 0.7)[:2])


class _Flock:
    """Hens are not solid. They wander, and run from cars."""

    def __init__(self, server: Server, count: int) -> None:
        self._server, spread = server, Random(1).uniform
        places = [
            (spread(-EAST, EAST) * 0.8, spread(-NORTH, NORTH) * 0.8, spread(-3, 3))
            for _ in range(count)
        ]
        hens = [_spawn(server, HEN, *place) for place in places]
        self._hens = [hen.get(NetworkTransformComponent).controller for hen in hens]

    def step(self, dt: float) -> None:
        cars = [
            car.entity.get(NetworkTransformComponent).translation
            for car in self._server.each(VehicleComponent)
        ]
        for number, hen in enumerate(self._hens):
            here, yaw = hen.translation, hen.rotation.yaw()
            car = min(cars, key=here.distance)
            fear = min(max((6 - here.distance(car)) / 3, 0), 1)
            away = _way_out(here) or (here - car if fear else None)
            if away:
                turn = math.remainder(math.atan2(away.y, away.x) - yaw, math.tau)
                yaw += max(-9 * dt, min(turn, 9 * dt))
            else:
                yaw += math.sin(self._server.time * 0.9 + number * 2.4) * 1.5 * dt
            hen.rotation = Quaternion.from_yaw(yaw)
            hen.translation = here + hen.rotation.rotate(((0.9 + 6 * fear) * dt, 0, 0))


def _way_out(place: Vector3) -> Vector3 | None:
    """Return the way from the fence or the bale that a hen is about to walk into."""
    if abs(place.x) > EAST - 1.5 or abs(place.y) > NORTH - 1.5:
        return place * -1
    near = (each for each in BALES if math.dist(each, place[:2]) < BALE_SIZE)
    return next((place - Vector3(*bale) for bale in near), None)


def _spawn(
    server: Server,
    prefab: Prefab,
    x: float,
    y: float,
    yaw: float,
    owner: int | None = None,
) -> Entity:
    def place(entity: Entity) -> None:
        transform = entity.get(NetworkTransformComponent).controller
        transform.translation = Vector3(x, y, 0)
        transform.rotation = Quaternion.from_yaw(yaw)

    return server.spawn(prefab, owner=owner, init=place)
