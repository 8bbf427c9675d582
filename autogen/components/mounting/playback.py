"""Showing a rider's state: the running transition, its door, and the pose."""

from autogen.components.blending import Blend
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Transform
from autogen_stock.mounting import MountableComponentBase, MountPhase, MountState

from . import states
from .animation import DoorEvents, OpenDoors, RiderAnimator, Transition


class Playback:
    """Shows one rider's state on this machine, through the game's RiderAnimator."""

    def __init__(self, transform: NetworkTransformComponent) -> None:
        self.transition: Transition | None = None
        self._transform = transform
        self._animator = transform.entity.find(RiderAnimator) or RiderAnimator()
        self._state = MountState()
        self._mountable: MountableComponentBase | None = None
        self._holds_door = False
        self._last_pose: Transform | None = None
        self._blend = Blend(transform.world)
        self._blend_aboard = Blend(transform.world)
        """In the mount's space, for a transition of which this machine hears late."""

    def show(self, state: MountState, mountable: MountableComponentBase | None) -> None:
        """Follow a state. One that only confirms what is shown restarts nothing."""
        if mountable is self._mountable and states.is_same(state, self._state):
            return
        ended = self.transition
        if mountable is not self._mountable:
            self._blend_aboard = Blend(self._transform.world)
            if state.phase is MountPhase.SEATED:  # Placed there, perhaps from far away.
                self._blend = Blend(self._transform.world)
        self._hold_door(False)
        self._state, self._mountable, self.transition = state, mountable, None
        if mountable is not None and state.phase in states.STARTS_FROM:
            self.transition = self._transition(state, mountable)
        if ended is not None:
            self._animator.stop(ended)
        if self.transition is not None:
            self._animator.play(self.transition)

    def update_door(self) -> None:
        """Open or close the transition's door when its time comes."""
        self._hold_door(bool(self.transition and self.transition.door_openness))

    def pose(self) -> Transform:
        """Return where to draw the rider in this frame, in the world."""
        transform, state = self._transform, self._state
        blend, resets = self._blend, transform.interpolated("reset_count")
        if self._mountable is not None:
            if self.transition is not None:
                local = self._animator.local_pose(self.transition)
            else:
                local = states.in_seat(self._mountable.seats[state.seat])
            local = self._blend_aboard.follow(local, self.transition, 0)
            mount = self._mountable.network_transform_component.render_transform
            scale = transform.scale * (mount.scale if transform.parent else 1.0)
            place = (mount * local)._replace(scale=scale)
            if blend.resets is not None:
                blend.resets = resets  # Seating teleports the transform, not the pose.
            self._last_pose = blend.follow(place, self._mountable, resets)
        elif transform.is_placed:
            self._last_pose = blend.follow(transform.render_transform, None, resets)
        elif self._last_pose is None:
            self._last_pose = transform.render_transform
        return self._last_pose

    def _transition(
        self, state: MountState, mountable: MountableComponentBase
    ) -> Transition:
        seat = mountable.seats[state.seat]
        uses_door = seat.doors and state.phase is not MountPhase.CHANGING_SEAT
        origin = target = states.in_seat(seat)
        if state.phase is MountPhase.MOUNTING:
            origin = self._starting_place(mountable)
        elif state.phase is MountPhase.DISMOUNTING:
            target = states.at_door(seat, state.side)
        else:
            origin = states.in_seat(mountable.seats[state.previous_seat])
        return Transition(
            phase=state.phase,
            mount=mountable.entity,
            seat=state.seat,
            door=states.door_on(seat, state.side) if uses_door else None,
            origin=origin,
            target=target,
            start_time=state.start_time,
            duration=states.duration(state.phase, seat),
        )

    def _starting_place(self, mountable: MountableComponentBase) -> Transform:
        """Return where the rider set out from. The server attaches it at that very place."""
        transform = self._transform
        if transform.parent is mountable.entity:
            return Transform(transform.translation, transform.rotation)
        mount = mountable.network_transform_component.render_transform
        return mount.inverse() * transform.render_transform

    def _hold_door(self, holds: bool) -> None:
        transition, mountable = self.transition, self._mountable
        if holds == self._holds_door:
            return
        assert transition and transition.door and mountable
        self._holds_door = holds
        world, seat, side = mountable.world, transition.seat, transition.door.side
        doors, key = world.service(OpenDoors).holders, (transition.mount, seat, side)
        if holds:
            doors.setdefault(key, []).append(transition)
            if len(doors[key]) == 1:
                world.emit(transition.mount.get(DoorEvents).door_opened, seat, side)
        else:
            doors[key].remove(transition)
            if not doors[key]:
                del doors[key]
                world.emit(transition.mount.get(DoorEvents).door_closed, seat, side)
