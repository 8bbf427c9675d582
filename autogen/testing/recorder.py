"""Notes where each peer draws an entity, frame by frame."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from autogen.runtime import (
    MAX_PARENT_DEPTH,
    Entity,
    Role,
    Spatial,
    UsageError,
    Vector3,
    World,
)

Drawn = Callable[[Entity], Iterable[float] | None]


class Frame(NamedTuple):
    """What one peer drew in one update."""

    time: float
    position: Vector3
    follows: bool
    """False if the entity has just appeared or teleported."""


class _Teleports(NamedTuple):
    """The drawn snap properties of an entity's topmost parent, or else its own."""

    root: int
    counts: list[Any]

    def is_after(self, last: "_Teleports | None") -> bool:
        return last is not None and self.root == last.root and self != last


class Recorder:
    """Keeps each peer's frames, and those of whichever peer moves the entity."""

    def __init__(
        self, entity: Entity, drawn: Drawn | None, moved_by_server: bool
    ) -> None:
        if drawn is None and entity.find(Spatial) is None:
            raise UsageError(
                f"{entity!r} has no Spatial component: "
                "give trace() a function that returns where it is drawn"
            )
        self.tick = entity.world.dt
        self.is_stopped = False
        self.frames: dict[World, list[Frame]] = {}
        self.names: dict[World, str] = {}
        self.true_path: list[tuple[float, Vector3]] = []
        self._id = entity.id
        self._drawn = drawn or _drawn_position
        self._moved_by_server = moved_by_server
        self._last: dict[World, tuple[Entity, _Teleports]] = {}

    def record(
        self, now: float, peers: Mapping[World, str], updated: Collection[World]
    ) -> None:
        """Look at the peers that were updated. `peers` names those that are stalled too."""
        copies = {
            world: world.entities[self._id]
            for world in peers
            if self._id in world.entities
        }
        mover = self._mover(copies, updated)
        for world in updated:
            last_copy, last = self._last.pop(world, (None, None))
            copy = copies.get(world)
            if copy is None or (drawn := self._drawn(copy)) is None:
                continue
            position, teleports = Vector3(*drawn), _teleports(copy)
            follows = copy is last_copy and not teleports.is_after(last)
            self.frames.setdefault(world, []).append(Frame(now, position, follows))
            self.names[world] = peers[world]
            self._last[world] = copy, teleports
            if world is mover:
                self.true_path.append((now, position))

    def _mover(
        self, copies: Mapping[World, Entity], updated: Collection[World]
    ) -> World | None:
        # Only the owner runs one input in each tick. The server runs them as they come.
        owners = {copy.owner for world, copy in copies.items() if world.is_server}
        for world, copy in copies.items():
            predicts = not world.is_server and copy.owner == world.id
            if predicts and copy.owner in owners and not self._moved_by_server:
                return world
        for world, copy in copies.items():
            if world in updated and copy.role is Role.AUTHORITY:
                return world
        return None


def _drawn_position(entity: Entity) -> Iterable[float] | None:
    spatial: Any = entity.get(Spatial)
    if not getattr(spatial, "is_placed", True):
        return None
    position: Iterable[float] | None = getattr(spatial, "render_translation", None)
    return position or spatial.interpolated(spatial.position_property)


def _teleports(entity: Entity) -> _Teleports:
    # A child's own snaps excuse no jump. A rider's transform is teleported from door to
    # seat, and changes parent, while its pose should move smoothly.
    for _ in range(MAX_PARENT_DEPTH + 1):
        spatial: Any = entity.find(Spatial)
        if spatial is None:
            break
        link = spatial.parent_property
        parent = entity.world.entities.get(spatial.interpolated(link)) if link else None
        if parent is None:
            names = [name for name in spatial.snap_properties if name != link]
            return _Teleports(entity.id, [spatial.interpolated(name) for name in names])
        entity = parent
    return _Teleports(entity.id, [])
