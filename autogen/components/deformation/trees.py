"""A stand of trees that can be felled. The server judges it."""

import math
from collections.abc import Iterable, Mapping
from types import MappingProxyType

from autogen.components.checks import require_authority
from autogen.runtime import Event, Loadable, Validated
from autogen_stock.deformation import (
    FelledTree,
    FelledTreesComponentBase,
    FelledTreesComponentControllerBase,
)

from .damage.impacts import checked_vector
from .damage.settings import require


class FelledTreesComponent(FelledTreesComponentBase, Validated):
    """Tracks which trees of a group have been felled.

    Draw from `felled` and `fall_progress`. Play sounds in `tree_felled`.
    """

    def __init__(self) -> None:
        self.tree_felled: Event[FelledTree] = Event()
        """Never fires for a tree that fell before this machine had the entity."""
        self._by_tree: dict[int, FelledTree] = {}

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range."""
        require(self, "tree_count", 1, 4096)
        require(self, "fall_duration", 0.001)

    @property
    def felled(self) -> Mapping[int, FelledTree]:
        """The trees that were falling or down at the end of the last tick, by number."""
        return MappingProxyType(self._by_tree)

    def fall_progress(self, tree: int) -> float:
        """Return 0 for a standing tree, rising to 1 as it comes to lie on the ground."""
        _check_tree(tree, self.tree_count)
        if tree not in self._by_tree:
            return 0.0
        elapsed = self.world.view_time - self._by_tree[tree].time
        return min(max(elapsed / self.fall_duration, 0.0), 1.0)

    def on_activate(self, migrating: bool) -> None:
        """Read the trees that are already down, and start firing `tree_felled`."""
        self._read_falls()
        self._falls_changed.connect(self._note_fall)
        self._falls_resized.connect(self._announce)

    def _read_falls(self) -> None:
        count = self.tree_count  # A save from before a patch may have more trees.
        self._by_tree.clear()
        self._by_tree.update((f.tree, f) for f in self._falls if f.tree < count)

    def _note_fall(self, index: int, fall: FelledTree) -> None:
        # A blast may fell thousands in one tick. The first event announces them all, so
        # the others must return quickly.
        if _is_new(fall, self._by_tree):
            self._announce()

    def _announce(self, *_: object) -> None:
        before = self._by_tree.copy()
        self._read_falls()
        for fall in list(self._by_tree.values()):
            if _is_new(fall, before):
                self.world.emit(self.tree_felled, fall)


class FelledTreesComponentController(FelledTreesComponentControllerBase, Loadable):
    """Fells trees and stands them up again, on the server."""

    def fell(self, tree: int, direction: Iterable[float]) -> bool:
        """Push a tree over, on the server. Return False if it was down already."""
        require_authority(self, "fell")
        _check_tree(tree, self.tree_count)
        x, y, _ = checked_vector("direction", direction)
        if any(fall.tree == tree for fall in self.falls):
            return False
        self.falls.append(
            FelledTree(tree=tree, heading=math.atan2(y, x), time=self.world.time)
        )
        return True

    def repair(self) -> None:
        """Stand every tree up again, on the server."""
        require_authority(self, "repair")
        self.falls = ()

    def on_load(self, time_offset: float) -> None:
        """Move the times of the falls, so that a falling tree goes on from where it was."""
        self.falls = [fall.replace(time=fall.time + time_offset) for fall in self.falls]


def _check_tree(tree: int, count: int) -> None:
    if not 0 <= tree < count:
        raise ValueError(f"tree must be from 0 to {count - 1}, not {tree}")


def _is_new(fall: FelledTree, known: Mapping[int, FelledTree]) -> bool:
    return fall.tree not in known or known[fall.tree].time != fall.time
