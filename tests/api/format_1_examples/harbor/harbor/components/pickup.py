"""A refill of water and balls. The server alone decides who got there first."""

from ..generated.harbor import FULL_TANK, MAX_BALLS, PickupComponentControllerBase
from .pistol import PistolComponent


class PickupComponentController(PickupComponentControllerBase):
    _away_for = 0.0

    def on_tick(self, dt: float) -> None:
        if self.available:
            self._offer()
        else:
            self._away_for += dt
            self.available = self._away_for >= self.away_seconds

    def _offer(self) -> None:
        here = self.network_transform_component.translation
        for entity in self.world.near(here, self.radius):
            if found := entity.find(PistolComponent):
                pistol = found.controller
                sailor = pistol.sailor_controller
                if pistol.tank < FULL_TANK or sailor.balls < MAX_BALLS:
                    pistol.tank, sailor.balls = FULL_TANK, MAX_BALLS
                    self.available, self._away_for = False, 0.0
                    return
