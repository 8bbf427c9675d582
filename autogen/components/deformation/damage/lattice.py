"""A grid of offsets around a body, and the integer arithmetic that damages it.

A node is four numbers that each fit a signed byte: its offset along X, Y and Z, in
127ths of the greatest depth, and how scratched it is. What an impact does to a node
depends only on the impact and on that node. So one chunk of a lattice can be ahead of
another, and an impact can be applied to only the chunks that lack it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .impacts import along, millimetres
from .settings import BodySettings

FULL = 127
"""A node's greatest offset or scratch."""
CHUNK_SHAPE = (4, 2, 2)
"""The nodes along X, Y and Z that are sent together."""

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
    """Says where the nodes are, in millimetres, and how they are cut into chunks."""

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
        """Return the grid for a body's settings. Bodies with equal settings share one."""
        return _shared_grid(
            tuple(map(millimetres, settings.bounds_min)),
            tuple(map(millimetres, settings.bounds_max)),
            settings.resolution,
            millimetres(settings.max_depth),
        )

    @cached_property
    def chunks(self) -> list[Box]:
        """The box of nodes in each chunk, by the chunk's index."""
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
        """Return whether a point is inside the bounds, or within `margin` of them."""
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
            start = bisect_right(axis, centre - radius)
            span = slice(start, bisect_left(axis, centre + radius))
            near = axis[span]
            shares = [((at - centre) ** 2 << _WEIGHT_BITS) // square for at in near]
            spans.append(span)
            terms.append(np.array(shares, np.intp))
        x, y, z = terms
        weights = _FALLOFF.take(x[:, None, None] + (y[:, None] + z), mode="clip")
        return (spans[0], spans[1], spans[2]), weights


_shared_grid = lru_cache(maxsize=64)(Grid)


class Lattice:
    """Holds the damage at each node of a grid. Points and lengths are in millimetres."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.nodes: Nodes = np.zeros((4, *grid.shape), np.int32)

    def dent(
        self, point: Sequence[int], direction: Sequence[int], depth: int, radius: int
    ) -> None:
        """Push in the nodes around a point. None ends up beyond the greatest depth."""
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
        """Scratch the nodes around a point. A million takes off all the paint."""
        box, weights = self.grid.falloff(point, radius)
        amount = (min(millionths, 10**6) * FULL << _FRACTION_BITS) // 10**6
        scratches = self.nodes[3, *box]
        np.minimum(scratches + _scaled(amount, weights), FULL, out=scratches)

    def clear(self) -> None:
        """Remove all damage."""
        self.nodes.fill(0)

    def is_in_range(self) -> bool:
        """Return whether dents and scratches could have given every node its values."""
        squares = (self.nodes[:3] ** 2).sum(axis=0)
        return bool(squares.max() <= FULL**2 and self.nodes[3].min() >= 0)

    # Chunks.

    def chunks_unlike(self, nodes: Nodes) -> list[int]:
        """Return the indices of the chunks that differ from `nodes`, in order."""
        return sorted(set(self.grid.chunk_of[self.nodes != nodes].tolist()))

    def read_chunk(self, index: int) -> bytes:
        """Return a chunk's nodes as the bytes that are sent."""
        # Scratches come last and are often absent, so the final zeros are left out.
        nodes = self.nodes[:, *self.grid.chunks[index]]
        return nodes.astype(np.int8).tobytes().rstrip(b"\0")

    def write_chunk(self, index: int, data: bytes) -> bool:
        """Set a chunk's nodes. Return False, with nothing changed, if the data does not fit."""
        if index >= len(self.grid.chunks):
            return False
        nodes = self.nodes[:, *self.grid.chunks[index]]
        if len(data) > nodes.size:
            return False
        padded = data.ljust(nodes.size, b"\0")
        nodes[...] = np.frombuffer(padded, np.int8).reshape(nodes.shape)
        return True


def _scaled(amount: Nodes | int, weights: Nodes) -> Nodes:
    return (amount * weights + (1 << _SHIFT - 1)) >> _SHIFT
