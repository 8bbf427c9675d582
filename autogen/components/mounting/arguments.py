"""Checks on what a game passes in. A mistake raises, so it is never taken for a refusal."""

from typing import SupportsIndex

from autogen.runtime import Entity, UsageError, World
from autogen_stock.mounting import DoorSide, DriveInput

NEUTRAL = DriveInput()


def check_mount(world: World, mount: object) -> None:
    """Raise UsageError unless `mount` is an entity of `world`."""
    if not isinstance(mount, Entity) or mount.world is not world:
        raise UsageError(
            f"a mount is an entity of the rider's own world, and {mount!r} is not: "
            "look it up with rider.world.entities[id]"
        )


def check_seat(seat: object) -> None:
    """Raise TypeError unless `seat` is a whole number."""
    if isinstance(seat, bool) or not isinstance(seat, SupportsIndex):
        raise TypeError(f"a seat is its place in the list, from 0, not {seat!r}")


def check_side(side: object) -> None:
    """Raise TypeError unless `side` is a DoorSide or None."""
    if side is not None and not isinstance(side, DoorSide):
        raise TypeError(f"a side is a DoorSide, such as DoorSide.LEFT, not {side!r}")


def clamped_input(throttle: float, steering: float, brake: float) -> DriveInput:
    """Return a drive input with each value clamped to its range."""
    return DriveInput(
        throttle=min(max(throttle, -1.0), 1.0),
        steering=min(max(steering, -1.0), 1.0),
        brake=min(max(brake, 0.0), 1.0),
    )
