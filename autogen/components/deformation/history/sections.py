"""A body's damage, summed over a coarse grid. It is small enough to keep for ever."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from autogen.runtime import Vector3
from autogen_stock.deformation import (
    HistoryDeformationComponentBase,
    PackedSection,
    RecordedHit,
)

from ..damage.impacts import WHOLE, along
from ..damage.lattice import Grid
from ..damage.material import Material

_LIMIT = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Section:
    """Describes the damage to one part of a body."""

    damage: float
    """The depths of all its dents, added up, in metres."""
    resistance: float
    """The share of the next dent that it withstands, having been crushed."""
    shear: Vector3
    """Its dents added up as vectors, in metres."""


class Sections:
    """Sums a body's hits by section, in integers. A section hardens as it is crushed."""

    def __init__(self, settings: HistoryDeformationComponentBase) -> None:
        self._grid = Grid.of(settings)
        self._material = Material(settings)
        self._counts = settings.section_counts
        self._hardening = round(settings.hardening * WHOLE)
        self._max_resistance = round(settings.max_resistance * WHOLE)
        self.clear()

    def clear(self) -> None:
        """Remove all damage."""
        self.packed = [PackedSection()] * math.prod(self._counts)

    def unpacked(self, index: int) -> Section:
        """Return one section in a game's units."""
        section = self.packed[index]
        return Section(
            section.damage / 1000,
            section.resistance / WHOLE,
            Vector3(*section.shear) / 1000,
        )

    def index_at(self, point: Sequence[int]) -> int:
        """Return the section nearest to a point. Z varies fastest."""
        index, grid = 0, self._grid
        axes = zip(point, grid.low, grid.high, self._counts, strict=True)
        for at, low, high, count in axes:
            cell = (at - low) * count // (high - low)
            index = index * count + min(max(cell, 0), count - 1)
        return index

    def box(self, index: int) -> tuple[list[int], list[int]]:
        """Return a section's centre, and its half size on each axis."""
        centre: list[int] = []
        half: list[int] = []
        for axis in (2, 1, 0):
            low, count = self._grid.low[axis], self._counts[axis]
            index, cell = divmod(index, count)
            half.insert(0, (self._grid.high[axis] - low) // (2 * count))
            centre.insert(0, low + (2 * cell + 1) * half[0])
        return centre, half

    def absorb(self, hit: RecordedHit) -> int:
        """Add a hit, and return its depth after its zone and its section have resisted."""
        index = self.index_at(hit.impact.point)
        old = self.packed[index]
        unresisted = (WHOLE - hit.resistance) * (WHOLE - old.resistance)
        depth = self._material.depth(hit.impact.speed) * unresisted // WHOLE**2
        depth = min(depth, self._grid.max_depth)
        damage = min(old.damage + depth, _LIMIT)
        pushes = zip(old.shear, along(hit.impact.direction, depth), strict=True)
        self.packed[index] = PackedSection(
            damage=damage,
            resistance=min(damage * self._hardening // 1000, self._max_resistance),
            shear=[min(max(sum(pair), -_LIMIT), _LIMIT) for pair in pushes],
        )
        return depth
