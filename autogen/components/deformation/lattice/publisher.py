"""Writes the server's lattice into the replicated `chunks`, and reads it back."""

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
        self.changed: set[int] = set()
        """The chunks that the next `publish` must write."""
        self.last_report = 0
        """The number of the present source's last accepted report."""
        self._controller = controller
        self._lattice = lattice
        self._positions: dict[int, int] = {}
        """Where each damaged chunk is in `chunks`."""

    def publish(self) -> int:
        """Write each changed chunk once, however often it was hit. Return their count."""
        controller, count = self._controller, len(self.changed)
        for index in sorted(self.changed):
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
        self.changed.clear()
        return count

    def restore(self) -> int:
        """Fill the lattice from `chunks`, as after a handover. Return how many it read."""
        controller, count = self._controller, 0
        for position, chunk in enumerate(controller.chunks):
            self._positions[chunk.index] = position
            if chunk.generation == controller.generation:
                self._lattice.write_chunk(chunk.index, chunk.nodes)
                count += 1
            if chunk.source == controller.source:
                self.last_report = max(self.last_report, chunk.report)
        return count

    def clear(self) -> None:
        """Empty the lattice and `chunks`."""
        # An old chunk that stayed would be valid again once the generation wraps.
        self._controller.chunks = ()
        self._positions.clear()
        self.changed.clear()
        self._lattice.clear()
