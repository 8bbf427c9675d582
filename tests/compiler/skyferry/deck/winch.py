from generated.deck import WinchComponentControllerBase, WinchComponentInput


class WinchComponentController(WinchComponentControllerBase):
    turns_left = 0

    def create_input(self, dt):
        if not self.turns_left:
            return WinchComponentInput()
        self.turns_left -= 1
        return WinchComponentInput(crank=1.0)

    def process_input(self, input, dt):
        self.rope_out += input.crank * self.gearing

    def handle_tie(self, sender, count):
        self.knots += count
        self.advice = "make fast"
