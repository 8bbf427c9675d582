"""Measures how fast a body really moved, so that a client cannot report a harder hit."""

from collections import deque

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Vector3

from ..damage.settings import BodySettings
from .rates import tick_time

# Speed is averaged over this long. After packet loss one tick runs several inputs, so
# a single tick can show several times the real speed.
_SPEED_SECONDS = 0.25


class Speedometer:
    """Tracks the recent peak of an entity's speed, as the server has moved it."""

    def __init__(self, settings: BodySettings) -> None:
        self._settings = settings
        self._transform = settings.entity.find(NetworkTransformComponent)
        self._peaks: deque[tuple[float, float]] = deque()
        """Times and speeds, each slower and later than the one before."""
        self._trail: deque[Vector3] = deque(
            maxlen=round(_SPEED_SECONDS / settings.world.dt) + 2
        )
        self._expected = (0, 0)
        """The tick and the count of teleports that would continue the trail."""

    @property
    def peak(self) -> float:
        """The highest speed within `peak_speed_window`, in metres a second."""
        self._forget()
        return self._peaks[0][1] if self._peaks else 0.0

    def note(self, speed: float) -> None:
        """Count a speed towards the peak."""
        self._forget()
        peaks, now = self._peaks, tick_time(self._settings.world)
        while peaks and peaks[-1][1] <= speed:
            peaks.pop()
        if not peaks or peaks[-1][0] < now:
            peaks.append((now, speed))

    def measure(self) -> None:
        """Note the speed from the transform. Call it once a tick."""
        if self._transform is None:
            return
        world, resets = self._settings.world, self._transform.reset_count
        trail = self._trail
        if self._expected != (world.tick, resets):
            trail.clear()
        self._expected = world.tick + 1, resets
        trail.append(self._transform.world_translation)
        if len(trail) > 1:
            self.note(trail[0].distance(trail[-1]) / ((len(trail) - 1) * world.dt))

    def _forget(self) -> None:
        oldest = tick_time(self._settings.world) - self._settings.peak_speed_window
        while self._peaks and self._peaks[0][0] < oldest:
            self._peaks.popleft()
