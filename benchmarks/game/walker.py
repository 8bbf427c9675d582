import math

from autogen.runtime import Quaternion, Vector3
from benchmarks.game.generated.bench import WalkerControllerBase, WalkerInput


class WalkerController(WalkerControllerBase):
    """Runs in a wide circle, with a little inertia."""

    def create_input(self, dt: float) -> WalkerInput:
        return WalkerInput((self.entity.id + self.world.tick * dt / 3) % math.tau)

    def process_input(self, input: WalkerInput, dt: float) -> None:
        heading = input.heading
        self.velocity = self.velocity * 0.8 + Vector3(
            math.cos(heading), math.sin(heading), 0.0
        )
        transform = self.network_transform_controller
        transform.translation += self.velocity * dt
        transform.rotation = Quaternion.from_yaw(heading)
