"""A field of moving things."""

import math
from random import Random
from typing import Any

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Entity, Prefab, Quaternion, Server, Vector3
from benchmarks.game.generated.bench import Gunner, Walker

THING = Prefab("thing", NetworkTransformComponent)
PLAYER = Prefab("player", NetworkTransformComponent, Walker)
PREFABS = [THING, PLAYER]

SPEED = 5.0
TICKS_BEFORE_TURNING = 150
ROTATIONS = [Quaternion.from_yaw(step / 10) for step in range(63)]


class Plain:
    """What a game would write to, if it had no network."""

    __slots__ = ("rotation", "translation")


class Scene:
    """Things that run to and fro across a square, turning as they go."""

    thing, player = THING, PLAYER

    def __init__(self, server: Server, side: float, turns_every: int = 1) -> None:
        self.server = server
        self.side = side
        self.random = Random(1)
        self.heard = 0
        self._turns_every = turns_every
        self._movers: list[tuple[Any, Vector3]] = []

    def place(
        self, prefab: Prefab, owner: int | None = None, margin: float = 0
    ) -> Entity:
        x, y = (self.random.uniform(margin, self.side - margin) for _ in range(2))

        def init(entity: Entity) -> None:
            entity.get(NetworkTransformComponent).controller.translation = (x, y, 0)

        return self.server.spawn(prefab, owner=owner, init=init)

    def populate(self, moving: int, idle: int = 0) -> None:
        for _ in range(moving):
            heading = self.random.uniform(0, math.tau)
            step = (
                Vector3(math.cos(heading), math.sin(heading), 0.0)
                * SPEED
                * self.server.dt
            )
            self._movers.append(
                (self.place(self.thing).get(NetworkTransformComponent).controller, step)
            )
        for _ in range(idle):
            self.place(self.thing)

    def listen(self) -> None:
        """Give each mover a change listener, which counts in `heard`."""
        for mover, _ in self._movers:
            mover.translation_changed.connect(self._hear)

    def _hear(self, place: Vector3) -> None:
        self.heard += 1

    def on_plain_objects(self) -> "Scene":
        """Return a scene that makes the same writes, and replicates nothing."""
        twin = Scene(self.server, self.side, self._turns_every)
        for mover, step in self._movers:
            plain: Any = Plain()
            plain.translation = mover.translation
            twin._movers.append((plain, step))
        return twin

    def move(self) -> None:
        """The game's own writes for one tick: each mover's position, and its rotation."""
        tick = self.server.tick
        if tick % TICKS_BEFORE_TURNING == 0:
            self._movers = [(mover, -step) for mover, step in self._movers]
        rotation = ROTATIONS[tick % len(ROTATIONS)]
        every = self._turns_every
        for phase in range(every):
            if (tick + phase) % every:
                for mover, step in self._movers[phase::every]:
                    mover.translation += step
            else:
                for mover, step in self._movers[phase::every]:
                    mover.translation += step
                    mover.rotation = rotation


class BusyScene(Scene):
    """Has players who shoot."""

    player = Prefab("player", NetworkTransformComponent, Walker, Gunner)
