"""All the water in one world."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autogen.runtime import Vector2, Vector3, World

from .immersion import Immersion
from .waves.parameters import GRAVITY

if TYPE_CHECKING:
    from .body import WaterBodyComponent

_DENSITY = 1000.0
_CONTACT = 0.05
"""Feet this near the ground are on it."""


@dataclass(frozen=True, slots=True)
class WaterSample:
    """The water above and below one point."""

    body: WaterBodyComponent
    surface: float
    """The height of the surface, waves included."""
    level: float
    """The height of the surface without waves."""
    bed: float
    normal: Vector3
    """The waves' normal."""
    flow: Vector2
    """The current, at any depth."""
    wave_velocity: Vector3
    """What the waves add to the current, at the surface."""

    @property
    def depth(self) -> float:
        return self.surface - self.bed

    def velocity(self, below: float = 0.0) -> Vector3:
        """Return the water's velocity, `below` metres under the surface."""
        # Waves are felt less and less: this is exact for those of about 30 m.
        share = math.exp(-below / 5) if below > 0 else 1.0
        u, v, w = self.wave_velocity
        return Vector3(self.flow.x + u * share, self.flow.y + v * share, w * share)

    def immersion(self, feet: float, ground: float) -> Immersion:
        """Return the immersion of someone, from the heights of their feet and the ground."""
        return Immersion(
            self.surface - feet, self.level - ground, feet - ground <= _CONTACT
        )


class Water:
    """Answers for every water body. Get it with `world.service(Water)`.

    Water time is `world.time`, which all peers share. In `process_input`, pass
    `input_time`.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._bodies: list[WaterBodyComponent] = []

    @property
    def bodies(self) -> tuple[WaterBodyComponent, ...]:
        """By falling priority, and in the same order on every peer."""
        return tuple(self._bodies)

    def at(
        self, point: Iterable[float], time: float | None = None
    ) -> WaterSample | None:
        """Return the water at a point's x and y, or None where there is none.

        Of overlapping bodies the highest priority answers, and of those the highest
        surface. One that lies wholly above the point is left out.
        """
        x, y, z = _coordinates(point)
        best: WaterSample | None = None
        for body in self._bodies:
            if best is not None and body.priority < best.body.priority:
                break
            sample = body.at(x, y, time)
            if sample is None or z < min(body.bottom, sample.bed) - _CONTACT:
                continue
            if best is None or sample.surface > best.surface:
                best = sample
        return best

    def bed(self, x: float, y: float, time: float | None = None) -> float | None:
        """Return the ground in a body's bounds, wet or dry, or None outside them all.

        Of overlapping bodies it is the lowest, among those of the highest priority.
        """
        if time is None:
            time = self._world.time
        beds = [
            (-body.priority, calm.surface - calm.depth)
            for body in self._bodies
            if (calm := body._calm(x, y, time))
        ]
        return min(beds)[1] if beds else None

    def buoyancy(
        self,
        point: Iterable[float],
        radius: float,
        velocity: Iterable[float] = (0.0, 0.0, 0.0),
        *,
        drag: float = 2.0,
        time: float | None = None,
    ) -> Vector3:
        """Return the force on a sphere, in newtons. A hull is a few of them.

        `drag` is per second, on the mass of water displaced. The default time is the
        water time of this tick, which does not depend on the frame rate.
        """
        if not 0 < radius < math.inf:
            raise ValueError(f"radius must be above 0, not {radius!r}")
        x, y, z = _coordinates(point)
        if time is None:
            time = self._world.tick * self._world.dt
        sample = self.at((x, y, z), time)
        if sample is None:
            return Vector3()
        under = min(max(sample.surface - z + radius, 0.0), 2 * radius)
        displaced = _DENSITY * math.pi * under**2 * (radius - under / 3)
        slip = sample.velocity(sample.surface - z) - velocity
        return (slip * drag + Vector3(z=GRAVITY)) * displaced

    def _add(self, body: WaterBodyComponent) -> None:
        self._bodies.append(body)
        self._bodies.sort(key=lambda each: (-each.priority, each.entity.id))

    def _remove(self, body: WaterBodyComponent) -> None:
        self._bodies.remove(body)


def _coordinates(point: Iterable[float]) -> tuple[float, float, float]:
    try:
        x, y, z = point
    except ValueError:
        raise ValueError(f"a point needs x, y and z, not {point!r}") from None
    return x, y, z
