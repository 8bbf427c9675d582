"""Crates, moved by pymunk on the server. Clients get only their transforms.

The space is the harbor seen from above. Sailors and vehicles are kinematic bodies in
it: they push and are never pushed, so their prediction needs no physics.
"""

import math

import pymunk

from autogen.components.swimming import Water
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import LocalComponent, Quaternion, World

from .. import terrain

CRATE_SIZE = 1.1
_DRAUGHT = 0.55
_FALLING_SPEED = 5.0
_AT_REST = 0.02


class Physics:
    """The server's one space."""

    def __init__(self, world: World) -> None:
        self.space = pymunk.Space()
        self.space.damping = 0.03
        for area in (terrain.LIMITS, *terrain.OBSTACLES):
            west, south, east, north = area
            corners = [(west, south), (east, south), (east, north), (west, north)]
            for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
                self.space.add(pymunk.Segment(self.space.static_body, start, end, 0.1))
        world.before_tick.connect(self.space.step)


class _Box(LocalComponent):
    runs_on = "server"

    def __init__(self, body: pymunk.Body, size: tuple[float, float]) -> None:
        self._body = body
        self._shape = pymunk.Poly.create_box(body, size)
        self._transform = self.entity.get(NetworkTransformComponent)

    def on_activate(self, migrating: bool) -> None:
        self._body.position = self._transform.translation[:2]
        self._body.angle = self._transform.rotation.yaw()
        self.world.service(Physics).space.add(self._body, self._shape)

    def on_deactivate(self, migrating: bool) -> None:
        self.world.service(Physics).space.remove(self._body, self._shape)


class Pusher(_Box):
    def __init__(self, size: tuple[float, float]) -> None:
        super().__init__(pymunk.Body(body_type=pymunk.Body.KINEMATIC), size)

    def on_tick(self, dt: float) -> None:
        (x, y, _), rotation, _ = self._transform.world_transform
        gap = pymunk.Vec2d(x, y) - self._body.position
        if gap.length > 2:  # A teleport shoves nothing.
            self._body.position, gap = (x, y), pymunk.Vec2d.zero()
        self._body.velocity = gap / dt
        self._body.angle = rotation.yaw()


class Crate(_Box):
    def __init__(self) -> None:
        size = CRATE_SIZE, CRATE_SIZE
        super().__init__(pymunk.Body(20, pymunk.moment_for_box(20, size)), size)
        self._shape.friction = 0.5

    def on_tick(self, dt: float) -> None:
        body, transform = self._body, self._transform.controller
        if math.hypot(*body.velocity, body.angular_velocity) < _AT_REST:
            body.velocity, body.angular_velocity = (0, 0), 0
        x, y = body.position
        floor = terrain.ground(x, y)
        if water := self.world.service(Water).at((x, y, 0), self.world.tick * dt):
            floor = max(floor, water.surface - _DRAUGHT)
        before = transform.translation
        if floor > before.z + 0.8:  # The quay's wall, from the water.
            body.position, body.velocity = before[:2], (0, 0)
            return
        transform.translation = x, y, max(floor, before.z - _FALLING_SPEED * dt)
        transform.rotation = Quaternion.from_yaw(body.angle)
