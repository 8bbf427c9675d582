"""Reading a recording, which may come from a stranger, without any of the game's code."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from ..errors import ProtocolError, SaveError
from . import ticks
from .blocks import Block, BlockReader, File, corrupt
from .header import Header
from .scene import Listener, Scene
from .ticks import Called, Figures
from .traffic import Row, rows_of


class Recording:
    """Gives a recording's figures and entities. Any method may raise SaveError.

    A recorder that stalls skips ticks, so a tick is asked for by its index in `ticks`.
    Opening reads only the blocks' heads, and a body is checked when it is read.
    """

    header: Header

    def __init__(self, file: File) -> None:
        self.ticks: list[int] = []
        """The number of each recorded tick, rising. There is at least one."""
        self._file = BlockReader(file)
        self._blocks: list[Block] = []
        self._keyframe_ends = [0]
        self._keyframe_beginnings = [0]
        self._begun = 0
        self._last_read: tuple[int | None, bytes] = None, b""
        try:
            self.refresh()
            if not self.ticks:
                raise SaveError(
                    "the recording has no whole tick in it: a server's begins with its "
                    "first entity or player, and a client's once it has connected"
                )
        except BaseException:
            self.close()
            raise

    @cached_property
    def rows(self) -> list[Row]:
        """What the numbers in `Figures.bytes_by_row` stand for."""
        return rows_of(self.header.sent_by)

    def refresh(self) -> None:
        """Take in the ticks that have been added to the file."""
        for block in self._file.scan():
            if block.flags == ticks.HEADER and not hasattr(self, "header"):
                try:
                    self.header = Header(self._file.read(block))
                except ProtocolError as error:
                    raise corrupt(error) from None
            else:
                self._add(block)

    def index_at(self, tick: float) -> int:
        """Return the index of the last tick that is no later than this, or else 0."""
        return max(bisect_right(self.ticks, tick) - 1, 0)

    def figures(self, index: int) -> Figures:
        """Return what was measured in a tick."""
        body, rows = self._body(index), len(self.rows)
        try:
            return ticks.read_figures(self.ticks[index], body, self.header, rows)
        except ProtocolError as error:
            raise self._corrupt(index, error) from None

    def view(self, index: int) -> tuple[float, bool]:
        """Return only a tick's `view_delay` and `is_paused`."""
        try:
            return ticks.read_view(self._body(index))
        except ProtocolError as error:
            raise self._corrupt(index, error) from None

    def calls(self, index: int) -> Iterator[Called]:
        """Yield a tick's RPCs."""
        return (item for item in self._items(index) if isinstance(item, Called))

    def scene_at(self, index: int) -> Scene:
        """Return the entities as they were after a tick."""
        keyframe = bisect_right(self._keyframe_ends, index) - 1
        scene = Scene(self.header, self._keyframe_beginnings[keyframe] - 1)
        while scene.index < index:
            self.advance(scene)
        return scene

    def advance(self, scene: Scene, listener: Listener | None = None) -> None:
        """Bring a scene to the next tick."""
        index = scene.index + 1
        try:
            scene.apply(self._items(index), listener)
        except ProtocolError as error:
            raise self._corrupt(index, error) from None

    def close(self) -> None:
        """Close the file, if it was given as a path."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _add(self, block: Block) -> None:
        if block.flags & ~(ticks.KEYFRAME_BEGINS | ticks.KEYFRAME_ENDS):
            raise corrupt("an unknown block")
        if not hasattr(self, "header"):
            raise corrupt("it has no description")
        if not (self.ticks[-1] if self.ticks else 0) < block.tick <= ticks.LAST_TICK:
            raise corrupt("its ticks are out of order")
        if block.flags & ticks.KEYFRAME_BEGINS:
            self._begun = len(self.ticks)
        if block.flags & ticks.KEYFRAME_ENDS:
            self._keyframe_beginnings.append(self._begun)
            self._keyframe_ends.append(len(self.ticks))
        self.ticks.append(block.tick)
        self._blocks.append(block)

    def _body(self, index: int) -> bytes:
        if self._last_read[0] != index:
            self._last_read = index, self._file.read(self._blocks[index])
        return self._last_read[1]

    def _items(self, index: int) -> Iterator[ticks.Item]:
        try:
            yield from ticks.read_items(
                self.ticks[index], self._body(index), self.header
            )
        except ProtocolError as error:
            raise self._corrupt(index, error) from None

    def _corrupt(self, index: int, error: ProtocolError) -> SaveError:
        return corrupt(f"{error}, in tick {self.ticks[index]}")
