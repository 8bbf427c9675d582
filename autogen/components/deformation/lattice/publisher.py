"""Writes the server's lattice into the replicated `chunks`, and reads it back."""

from collections.abc import Iterable

from autogen_stock.deformation import (
    LatticeChunk,
    LatticeDeformationComponentControllerBase,
)

from ..damage.lattice import Lattice


class ChunkPublisher:
    """Keeps a controller's `chunks` equal to a lattice. It lives as long as that controller."""

    def __init__(
        self, controller: LatticeDeformationComponentControllerBase, lattice: Lattice
    ) -> None:
        self.last_report = 0
        """The number of the present source's last accepted report."""
        self._controller = controller
        self._lattice = lattice
        self._positions: dict[int, int] = {}
        """Where each damaged chunk is in `chunks`."""
        self._uncounted: set[int] = set()

    def publish(self, changed: Iterable[int]) -> None:
        """Write some chunks. It is done at each hit, since a game may save at any time."""
        controller = self._controller
        for index in changed:
            self._uncounted.add(index)
            chunk = LatticeChunk(
                index=index,
                generation=controller.generation,
                source=controller.source,
                report=self.last_report,
                nodes=self._lattice.read_chunk(index),
            )
            if index in self._positions:
                controller.chunks[self._positions[index]] = chunk
            else:
                self._positions[index] = len(controller.chunks)
                controller.chunks.append(chunk)

    def take_count(self) -> int:
        """Return how many different chunks have been written since the last call."""
        count = len(self._uncounted)
        self._uncounted.clear()
        return count

    def restore(self) -> int:
        """Fill the lattice from `chunks`, as after a handover. Return how many it read.

        Chunks that do not fit show that a patch has changed the resolution. The others
        would then be in the wrong places, so all are dropped.
        """
        controller, count, fits = self._controller, 0, True
        for position, chunk in enumerate(controller.chunks):
            self._positions[chunk.index] = position
            if chunk.generation == controller.generation:
                fits &= self._lattice.write_chunk(chunk.index, chunk.nodes)
                count += 1
            if chunk.source == controller.source:
                self.last_report = max(self.last_report, chunk.report)
        if count and not (fits and self._lattice.is_in_range()):
            self.clear()
        return count

    def clear(self) -> None:
        """Empty the lattice and `chunks`."""
        # An old chunk that stayed would be valid again once the generation wraps.
        self._controller.chunks = ()
        self._positions.clear()
        self._uncounted.clear()
        self._lattice.clear()
