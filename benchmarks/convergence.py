"""Checking that a benchmark's clients really have the server's world."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import World
from benchmarks.game.scene import SPEED

_PRECISION = 1e-3
_COMPACT_METRES = 3e-3
# Players never stop, so their copies are always a little ahead or behind.
_PLAYER_METRES = 3.0
_FRESH_SHARE = 0.95


class Pose(NamedTuple):
    position: tuple[float, ...]
    rotation: tuple[float, ...]
    is_player: bool = False


Poses = dict[int, Pose]


def poses(world: World) -> Poses:
    return {
        each.entity.id: Pose(
            tuple(each.translation), tuple(each.rotation), each.entity.owner is not None
        )
        for each in world.each(NetworkTransformComponent)
    }


def within(truth: Poses, point: Iterable[float], radius: float) -> list[int]:
    """Return the entities that someone at `point` must have."""
    eye, reach = tuple(point), radius - _PLAYER_METRES
    return [id for id, pose in truth.items() if math.dist(pose.position, eye) < reach]


def require_convergence(
    truth: Poses,
    seen: Poses,
    needed: Collection[int] | None = None,
    is_compact: bool = False,
) -> None:
    """Raise unless `seen` has the `needed` entities, by default all, and none is wrong."""
    metres = _COMPACT_METRES if is_compact else _PRECISION
    missing = [id for id in (truth if needed is None else needed) if id not in seen]
    wrong = [id for id in seen if not _agree(truth[id], seen[id], metres)]
    if missing or wrong or not seen:
        raise RuntimeError(
            f"a client has {len(seen)} entities: {len(wrong)} are wrong, "
            f"and {len(missing)} are missing"
        )


def require_freshness(truth: Poses, views: Iterable[Poses], late: int = 0) -> None:
    """Raise unless nearly all copies of a moving world are at most four ticks too old."""
    fresh = [
        math.dist(pose.position, truth[id].position) < (4.5 + late) * SPEED / 30
        for view in views
        for id, pose in view.items()
    ]
    if sum(fresh) < _FRESH_SHARE * len(fresh):
        raise RuntimeError(f"only {sum(fresh)} of {len(fresh)} copies are fresh")


def _agree(true: Pose, copy: Pose, metres: float) -> bool:
    distance = math.dist(true.position, copy.position)
    if true.is_player:
        return distance < _PLAYER_METRES
    # A quaternion and its negative are one rotation.
    likeness = sum(a * b for a, b in zip(true.rotation, copy.rotation, strict=True))
    return distance < metres and abs(likeness) > 1 - _PRECISION
