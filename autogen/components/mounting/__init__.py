"""Riders, seats and driving: predicted, and decided by the server. See docs/mounting.md.

Each module imports only those in the rows above it:

    states, arguments, animation, driving_seat, car    data, and what it means
    rules, requests, playback                          deciding, predicting, showing
    seat_manager                                       the server's changes
    rider, then mountable, then vehicle                the components

The modules above the components know riders and mounts only by their generated classes.
"""

from autogen_stock.mounting import (
    INVALID_SEAT,
    MAX_SEATS,
    ControlMode,
    Door,
    DoorSide,
    DriveInput,
    MountFailure,
    MountPhase,
    MountState,
    Occupancy,
    Seat,
    VehicleComponentInput,
)

from .animation import RiderAnimator, Transition
from .car import Motion
from .mountable import MountableComponent, MountableComponentController
from .requests import set_mount_prediction
from .rider import RiderComponent, RiderComponentController
from .rules import MountRules
from .vehicle import VehicleComponent, VehicleComponentController, VehicleModel

__all__ = [
    "INVALID_SEAT",
    "MAX_SEATS",
    "ControlMode",
    "Door",
    "DoorSide",
    "DriveInput",
    "Motion",
    "MountFailure",
    "MountPhase",
    "MountRules",
    "MountState",
    "MountableComponent",
    "MountableComponentController",
    "Occupancy",
    "RiderAnimator",
    "RiderComponent",
    "RiderComponentController",
    "Seat",
    "Transition",
    "VehicleComponent",
    "VehicleComponentController",
    "VehicleComponentInput",
    "VehicleModel",
    "set_mount_prediction",
]
