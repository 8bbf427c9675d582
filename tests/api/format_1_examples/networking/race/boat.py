"""The behaviour of BoatComponent."""

from generated.race import BoatComponentControllerBase, BoatComponentInput


class BoatComponentController(BoatComponentControllerBase):
    effort = 1.0
    """How hard the player rows. A real game would read a key or a stick."""

    def create_input(self, dt: float) -> BoatComponentInput:
        return BoatComponentInput(effort=self.effort)

    def process_input(self, input: BoatComponentInput, dt: float) -> None:
        speed = min(max(input.effort, 0.0), 1.0) * self.top_speed
        self.progress = min(self.progress + speed * dt, self.course)

    def on_tick(self, dt: float) -> None:
        if self.is_authority:
            self.finished = self.progress >= self.course
