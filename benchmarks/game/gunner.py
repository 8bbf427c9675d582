from benchmarks.game.generated.bench import GunnerControllerBase

TICKS_BETWEEN_SHOTS = 15
REACH = 10.0


class GunnerController(GunnerControllerBase):
    """Fires twice a second. The server looks for targets as the player saw them."""

    shots = 0

    def on_tick(self, dt: float) -> None:
        is_due = (self.world.tick + self.entity.id) % TICKS_BETWEEN_SHOTS == 0
        if is_due and self.is_autonomous:
            self.fire()

    def handle_fire(self, sender: int | None) -> None:
        place = self.network_transform_component.translation
        self.shots += 1
        self.fired(min(len(self.world.near(place, REACH)), 255))
