"""What the lower modules ask a mount about its driving seat.

They know a mount only by its generated class. Its real class answers, so that a game can
override these properties.
"""

from typing import Protocol, cast

from autogen_stock.mounting import (
    ControlMode,
    MountableComponentBase,
    RiderComponentBase,
)


class DrivingSeat(Protocol):
    """Lists three properties of `MountableComponent`, which documents them."""

    driver: RiderComponentBase | None
    active_control_mode: ControlMode
    obeys_owner: bool


def driving_seat(mountable: MountableComponentBase) -> DrivingSeat:
    """Return a mount, typed as what it really is."""
    return cast(DrivingSeat, mountable)
