"""Draws a world, from back to front."""

import pygame

from autogen.components.mounting import MountPhase, RiderComponent
from autogen.components.swimming import WaterBodyComponent
from autogen.runtime import Entity, Removal, Vector3, World

from .. import terrain
from . import scenery
from .camera import TO_EYE, Camera
from .effects import Effects
from .looks import Look, Looks
from .sea import Sea


class Scene:
    def __init__(self, world: World) -> None:
        self._world = world
        self._sea, self._looks, self._effects = Sea(), Looks(), Effects(world)
        self._quay, self._pier = scenery.quay(), scenery.pier()
        self._obstacles = scenery.obstacles()
        self._leaving: list[Entity] = []
        """Removed, and still to be drawn to where that happened."""
        world.entity_removed.connect(self._see_off)

    def _see_off(self, entity: Entity, why: Removal) -> None:
        def forget() -> None:
            self._leaving.remove(entity)
            self._looks.forget(entity)

        self._leaving.append(entity)
        if entity.find(RiderComponent):  # It has lost its seat, and would stand up.
            forget()
        else:
            entity.when_drawn(forget)

    def draw(self, screen: pygame.Surface, camera: Camera) -> None:
        entities = *self._world.entities.values(), *self._leaving
        looks = {each: look for each in entities if (look := self._looks.of(each))}
        ranked = [(_nearness(entity, looks), look) for entity, look in looks.items()]
        ranked += [(look.at.dot(TO_EYE), look) for look in self._obstacles]
        ordered = [look for _, look in sorted(ranked, key=lambda pair: pair[0])]

        for body in self._world.each(WaterBodyComponent):
            self._sea.draw(screen, camera, body)
        self._effects.draw_on_water(screen, camera)
        self._quay.draw(screen, camera)
        for at, sprite, _ in ordered:
            if _is_behind_pier(at):
                sprite.draw(screen, camera, at)
        self._pier.draw(screen, camera)
        for at, _, shadow in ordered:
            if shadow:
                shadow.draw(screen, camera, at)
        self._effects.draw_on_ground(screen, camera)
        for at, sprite, _ in ordered:
            if not _is_behind_pier(at):
                sprite.draw(screen, camera, at)
        self._effects.draw_in_air(screen, camera)


def _nearness(entity: Entity, looks: dict[Entity, Look]) -> float:
    """A seated rider comes just after their vehicle, wherever in it they sit."""
    nearness = looks[entity].at.dot(TO_EYE)
    rider = entity.find(RiderComponent)
    if rider and rider.state.phase is not MountPhase.ON_FOOT and rider.mount in looks:
        return looks[rider.mount].at.dot(TO_EYE) + 0.1 + nearness / 1000
    return nearness


def _is_behind_pier(at: Vector3) -> bool:
    return at.z < 0.5 and at.x < terrain.PIER.west and at.y > terrain.PIER.south
