"""How much damage an impact does. Settings become integers once, here."""

from autogen_stock.deformation import LatticeDeformationComponentBase, PackedImpact

from .impacts import MAX_SPEED, centimetres, millimetres
from .lattice import Lattice
from .settings import BodySettings


class Material:
    """Works out how deep and how wide a hit dents."""

    def __init__(self, settings: BodySettings) -> None:
        self.radius = millimetres(settings.dent_radius)
        self._min_speed = centimetres(settings.min_speed)
        self._micrometres_per_speed = round(settings.depth_per_speed * 10**6)

    def dents(self, speed: float) -> bool:
        """Return whether a hit at this many metres a second leaves a dent."""
        return self.depth(centimetres(min(speed, MAX_SPEED))) > 0

    def depth(self, speed: int) -> int:
        """Return the millimetres that a packed speed pushes in, if nothing resists."""
        return max(speed - self._min_speed, 0) * self._micrometres_per_speed // 100_000

    def reach(self, impact: PackedImpact) -> int:
        """Return the radius of an impact's damage, in millimetres."""
        return self.radius


class PaintedMaterial(Material):
    """Works out scratches as well as dents."""

    def __init__(self, settings: LatticeDeformationComponentBase) -> None:
        super().__init__(settings)
        self._scratch_radius = millimetres(settings.scratch_radius)
        self._millionths_per_metre = round(settings.scratch_per_metre * 10**6)

    def reach(self, impact: PackedImpact) -> int:
        """Return the radius of a scrape's or a hit's damage, in millimetres."""
        return self._scratch_radius if impact.duration else self.radius

    def damage(self, lattice: Lattice, impact: PackedImpact) -> None:
        """Apply a scrape or a hit to a lattice."""
        if impact.duration:
            amount = impact.speed * impact.duration * self._millionths_per_metre
            lattice.scratch(impact.point, amount // 100_000, self._scratch_radius)
        else:
            depth = self.depth(impact.speed)
            lattice.dent(impact.point, impact.direction, depth, self.radius)
