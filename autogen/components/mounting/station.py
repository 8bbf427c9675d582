"""Something that a seat other than the driver's controls, such as a turret on a car.

A player predicts whole entities, so it is an entity of its own, attached to the mount.
"""

from typing import TYPE_CHECKING, cast

from autogen.runtime import UsageError
from autogen_stock.mounting import (
    ControlMode,
    MountableComponentBase,
    StationComponentBase,
    StationComponentControllerBase,
)

from . import states
from .driving import obeys_owner
from .rider import RiderComponent
from .seat_manager import SeatManager

if TYPE_CHECKING:
    # So that a client, such as a page, need not load the server.
    from autogen.runtime import Server


class StationComponent(StationComponentBase):
    """Lends its entity to the player who sits in one seat of its parent."""

    __slots__ = ()

    @property
    def driver(self) -> RiderComponent | None:
        """The rider seated in that seat, if this machine has that rider."""
        mountable = _mount_of(self)
        if mountable is None or self.seat >= len(mountable.occupancy):
            return None
        occupancy = mountable.occupancy[self.seat]
        entity = occupancy.seated and self.world.entities.get(occupancy.rider)
        return entity.find(RiderComponent) if entity else None

    @property
    def obeys_owner(self) -> bool:
        """Whether the owner is the seated rider's player. If not, ignore their input."""
        driver, mountable = self.driver, _mount_of(self)
        if driver is None or mountable is None:
            return False
        is_possessed = mountable.occupancy[self.seat].mode is ControlMode.POSSESS_MOUNT
        return obeys_owner(self.entity, driver, is_possessed)


class StationComponentController(StationComponentControllerBase):
    """Keeps the entity's owner that of the seated rider."""

    _checked: MountableComponentBase | None = None

    def on_tick(self, dt: float) -> None:
        """Hand the entity over, on the server."""
        server, entity = cast("Server", self.world), self.entity
        if not (self.is_authority and server.is_server):
            return
        driver = self.component.driver
        player = server.service(SeatManager).player_of(driver) if driver else None
        # In a cluster, the player may not have reached this server yet.
        if player != entity.owner and (player is None or player in server.connections):
            server.set_owner(entity, player)
        if entity.alive and entity.on_disconnect != "release":
            entity.on_disconnect = (
                "release"  # It must outlive a gunner who disconnects.
            )
        if (mountable := _mount_of(self.component)) is not self._checked:
            self._checked = mountable
            if mountable and self.seat >= len(mountable.seats):
                raise UsageError(
                    f"{entity!r} is a station of seat {self.seat}, "
                    f"and {mountable.entity!r} has no such seat"
                )


def _mount_of(station: StationComponent) -> MountableComponentBase | None:
    return states.as_mountable(station.network_transform_component.parent)
