"""A small predicted character: it walks, falls and swims over a height field.

A step depends only on its input, predictable state, archetype data and the water at
`input_time`, so the owner and the authority compute the same one. It never reads the
swimmer's state tags, which reach the owner a round trip late.
"""

import math
import struct
from dataclasses import dataclass
from typing import NamedTuple

from autogen.components.checks import require_positive
from autogen.components.suspension import Suspendable
from autogen.runtime import (
    INVALID_ENTITY_ID,
    PredictionHooks,
    Quaternion,
    Validated,
    Vector3,
)
from autogen_stock.swimming import (
    CharacterComponentBase,
    CharacterComponentControllerBase,
    CharacterComponentInput,
    MovementMode,
    SwimControl,
    SwimState,
)

from .body import WaterSample
from .checks import require_between, require_finite
from .immersion import Immersible, Immersion
from .water import Water

_STATE_OF_MODE = {
    MovementMode.WADING: SwimState.WADING,
    MovementMode.SWIMMING: SwimState.SWIMMING,
}
_NO_CONTROL = SwimControl(0)
_WATER_DRAG = 3.0
"""Per second. It ends a plunge within a few metres."""
_SETTLING = 6.0
"""Per second: how fast a swimmer closes the last gap to their floating depth."""
_TERMINAL_SPEED = 55.0
_STALE_SECONDS = 1.0
"""After this long without input, a player's last immersion follows the water's level."""
_SINGLES = struct.Struct("3f")
_NEVER_NEGATIVE = (
    "walk_speed",
    "wade_speed",
    "swim_speed",
    "sprint_swim_speed",
    "float_speed",
    "jump_speed",
    "air_acceleration",
    "gravity",
    "step_height",
)


@dataclass(frozen=True, slots=True)
class MovementSettings:
    """Holds the values that a character moves by in its present mode."""

    speed: float
    acceleration: float
    gravity: float


class _Step(NamedTuple):
    """What the last step found at its start, and where and when it ended."""

    immersion: Immersion
    level: float | None
    start: Vector3
    end: Vector3
    tick: int


class CharacterComponent(CharacterComponentBase, Suspendable, Immersible, Validated):
    """Makes an entity walk, fall and swim. Its owner predicts the movement."""

    __slots__ = ()

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range."""
        require_positive(self, "walk_acceleration", "swim_acceleration")
        for name in _NEVER_NEGATIVE:
            require_between(name, getattr(self, name), 0, 1e6)

    def set_suspended(self, suspended: bool) -> None:
        """Stop or resume moving. A character resumes by falling, from rest."""
        # Suspension is a mode, so a correction restores it and a migration carries it.
        controller = self.controller
        if suspended != (controller.mode is MovementMode.SUSPENDED):
            mode = MovementMode.SUSPENDED if suspended else MovementMode.FALLING
            controller.mode = mode
            controller.velocity = Vector3()

    def last_immersion(self) -> Immersion | None:
        """Return the immersion that the latest step found, or None if it no longer applies."""
        return self.controller._last_immersion()  # noqa: SLF001


class CharacterComponentController(CharacterComponentControllerBase, PredictionHooks):
    """Moves a character. Derive from it for a game's own input, ground and walls."""

    __slots__ = ("_input", "_is_jump_due", "_step", "_stepped_for", "_water")

    def __init__(self) -> None:
        self._water = self.world.service(Water)
        self._input: CharacterComponentInput | None = None
        self._is_jump_due = False
        self._step: _Step | None = None
        self._stepped_for: int | None = None
        """The owner at the last step."""

    def steer(
        self,
        *,
        forward: float = 0.0,
        right: float = 0.0,
        up: float = 0.0,
        yaw: float | None = None,
        jump: bool = False,
    ) -> None:
        """Hold this input until the next call. Without `yaw`, keep the heading.

        A jump is kept until a tick has taken it, since frames may outnumber ticks.
        """
        if yaw is None:
            yaw = self._held_input().yaw
        self._input = CharacterComponentInput(
            forward=_axis("forward", forward),
            right=_axis("right", right),
            up=_axis("up", up),
            yaw=math.remainder(require_finite("yaw", yaw), math.tau),
            jump=jump,
        )
        self._is_jump_due |= self._input.jump

    def create_input(self, dt: float) -> CharacterComponentInput:
        """Return the input that `steer` holds."""
        held = self._held_input()
        is_due, self._is_jump_due = self._is_jump_due, False
        return held.replace(jump=True) if is_due else held

    def ground_height(self, x: float, y: float) -> float:
        """Return the ground: by default a water body's bed, or else `ground_level`."""
        bed = self._water.bed(x, y, self.input_time)
        return self.ground_level if bed is None else bed

    def collide(self, start: Vector3, end: Vector3) -> Vector3:
        """Return where a move really ends. By default only the ground is in the way."""
        return end

    @property
    def settings(self) -> MovementSettings:
        """The speed, acceleration and gravity of the present mode."""
        mode = self.mode
        if mode is MovementMode.SWIMMING:
            sprinting = SwimControl.SPRINTING in self._control()
            speed = self.sprint_swim_speed if sprinting else self.swim_speed
            return MovementSettings(speed, self.swim_acceleration, 0.0)
        speed = self.wade_speed if mode is MovementMode.WADING else self.walk_speed
        falling = mode is MovementMode.FALLING
        acceleration = self.air_acceleration if falling else self.walk_acceleration
        return MovementSettings(speed, acceleration, self.gravity)

    def on_tick(self, dt: float) -> None:
        """Step a character that has no owner, on the server."""
        if self.entity.owner is None and self.is_authority:
            self.process_input(self.create_input(dt), dt)

    def on_missing_input(self, dt: float) -> None:
        """Go on falling or floating while the player is silent, with nothing pressed."""
        # A new owner predicts from the state that it was sent, however long that travels.
        if self._stepped_for == self.entity.owner:
            yaw = self.network_transform_controller.rotation.yaw()
            self.process_input(CharacterComponentInput(yaw=yaw), dt)

    def process_input(self, input: CharacterComponentInput, dt: float) -> None:
        """Choose the movement mode, and move the character by one tick."""
        self._stepped_for = self.entity.owner
        transform = self.network_transform_controller
        if (
            self.mode is MovementMode.SUSPENDED
            or transform.parent_entity_id != INVALID_ENTITY_ID
        ):
            self._step = None
            return
        control = self._control()
        if SwimControl.RAGDOLL in control:
            input = CharacterComponentInput()
        else:
            self._face(input.yaw)
        start = transform.translation
        ground = self.ground_height(start.x, start.y)
        water = None
        if self.swimming_component is not None:
            water = self._water.at(start, self.input_time)
        immersion = water.immersion(start.z, ground) if water else Immersion()
        self.mode = self._next_mode(immersion, start.z - ground)
        foothold = max(start.z, ground)
        if water and self.mode is MovementMode.SWIMMING:
            velocity, drift = self._swim(input, control, water, immersion.depth, dt)
            assert self.swimming_component is not None
            if input.jump and immersion.depth < self.swimming_component.submerge_depth:
                foothold = water.surface  # To climb out on to a low edge.
        else:
            velocity, drift = self._walk(input, dt), Vector3()
        self._move(start, (velocity + drift) * dt, velocity, ground, foothold)
        level = water.level if water else None
        end = transform.translation
        self._step = _Step(immersion, level, start, end, self.world.tick)

    def _held_input(self) -> CharacterComponentInput:
        return self._input or CharacterComponentInput(
            yaw=self.network_transform_controller.rotation.yaw()
        )

    def _control(self) -> SwimControl:
        swimming = self.swimming_component
        return _NO_CONTROL if swimming is None else swimming.control_tags

    def _last_immersion(self) -> Immersion | None:
        step, world = self._step, self.world
        transform = self.network_transform_controller
        if (
            step is None
            or step.end != transform.translation
            or transform.parent_entity_id != INVALID_ENTITY_ID
        ):
            return None
        if (world.tick - step.tick) * world.dt <= _STALE_SECONDS:
            return step.immersion
        # No input has come for a while, so follow the calm level and ignore the waves.
        # Then passing waves do not drown a stalled player, but a rising flood does.
        water = self._water.at(step.start, world.tick * world.dt)
        if water is None or step.level is None:
            return None
        depth, calm_depth, is_standing = step.immersion
        rise = water.level - step.level
        return Immersion(depth + rise, calm_depth + rise, is_standing)

    def _face(self, yaw: float) -> None:
        z, w, _ = _wire_rounded(math.sin(yaw / 2), math.cos(yaw / 2), 0.0)
        self.network_transform_controller.rotation = Quaternion(0.0, 0.0, z, w)

    def _next_mode(self, immersion: Immersion, clearance: float) -> MovementMode:
        state = SwimState.DRY
        if (swimming := self.swimming_component) is not None:
            state = swimming.state_at(immersion, _STATE_OF_MODE.get(self.mode, state))
        if SwimState.SWIMMING in state:
            return MovementMode.SWIMMING
        # A character on the ground follows it down a small drop, as on stairs.
        reach = 0.01 if self.mode is MovementMode.FALLING else self.step_height
        has_jumped = self.velocity.z > 0 and self.mode is not MovementMode.SWIMMING
        if clearance > reach or has_jumped:
            return MovementMode.FALLING
        wading = state is SwimState.WADING
        return MovementMode.WADING if wading else MovementMode.WALKING

    def _walk(self, input: CharacterComponentInput, dt: float) -> Vector3:
        settings = self.settings
        x, y, z = self.velocity
        wanted = _wanted_velocity(input, 0.0, settings.speed)
        x, y, _ = _towards(Vector3(x, y, 0.0), wanted, settings.acceleration * dt)
        if self.mode is MovementMode.FALLING:
            return Vector3(x, y, max(z - settings.gravity * dt, -_TERMINAL_SPEED))
        return Vector3(x, y, self.jump_speed if input.jump else 0.0)

    def _swim(
        self,
        input: CharacterComponentInput,
        control: SwimControl,
        water: WaterSample,
        depth: float,
        dt: float,
    ) -> tuple[Vector3, Vector3]:
        """Return the velocity through the water, and how the water carries the swimmer."""
        assert self.swimming_component is not None
        settings = self.settings
        speed, acceleration = settings.speed, settings.acceleration
        below = depth - self.swimming_component.float_depth
        locked = SwimControl.SURFACE_LOCKED in control
        # Nobody swims above the surface, so there "up" must not cost forward speed.
        up = input.up if not locked and (input.up < 0 or below > 0.1) else 0.0
        x, y, z = _wanted_velocity(input, up, speed)
        if not up:
            z = speed if locked else self.float_speed
        settle = below * min(_SETTLING, 1 / dt)
        wanted = Vector3(x, y, max(min(z, settle), -speed))
        grip = acceleration + _WATER_DRAG * self.velocity.distance(wanted)
        x, y, z = _towards(self.velocity, wanted, grip * dt)
        # A swimmer follows the slope of a wave. The effect fades with depth.
        normal = water.normal
        climb = -(normal.x * x + normal.y * y) / normal.z / (1 + max(below, 0.0))
        drift = water.velocity(below) + Vector3(z=climb)
        return Vector3(x, y, min(z, max(settle, 0.0))), drift

    def _move(
        self,
        start: Vector3,
        offset: Vector3,
        velocity: Vector3,
        ground: float,
        foothold: float,
    ) -> None:
        x, y, z = _wire_rounded(*self.collide(start, start + offset))
        # Against a wall, slide along whichever axis is free.
        for end in ((x, y), (x, start.y), (start.x, y)):
            floor = ground if end == start[:2] else self.ground_height(*end)
            if floor <= foothold + self.step_height:
                break
        else:
            end, floor = (start.x, start.y), ground
        on_foot = self.mode in (MovementMode.WALKING, MovementMode.WADING)
        climb = velocity.z
        if z <= floor or (on_foot and climb <= 0 and z - floor <= self.step_height):
            z = floor
            if self.mode is not MovementMode.SWIMMING or climb < 0:
                climb = 0.0
        self.network_transform_controller.translation = _wire_rounded(*end, z)
        self.velocity = _wire_rounded(velocity.x, velocity.y, climb)


def _axis(name: str, value: float) -> float:
    return max(-1.0, min(require_finite(name, value), 1.0))


def _wanted_velocity(
    input: CharacterComponentInput, up: float, speed: float
) -> Vector3:
    """Return the velocity that an input asks for. A diagonal is no faster."""
    forward, right, yaw = input.forward, input.right, input.yaw
    scale = speed / max(math.hypot(forward, right, up), 1.0)
    cosine, sine = math.cos(yaw) * scale, math.sin(yaw) * scale
    return Vector3(
        forward * cosine + right * sine, forward * sine - right * cosine, up * scale
    )


def _towards(value: Vector3, target: Vector3, step: float) -> Vector3:
    gap = value.distance(target)
    return target if gap <= step else value + (target - value) * (step / gap)


def _wire_rounded(x: float, y: float, z: float) -> Vector3:
    """Round to wire precision first, or standing still would be a change in every tick."""
    return Vector3(*_SINGLES.unpack(_SINGLES.pack(x, y, z)))
