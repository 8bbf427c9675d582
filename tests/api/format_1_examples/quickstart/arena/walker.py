from autogen.runtime import Vector2
from generated.arena import WalkerComponentControllerBase, WalkerComponentInput


class WalkerComponentController(WalkerComponentControllerBase):
    stick = Vector2()

    def create_input(self, dt: float) -> WalkerComponentInput:
        return WalkerComponentInput(direction=self.stick)

    def process_input(self, input: WalkerComponentInput, dt: float) -> None:
        x, y = input.direction.normalized() * self.speed * dt
        self.network_transform_controller.translation += (x, y, 0)
