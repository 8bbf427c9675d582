"""The parts into which a world is divided."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

_ALL = (-math.inf, math.inf)


@dataclass(frozen=True, slots=True)
class Zone:
    """Names a rectangle on the ground plane. A range that is left out has no ends."""

    name: str
    x: tuple[float, float] = _ALL
    y: tuple[float, float] = _ALL

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name.isidentifier()):
            raise ValueError(f"a zone's name must be an identifier, not {self.name!r}")
        for axis, (low, high) in (("x", self.x), ("y", self.y)):
            if not low < high:
                raise ValueError(
                    f"zone {self.name}: {axis}=({low}, {high}) does not rise"
                )

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        """Return whether a point is inside, or within `margin` of the border."""
        return (
            self.x[0] - margin <= x < self.x[1] + margin
            and self.y[0] - margin <= y < self.y[1] + margin
        )


def overlaps(
    zone: Zone, x: tuple[float, float], y: tuple[float, float], margin: float = 0.0
) -> bool:
    """Return whether a rectangle comes within `margin` of a zone."""
    pairs = ((zone.x, x), (zone.y, y))
    return all(a[0] - margin < b[1] and b[0] < a[1] + margin for a, b in pairs)


def by_name(zones: Iterable[Zone]) -> dict[str, Zone]:
    """Return zones by name. Raise ValueError if two overlap or share a name."""
    zones = list(zones)
    for one, other in combinations(zones, 2):
        if one.name == other.name:
            raise ValueError(f"two zones are named {one.name}")
        if overlaps(one, other.x, other.y):
            raise ValueError(f"zones {one.name} and {other.name} overlap")
    return {zone.name: zone for zone in zones}
