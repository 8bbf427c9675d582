"""Describes a running transition, and lets a game animate it."""

from dataclasses import dataclass

from autogen.runtime import Entity, Event, Transform, World
from autogen_stock.mounting import Door, DoorSide, MountPhase

# The share of getting on that is spent walking to the door.
_APPROACH = 0.35
# The share of a door's open time that each swing takes.
_SWING = 0.3


@dataclass(frozen=True, eq=False)
class Transition:
    """Describes getting on, changing seat or getting off. Places are in the mount's space."""

    phase: MountPhase
    mount: Entity
    seat: int
    door: Door | None
    """None for a change of seat, and for a seat without doors."""
    origin: Transform
    target: Transform
    start_time: float
    duration: float

    @property
    def progress(self) -> float:
        """From 0 to 1, by the server's time. It stays at 1 until the server confirms the end."""
        elapsed = self.mount.world.time - self.start_time
        return 1.0 if elapsed >= self.duration else max(elapsed, 0) / self.duration

    @property
    def door_openness(self) -> float:
        """How far this transition holds its door open, from 0 to 1."""
        door, progress = self.door, self.progress
        if door is None or not door.opens_at < progress < door.closes_at:
            return 0.0
        margin = min(progress - door.opens_at, door.closes_at - progress)
        return _eased(margin / (door.closes_at - door.opens_at) / _SWING)


class RiderAnimator:
    """A mixin for a component of a rider that plays the game's animations.

    It is called on every machine that has the component. Without one, these defaults run.
    """

    __slots__ = ()

    def play(self, transition: Transition) -> None:
        """Start a clip at `transition.progress`, which is above 0 for a late joiner."""

    def stop(self, transition: Transition) -> None:
        """End the clip: it has finished, or its prediction was dropped."""

    def local_pose(self, transition: Transition) -> Transform:
        """Return where the rider is now, in the mount's space."""
        origin, target = transition.origin, transition.target
        progress = transition.progress
        if transition.door is None or transition.phase is not MountPhase.MOUNTING:
            return origin.lerp(target, _eased(progress))
        outside = target._replace(translation=transition.door.position)
        if progress < _APPROACH:
            return origin.lerp(outside, _eased(progress / _APPROACH))
        return outside.lerp(target, _eased((progress - _APPROACH) / (1 - _APPROACH)))


class DoorEvents:
    """Declares a mount's door events, so that a rider's playback can fire them."""

    __slots__ = ()

    door_opened: Event[int, DoorSide]
    door_closed: Event[int, DoorSide]


class OpenDoors:
    """Lists the open doors of one world, each with the transitions that hold it open.

    Two can hold one door on a client that is about to lose a race for its seat.
    """

    def __init__(self, world: World) -> None:
        self.holders: dict[tuple[Entity, int, DoorSide], list[Transition]] = {}


def _eased(share: float) -> float:
    share = min(share, 1.0)
    return share * share * (3 - 2 * share)
