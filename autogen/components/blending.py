"""Hiding the jump when something starts to be drawn in another space.

A child is drawn on its parent, which may be predicted while the child is not, or the
reverse. So the same place on the server can be metres apart on the screen.
"""

from autogen.runtime import Quaternion, Transform, Vector3, World

_OUT_OF_SIGHT_SECONDS = 0.25
# A host has no delay of its own, but sees a player board a mount where that player saw it.
_SHORTEST_SECONDS = 0.35
# A client's two timelines are about twice the view's delay apart. Over twice that again,
# the offset adds at most half of the parent's speed.
_SECONDS_PER_DELAY = 4


class Blend:
    """Follows one drawn place, with an offset in the world that falls linearly."""

    def __init__(self, world: World) -> None:
        self.resets: int | None = None
        """The count of teleports at the last drawing. Any other count snaps."""
        self._world = world
        self._space: object = None
        self._last = Transform()
        self._last_tick = 0
        self._shift, self._turn = Vector3(), Quaternion()
        self._ends_at = self._seconds = 0.0

    @property
    def is_over(self) -> bool:
        """Whether the last drawing had no offset."""
        return not self._seconds

    def note(self, place: Transform, space: object, resets: int, tick: int) -> None:
        """Remember what was drawn."""
        self._last, self._last_tick = place, tick
        self._space, self.resets = space, resets

    def follow(self, place: Transform, space: object, resets: int) -> Transform:
        """Return where to draw `place`. A new `space` starts from the last drawing."""
        world = self._world
        has_gone_back = world.tick < self._last_tick  # By a playback's seek.
        if resets != self.resets or has_gone_back:
            self._seconds = 0.0
        elif space != self._space:
            self._begin(place)
        if self._seconds:
            left = (self._ends_at - world.time) / self._seconds
            if left > 0:
                place = Transform(
                    place.translation + self._shift * left,
                    Quaternion().slerp(self._turn, left) * place.rotation,
                    place.scale,
                )
            else:
                self._seconds = 0.0
        self.note(place, space, resets, world.tick)
        return place

    def _begin(self, place: Transform) -> None:
        world = self._world
        if (world.tick - self._last_tick - 1) * world.dt > _OUT_OF_SIGHT_SECONDS:
            self._seconds = 0.0  # It has been out of sight, so nobody sees a jump.
            return
        delay = world.time - world.view_time
        self._seconds = max(_SECONDS_PER_DELAY * delay, _SHORTEST_SECONDS)
        self._ends_at = world.time + self._seconds
        self._shift = self._last.translation - place.translation
        self._turn = self._last.rotation * place.rotation.inverse()
