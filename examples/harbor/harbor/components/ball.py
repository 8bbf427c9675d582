"""A ball that bursts where it is drawn.

Clients draw it a little in the past. An RPC or a despawn would burst it on arrival, in
mid-air. So the server publishes when it landed, and each client waits for that moment.
"""

from autogen.runtime import Event, Vector3

from .. import terrain
from ..generated.harbor import (
    BallComponentBase,
    BallComponentControllerBase,
    SailorComponent,
)

_LINGER_SECONDS = 1.0
"""Longer than any client draws behind the server."""


class BallComponent(BallComponentBase):
    def __init__(self) -> None:
        self.burst: Event[Vector3] = Event()
        self.has_burst = False

    def on_activate(self, migrating: bool) -> None:
        self.world.after_update.connect(self._burst_on_time)

    def on_deactivate(self, migrating: bool) -> None:
        self.world.after_update.disconnect(self._burst_on_time)

    def _burst_on_time(self, seconds: float) -> None:
        if not self.has_burst and 0 < self.burst_time <= self.world.view_time:
            self.has_burst = True
            self.world.emit(self.burst, self.network_transform_component.translation)


class BallComponentController(BallComponentControllerBase):
    def on_tick(self, dt: float) -> None:
        now = self.world.tick * dt
        if not self.burst_time:
            self._fly(dt, now)
        elif now - self.burst_time > _LINGER_SECONDS:
            self.world.despawn(self.entity)

    def _fly(self, dt: float, now: float) -> None:
        transform = self.network_transform_controller
        self.velocity -= (0, 0, terrain.GRAVITY * dt)
        x, y, z = transform.translation + self.velocity * dt
        floor = max(terrain.ground(x, y), 0.0)
        transform.translation = x, y, max(z, floor)
        if z <= floor:
            self.burst_time = now
            self._splash(transform.translation)

    def _splash(self, point: Vector3) -> None:
        thrower = self.world.entities.get(self.thrower)
        for entity in self.world.near(point, self.splash_radius):
            victim = entity.find(SailorComponent)
            if thrower and victim and entity is not thrower:
                thrower.get(SailorComponent).controller.soak(victim)
