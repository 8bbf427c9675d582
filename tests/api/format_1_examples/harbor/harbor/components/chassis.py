"""The stock car, taught to follow the ground, to crash and to sink.

`step` runs on the server, in the driver's prediction and in replays. It reports every
crash wherever it runs, and the body acts on the one machine that judges its hits.
"""

import math

from autogen.components.deformation import (
    LatticeDeformationComponent,
    PartState,
    VehiclePartsComponent,
)
from autogen.components.mounting import (
    Door,
    DriveInput,
    Motion,
    MountRules,
    VehicleComponent,
    VehicleModel,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, LocalComponent, Quaternion, Vector3

from .. import terrain

_FLOODED_BELOW = -0.7
_SINKING_SPEED = 1.5
_BOUNCE = 0.2
_BUMPER_HEIGHT = 0.6
_STALLED = DriveInput(brake=0.15)


class Chassis(LocalComponent, VehicleModel, MountRules):
    def __init__(self, half_length: float, half_width: float) -> None:
        self.half_length = half_length
        self.half_width = half_width

    @property
    def transform(self) -> NetworkTransformComponent:
        return self.entity.get(NetworkTransformComponent)

    @property
    def is_flooded(self) -> bool:
        return self.transform.translation.z < _FLOODED_BELOW

    def holds(self, point: Vector3, margin: float = 0.0) -> bool:
        transform = self.transform
        offset = point - transform.translation
        if offset.length() > 2 * self.half_length:
            return False
        x, y, z = transform.rotation.inverse().rotate(offset)
        return (
            abs(x) < self.half_length + margin
            and abs(y) < self.half_width + margin
            and abs(z) < 1.2
        )

    def may_pass(self, rider: Entity, seat: int, door: Door) -> bool:
        x, y, _ = self.transform.world_transform.apply(door.position)
        return not terrain.is_solid(x, y)

    def step(
        self, vehicle: VehicleComponent, motion: Motion, controls: DriveInput, dt: float
    ) -> Motion:
        x, y, z = motion.translation
        if z < _FLOODED_BELOW:
            controls = _STALLED
        moved = super().step(vehicle, motion, controls, dt)
        if moved is motion and z - terrain.ground(x, y) < 0.001:
            return motion
        if self._crashes(moved):
            moved = Motion(*motion[:2], moved.velocity * -_BOUNCE, Vector3())
        return _under_gravity(moved, motion.velocity.z, dt)

    def _crashes(self, moved: Motion) -> bool:
        """Feel along the leading end only, so that a vehicle can always back away."""
        speed = moved.rotation.inverse().rotate(moved.velocity).x
        end = math.copysign(self.half_length, speed)
        # A slope is no wall, however long the vehicle is.
        clearance = moved.translation.z + 0.5 + 0.3 * self.half_length
        for side in (-0.7, 0.7, 0.0):
            feeler = Vector3(end, side * self.half_width, _BUMPER_HEIGHT)
            point = moved.translation + moved.rotation.rotate(feeler)
            other = self._other_at(point)
            if (
                other
                or terrain.is_solid(point.x, point.y)
                or terrain.ground(point.x, point.y) > clearance
            ):
                self._take_hit(feeler, abs(speed))
                if other and self.is_authority and speed:
                    body = other.entity.get(LatticeDeformationComponent).controller
                    body.apply_hit(point, moved.velocity, abs(speed), in_world=True)
                return True
        return False

    def _other_at(self, point: Vector3) -> "Chassis | None":
        others = (each for each in self.world.each(Chassis) if each is not self)
        return next((other for other in others if other.holds(point)), None)

    def _take_hit(self, point: Vector3, speed: float) -> None:
        body = self.entity.get(LatticeDeformationComponent)
        parts = self.entity.get(VehiclePartsComponent)
        if body.hit(point, (-point.x, 0, -0.3), speed) and point.x > 0:
            if speed > 6:
                parts.loosen("bumper")
            if speed > 9:
                parts.loosen("bonnet", PartState.SWINGING)
                parts.crack("windscreen", (0.7, point.y / 2, 1.1), 0.4)


def _under_gravity(moved: Motion, climb: float, dt: float) -> Motion:
    x, y, z = moved.translation
    climb -= terrain.GRAVITY * dt
    if z < _FLOODED_BELOW:
        climb = max(climb, -_SINKING_SPEED)
    floor = terrain.ground(x, y)
    z += climb * dt
    rotation = moved.rotation
    if z <= floor:
        z, climb, rotation = floor, 0.0, _lying_on_ground(x, y, rotation.yaw())
    velocity = moved.velocity._replace(z=climb)
    return Motion(Vector3(x, y, z), rotation, velocity, moved.angular_velocity)


def _lying_on_ground(x: float, y: float, yaw: float) -> Quaternion:
    heading = Quaternion.from_yaw(yaw)
    if terrain.is_paved(x, y):
        return heading
    rise = terrain.sea_bed(x + math.cos(yaw), y + math.sin(yaw)) - terrain.sea_bed(x, y)
    return heading * Quaternion.from_axis_angle((0, -1, 0), math.atan(rise))
