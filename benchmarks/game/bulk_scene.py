"""The same field, with compact transforms, and its movers written in bulk."""

import numpy as np

from autogen.columns import Columns
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Server
from benchmarks.game import scene
from benchmarks.game.scene import ROTATIONS, TICKS_BEFORE_TURNING, Scene

THING, PLAYER = [
    prefab.with_component(NetworkTransformComponent, compact_updates=True)
    for prefab in scene.PREFABS
]


class BulkScene(Scene):
    """Makes the very writes of a Scene. Its idle things are in the columns too."""

    thing, player = THING, PLAYER

    def __init__(self, server: Server, side: float, turns_every: int = 1) -> None:
        assert turns_every == 1
        super().__init__(server, side)
        self._things = Columns(server, self.thing)
        self._steps = np.zeros((0, 3))
        self._is_mover = np.zeros(0, bool)

    def populate(self, moving: int, idle: int = 0) -> None:
        super().populate(moving, idle)
        self._steps = np.array([step for _, step in self._movers])
        self._is_mover = np.arange(moving + idle) < moving

    def move(self) -> None:
        tick, things, movers = self.server.tick, self._things, self._is_mover
        if tick % TICKS_BEFORE_TURNING == 0:
            self._steps = -self._steps
        transform, count = NetworkTransformComponent, len(self._steps)
        places = things.read(transform, "translation")[:count] + self._steps
        things.write(transform, "translation", places, where=movers)
        rotations = np.tile(ROTATIONS[tick % len(ROTATIONS)], (count, 1))
        things.write(transform, "rotation", rotations, where=movers)
