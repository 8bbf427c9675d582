"""Draws a client's world from above, with whichever painter it is given."""

import math
from collections import deque
from random import uniform
from typing import NamedTuple, Protocol

from autogen.components.collision import ColliderComponent, Contact
from autogen.components.mounting import RiderComponent, VehicleComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Client, Entity, Transform, Vector3

from ..player import Player
from ..prefabs import CAR, HEN
from . import art

_VIEW = 37
"""In metres. The picture shows as much ground as a square of this side, on any screen."""
_PUFFS_PER_SECOND = 20


class Painter(Protocol):
    """Puts pixels on a screen. Places are in pixels from the top left."""

    def begin(self, colour: str, scale: float) -> None:
        """Clear the screen, and draw sprites at so many pixels to a metre."""

    def sprite(
        self, sprite: art.Sprite, x: float, y: float, yaw: float, opacity: float
    ) -> None: ...

    def label(self, text: str, x: float, y: float, colour: str) -> None: ...


class _Particle(NamedTuple):
    sprite: art.Sprite
    start: Vector3
    velocity: Vector3
    born: float


class Scene:
    def __init__(self, client: Client, painter: Painter) -> None:
        self._client, self._painter = client, painter
        self._time = 0.0
        self._camera: Vector3 | None = None
        self._left = self._top = self._scale = 0.0
        self._particles: deque[_Particle] = deque(maxlen=120)
        client.entity_added.connect(self._watch)

    def draw(self, dt: float, width: int, height: int) -> None:
        client = self._client
        puffs = int(self._time * _PUFFS_PER_SECOND)
        self._time += dt
        self._aim_camera(dt, width, height)
        self._painter.begin(art.GRASS, self._scale)
        self._painter.sprite(art.GROUND, self._left, self._top, 0, 1)
        for each in client.each(NetworkTransformComponent):
            if each.entity.prefab is HEN:
                waddle = math.sin(self._time * 11 + each.entity.id) * 0.16
                self._put(
                    art.HENS[each.entity.id % 3 // 2], each.render_transform, waddle
                )
        self._draw_particles(art.DUST, seconds=0.6, opacity=0.55)
        for car in client.each(VehicleComponent):
            place = car.entity.get(NetworkTransformComponent).render_transform
            shadow = Transform(place.translation + Vector3(0.18, -0.22), place.rotation)
            self._put(art.CAR_SHADOW, shadow)
            self._put(art.CARS[car.entity.id % len(art.CARS)], place)
            if int(self._time * _PUFFS_PER_SECOND) > puffs and abs(car.speed) > 4:
                for side in -1, 1:
                    self._emit(art.DUST, place.apply((-1.7, side, 0)), speed=1)
        self._draw_players()
        self._draw_particles(art.SPARK, seconds=0.35, opacity=1)

    def _aim_camera(self, dt: float, width: int, height: int) -> None:
        self._scale = scale = math.sqrt(width * height) / _VIEW
        if me := Player.of(self._client):
            target = me.rider.pose.translation
            camera = self._camera or target
            self._camera = camera + (target - camera) * (1 - math.exp(-5 * dt))
        x, y, _ = self._camera or Vector3()
        room_x = max(art.GROUND_EAST - width / scale / 2, 0)
        room_y = max(art.GROUND_NORTH - height / scale / 2, 0)
        # On whole pixels, the ground is copied and not filtered: that is sharp and fast.
        self._left = round(width / 2 - max(-room_x, min(x, room_x)) * scale)
        self._top = round(height / 2 + max(-room_y, min(y, room_y)) * scale)

    def _draw_players(self) -> None:
        riders = [(each, each.pose) for each in self._client.each(RiderComponent)]
        for rider, pose in riders:
            self._put(art.PEOPLE[(rider.entity.owner or 0) % len(art.PEOPLE)], pose)
        for rider, pose in riders:
            number, (x, y, _) = rider.entity.owner or 0, pose.translation
            name = "You" if rider.is_played_here else f"P{number}"
            # Each seat has its own height, so that the names in one car do not overlap.
            lift = (2.3, -2.3, 3.5)[rider.state.seat] if rider.mount else 1.3
            colour = art.COLOURS[number % len(art.COLOURS)]
            self._painter.label(name, *self._pixel(x, y + lift), colour)

    def _draw_particles(self, kind: art.Sprite, seconds: float, opacity: float) -> None:
        for sprite, start, velocity, born in self._particles:
            if sprite is kind and (age := self._time - born) < seconds:
                x, y, _ = start + velocity * age
                yaw, left = math.atan2(velocity.y, velocity.x), 1 - age / seconds
                self._painter.sprite(sprite, *self._pixel(x, y), yaw, opacity * left)

    def _put(self, sprite: art.Sprite, place: Transform, turn: float = 0) -> None:
        x, y, _ = place.translation
        self._painter.sprite(sprite, *self._pixel(x, y), place.rotation.yaw() + turn, 1)

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return self._left + x * self._scale, self._top - y * self._scale

    def _emit(self, sprite: art.Sprite, start: Vector3, speed: float) -> None:
        velocity = Vector3(uniform(-speed, speed), uniform(-speed, speed))
        self._particles.append(_Particle(sprite, start, velocity, self._time))

    def _watch(self, entity: Entity) -> None:
        def spark(contact: Contact) -> None:
            place = entity.get(NetworkTransformComponent).render_transform
            for _ in range(min(int(contact.speed), 12)):
                self._emit(art.SPARK, place.apply(contact.point), speed=8)

        if entity.prefab is CAR:
            entity.get(ColliderComponent).touched.connect(spark)
