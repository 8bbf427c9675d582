from autogen.components.mounting import DriveInput
from generated.depot import CartComponentControllerBase, CartComponentInput


class CartComponentController(CartComponentControllerBase):
    push = 0.0
    replays = 0
    has_bulb = True

    def create_input(self, dt):
        return CartComponentInput(self.push, controls=DriveInput(throttle=1))

    def process_input(self, input, dt):
        self.replays += self.is_replaying
        if input.push:
            self.pushes += 1
            step = input.push * input.controls.throttle * self.speed * dt
            self.network_transform_controller.translation += (step, 0, 0)

    def predict_light(self, on):
        self.lit = on

    def handle_light(self, sender, on):
        self.lit = on and self.has_bulb
