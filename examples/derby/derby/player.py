"""All that a player can do. Keys, touches and the bot all play through it."""

import math
from typing import TYPE_CHECKING

from autogen.components.character import CharacterComponent
from autogen.components.mounting import MountableComponent, MountPhase, RiderComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import INVALID_ENTITY_ID, Entity, World

if TYPE_CHECKING:  # It is the server's, so the page need not download it.
    from autogen.runtime import Connection


class Player:
    def __init__(self, entity: Entity) -> None:
        self.entity = entity
        self.rider = entity.get(RiderComponent)

    @classmethod
    def of(cls, owner: "World | Connection") -> "Player | None":
        """Return a machine's player or a server's bot, once their character has arrived."""
        return next(
            (cls(each) for each in owner.owned if each.find(RiderComponent)), None
        )

    def press(self, right: float, up: float) -> None:
        """Hold the arrow keys: they are a compass on foot, and pedals and wheel in a car."""
        if self.rider.is_driving:
            self.rider.drive(throttle=up, steering=-right)
        self._walk(right, up)

    def head_for(self, east: float, north: float) -> None:
        """Hold a stick: walk or drive that way. A car backs up to what is behind it."""
        if self.rider.is_driving and self.rider.mount:
            yaw = self.rider.mount.get(NetworkTransformComponent).rotation.yaw()
            turn = math.remainder(math.atan2(north, east) - yaw, math.tau)
            push = min(math.hypot(east, north), 1)
            if abs(turn) > 2.2:
                push, turn = -push, math.remainder(math.pi - turn, math.tau)
            self.rider.drive(throttle=push, steering=2 * turn if push else 0)
        self._walk(east, north)

    def get_in_or_out(self) -> None:
        if self.rider.state.phase is MountPhase.ON_FOOT:
            self.rider.request_mount()
        else:
            self.rider.request_dismount()

    def swap_seat(self) -> None:
        if (seat := self._next_seat()) is not None:
            self.rider.request_seat(seat)

    def choices(self) -> tuple[str, str]:
        """Return what `get_in_or_out` and `swap_seat` would do now, or "" for nothing."""
        if self.rider.state.phase is MountPhase.SEATED:
            seat = self._next_seat()
            return "Get out", {None: "", 0: "Take the wheel"}.get(seat, "Swap seat")
        return "Get in" if self.rider.nearest_seat() else "", ""

    def _next_seat(self) -> int | None:
        """Return the first free seat, which is the driver's if that is free."""
        seats = (
            self.rider.mount.get(MountableComponent).occupancy
            if self.rider.mount
            else ()
        )
        free = (n for n, seat in enumerate(seats) if seat.rider == INVALID_ENTITY_ID)
        return next(free, None)

    def _walk(self, east: float, north: float) -> None:
        yaw = math.atan2(north, east) if east or north else None
        character = self.entity.get(CharacterComponent).controller
        character.steer(forward=math.hypot(east, north), yaw=yaw)
