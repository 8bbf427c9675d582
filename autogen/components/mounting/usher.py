"""The server's side of mounting: the only code that writes states, seats and owners.

It keeps these true between any two calls:

- A seat names a rider exactly when that rider's state names the seat, as `seat` or as
  `previous_seat`. It is `seated` exactly when the phase is.
- A rider who is not on foot is a child of the mount, with its own movement suspended.
- A mount whose driving seat has a seated rider belongs to that rider's player.

Changing an owner runs a game's handlers, which may despawn or eject anything. So each
operation writes the states and seats first, and hands over control last.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, cast

from autogen.components.suspension import suspend_movement
from autogen.runtime import (
    INVALID_ENTITY_ID,
    Connection,
    Disconnect,
    Entity,
    Quaternion,
    Server,
    Transform,
    World,
)
from autogen_stock.mounting import ControlMode, MountFailure, MountPhase, MountState

from . import states
from .seating import Verdict, as_seen, judge

if TYPE_CHECKING:
    from .mountable import MountableComponent
    from .rider import RiderComponent

# Times are multiples of a tick that has no exact binary form.
_ROUNDING = 1e-6


class _Control(NamedTuple):
    """A mount's driver, and the player to whom the mount was lent for that driver."""

    driver: RiderComponent
    player: int | None
    possessed: bool
    """Whether the player has given up the driver meanwhile."""


class Usher:
    """One for each server: `world.service(Usher)`."""

    def __init__(self, world: World) -> None:
        self._server = server = cast(Server, world)
        self._riding: dict[RiderComponent, None] = {}
        self._controls: dict[MountableComponent, _Control] = {}
        self._unsettled: dict[MountableComponent, None] = {}
        server.before_tick.connect(self._advance)
        server.disconnected.connect(self._see_off)
        server.owner_changed.connect(self._follow_owner)

    def player_of(self, rider: RiderComponent) -> int | None:
        """Return the connection that a rider acts for, whether or not it owns it now."""
        if rider.entity.owner is not None:
            return rider.entity.owner
        mountable = states.as_mountable(rider.mount)
        control = self._controls.get(mountable) if mountable else None
        if control and control.driver is rider and control.possessed:
            return control.player
        return None

    def answer(
        self, rider: RiderComponent, sender: int | None, ticket: int, wanted: MountState
    ) -> None:
        """Grant or refuse a remote player's request. The caller has rewound the world."""
        if wanted.sequence == states.following(rider.server_state.sequence):
            verdict = judge(rider, wanted, rider.reach * (1 + rider.reach_tolerance))
        else:  # It was made for a state that has since been replaced.
            verdict = MountFailure.BUSY
        verdict = self.refuse_if_remote(rider, verdict)
        if isinstance(verdict, MountFailure):
            rider.controller.refuse(ticket, verdict, to=sender)
        else:
            self.begin(rider, verdict)

    def refuse_if_remote(self, rider: RiderComponent, verdict: Verdict) -> Verdict:
        """Refuse a mount that another server has, and send the rider there to ask again."""
        if isinstance(verdict, MountFailure) or self._mountable(verdict).is_authority:
            return verdict
        self._server.hand_over_to(rider.entity, self._mountable(verdict).entity)
        return MountFailure.BUSY

    def begin(self, rider: RiderComponent, wanted: MountState) -> None:
        """Start a transition that has been judged."""
        mountable = self._mountable(wanted)
        state = states.begun(rider.server_state, wanted, self._now)
        if state.phase is MountPhase.MOUNTING:
            self._attach(rider, mountable)
        elif state.phase is MountPhase.DISMOUNTING and _is_aboard(rider):
            _move(rider, states.at_door(mountable.seats[state.seat], state.side))
        self._publish(rider, mountable, state)

    def place(
        self, rider: RiderComponent, mountable: MountableComponent, seat: int
    ) -> None:
        """Seat a rider at once, from wherever it is."""
        left = states.mountable_at(self._server, rider.server_state.mount)
        if left is not None:
            _vacate(left, rider)
            self._unsettled[left] = None
        wanted = MountState(
            mount=mountable.entity.id,
            seat=seat,
            phase=MountPhase.SEATED,
            side=states.doors_of(mountable.seats[seat])[0].side,
        )
        self._attach(rider, mountable)
        _move(rider, states.in_seat(mountable.seats[seat]))
        state = states.begun(rider.server_state, wanted, self._now)
        self._publish(rider, mountable, state)

    def eject(self, rider: RiderComponent) -> None:
        """Put a rider on foot at once, outside its door."""
        state = rider.server_state
        if state.phase is not MountPhase.ON_FOOT:
            wanted = MountState(side=state.side)
            self._set_down(rider, states.begun(state, wanted, self._now))

    def adopt(self, rider: RiderComponent) -> None:
        """Look after a rider that came to this server already riding."""
        self._riding[rider] = None

    def resume(self, mountable: MountableComponent) -> None:
        """Look after a mount that came to this server, perhaps with a driver."""
        if driver := mountable.driver:
            player = mountable.entity.owner
            possessed = player is not None and driver.entity.owner is None
            self._controls[mountable] = _Control(driver, player, possessed)

    def forget(self, entity: Entity) -> None:
        """Let go of an entity that lives on, on another server."""
        if rider := states.as_rider(entity):
            self._riding.pop(rider, None)
        if mountable := states.as_mountable(entity):
            self._controls.pop(mountable, None)

    def settle(self, mountable: MountableComponent) -> None:
        """Bring the owners of a mount and its driver into line with its seats and mode."""
        self._unsettled[mountable] = None
        while self._unsettled:
            mountable = next(iter(self._unsettled))
            if not self._hand_over_one(mountable):
                self._unsettled.pop(mountable, None)

    # States and seats.

    @property
    def _now(self) -> float:
        return self._server.tick * self._server.dt

    def _mountable(self, state: MountState) -> MountableComponent:
        mountable = states.mountable_at(self._server, state.mount)
        assert mountable is not None, "a mount ejects its riders before it goes"
        return mountable

    def _advance(self, dt: float) -> None:
        for rider in list(self._riding):
            state = rider.server_state
            if rider not in self._riding:
                continue
            if not _is_aboard(rider):
                self.eject(rider)  # The game has taken it away, as a respawn does.
            elif state.phase in states.STARTS_FROM:
                seat = self._mountable(state).seats[state.seat]
                end = state.start_time + states.duration(state.phase, seat)
                if self._now >= end - _ROUNDING:
                    self._finish(rider, states.finished(state))

    def _finish(self, rider: RiderComponent, state: MountState) -> None:
        if state.phase is MountPhase.ON_FOOT:
            self._set_down(rider, state)
        else:
            mountable = self._mountable(state)
            _move(rider, states.in_seat(mountable.seats[state.seat]))
            self._publish(rider, mountable, state)

    def _attach(self, rider: RiderComponent, mountable: MountableComponent) -> None:
        # Beside the mount as the player saw it: a moving one has gone on since.
        place = rider.network_transform_component.world_transform
        rider.network_transform_controller.attach(
            mountable.entity, as_seen(mountable, rider).inverse() * place
        )
        self._riding[rider] = None
        suspend_movement(rider.entity, True)

    def _set_down(self, rider: RiderComponent, state: MountState) -> None:
        riding = rider.server_state
        mountable = self._mountable(riding)
        transform = rider.network_transform_controller
        if _is_aboard(rider):
            _move(rider, states.at_door(mountable.seats[riding.seat], riding.side))
            transform.detach()
            transform.rotation = Quaternion.from_yaw(transform.rotation.yaw())
        self._riding.pop(rider, None)
        suspend_movement(rider.entity, False)
        self._publish(rider, mountable, state)

    def _publish(
        self, rider: RiderComponent, mountable: MountableComponent, state: MountState
    ) -> None:
        rider.controller.server_state = state
        _vacate(mountable, rider)
        occupancy = mountable.controller.occupancy
        for seat in (state.seat, state.previous_seat):
            if seat < len(occupancy):
                occupancy[seat] = occupancy[seat].replace(
                    rider=rider.entity.id, seated=state.phase is MountPhase.SEATED
                )
        self.settle(mountable)

    # Control.

    def _hand_over_one(self, mountable: MountableComponent) -> bool:
        """Make the next change of owner that is due. Return False if none is."""
        mount, control = mountable.entity, self._controls.get(mountable)
        driver = mountable.driver if mount.alive else None
        possesses = mountable.active_control_mode is ControlMode.POSSESS_MOUNT
        if (
            control
            and control.possessed
            and not (control.driver is driver and possesses)
        ):
            self._controls[mountable] = control._replace(possessed=False)
            self._give_back(control.driver.entity, control.player)
            return True
        if control and control.driver is not driver:
            del self._controls[mountable]
            if mount.alive:
                self._server.set_owner(mount, None)
            return True
        if driver is None or not driver.entity.alive:
            return False
        player = self.player_of(driver)
        if player is not None and player not in self._server.connections:
            return False  # The player is leaving, and _see_off comes next.
        if control is None or control.player != player:
            self._controls[mountable] = _Control(driver, player, possessed=False)
            mount.on_disconnect = "release"  # It is only ever lent to a driver.
            self._server.set_owner(mount, player)
            return True
        if possesses and player is not None and not control.possessed:
            self._controls[mountable] = control._replace(possessed=True)
            self._server.set_owner(driver.entity, None)
            return True
        return False

    def _give_back(self, rider: Entity, player: int | None) -> None:
        if player is None or not rider.alive or rider.owner is not None:
            return
        if player in self._server.connections:
            self._server.set_owner(rider, player)
        elif rider.on_disconnect == "despawn":
            self._server.despawn(rider)  # As the server would have, had it been owned.

    def _follow_owner(self, entity: Entity, previous: int | None) -> None:
        rider = states.as_rider(entity)
        if rider in self._riding and not self._unsettled:
            self.settle(self._mountable(rider.server_state))

    def _see_off(self, connection: Connection, disconnect: Disconnect) -> None:
        for rider in list(self._riding):
            if states.as_mountable(rider.entity) in self._controls:
                continue  # A car on a ferry is only lent: its driver goes, and it stays.
            if rider in self._riding and self.player_of(rider) == connection.id:
                self.eject(rider)


def _vacate(mountable: MountableComponent, rider: RiderComponent) -> None:
    occupancy = mountable.controller.occupancy
    for seat, each in enumerate(occupancy):
        if each.rider == rider.entity.id:
            occupancy[seat] = each.replace(rider=INVALID_ENTITY_ID, seated=False)


def _is_aboard(rider: RiderComponent) -> bool:
    parent = rider.network_transform_controller.parent_entity_id
    return parent == rider.server_state.mount


def _move(rider: RiderComponent, local: Transform) -> None:
    rider.network_transform_controller.teleport(local.translation, local.rotation)
