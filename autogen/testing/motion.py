"""Judges one peer's frames against the true path.

Peers draw the same path at different times. So each frame is first found on the path,
which gives its delay, and then its velocity is compared with the path's at that moment.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median

from autogen.runtime import Vector3

from .recorder import Frame
from .true_path import MAX_DELAY, STILL, TruePath, nearest_share

_ON_PATH = 0.01
"""Metres. A peer that draws this near the path has reached the part that was traced."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One frame on one peer. A value that the frame does not give is None."""

    time: float
    """The session's time, in seconds."""
    position: Vector3
    """Where the entity was drawn."""
    speed: float | None = None
    """The drawn speed since this peer's last frame."""
    true_speed: float | None = None
    """The speed on the true path, at the moment that this frame shows."""
    delay: float | None = None
    """The seconds since the true path was at this place, if the entity is moving."""
    is_uneven: bool = False
    """Whether the drawn velocity is off by more than half the true speed."""


@dataclass(frozen=True, slots=True)
class PeerTrace:
    """How one peer drew an entity."""

    uneven: float
    """The share of uneven frames among those with any motion, from 0 to 1."""
    largest_jump: float
    """The longest move in one frame, in metres. Teleports do not count."""
    delay: float | None
    """The median of the samples' delays. None if the entity never moved."""
    samples: tuple[Sample, ...] = field(repr=False)
    """One for each frame in which this peer drew the entity."""


def judge(frames: Sequence[Frame], path: TruePath | None) -> PeerTrace:
    """Return one peer's figures. Without a path there are only positions and jumps."""
    samples = tuple(_samples(frames, path))
    moving = [each for each in samples if each.is_uneven or each.delay is not None]
    delays = [each.delay for each in samples if each.delay is not None]
    jumps = (
        frame.position.distance(frames[index - 1].position)
        for index, frame in enumerate(frames)
        if frame.follows
    )
    return PeerTrace(
        uneven=sum(each.is_uneven for each in moving) / max(len(moving), 1),
        largest_jump=max(jumps, default=0.0),
        delay=median(delays) if delays else None,
        samples=samples,
    )


def _samples(frames: Sequence[Frame], path: TruePath | None) -> Iterator[Sample]:
    delay: float | None = None
    for index, (now, position, follows) in enumerate(frames):
        if not follows:
            yield Sample(now, position)
            continue
        seconds = now - frames[index - 1].time
        velocity = (position - frames[index - 1].position) / seconds
        if path is not None and delay is None:
            delay = _first_delay(path, now, seconds, position, velocity)
        if path is None or delay is None or _is_before_snap(frames, index, path.tick):
            yield Sample(now, position, velocity.length())
            continue
        moment, _ = path.find(position, now - delay, (now - MAX_DELAY, now + MAX_DELAY))
        delay = now - moment
        # A frame that spans a start, a stop or a turn may have any velocity in between.
        before, after = path.velocities(moment, seconds)
        true = before + (after - before) * nearest_share(before, after, velocity)
        yield Sample(
            now,
            position,
            velocity.length(),
            true.length(),
            delay if true.length() > STILL else None,
            velocity.distance(true) > max(true.length() / 2, STILL),
        )


def _is_before_snap(frames: Sequence[Frame], index: int, tick: float) -> bool:
    """Nothing is blended across a teleport, so the entity rightly waits for a tick."""
    for later in range(index + 1, len(frames)):
        if not frames[later].follows:
            return True
        if frames[later].time - frames[index].time >= tick:
            break
    return False


def _first_delay(
    path: TruePath, now: float, seconds: float, position: Vector3, velocity: Vector3
) -> float | None:
    """Return a peer's delay, or None while it may be drawing a time before the trace."""
    moment, distance = path.find(position, now, (now - MAX_DELAY, now), velocity)
    has_arrived = distance <= _ON_PATH and moment - seconds >= path.start
    return now - moment if has_arrived or now - path.start > MAX_DELAY else None
