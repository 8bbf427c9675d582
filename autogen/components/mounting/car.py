"""The stock car's physics, which is the default of `VehicleModel.step`."""

import math
from typing import NamedTuple

from autogen.runtime import Quaternion, Vector3
from autogen_stock.mounting import DriveInput, VehicleComponentBase


class Motion(NamedTuple):
    """Holds all of a vehicle that is predicted and corrected, in the world's space."""

    translation: Vector3
    rotation: Quaternion
    velocity: Vector3
    angular_velocity: Vector3


def step_car(
    vehicle: VehicleComponentBase, motion: Motion, controls: DriveInput, dt: float
) -> Motion:
    """Return the motion of a bicycle model one tick later."""
    yaw = motion.rotation.yaw()
    ahead, aside, _ = _turned(motion.velocity.x, motion.velocity.y, -yaw)
    ahead = _speed_after(vehicle, ahead, controls, dt)
    aside = _towards(aside, 0.0, vehicle.grip * dt)

    lock = math.tan(controls.steering * vehicle.steering_angle)
    turn = ahead * lock / vehicle.wheelbase
    if abs(turn * ahead) > vehicle.grip:
        turn = math.copysign(vehicle.grip / ahead, turn)

    rotation = motion.rotation
    if turn:
        rotation = (Quaternion.from_yaw(turn * dt) * rotation).normalized()
    velocity = _turned(ahead, aside, yaw + turn * dt)
    return Motion(
        motion.translation + velocity * dt,
        rotation,
        velocity,
        Vector3(0.0, 0.0, turn),
    )


def _speed_after(
    vehicle: VehicleComponentBase, speed: float, controls: DriveInput, dt: float
) -> float:
    throttle = controls.throttle
    wanted = throttle * (vehicle.top_speed if throttle > 0 else vehicle.reverse_speed)
    # Throttle against the direction of travel brakes, as players expect.
    brake = max(controls.brake, abs(throttle) if throttle * speed < 0 else 0.0)
    if brake:
        return _towards(speed, 0.0, (vehicle.drag + vehicle.braking * brake) * dt)
    if abs(wanted) > abs(speed):
        return _towards(speed, wanted, vehicle.acceleration * abs(throttle) * dt)
    return _towards(speed, wanted, vehicle.drag * dt)


def _turned(x: float, y: float, yaw: float) -> Vector3:
    cosine, sine = math.cos(yaw), math.sin(yaw)
    return Vector3(x * cosine - y * sine, x * sine + y * cosine, 0.0)


def _towards(value: float, target: float, step: float) -> float:
    return min(max(target, value - step), value + step)
