"""Turns meshes into sprites: flat shading, back to front, at twice the size to smooth edges."""

from typing import NamedTuple

import numpy as np
import pygame

from .camera import TO_EYE, Array, Camera, project
from .mesh import Mesh, Point

_TO_SUN = np.array([-0.42, -0.45, 0.79])
_SUNLIGHT = np.array([0.52, 0.46, 0.34])
_SKYLIGHT = np.array([0.60, 0.64, 0.74])
_SHADOW = 18, 30, 62, 78
_MURK = np.array([14, 112, 150])
_OVERSAMPLING = 2


class Sprite(NamedTuple):
    image: pygame.Surface
    corner: Array

    def draw(
        self, screen: pygame.Surface, camera: Camera, at: Point = (0, 0, 0)
    ) -> None:
        screen.blit(self.image, (self.corner + camera.to_screen(at)).tolist())


def paint(*layers: Mesh, water: float | None = None) -> Sprite:
    """Paint later layers over earlier ones, dimming what is below the height `water`."""
    quads, colours = zip(*(_shade(layer, water) for layer in layers), strict=True)
    return _rasterize(project(np.concatenate(quads)), np.concatenate(colours))


def paint_shadow(mesh: Mesh, height: float) -> Sprite:
    quads = mesh.quads[_normals(mesh.quads) @ _TO_SUN > 0]
    fallen = quads - (quads[..., 2:] - height) * _TO_SUN / _TO_SUN[2]
    return _rasterize(project(fallen), np.full((len(quads), 4), _SHADOW, float))


def _normals(quads: Array) -> Array:
    normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
    return np.asarray(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9))


def _shade(mesh: Mesh, water: float | None) -> tuple[Array, Array]:
    normals, centres = _normals(mesh.quads), mesh.quads.mean(axis=1)
    facing = np.flatnonzero(normals @ TO_EYE > 0)
    order = facing[np.argsort(centres[facing] @ TO_EYE, kind="stable")]
    sun = np.clip(normals[order] @ _TO_SUN, 0, 1)
    colours = mesh.colours[order] * (_SKYLIGHT + np.outer(sun, _SUNLIGHT))
    opacity = np.full((len(order), 1), 255.0)
    if water is not None:
        depth = water - centres[order, 2:]
        murk = np.where(depth > 0, np.clip(0.25 + depth * 0.09, 0, 0.7), 0)
        colours += (_MURK - colours) * murk
        opacity -= murk * 60
    return mesh.quads[order], np.clip(np.hstack([colours, opacity]), 0, 255)


def _rasterize(polygons: Array, colours: Array) -> Sprite:
    corner = np.floor(polygons.min(axis=(0, 1))) - 1
    size = (np.ceil(polygons.max(axis=(0, 1))) - corner + 1).astype(int)
    canvas = pygame.Surface((size * _OVERSAMPLING).tolist(), pygame.SRCALPHA)
    canvas.fill((*_SHADOW[:3], 0))
    outlines = ((polygons - corner) * _OVERSAMPLING).tolist()
    for colour, outline in zip(colours.astype(int).tolist(), outlines, strict=True):
        pygame.draw.polygon(canvas, colour, outline)
    return Sprite(pygame.transform.smoothscale(canvas, size.tolist()), corner)
