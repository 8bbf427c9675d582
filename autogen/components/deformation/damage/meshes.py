"""Reading a lattice at a mesh's vertices. Its floating point never feeds back into damage."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .lattice import FULL, Grid, Lattice, Nodes


def deform(lattice: Lattice, vertices: ArrayLike) -> NDArray[np.floating]:
    """Return a copy of (n, 3) vertices, moved by the lattice's offsets."""
    points = _checked_vertices(vertices)
    offsets = _sample(lattice.grid, lattice.nodes[:3], points).T
    return points + offsets * np.float32(lattice.grid.max_depth / (1000 * FULL))


def scratches(lattice: Lattice, vertices: ArrayLike) -> NDArray[np.floating]:
    """Return how scratched each of (n, 3) vertices is, from 0 to 1."""
    sampled = _sample(lattice.grid, lattice.nodes[3:], _checked_vertices(vertices))
    shares: NDArray[np.floating] = sampled[0] / np.float32(FULL)
    return shares


def _sample(
    grid: Grid, channels: Nodes, points: NDArray[np.floating]
) -> NDArray[np.float32]:
    """Blend the eight nodes around each point. Outside, the nearest face counts."""
    if not channels.any():
        return np.zeros((len(channels), len(points)), np.float32)
    corner = np.zeros(len(points), np.intp)
    steps = []
    for axis, count in enumerate(grid.shape):
        low, high = grid.low[axis] / 1000, grid.high[axis] / 1000
        cells_per_metre = (count - 1) / (high - low)
        place = (points[:, axis].astype(np.float32) - low) * cells_per_metre
        place = place.clip(0, count - 1)
        cell = np.minimum(np.floor(place), count - 2)
        stride = math.prod(grid.shape[axis + 1 :])
        corner += cell.astype(np.intp) * stride
        steps.append((stride, place - cell))
    values = channels.reshape(len(channels), -1).astype(np.float32)

    def blend(start: int, axis: int) -> NDArray[np.float32]:
        """Interpolate along `axis` and the later axes, from the node at offset `start`."""
        if axis == 3:
            return values[:, start:].take(corner, axis=1)
        stride, fraction = steps[axis]
        near, far = blend(start, axis + 1), blend(start + stride, axis + 1)
        far -= near
        far *= fraction
        far += near
        return far

    return blend(0, 0)


def _checked_vertices(vertices: ArrayLike) -> NDArray[np.floating]:
    points = np.asarray(vertices)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"vertices must have the shape (n, 3), not {points.shape}")
    if points.dtype.kind != "f":
        points = points.astype(np.float64)
    if not np.isfinite(points).all():
        raise ValueError("vertices must be finite")
    return points
