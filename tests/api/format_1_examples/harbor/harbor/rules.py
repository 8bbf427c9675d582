"""What only the server does: furnish the harbor, admit players and salvage wrecks."""

import math

from autogen.components.deformation import LatticeDeformationComponent
from autogen.components.mounting import MountableComponent, VehicleComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import (
    INVALID_ENTITY_ID,
    Connection,
    Entity,
    Prefab,
    Quaternion,
    Server,
    Vector3,
)

from .components.chassis import Chassis
from .generated.harbor import MAX_NAME_BYTES, SailorComponent
from .prefabs import BUS, CAR, CRATE, PICKUP, SAILOR, SEA
from .terrain import on_quay, start_of
from .text import tidy

_SALVAGE_SECONDS = 8.0


def open_harbor(server: Server) -> None:
    server.spawn(SEA)
    for prefab, x, y, yaw in (
        (CAR, -9.0, 3.6, 0),
        (CAR, -14.0, 7.0, math.pi),
        (BUS, -6.0, 8.3, 0),
    ):
        _salvage_when_sunk(_place(server, prefab, on_quay(x, y), yaw))
    for x, y, yaw in ((7, 1.2, 0.2), (8.6, 2.2, 0.9), (7.4, 3.4, 0.5), (-20, 1.5, 0)):
        _place(server, CRATE, on_quay(x, y), yaw)
    for x, y in ((-7.2, -3.5), (12, 3)):
        _place(server, PICKUP, on_quay(x, y))

    @server.connected.connect
    def welcome(player: Connection) -> None:
        def prepare(entity: Entity) -> None:
            transform = entity.get(NetworkTransformComponent).controller
            transform.translation = start_of(player.id)
            name = tidy(player.token, MAX_NAME_BYTES) or f"Sailor {player.id}"
            entity.get(SailorComponent).controller.name = name

        server.spawn(SAILOR, owner=player.id, init=prepare)


def _place(server: Server, prefab: Prefab, at: Vector3, yaw: float = 0.0) -> Entity:
    def put(entity: Entity) -> None:
        transform = entity.get(NetworkTransformComponent).controller
        transform.translation, transform.rotation = at, Quaternion.from_yaw(yaw)

    return server.spawn(prefab, init=put)


def _salvage_when_sunk(vehicle: Entity) -> None:
    transform = vehicle.get(NetworkTransformComponent).controller
    home = transform.translation, transform.rotation
    abandoned_for = 0.0

    @vehicle.world.after_tick.connect
    def watch(dt: float) -> None:
        nonlocal abandoned_for
        is_abandoned = vehicle.get(Chassis).is_flooded and all(
            seat.rider == INVALID_ENTITY_ID
            for seat in vehicle.get(MountableComponent).occupancy
        )
        abandoned_for = abandoned_for + dt if is_abandoned else 0.0
        if abandoned_for > _SALVAGE_SECONDS:
            transform.teleport(*home)
            vehicle.get(VehicleComponent).controller.velocity = Vector3()
            vehicle.get(LatticeDeformationComponent).controller.repair()
