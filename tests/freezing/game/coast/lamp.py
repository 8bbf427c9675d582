from coast.generated.coast import Colour, LampComponentControllerBase


class LampComponentController(LampComponentControllerBase):
    def handle_switch(self, sender: int | None, colour: Colour) -> None:
        self.colour = colour
        self.battery_controller.charge -= 1
        self.network_transform_controller.teleport((1, 2, 3))
