"""A grid of offsets around a body, and the integer arithmetic that damages it.

A node is four numbers that each fit a signed byte: its offset along X, Y and Z, in
127ths of the greatest depth, and how scratched it is. What an impact does to a node
depends only on the impact and on that node. So one chunk of a lattice can be ahead of
another, and an impact can be applied to only the chunks that lack it.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .impacts import along, millimetres
from .settings import BodySettings

FULL = 127
CHUNK_SHAPE = (4, 2, 2)

Nodes = NDArray[np.int32]
Box = tuple[slice, slice, slice]

_WEIGHT_BITS = 8
_FRACTION_BITS = 4
_SHIFT = _WEIGHT_BITS + _FRACTION_BITS
_ONE = 1 << _WEIGHT_BITS
# The weight (1 - t)², where t is the squared distance as a share of the squared radius.
_FALLOFF = (np.arange(_ONE, -1, -1, dtype=np.int32) ** 2) >> _WEIGHT_BITS
_SHRINK_BITS = 20


@cache
def _shrink_factors() -> Nodes:
    """Return, for each squared length, the factor that brings it within FULL."""
    squares = np.arange(2 * FULL + 4, dtype=np.int32) ** 2
    # Searching the squares gives a root, rounded up, with no floating point.
    lengths = squares.searchsorted(np.arange(squares[-1]))
    # Rounded up, so that multiplying gives just what dividing by the length would.
    factors: Nodes = -((-FULL << _SHRINK_BITS) // np.maximum(lengths, FULL))
    return factors.astype(np.int32)


class Grid:
    """Where the nodes are, in millimetres, and how they are cut into chunks."""

    def __init__(
        self,
        low: tuple[int, ...],
        high: tuple[int, ...],
        shape: tuple[int, ...],
        max_depth: int,
    ) -> None:
        self.low, self.high, self.shape, self.max_depth = low, high, shape, max_depth
        self._axes = [
            [start + (end - start) * step // (count - 1) for step in range(count)]
            for start, end, count in zip(low, high, shape, strict=True)
        ]

    @staticmethod
    def of(settings: BodySettings) -> Grid:
        return _shared_grid(
            tuple(map(millimetres, settings.bounds_min)),
            tuple(map(millimetres, settings.bounds_max)),
            settings.resolution,
            millimetres(settings.max_depth),
        )

    @cached_property
    def chunks(self) -> list[Box]:
        x, y, z = (
            [slice(start, start + size) for start in range(0, count, size)]
            for count, size in zip(self.shape, CHUNK_SHAPE, strict=True)
        )
        return list(product(x, y, z))

    @cached_property
    def chunk_of(self) -> Nodes:
        """The chunk of each number in a lattice's nodes."""
        indices = np.empty((4, *self.shape), np.int32)
        for index, box in enumerate(self.chunks):
            indices[:, *box] = index
        return indices

    def contains(self, point: Sequence[int], margin: int = 0) -> bool:
        (x, y, z), low, high = point, self.low, self.high
        return (
            low[0] - margin <= x <= high[0] + margin
            and low[1] - margin <= y <= high[1] + margin
            and low[2] - margin <= z <= high[2] + margin
        )

    def falloff(self, point: Sequence[int], radius: int) -> tuple[Box, Nodes]:
        """Return the box of nodes around a point, and each one's weight."""
        square = radius * radius
        spans, terms = [], []
        for axis, centre in zip(self._axes, point, strict=True):
            span = slice(
                bisect_right(axis, centre - radius), bisect_left(axis, centre + radius)
            )
            shares = [
                ((at - centre) ** 2 << _WEIGHT_BITS) // square for at in axis[span]
            ]
            spans.append(span)
            terms.append(np.array(shares, np.intp))
        x, y, z = terms
        weights = _FALLOFF.take(x[:, None, None] + (y[:, None] + z), mode="clip")
        return (spans[0], spans[1], spans[2]), weights


_shared_grid = lru_cache(maxsize=64)(Grid)


class Lattice:
    """Nodes on a grid. Points and lengths are in millimetres."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.nodes: Nodes = np.zeros((4, *grid.shape), np.int32)

    def dent(
        self, point: Sequence[int], direction: Sequence[int], depth: int, radius: int
    ) -> None:
        grid = self.grid
        box, weights = grid.falloff(point, radius)
        length = (min(depth, grid.max_depth) * FULL << _FRACTION_BITS) // grid.max_depth
        push = np.array(along(direction, length), np.int32)
        offsets = self.nodes[:3, *box]
        moved = offsets + _scaled(push[:, None, None, None], weights)
        squares = moved * moved
        lengths = squares[0] + squares[1] + squares[2]
        factors = _shrink_factors().take(lengths, mode="clip")
        offsets[...] = np.sign(moved) * (np.abs(moved) * factors >> _SHRINK_BITS)

    def scratch(self, point: Sequence[int], millionths: int, radius: int) -> None:
        box, weights = self.grid.falloff(point, radius)
        amount = (min(millionths, 10**6) * FULL << _FRACTION_BITS) // 10**6
        scratches = self.nodes[3, *box]
        np.minimum(scratches + _scaled(amount, weights), FULL, out=scratches)

    def clear(self) -> None:
        self.nodes.fill(0)

    # Chunks.

    def chunks_unlike(self, nodes: Nodes) -> list[int]:
        return sorted(set(self.grid.chunk_of[self.nodes != nodes].tolist()))

    def read_chunk(self, index: int) -> bytes:
        # Scratches come last and are often absent, so the final zeros are left out.
        nodes = self.nodes[:, *self.grid.chunks[index]]
        return nodes.astype(np.int8).tobytes().rstrip(b"\0")

    def write_chunk(self, index: int, data: bytes) -> bool:
        """Return False, with nothing changed, if this lattice has no such chunk."""
        if index >= len(self.grid.chunks):
            return False
        nodes = self.nodes[:, *self.grid.chunks[index]]
        if len(data) > nodes.size:
            return False
        padded = data.ljust(nodes.size, b"\0")
        nodes[...] = np.frombuffer(padded, np.int8).reshape(nodes.shape)
        return True

    # Meshes. Only here is there floating point, and it never feeds back into damage.

    def deform(self, vertices: ArrayLike) -> NDArray[np.floating]:
        points = _checked_vertices(vertices)
        offsets = self._sample(self.nodes[:3], points).T
        return points + offsets * np.float32(self.grid.max_depth / (1000 * FULL))

    def scratches(self, vertices: ArrayLike) -> NDArray[np.floating]:
        sampled = self._sample(self.nodes[3:], _checked_vertices(vertices))
        shares: NDArray[np.floating] = sampled[0] / np.float32(FULL)
        return shares

    def _sample(
        self, channels: Nodes, points: NDArray[np.floating]
    ) -> NDArray[np.float32]:
        """Blend the eight nodes around each point. Outside, the nearest face counts."""
        grid = self.grid
        if not channels.any():
            return np.zeros((len(channels), len(points)), np.float32)
        corner = np.zeros(len(points), np.intp)
        steps = []
        for axis, count in enumerate(grid.shape):
            low, high = grid.low[axis] / 1000, grid.high[axis] / 1000
            place = (points[:, axis].astype(np.float32) - low) * (
                (count - 1) / (high - low)
            )
            place = place.clip(0, count - 1)
            cell = np.minimum(np.floor(place), count - 2)
            stride = math.prod(grid.shape[axis + 1 :])
            corner += cell.astype(np.intp) * stride
            steps.append((stride, place - cell))
        values = channels.reshape(len(channels), -1).astype(np.float32)

        def blend(start: int, axis: int) -> NDArray[np.float32]:
            if axis == 3:
                return values[:, start:].take(corner, axis=1)
            stride, fraction = steps[axis]
            near, far = blend(start, axis + 1), blend(start + stride, axis + 1)
            far -= near
            far *= fraction
            far += near
            return far

        return blend(0, 0)


def _scaled(amount: Nodes | int, weights: Nodes) -> Nodes:
    return (amount * weights + (1 << _SHIFT - 1)) >> _SHIFT


def _checked_vertices(vertices: ArrayLike) -> NDArray[np.floating]:
    points = np.asarray(vertices)
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"vertices must have the shape (n, 3), not {points.shape}")
    if points.dtype.kind != "f":
        points = points.astype(np.float64)
    if not np.isfinite(points).all():
        raise ValueError("vertices must be finite")
    return points
