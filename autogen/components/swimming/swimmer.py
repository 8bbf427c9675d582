"""The swimmer: the authority simulates its tags, and every peer derives the effects.

Each peer remembers the tags that it has announced, and compares them with the present
ones once a tick. That is outside prediction, so a replay repeats nothing.

A revival is the one step that a client takes from an RPC. The tags and the RPC may
arrive in either order, so a client that has announced a drowning announces nothing more
until the RPC is here. The RPC also goes to a client that gains the swimmer in that very
tick, as at a respawn, so it says when it happened.
"""

from functools import cache

from autogen.components.checks import require_positive
from autogen.components.immersion import Immersible, Immersion
from autogen.components.walker import Conscious
from autogen.runtime import Event, Playback, RoleError, Validated
from autogen_stock.swimming import (
    SwimControl,
    SwimmingComponentBase,
    SwimmingComponentControllerBase,
    SwimState,
)

from .effects import SwimEffect, Tags, effects_between
from .water import Water

# Looking up and combining flags is slow, and these are needed in every tick.
_DRY, _WADING, _SWIMMING = SwimState.DRY, SwimState.WADING, SwimState.SWIMMING
_DROWNED_TAGS = SwimState.DROWNING | SwimState.DROWNED
_NO_TAGS = SwimState(0)
_SUBMERGED_TAGS = SwimState.SWIMMING | SwimState.SUBMERGED
# A margin for float error, so that the ticks of a full breath add up to exactly 1.
_ROUNDING = 1e-9


class SwimmingComponent(SwimmingComponentBase, Conscious, Validated):
    """Tracks whether an entity wades, swims or drowns, and fires `effect` on changes."""

    __slots__ = (
        "_announced",
        "_first_tick",
        "_is_revival_sent",
        "_played_tick",
        "effect",
    )

    def __init__(self) -> None:
        self.effect: Event[SwimEffect] = Event()
        """Fires within ticks. The first compares with Dry, so connect before that."""
        self._announced = Tags()
        self._is_revival_sent = False
        self._played_tick: int | None = None

    def check_settings(self) -> None:
        """Raise ValueError if a setting is out of range, or the depths are out of order."""
        require_positive(
            self, "depth_margin", "breath_seconds", "recovery_seconds", "drown_seconds"
        )
        depths = (
            self.depth_margin,
            self.wade_depth,
            self.swim_depth,
            self.float_depth,
            self.submerge_depth - self.depth_margin,
        )
        if sorted(set(depths)) != list(depths):
            raise ValueError(
                "depth_margin, wade_depth, swim_depth, float_depth and submerge_depth "
                f"less the margin must rise in that order, and they are {depths}"
            )

    def state_at(self, immersion: Immersion, previous: SwimState) -> SwimState:
        """Return Dry, Wading, Swimming, or Swimming and Submerged.

        It reads only archetype data, so `process_input` can call it.
        """
        held, margin = _rank(previous), self.depth_margin
        wade, swim, submerge = self.wade_depth, self.swim_depth, self.submerge_depth
        if not (immersion.holds(wade - margin) if held else immersion.reaches(wade)):
            return _DRY
        if not (
            immersion.holds_afloat(swim - margin)
            if held > 1
            else immersion.reaches(swim)
        ):
            return _WADING
        if (
            immersion.holds(submerge - margin)
            if held > 2
            else immersion.reaches(submerge)
        ):
            return _SUBMERGED_TAGS
        return _SWIMMING

    def on_activate(self, migrating: bool) -> None:
        """Start comparing tags. A migrating swimmer repeats no effect."""
        self._first_tick = self.world.tick
        if migrating:
            self._announced = Tags(self.state_tags, self.control_tags)

    def on_tick(self, dt: float) -> None:
        """Fire the effects of the tags that have arrived from the server."""
        if self.is_authority:  # There the controller does it, after simulating.
            return
        if isinstance(self.world, Playback):
            self._follow_seek()
        self._announce_changes()

    def on_deactivate(self, migrating: bool) -> None:
        """Fire the effects of the final tags."""
        self._announce_changes()

    def handle_announce_revival(self, sender: int | None, tick: int) -> None:
        """Fire the effects of a revival, unless it came before this machine had the swimmer."""
        is_new = tick > self._first_tick or SwimState.DROWNED in self._announced.state
        if is_new and not self.is_authority:
            self._announce_revival()

    def _follow_seek(self) -> None:
        before, tick = self._played_tick, self.world.tick
        self._played_tick = tick
        if before is not None and not 0 <= tick - before <= 1:
            # A seek has no effects, and skips the RPC that a revival waits for.
            self._announced = Tags(self.state_tags, self.control_tags)
            self._first_tick = tick

    def _is_unconscious(self) -> bool:
        return SwimState.DROWNED in self.state_tags

    def _announce_changes(self) -> None:
        if self._is_revival_sent:
            self._is_revival_sent = False
            self._announce_revival()
        if (self.state_tags, self.control_tags) == self._announced:
            return
        if SwimState.DROWNED in self._announced.state & ~self.state_tags:
            if not self.is_authority:
                return
            # A game has cleared the tag by itself.
            self.controller.announce_revival(self.world.tick)
            self._announce_revival()
        self._announce(Tags(self.state_tags, self.control_tags))

    def _announce_revival(self) -> None:
        # The RPC can arrive before the drowned tag, so announce the drowning first.
        state, control = self._announced
        self._announce(Tags(state | _DROWNED_TAGS, control))
        self._announce(Tags(state & ~_DROWNED_TAGS, control))

    def _announce(self, tags: Tags) -> None:
        before, self._announced = self._announced, tags
        for effect in effects_between(before, tags):
            self.world.emit(self.effect, effect)


class SwimmingComponentController(SwimmingComponentControllerBase):
    """Simulates a swimmer's state and breath on the server, and takes its player's requests."""

    __slots__ = ("_movement", "_water")

    def __init__(self) -> None:
        self._water = self.world.service(Water)
        self._movement = self.entity.find(Immersible)

    def set_control(self, control: SwimControl, enabled: bool = True) -> None:
        """Turn control tags on or off, at once. The server may refuse a player's."""
        if not isinstance(control, SwimControl):
            raise TypeError(f"control must be a SwimControl, not {control!r}")
        if self._with(control, enabled) == self.control_tags:
            return
        if not self.is_authority:
            self.request_control(control, enabled)
        elif not self.is_autonomous or self.allow_control(control, enabled):
            self.control_tags = self._with(control, enabled)

    def allow_control(self, control: SwimControl, enabled: bool) -> bool:
        """Decide on a player's request, on the authority. Override it for a game's rules."""
        return SwimState.DROWNED not in self.state_tags

    def revive(self) -> None:
        """Bring a drowned swimmer back with full lungs. Anyone else is left alone."""
        if not self.is_authority:
            raise RoleError("only the server revives: ask it with an RPC")
        if SwimState.DROWNED in self.state_tags:
            # A game may have set the tag since the last tick: announce that first.
            self.component._announce_changes()  # noqa: SLF001
            self.state_tags &= ~_DROWNED_TAGS
            self.control_tags &= ~SwimControl.RAGDOLL
            self.breath, self.drown_counter = 1.0, 0.0
            self.announce_revival(self.world.tick)
            self.component._is_revival_sent = True  # noqa: SLF001

    def predict_request_control(self, control: SwimControl, enabled: bool) -> None:
        """Apply a request on the owner, before the server answers."""
        self.control_tags = self._with(control, enabled)

    def handle_request_control(
        self, sender: int | None, control: SwimControl, enabled: bool
    ) -> None:
        """Apply a player's request, if `allow_control` agrees."""
        if self.allow_control(control, enabled):
            self.control_tags = self._with(control, enabled)

    def on_tick(self, dt: float) -> None:
        """Update the state tags and the breath, on the server."""
        if not self.is_authority:
            return
        component, before = self.component, self.state_tags
        state = component.state_at(self._immersion(), before)
        if _has_drowned(before):
            state = _union(state, _DROWNED_TAGS)
        elif _rank(state) > 2:
            state = _union(state, self._hold_breath(dt))
        elif self.breath < 1 or self.drown_counter:
            self.breath = min(1.0, self.breath + dt / self.recovery_seconds)
            self.drown_counter = 0.0
        if state != before:
            self.state_tags = state
        component._announce_changes()  # noqa: SLF001

    def _with(self, control: SwimControl, enabled: bool) -> SwimControl:
        return self.control_tags | control if enabled else self.control_tags & ~control

    def _immersion(self) -> Immersion:
        if self._movement and (immersion := self._movement.last_immersion()):
            return immersion
        feet = self.network_transform_component.world_translation
        sample = self._water.at(feet, self.input_time)
        return sample.immersion(feet.z, feet.z) if sample else Immersion()

    def _hold_breath(self, dt: float) -> SwimState:
        """Spend a tick under water, and return the tags that it adds."""
        if self.breath > 0:
            left = self.breath - dt / self.breath_seconds
            self.breath, self.drown_counter = left if left > _ROUNDING else 0.0, 0.0
            return _NO_TAGS if self.breath else SwimState.DROWNING
        count = self.drown_counter + dt / self.drown_seconds
        if count < 1 - _ROUNDING:
            self.drown_counter = count
            return SwimState.DROWNING
        self.drown_counter = 1.0
        # Movement reads only the control tags, so this tag is what stops it.
        self.control_tags = SwimControl.RAGDOLL
        return _DROWNED_TAGS


@cache
def _union(state: SwimState, more: SwimState) -> SwimState:
    return state | more


@cache
def _has_drowned(state: SwimState) -> bool:
    return SwimState.DROWNED in state


@cache
def _rank(state: SwimState) -> int:
    """Return 0 for dry, 1 for wading, 2 for swimming and 3 for submerged."""
    if SwimState.SUBMERGED in state:
        return 3
    return 2 if SwimState.SWIMMING in state else int(SwimState.WADING in state)
