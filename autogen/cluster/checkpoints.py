"""Which entities have changed since their last checkpoint."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from autogen.runtime.server.hosted import Hosted

from .directory import Entry

if TYPE_CHECKING:
    from .node import Node


class Checkpoints:
    def __init__(self, node: Node, seconds: float) -> None:
        self.dirty: dict[Hosted, None] = {}
        self._node = node
        self._seconds = seconds
        self._next = -math.inf

    def write_all(self) -> None:
        self.dirty.update(dict.fromkeys(self._node.server._by_id.values()))
        self.hurry()

    def hurry(self) -> None:
        self._next = -math.inf

    def collect(self, now: float) -> None:
        """If it is time, encode all of them at once, so that a rider and its seat agree."""
        if now < self._next:
            return
        self._next = now + self._seconds
        node = self._node
        for entity in (*self.dirty, *node.server._changed):
            standing = node.authority.standings.get(entity)
            if standing is not None and standing.zone is not None:
                data = node.authority.pack(entity)
                node.leases.unwritten[entity.id] = Entry(
                    entity.id, standing.epoch, standing.zone, data
                )
        self.dirty.clear()
