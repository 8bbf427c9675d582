"""A player's score, their requests, and their rescue."""

from autogen.components.deformation import LatticeDeformationComponent
from autogen.components.swimming import SwimState
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, Quaternion

from .. import terrain
from ..generated.harbor import SailorComponent, SailorComponentControllerBase
from .ball import BallComponent

HAND = (0.0, 0.0, 1.3)
_THROW = (9.0, 0.0, 4.0)


class SailorComponentController(SailorComponentControllerBase):
    _drowned_for = 0.0

    def soak(self, victim: SailorComponent) -> None:
        self.score += 1
        victim.controller.soakings += 1

    def predict_throw(self, aim: float) -> None:
        self.balls = max(self.balls - 1, 0)

    def handle_throw(self, sender: int | None, aim: float) -> None:
        if not self.balls or SwimState.DROWNED in self.swimming_component.state_tags:
            return
        self.balls -= 1
        hand = self.network_transform_component.world_translation + HAND

        def launch(entity: Entity) -> None:
            entity.get(NetworkTransformComponent).controller.translation = hand
            ball = entity.get(BallComponent).controller
            ball.thrower = self.entity.id
            ball.velocity = Quaternion.from_yaw(aim).rotate(_THROW)

        self.world.spawn("ball", init=launch)

    def handle_repair(self, sender: int | None) -> None:
        here = self.network_transform_component.world_translation
        for entity in self.world.near(here, self.repair_reach):
            if body := entity.find(LatticeDeformationComponent):
                body.controller.repair()
                return

    def on_tick(self, dt: float) -> None:
        if (
            self.is_authority
            and SwimState.DROWNED in self.swimming_component.state_tags
        ):
            self._drowned_for += dt
            if self._drowned_for >= self.rescue_seconds:
                self._rescue()

    def _rescue(self) -> None:
        self._drowned_for = 0.0
        self.rescues += 1
        self.rider_controller.eject()
        self.network_transform_controller.teleport(terrain.start_of(self.entity.id))
        self.swimming_controller.revive()
