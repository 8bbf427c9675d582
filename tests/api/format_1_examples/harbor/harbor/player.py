"""All that a player can do. The keyboard and the bots both play through it."""

import math
from collections.abc import Sequence

from autogen.components.mounting import MountableComponent, MountPhase, RiderComponent
from autogen.components.swimming import (
    CharacterComponent,
    SwimControl,
    SwimmingComponent,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Connection, Entity, Vector3, World

from .components.chat import ChatComponent
from .components.pistol import PistolComponent
from .generated.harbor import MAX_LINE_BYTES, SailorComponent
from .text import tidy


class Player:
    def __init__(self, entity: Entity) -> None:
        self.entity = entity
        self.world = entity.world
        self.sailor = entity.get(SailorComponent).controller
        self.pistol = entity.get(PistolComponent).controller
        self.rider = entity.get(RiderComponent)
        self.swimmer = entity.get(SwimmingComponent)

    @classmethod
    def of(cls, owner: World | Connection) -> "Player | None":
        """A machine's player or a server's bot, once their sailor has arrived."""
        sailors = (entity for entity in owner.owned if entity.find(SailorComponent))
        return next(map(cls, sailors), None)

    @property
    def position(self) -> Vector3:
        return self.entity.get(NetworkTransformComponent).world_translation

    def bearing(self, point: Sequence[float]) -> float:
        x, y, _ = self.position
        return math.atan2(point[1] - y, point[0] - x)

    def walk(self, heading: float | None, *, up: float = 0, jump: bool = False) -> None:
        """Walk or swim that way until the next call. None stands still."""
        self.entity.get(CharacterComponent).controller.steer(
            forward=float(heading is not None), yaw=heading, up=up, jump=jump
        )

    def sprint(self, on: bool) -> None:
        swimmer = self.swimmer.controller
        if swimmer.allow_control(SwimControl.SPRINTING, on):
            swimmer.set_control(SwimControl.SPRINTING, on)

    def get_in_or_out(self) -> None:
        if self.rider.state.phase is MountPhase.ON_FOOT:
            self.rider.request_mount()
        else:
            self.rider.request_dismount()

    def change_seat(self) -> None:
        if mount := self.rider.mount:
            count, seat = (
                len(mount.get(MountableComponent).seats),
                self.rider.state.seat,
            )
            for step in range(1, count):
                if self.rider.request_seat((seat + step) % count) is None:
                    return

    def say(self, text: str) -> None:
        self.entity.get(ChatComponent).controller.say(tidy(text, MAX_LINE_BYTES))
