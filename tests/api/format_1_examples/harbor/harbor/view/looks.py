"""How each entity looks in this frame."""

import math
from typing import NamedTuple

import numpy as np

from autogen.components.deformation import (
    LatticeDeformationComponent,
    PartState,
    VehiclePartsComponent,
)
from autogen.components.mounting import MountPhase, RiderComponent
from autogen.components.swimming import (
    SwimmingComponent,
    SwimState,
    Water,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, Quaternion, Vector3

from .. import terrain
from ..components.ball import BallComponent
from ..generated.harbor import PickupComponent
from ..prefabs import BUS, CRATE, SAILOR
from . import models
from .camera import TO_EYE
from .mesh import Colour, Mesh, join
from .painter import Sprite, paint, paint_shadow

_COLOURS = [
    (72, 190, 140),
    (255, 150, 60),
    (228, 62, 56),
    (70, 150, 235),
    (250, 196, 56),
    (240, 120, 190),
    (160, 120, 240),
]
_BARE_METAL = 200, 204, 210


class Look(NamedTuple):
    at: Vector3
    sprite: Sprite
    shadow: Sprite | None


def colour_of(entity: Entity) -> Colour:
    return _COLOURS[entity.id % len(_COLOURS)]


def vehicle_meshes(entity: Entity) -> models.VehicleMeshes:
    return (models.bus if entity.prefab is BUS else models.car)(colour_of(entity))


def surface_at(entity: Entity, at: Vector3) -> float | None:
    if terrain.is_paved(at.x, at.y) and at.z > 1:
        return None
    water = entity.world.service(Water).at((at.x, at.y, 0))
    return water.surface if water else None


class Looks:
    """Paints entities, and keeps each picture for as long as it is right."""

    def __init__(self) -> None:
        self._painted: dict[int, tuple[object, Sprite, Sprite | None]] = {}

    def forget(self, entity: Entity) -> None:
        self._painted.pop(entity.id, None)

    def of(self, entity: Entity) -> Look | None:
        transform = entity.find(NetworkTransformComponent)
        if transform is None or not transform.is_placed or _is_hidden(entity):
            return None
        rider = entity.find(RiderComponent)
        at, rotation, _ = rider.pose if rider else transform.render_transform
        surface = surface_at(entity, at)
        if entity.find(PickupComponent):
            at += (0, 0, 0.4 + 0.12 * math.sin(entity.world.time * 3))
        elif surface is not None and _is_afloat(entity):
            # Others are drawn in the past, and the waves in the present.
            at = at._replace(z=surface - entity.get(SwimmingComponent).float_depth)
        water = None if surface is None else round(surface - at.z, 1)
        floor = terrain.ground(at.x, at.y)
        has_shadow = floor > 0 and not (rider and rider.mount)
        shadow_on = round(floor - at.z, 1) if has_shadow else None

        shape = _shape(entity)
        key = shape, [round(part, 2) for part in rotation], water, shadow_on
        painted = self._painted.get(entity.id)
        if painted is None or painted[0] != key:
            layers = [layer.turned(rotation) for layer in _layers(entity, rotation)]
            shadow = (
                None if shadow_on is None else paint_shadow(join(*layers), shadow_on)
            )
            painted = self._painted[entity.id] = (
                key,
                paint(*layers, water=water),
                shadow,
            )
        return Look(at, *painted[1:])


def _is_hidden(entity: Entity) -> bool:
    pickup = entity.find(PickupComponent)
    return pickup is not None and not pickup.available


def _is_afloat(entity: Entity) -> bool:
    swimmer = entity.find(SwimmingComponent)
    return (
        swimmer is not None
        and swimmer.state_tags == SwimState.SWIMMING
        and not swimmer.is_autonomous
        and entity.get(RiderComponent).mount is None
    )


def _shape(entity: Entity) -> object:
    """Return all that `_layers` depends on."""
    if parts := entity.find(VehiclePartsComponent):
        revision = parts.lattice_deformation_component.revision
        return revision, [*map(parts.state, parts.parts)], parts.cracks("windscreen")
    return _stance(entity) if entity.prefab is SAILOR else None


def _layers(entity: Entity, rotation: Quaternion) -> list[Mesh]:
    if entity.find(VehiclePartsComponent):
        return _vehicle(entity, rotation)
    if entity.prefab is SAILOR:
        return [models.sailor(colour_of(entity), *_stance(entity))]
    if entity.prefab is CRATE:
        return [models.crate()]
    return [models.ball() if entity.find(BallComponent) else models.pickup()]


def _stance(entity: Entity) -> tuple[models.Stance, int]:
    tags, time = entity.get(SwimmingComponent).state_tags, entity.world.time
    if entity.get(RiderComponent).state.phase in (
        MountPhase.SEATED,
        MountPhase.CHANGING_SEAT,
    ):
        return "seated", 0
    if SwimState.DROWNED in tags:
        return "limp", 0
    if SwimState.SWIMMING in tags:
        return "swimming", round(time * 10) % models.STRIDE_FRAMES
    transform = entity.get(NetworkTransformComponent)
    is_walking = transform.render_translation.distance(transform.translation) > 0.01
    return "standing", round(time * 20) % models.STRIDE_FRAMES if is_walking else 0


def _vehicle(entity: Entity, rotation: Quaternion) -> list[Mesh]:
    body = entity.get(LatticeDeformationComponent)
    parts = entity.get(VehiclePartsComponent)
    chassis, shell, bumper, bonnet, glass, wheels = vehicle_meshes(entity)
    if parts.cracks("windscreen"):
        frost = np.random.default_rng(0).random((len(glass.colours), 1))
        glass = Mesh(glass.quads, glass.colours + (255 - glass.colours) * frost)
    bonnet = _dented(bonnet, body)
    if parts.state("bonnet") is not PartState.ATTACHED:
        hinge = bonnet.quads[0, 0].tolist()
        bonnet = bonnet.tilted(-0.4, hinge)
    pieces = [_dented(shell, body), bonnet, glass]
    if parts.state("bumper") is PartState.ATTACHED:
        pieces.append(_dented(bumper, body))
    # Sorting can't part a wheel's face from the panel just behind it.
    side = math.copysign(1, rotation.inverse().rotate(TO_EYE).y)
    outwards = (wheels.quads[..., 1] * side).min(axis=1)
    outer = outwards > outwards.max() - 0.05
    faces = Mesh(wheels.quads[outer], wheels.colours[outer])
    return [chassis, wheels, join(*pieces), faces]


def _dented(mesh: Mesh, body: LatticeDeformationComponent) -> Mesh:
    """Move the vertices, and crease and scuff the paint where they moved."""
    vertices = mesh.quads.reshape(-1, 3)
    quads = np.asarray(body.deform(vertices), float).reshape(mesh.quads.shape)
    moved = np.linalg.norm(quads - mesh.quads, axis=2, keepdims=True)
    creases = (
        np.sin(mesh.quads @ ((31, 17, 53), (23, 41, 11), (7, 29, 37))) * moved * 0.2
    )
    scuffs = np.clip(
        moved.mean(axis=1) * np.random.default_rng(0).normal(0.3, 0.6, (len(quads), 1)),
        -0.3,
        0.7,
    )
    return Mesh(quads + creases, mesh.colours + (_BARE_METAL - mesh.colours) * scuffs)
