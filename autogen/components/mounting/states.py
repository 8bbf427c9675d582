"""What a MountState means, and how to find the components that it names.

    ON_FOOT -> MOUNTING -> SEATED -> DISMOUNTING -> ON_FOOT
                           SEATED -> CHANGING_SEAT -> SEATED

Beginning a transition takes the next sequence number, and finishing it keeps that
number. So a client that never saw the beginning still knows its own request by the end.
Sequence numbers are only ever compared for equality, which no wrap can upset.
"""

from typing import Final

from autogen.runtime import Entity, Transform, World
from autogen_stock.mounting import (
    INVALID_SEAT,
    Door,
    DoorSide,
    MountableComponentBase,
    MountPhase,
    MountState,
    RiderComponentBase,
    Seat,
)

STARTS_FROM: Final = {
    MountPhase.MOUNTING: MountPhase.ON_FOOT,
    MountPhase.CHANGING_SEAT: MountPhase.SEATED,
    MountPhase.DISMOUNTING: MountPhase.SEATED,
}
"""The transitions, each with the phase in which it can begin."""


def next_sequence(sequence: int) -> int:
    """Return the next sequence number. It wraps to fit one byte."""
    return (sequence + 1) % 256


def begun(state: MountState, wanted: MountState, now: float) -> MountState:
    """Return `state` once the transition that `wanted` describes has begun."""
    changing = wanted.phase is MountPhase.CHANGING_SEAT
    return wanted.replace(
        previous_seat=state.seat if changing else INVALID_SEAT,
        sequence=next_sequence(state.sequence),
        start_time=now,
    )


def finished(state: MountState) -> MountState:
    """Return the state in which a transition ends."""
    if state.phase is MountPhase.DISMOUNTING:
        return MountState(
            side=state.side, sequence=state.sequence, start_time=state.start_time
        )
    return state.replace(phase=MountPhase.SEATED, previous_seat=INVALID_SEAT)


def is_same(one: MountState, other: MountState) -> bool:
    """Whether two states differ only in their timing, as a right prediction does."""
    return one.replace(start_time=other.start_time) == other


def duration(phase: MountPhase, seat: Seat) -> float:
    """Return the seconds that a transition takes for a seat."""
    if phase is MountPhase.MOUNTING:
        return seat.mount_seconds
    if phase is MountPhase.DISMOUNTING:
        return seat.dismount_seconds
    return seat.change_seconds


def doors_of(seat: Seat) -> tuple[Door, ...]:
    """Return a seat's doors. One that has none, such as a saddle, gets a door at the seat."""
    return seat.doors or (Door(position=seat.position),)


def door_on(seat: Seat, side: DoorSide) -> Door:
    """Return the door on one side, or else the seat's first."""
    doors = doors_of(seat)
    return next((door for door in doors if door.side is side), doors[0])


def in_seat(seat: Seat) -> Transform:
    """Return where a seated rider is, in the mount's space."""
    return Transform(seat.position, seat.rotation)


def at_door(seat: Seat, side: DoorSide) -> Transform:
    """Return where a rider stands outside a door, in the mount's space."""
    return Transform(door_on(seat, side).position, seat.rotation)


def as_mountable(entity: Entity | None) -> MountableComponentBase | None:
    """Return an entity's MountableComponent, or None."""
    return entity.find(MountableComponentBase) if entity else None


def as_rider(entity: Entity | None) -> RiderComponentBase | None:
    """Return an entity's RiderComponent, or None."""
    return entity.find(RiderComponentBase) if entity else None


def mountable_at(world: World, id: int) -> MountableComponentBase | None:
    """Return the MountableComponent of the entity with an id, or None."""
    return as_mountable(world.entities.get(id))
