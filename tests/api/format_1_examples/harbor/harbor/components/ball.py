"""A ball that bursts where it is drawn.

The server despawns it on landing. Clients hear of that while they still draw it in
mid-air, so the burst waits for the drawing to catch up.
"""

from autogen.runtime import Event, Vector3

from .. import terrain
from ..generated.harbor import (
    BallComponentBase,
    BallComponentControllerBase,
    SailorComponent,
)


class BallComponent(BallComponentBase):
    def __init__(self) -> None:
        self.burst: Event[Vector3] = Event()

    def on_deactivate(self, migrating: bool) -> None:
        end = self.network_transform_component.translation
        self.entity.when_drawn(lambda: self.world.emit(self.burst, end))


class BallComponentController(BallComponentControllerBase):
    def on_tick(self, dt: float) -> None:
        transform = self.network_transform_controller
        self.velocity -= (0, 0, terrain.GRAVITY * dt)
        x, y, z = transform.translation + self.velocity * dt
        floor = max(terrain.ground(x, y), 0.0)
        transform.translation = x, y, max(z, floor)
        if z <= floor:
            self._splash(transform.translation)
            self.world.despawn(self.entity)

    def _splash(self, point: Vector3) -> None:
        thrower = self.world.entities.get(self.thrower)
        for entity in self.world.near(point, self.splash_radius):
            victim = entity.find(SailorComponent)
            if thrower and victim and entity is not thrower:
                thrower.get(SailorComponent).controller.soak(victim)
