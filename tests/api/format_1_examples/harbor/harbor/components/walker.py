"""The stock character, on this map."""

from autogen.components.swimming import CharacterComponentController
from autogen.runtime import Vector3

from .. import terrain
from .chassis import Chassis

RADIUS = 0.3


class Walker(CharacterComponentController):
    def ground_height(self, x: float, y: float) -> float:
        return terrain.ground(x, y)

    def collide(self, start: Vector3, end: Vector3) -> Vector3:
        for move in (end, end._replace(y=start.y), end._replace(x=start.x)):
            if not (
                terrain.is_solid(move.x, move.y, RADIUS)
                and not terrain.is_solid(start.x, start.y, RADIUS)
            ) and not self._enters_vehicle(start, move):
                return move
        return start._replace(z=end.z)

    def _enters_vehicle(self, start: Vector3, end: Vector3) -> bool:
        """Whoever has been run over may still walk out."""
        return any(
            chassis.holds(end, RADIUS) and not chassis.holds(start, RADIUS)
            for chassis in self.world.each(Chassis)
        )
