"""The water pistol.

There is no lag compensation to write: `process_input` runs rewound to the moment that
its player was drawing, so the targets are already where that player saw them.
"""

import math

from autogen.components.swimming import SwimControl, SwimmingComponent
from autogen.runtime import Event, Quaternion, Vector3

from ..generated.harbor import (
    PistolComponentBase,
    PistolComponentControllerBase,
    PistolComponentInput,
    SailorComponent,
)

_TARGET_RADIUS = 0.5


class PistolComponent(PistolComponentBase):
    def __init__(self) -> None:
        self.squirted: Event[Vector3] = Event()
        """Gets the feet of whoever was hit, or the end of the range."""

    def handle_show_jet(self, sender: int | None, end: Vector3) -> None:
        if not self.is_autonomous:  # The shooter has drawn it already.
            self.world.emit(self.squirted, end)


class PistolComponentController(PistolComponentControllerBase):
    _held = PistolComponentInput()

    def hold(self, aim: float, *, trigger: bool) -> None:
        self._held = PistolComponentInput(
            trigger=trigger, aim=math.remainder(aim, math.tau)
        )

    def create_input(self, dt: float) -> PistolComponentInput:
        return self._held

    def process_input(self, input: PistolComponentInput, dt: float) -> None:
        if self.cooldown:
            self.cooldown -= 1
        elif input.trigger and self.tank and not self._is_limp():
            self.tank -= 1
            self.cooldown = self.reload_ticks
            if not self.is_replaying:
                self._squirt(input.aim)

    def _is_limp(self) -> bool:
        """The drowned are. Unlike their state, this tag is safe to predict with."""
        return SwimControl.RAGDOLL in self.entity.get(SwimmingComponent).control_tags

    def _squirt(self, aim: float) -> None:
        victim, end = self._trace(aim)
        if self.is_autonomous:
            self.world.emit(self.component.squirted, end)
        if self.is_authority:
            self.show_jet(end)
            if victim:
                self.sailor_controller.soak(victim)

    def _trace(self, aim: float) -> tuple[SailorComponent | None, Vector3]:
        start = self.network_transform_component.world_translation
        turn = Quaternion.from_yaw(aim)
        for entity in self.world.near(start, self.reach):
            sailor = entity.find(SailorComponent)
            if sailor and entity is not self.entity:
                feet = sailor.network_transform_component.world_translation
                ahead, aside, _ = turn.inverse().rotate(feet - start)
                if ahead > 0 and abs(aside) <= _TARGET_RADIUS:
                    return sailor, feet
        return None, start + turn.rotate((self.reach, 0, -1))
