"""A mount that moves as its driver asks.

Each tick of the vehicle is stepped once: by a player's input, or else by the server.
When a driver falls silent the server steps in their place, and skips that many of their
inputs if they turn up later. So an outage gains nobody any distance.
"""

import math

from autogen.components.checks import require_non_negative, require_positive
from autogen.runtime import INVALID_ENTITY_ID, Validated, Vector3
from autogen_stock.mounting import (
    DriveInput,
    VehicleComponentBase,
    VehicleComponentControllerBase,
    VehicleComponentInput,
)

from .arguments import NEUTRAL, clamped_input
from .car import Motion, step_car

_STILL = Vector3()


class VehicleComponent(VehicleComponentBase, Validated):
    """Moves a mount as its driver asks. The driver's machine predicts the motion."""

    __slots__ = ()

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range."""
        require_non_negative(self, "top_speed", "reverse_speed")
        require_non_negative(self, "acceleration", "braking", "drag", "grip")
        require_positive(self, "wheelbase", "input_timeout")
        if not 0 <= self.steering_angle < math.pi / 2:
            raise ValueError(
                "steering_angle is in radians, from 0 to under pi/2, "
                f"not {self.steering_angle:g}"
            )

    @property
    def is_driven_here(self) -> bool:
        """Whether the driver is this machine's player or, on the server, a bot."""
        if self.entity.owner is not None:
            return self.is_autonomous and self.mountable_component.obeys_owner
        driver = self.mountable_component.driver if self.is_authority else None
        return driver is not None and driver.entity.owner is None

    @property
    def simulates_input_here(self) -> bool:
        """Whether the model runs here. Elsewhere, leave physics alone and only draw."""
        return self.is_authority or self.is_driven_here

    @property
    def speed(self) -> float:
        """Along the nose, in metres a second: negative in reverse."""
        nose = self.network_transform_component.rotation.rotate((1.0, 0.0, 0.0))
        return self.velocity.dot(nose)

    def drive(
        self, throttle: float = 0.0, steering: float = 0.0, brake: float = 0.0
    ) -> bool:
        """Set the held input, in either mode. Return False unless it is driven here."""
        driver = self.mountable_component.driver
        if driver is None or not self.is_driven_here:
            return False
        driver.controls = clamped_input(throttle, steering, brake)
        return True


class VehicleModel:
    """A mixin for a component of a vehicle that replaces or extends the stock car."""

    __slots__ = ()

    def step(
        self, vehicle: VehicleComponent, motion: Motion, controls: DriveInput, dt: float
    ) -> Motion:
        """Return the motion one tick later. The same arguments must give the same result.

        The stock car is a bicycle model that faces +X and keeps its height. Its tyres
        hold up to `grip`, so it runs wide at speed and slides when it is pushed.
        """
        is_still = motion.velocity == motion.angular_velocity == _STILL
        if is_still and not controls.throttle:
            return motion
        return step_car(vehicle, motion, controls, dt)


class VehicleComponentController(VehicleComponentControllerBase):
    """Steps the vehicle's model once for each tick."""

    def __init__(self) -> None:
        self._model = self.entity.find(VehicleModel) or VehicleModel()
        # On the server: who last sent input, when it came, and the tick that it was for.
        self._input_sender: int | None = None
        self._input_arrived_at = 0
        self._last_input_tick = 0
        self._steps_without_input = 0
        """The steps that the server has taken since then, because no input came."""

    def create_input(self, dt: float) -> VehicleComponentInput:
        """Return the controls that the driver is holding."""
        return VehicleComponentInput(controls=self._held_controls())

    def process_input(self, input: VehicleComponentInput, dt: float) -> None:
        """Step the vehicle. The controls count only if the owner is the seated driver."""
        if self.is_authority and not self._admit_input():
            return
        obeys = self.mountable_component.obeys_owner
        self._step(input.controls if obeys else NEUTRAL, dt)

    def on_tick(self, dt: float) -> None:
        """Step the vehicle on the server, if no player's input does."""
        if not self.is_authority:
            return
        owner = self.entity.owner
        if owner is None or owner != self._input_sender:
            # A new driver's first input is a round trip away: keep rolling until then.
            self._input_sender = None
            self._step(self._held_controls() if owner is None else NEUTRAL, dt)
        elif self.world.tick - self._input_arrived_at >= max(
            round(self.input_timeout / dt), 1
        ):
            self._steps_without_input += 1
            self._step(NEUTRAL, dt)

    def _admit_input(self) -> bool:
        """Return False for a late input whose tick the server has already stepped."""
        if self._input_sender != self.entity.owner:
            self._input_sender, self._steps_without_input = self.entity.owner, 0
        self._input_arrived_at = self.world.tick
        if (
            self._steps_without_input
            and self.input_tick <= self._last_input_tick + self._steps_without_input
        ):
            return False
        self._last_input_tick, self._steps_without_input = self.input_tick, 0
        return True

    def _held_controls(self) -> DriveInput:
        driver = self.mountable_component.driver
        if driver is None or not self.component.is_driven_here:
            return NEUTRAL
        return driver.controls

    def _step(self, controls: DriveInput, dt: float) -> None:
        transform = self.network_transform_controller
        if controls is not self.controls:
            self.controls = controls
        if transform.parent_entity_id != INVALID_ENTITY_ID:
            # Another mount carries it. Stop it, or it would keep its speed when detached.
            self.velocity = self.angular_velocity = Vector3()
            return
        before = Motion(
            transform.translation,
            transform.rotation,
            self.velocity,
            self.angular_velocity,
        )
        after = self._model.step(self.component, before, controls, dt)
        if after is not before:
            transform.translation = after.translation
            transform.rotation = after.rotation
            self.velocity = after.velocity
            self.angular_velocity = after.angular_velocity
