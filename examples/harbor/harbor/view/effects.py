"""Spray, sparks, ripples and fallen parts. Events start them, and none is replicated."""

import math
import random
from dataclasses import dataclass

import pygame

from autogen.components.deformation import (
    Impact,
    LatticeDeformationComponent,
    PartState,
    VehiclePartsComponent,
)
from autogen.components.mounting import RiderComponent
from autogen.components.swimming import SwimEffect, SwimmingComponent, SwimState
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, Quaternion, Vector3, World

from .. import terrain
from ..components.ball import BallComponent
from ..components.pistol import PistolComponent
from ..components.sailor import HAND
from .camera import SCALE, Camera
from .looks import vehicle_meshes
from .mesh import Colour
from .painter import Sprite, paint

_SPRAY = 214, 244, 255
_SPARK = 255, 214, 96
_RING_SECONDS = 1.3
_JET_SPEED = 22.0


@dataclass
class _Drop:
    at: Vector3
    velocity: Vector3
    seconds_left: float
    colour: Colour


class Effects:
    def __init__(self, world: World) -> None:
        self._world = world
        self._dice = random.Random(0)
        self._drops: list[_Drop] = []
        self._rings: list[tuple[Vector3, float]] = []
        self._fallen: dict[tuple[int, str], tuple[Vector3, Sprite]] = {}
        self._last_wake = -math.inf
        world.entity_added.connect(self._watch)
        world.after_update.connect(self._advance)

    def draw_on_water(self, screen: pygame.Surface, camera: Camera) -> None:
        for at, born in self._rings:
            age = (self._world.time - born) / _RING_SECONDS
            width = round((0.9 + 2 * age) * SCALE)
            ring = pygame.Surface((width * 2, width * 4 / 3), pygame.SRCALPHA)
            ring.fill((*_SPRAY, 0))
            colour = *_SPRAY, round(200 * max(1 - age, 0))
            pygame.draw.ellipse(ring, colour, ring.get_rect(), 5)
            ring = pygame.transform.smoothscale_by(ring, 0.5)
            screen.blit(ring, ring.get_rect(center=camera.to_screen(at)))

    def draw_on_ground(self, screen: pygame.Surface, camera: Camera) -> None:
        for at, sprite in self._fallen.values():
            sprite.draw(screen, camera, at)

    def draw_in_air(self, screen: pygame.Surface, camera: Camera) -> None:
        for drop in self._drops:
            radius = min(1.5 + drop.seconds_left * 5, 3.5)
            pygame.draw.aacircle(screen, drop.colour, camera.to_screen(drop.at), radius)

    def _watch(self, entity: Entity) -> None:
        if pistol := entity.find(PistolComponent):
            pistol.squirted.connect(lambda end: self._jet(entity, end))
        if swimmer := entity.find(SwimmingComponent):
            swimmer.effect.connect(lambda effect: self._swim(entity, effect))
        if ball := entity.find(BallComponent):
            ball.burst.connect(lambda at: self._burst(at, _SPRAY, 70))
        if body := entity.find(LatticeDeformationComponent):
            body.impacted.connect(lambda impact: self._spark(entity, impact))
        if parts := entity.find(VehiclePartsComponent):
            parts.part_changed.connect(
                lambda part, state: self._shed(entity, part, state)
            )

    def _advance(self, seconds: float) -> None:
        for drop in self._drops:
            drop.at += drop.velocity * seconds
            drop.velocity -= (0, 0, terrain.GRAVITY * seconds)
            drop.seconds_left -= seconds
        self._drops = [drop for drop in self._drops if drop.seconds_left > 0]
        now = self._world.time
        # In a playback, time can go back.
        self._rings = [r for r in self._rings if 0 <= now - r[1] < _RING_SECONDS]
        if not 0 <= now - self._last_wake < 0.4:
            self._last_wake = now
            for swimmer in self._world.each(SwimmingComponent):
                if SwimState.SWIMMING in swimmer.state_tags:
                    self._rings.append((_drawn_at(swimmer.entity)._replace(z=0), now))

    def _burst(self, at: Vector3, colour: Colour, count: int) -> None:
        for _ in range(count):
            heading = Quaternion.from_yaw(self._dice.uniform(0, math.tau))
            velocity = heading.rotate(
                (self._dice.uniform(0, 3.5), 0, self._dice.uniform(2, 5))
            )
            self._drops.append(_Drop(at, velocity, velocity.z / 5, colour))

    def _jet(self, shooter: Entity, end: Vector3) -> None:
        start = shooter.get(RiderComponent).pose.translation + HAND
        path = end + HAND - start
        seconds = max(path.length() / _JET_SPEED, 0.05)
        for count in range(14):
            flight = seconds * (1 + count * 0.12)
            velocity = path / flight + (0, 0, terrain.GRAVITY * flight / 2)
            self._drops.append(_Drop(start, velocity, flight, _SPRAY))

    def _swim(self, entity: Entity, effect: SwimEffect) -> None:
        if effect in (SwimEffect.STARTED_SWIMMING, SwimEffect.SURFACED):
            self._burst(_drawn_at(entity)._replace(z=0), _SPRAY, 30)
        elif effect is SwimEffect.REVIVED:
            self._burst(terrain.start_of(entity.id) + HAND, _SPARK, 30)

    def _spark(self, vehicle: Entity, impact: Impact) -> None:
        transform = vehicle.get(NetworkTransformComponent).render_transform
        self._burst(transform.apply(impact.point), _SPARK, round(impact.speed * 3))

    def _shed(self, vehicle: Entity, part: str, state: PartState) -> None:
        if state is not PartState.DETACHED:
            self._fallen.pop((vehicle.id, part), None)
            return
        mesh = vehicle_meshes(vehicle).bumper
        centre = Vector3(*mesh.quads.mean(axis=(0, 1)).tolist())
        transform = vehicle.get(NetworkTransformComponent).world_transform
        x, y, _ = transform.apply(centre + Vector3(-1.3, 1.2, 0))
        lying = mesh.moved(-centre).turned(
            Quaternion.from_yaw(transform.rotation.yaw() + 0.8)
        )
        if terrain.ground(x, y) > 0:
            self._fallen[vehicle.id, part] = Vector3(
                x, y, terrain.ground(x, y) + 0.1
            ), paint(lying)


def _drawn_at(entity: Entity) -> Vector3:
    return entity.get(NetworkTransformComponent).render_translation
