"""A field of moving things."""

import math
from random import Random

from autogen.components.transform import (
    NetworkTransformComponent,
    NetworkTransformComponentController,
)
from autogen.runtime import Client, Entity, Prefab, Quaternion, Server, Vector3
from benchmarks.game.generated.bench import Walker

THING = Prefab("thing", NetworkTransformComponent)
PLAYER = Prefab("player", NetworkTransformComponent, Walker)
PREFABS = [THING, PLAYER]

SPEED = 5.0
TICKS_BEFORE_TURNING = 150
ROTATIONS = [Quaternion.from_yaw(step / 10) for step in range(63)]

Pose = tuple[float, ...]


class Scene:
    """Things that run to and fro across a square, turning as they go."""

    def __init__(self, server: Server, side: float) -> None:
        self.server = server
        self.side = side
        self.random = Random(1)
        self._movers: list[tuple[NetworkTransformComponentController, Vector3]] = []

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
                (self.place(THING).get(NetworkTransformComponent).controller, step)
            )
        for _ in range(idle):
            self.place(THING)

    def move(self) -> None:
        """The game's own writes for one tick: a position and a rotation for each mover."""
        tick = self.server.tick
        if tick % TICKS_BEFORE_TURNING == 0:
            self._movers = [(mover, -step) for mover, step in self._movers]
        rotation = ROTATIONS[tick % len(ROTATIONS)]
        for mover, step in self._movers:
            mover.translation += step
            mover.rotation = rotation


def poses(world: Server | Client) -> dict[int, Pose]:
    """Return each unowned entity's position and rotation."""
    return {
        transform.entity.id: (*transform.translation, *transform.rotation)
        for transform in world.each(NetworkTransformComponent)
        if transform.entity.owner is None
    }


def require_convergence(truth: dict[int, Pose], seen: dict[int, Pose]) -> None:
    wrong = [id for id, pose in seen.items() if math.dist(pose, truth[id]) > 1e-3]
    if wrong or not seen:
        raise RuntimeError(
            f"a client has {len(seen)} entities, {len(wrong)} of them wrong"
        )
