"""Reads who drives a mount, and in which mode, from its replicated seats."""

from autogen_stock.mounting import (
    ControlMode,
    MountableComponentBase,
    RiderComponentBase,
)


class DrivingSeat:
    """Reads the one seat of a mount that drives. A mount may have none."""

    def __init__(self, mountable: MountableComponentBase) -> None:
        self.mountable = mountable
        self._number = next(
            (number for number, seat in enumerate(mountable.seats) if seat.drives), None
        )

    def driver(self) -> RiderComponentBase | None:
        """Return the rider who is seated in it, if this machine has that rider."""
        if self._number is None:
            return None
        occupancy = self.mountable.occupancy[self._number]
        entity = occupancy.seated and self.mountable.world.entities.get(occupancy.rider)
        return entity.find(RiderComponentBase) if entity else None

    def mode(self) -> ControlMode:
        """Return the control mode that applies at present."""
        if self._number is None:
            return self.mountable.control_mode
        return self.mountable.occupancy[self._number].mode
