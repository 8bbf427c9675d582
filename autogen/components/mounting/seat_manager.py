"""The server's side of mounting: the only code that writes states, seats and owners.

It keeps these true between any two calls:

- A seat names a rider exactly when that rider's state names the seat, as `seat` or as
  `previous_seat`. It is `seated` exactly when the phase is.
- A rider who is not on foot is a child of the mount, with its own movement suspended.
- A mount whose driving seat has a seated rider belongs to that rider's player.

Changing an owner runs a game's handlers, which may despawn or eject anything. So each
operation writes the states and seats first, and hands over control last.
"""

from typing import TYPE_CHECKING, NamedTuple, cast

from autogen.components.collision.carrying import velocity_of
from autogen.components.movement import Movable
from autogen.components.suspension import RIDING, resume, suspend
from autogen.components.transform import NetworkTransformComponent
from autogen.components.walker import drop_input
from autogen.runtime import (
    INVALID_ENTITY_ID,
    Disconnect,
    Entity,
    Quaternion,
    Transform,
    World,
)
from autogen_stock.mounting import (
    INVALID_SEAT,
    ControlMode,
    DoorSide,
    MountableComponentBase,
    MountFailure,
    MountPhase,
    MountState,
    RiderComponentBase,
    Seat,
)

from . import exits, states
from .driving_seat import driving_seat
from .rules import Verdict, check_request, seen_by

if TYPE_CHECKING:
    # So that a client, such as a page, need not load the server.
    from autogen.runtime import Connection, Server

# A tick such as 1/30 s is not exact as a float, so compare times with this margin.
_ROUNDING = 1e-6
# In metres. A saved position has been rounded by far less.
_SAME_PLACE = 1e-3


class _Control(NamedTuple):
    """A mount's driver, and the player to whom the mount was lent for that driver."""

    driver: RiderComponentBase
    player: int | None
    possessed: bool
    """Whether the player has given up the driver meanwhile."""


class SeatManager:
    """Seats and ejects riders, and lends mounts to their drivers' players.

    Each server has one: `world.service(SeatManager)`.
    """

    def __init__(self, world: World) -> None:
        self._server = server = cast("Server", world)
        self._riding: dict[RiderComponentBase, None] = {}
        self._controls: dict[MountableComponentBase, _Control] = {}
        self._owners_to_update: dict[MountableComponentBase, None] = {}
        server.before_tick.connect(self._advance)
        server.disconnected.connect(self._eject_leaving_player)
        server.owner_changed.connect(self._on_owner_changed)

    def player_of(self, rider: RiderComponentBase) -> int | None:
        """Return the connection that a rider acts for, whether or not it owns it now."""
        if rider.entity.owner is not None:
            return rider.entity.owner
        mountable = states.mountable_at(self._server, rider.server_state.mount)
        control = self._controls.get(mountable) if mountable else None
        if control and control.driver is rider and control.possessed:
            return control.player
        return None

    def answer(
        self,
        rider: RiderComponentBase,
        sender: int | None,
        ticket: int,
        wanted: MountState,
    ) -> None:
        """Grant or refuse a remote player's request. The caller has rewound the world."""
        if wanted.sequence == states.next_sequence(rider.server_state.sequence):
            verdict = check_request(
                rider, wanted, rider.reach * (1 + rider.reach_tolerance)
            )
        else:  # The client asked from a state that is out of date.
            verdict = MountFailure.BUSY
        verdict = self.refuse_if_remote(rider, verdict)
        if isinstance(verdict, MountFailure):
            rider.controller.refuse(ticket, verdict, to=sender)
        else:
            self.begin(rider, verdict)

    def refuse_if_remote(self, rider: RiderComponentBase, verdict: Verdict) -> Verdict:
        """Refuse a mount that another server has, and send the rider there to ask again."""
        if isinstance(verdict, MountFailure) or self._mountable(verdict).is_authority:
            return verdict
        self._server.hand_over_to(rider.entity, self._mountable(verdict).entity)
        return MountFailure.BUSY

    def begin(self, rider: RiderComponentBase, wanted: MountState) -> None:
        """Start a transition that the rules have allowed."""
        mountable = self._mountable(wanted)
        state = states.begun(rider.server_state, wanted, self._now)
        if state.phase is MountPhase.MOUNTING:
            self._attach(rider, mountable)
        elif state.phase is MountPhase.DISMOUNTING and _is_aboard(rider):
            _move(rider, states.at_door(mountable.seats[state.seat], state.side))
        self._publish(rider, mountable, state)

    def place(
        self, rider: RiderComponentBase, mountable: MountableComponentBase, seat: int
    ) -> None:
        """Seat a rider at once, from wherever it is."""
        if left := states.mountable_at(self._server, rider.server_state.mount):
            _vacate(left, rider)
            self._owners_to_update[left] = None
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

    def eject(self, rider: RiderComponentBase) -> None:
        """Put a rider on foot at once, outside its door."""
        state = rider.server_state
        if state.phase is not MountPhase.ON_FOOT:
            wanted = MountState(side=state.side)
            self._put_on_foot(rider, states.begun(state, wanted, self._now))

    def adopt_rider(self, rider: RiderComponentBase, is_loaded: bool) -> None:
        """Start managing a rider that came to this server already riding.

        A save may lack its mount, and a patch may have removed the mount or the seat.
        """
        state = rider.server_state
        mountable = states.mountable_at(self._server, state.mount)
        if mountable is None:
            self._leave_missing_mount(rider)
            return
        self._riding[rider] = None
        suspend(rider.entity, RIDING)
        named = [s for s in (state.seat, state.previous_seat) if s != INVALID_SEAT]
        kept = [seat for seat in named if seat < len(mountable.seats)]
        if kept != named:
            self._adopt_driver(mountable)  # What follows updates the mount's owner.
            if kept:
                self.place(rider, mountable, kept[0])
            else:
                self._leave_missing_seat(rider, mountable)
        elif is_loaded and state.phase is MountPhase.SEATED and _is_aboard(rider):
            seat = states.in_seat(mountable.seats[state.seat])
            position = rider.network_transform_controller.translation
            if position.distance(seat.translation) > _SAME_PLACE:
                _move(rider, seat)

    def adopt_mount(self, mountable: MountableComponentBase) -> None:
        """Start managing a mount that came to this server, after its riders."""
        mount, has_lost_driver = mountable.entity, False
        for number, each in enumerate(list(mountable.occupancy)):
            entity = self._server.entities.get(each.rider)
            if states.as_rider(entity) is None:
                has_lost_driver |= each.seated and mountable.seats[number].drives
                free = each.replace(rider=INVALID_ENTITY_ID, seated=False)
                mountable.controller.occupancy[number] = free
                if entity is not None:  # A patch has taken its RiderComponent.
                    _release(entity, mount.id)
        driver = self._adopt_driver(mountable)
        if has_lost_driver:
            self._server.set_owner(mount, None)
        elif driver and driver.entity.owner not in (None, mount.owner):
            self.update_owners(mountable)  # A patch has made this the seat that drives.

    def forget(self, entity: Entity) -> None:
        """Stop managing an entity that has moved to another server."""
        if rider := states.as_rider(entity):
            self._riding.pop(rider, None)
        if mountable := states.as_mountable(entity):
            self._controls.pop(mountable, None)

    def update_owners(self, mountable: MountableComponentBase) -> None:
        """Give a mount and its driver the owners that its seats and mode call for."""
        self._owners_to_update[mountable] = None
        while self._owners_to_update:
            mountable = next(iter(self._owners_to_update))
            if not self._change_one_owner(mountable):
                self._owners_to_update.pop(mountable, None)

    # Adopting.

    def _adopt_driver(
        self, mountable: MountableComponentBase
    ) -> RiderComponentBase | None:
        """Work out from the owners whom a mount is lent to. Return its driver."""
        seat, player = driving_seat(mountable), mountable.entity.owner
        if driver := seat.driver:
            possessed = (
                seat.active_control_mode is ControlMode.POSSESS_MOUNT
                and player is not None
                and driver.entity.owner is None
            )
            self._controls[mountable] = _Control(driver, player, possessed)
        return driver

    def _leave_missing_mount(self, rider: RiderComponentBase) -> None:
        state = rider.server_state
        _release(rider.entity, state.mount)
        wanted = MountState(side=state.side)
        rider.controller.server_state = states.begun(state, wanted, self._now)

    def _leave_missing_seat(
        self, rider: RiderComponentBase, mountable: MountableComponentBase
    ) -> None:
        """Eject a rider by the door of the nearest seat that is left."""
        position, seats = (
            rider.network_transform_controller.translation,
            mountable.seats,
        )
        nearest = min(seats, key=lambda seat: seat.position.distance(position))
        state = rider.server_state
        rider.controller.server_state = state.replace(seat=seats.index(nearest))
        self.eject(rider)

    # States and seats.

    @property
    def _now(self) -> float:
        return self._server.tick * self._server.dt

    def _mountable(self, state: MountState) -> MountableComponentBase:
        mountable = states.mountable_at(self._server, state.mount)
        assert mountable is not None, "a mount ejects its riders before it goes"
        return mountable

    def _advance(self, dt: float) -> None:
        """Finish the transitions whose time is up."""
        for rider in list(self._riding):
            state = rider.server_state
            if rider not in self._riding:
                continue
            if not _is_aboard(rider):
                self.eject(rider)  # The game detached it, for example to respawn it.
            elif state.phase in states.STARTS_FROM:
                seat = self._mountable(state).seats[state.seat]
                end = state.start_time + states.duration(state.phase, seat)
                if self._now >= end - _ROUNDING:
                    self._finish(rider, states.finished(state))

    def _finish(self, rider: RiderComponentBase, state: MountState) -> None:
        if state.phase is MountPhase.ON_FOOT:
            self._put_on_foot(rider, state)
        else:
            mountable = self._mountable(state)
            _move(rider, states.in_seat(mountable.seats[state.seat]))
            self._publish(rider, mountable, state)

    def _attach(
        self, rider: RiderComponentBase, mountable: MountableComponentBase
    ) -> None:
        # Attach relative to the mount as the player saw it, since it may have moved on.
        place = rider.network_transform_component.world_transform
        rider.network_transform_controller.attach(
            mountable.entity, seen_by(mountable, rider).inverse() * place
        )
        self._riding[rider] = None
        suspend(rider.entity, RIDING)

    def _put_on_foot(self, rider: RiderComponentBase, state: MountState) -> None:
        riding = rider.server_state
        mountable = self._mountable(riding)
        self._riding.pop(rider, None)
        if _is_aboard(rider):
            with self._server.rewind(
                None
            ):  # It may be another player's input that ejects.
                _get_off(rider, mountable, mountable.seats[riding.seat], riding.side)
        else:
            resume(rider.entity, RIDING)
        self._publish(rider, mountable, state)

    def _publish(
        self,
        rider: RiderComponentBase,
        mountable: MountableComponentBase,
        state: MountState,
    ) -> None:
        """Write a rider's state and the seats that it names, and then update owners."""
        rider.controller.server_state = state
        _vacate(mountable, rider)
        occupancy = mountable.controller.occupancy
        for seat in (state.seat, state.previous_seat):
            if seat < len(occupancy):
                occupancy[seat] = occupancy[seat].replace(
                    rider=rider.entity.id, seated=state.phase is MountPhase.SEATED
                )
        self.update_owners(mountable)

    # Owners.

    def _change_one_owner(self, mountable: MountableComponentBase) -> bool:
        """Make the next change of owner that is due. Return False if none is."""
        mount, control = mountable.entity, self._controls.get(mountable)
        seat = driving_seat(mountable)
        driver = seat.driver if mount.alive else None
        possesses = seat.active_control_mode is ControlMode.POSSESS_MOUNT
        if (
            control
            and control.possessed
            and not (control.driver is driver and possesses)
        ):
            self._controls[mountable] = control._replace(possessed=False)
            self._return_to_player(control.driver.entity, control.player)
            return True
        if control and control.driver is not driver:
            del self._controls[mountable]
            if mount.alive:
                drop_input(
                    mount
                )  # The mount may be a character, steered by the server.
                self._server.set_owner(mount, None)
            return True
        if driver is None or not driver.entity.alive:
            return False
        player = self.player_of(driver)
        if player is not None and player not in self._server.connections:
            return False  # _eject_leaving_player is about to run.
        if control is None or control.player != player:
            self._controls[mountable] = _Control(driver, player, possessed=False)
            mount.on_disconnect = "release"  # It must outlive a driver who disconnects.
            self._server.set_owner(mount, player)
            return True
        if possesses and player is not None and not control.possessed:
            self._controls[mountable] = control._replace(possessed=True)
            self._server.set_owner(driver.entity, None)
            return True
        return False

    def _return_to_player(self, rider: Entity, player: int | None) -> None:
        if player is None or not rider.alive or rider.owner is not None:
            return
        if player in self._server.connections:
            self._server.set_owner(rider, player)
        elif rider.on_disconnect == "despawn":
            # The server missed this, because the rider had no owner at the disconnect.
            self._server.despawn(rider)

    def _on_owner_changed(self, entity: Entity, previous: int | None) -> None:
        rider = states.as_rider(entity)
        if rider in self._riding and not self._owners_to_update:
            self.update_owners(self._mountable(rider.server_state))

    def _eject_leaving_player(
        self, connection: "Connection", disconnect: Disconnect
    ) -> None:
        for rider in list(self._riding):
            if states.as_mountable(rider.entity) in self._controls:
                continue  # A driven car on a ferry stays there. Only its driver leaves.
            if rider in self._riding and self.player_of(rider) == connection.id:
                self.eject(rider)


def _vacate(mountable: MountableComponentBase, rider: RiderComponentBase) -> None:
    occupancy = mountable.controller.occupancy
    for seat, each in enumerate(occupancy):
        if each.rider == rider.entity.id:
            occupancy[seat] = each.replace(rider=INVALID_ENTITY_ID, seated=False)


def _get_off(
    rider: RiderComponentBase,
    mountable: MountableComponentBase,
    seat: Seat,
    side: DoorSide,
) -> None:
    """Put a rider where there is room: on the mount's deck, or outside with its velocity."""
    entity, transform = rider.entity, rider.network_transform_controller
    # This is no teleport, so that the change of parent is drawn as a blend.
    transform.translation = exits.way_out(entity, mountable, seat, side)
    transform.rotation = seat.rotation
    if exits.is_on_deck(entity, mountable.entity, transform.translation):
        resume(entity, RIDING)
        return
    _release(entity, mountable.entity.id)
    if movable := entity.find(Movable):
        mount = mountable.network_transform_component
        movable.add_velocity(velocity_of(mount, transform.translation))


def _release(rider: Entity, mount: int) -> None:
    """Stand a rider upright where it is, if it is on this mount, and let it move again."""
    transform = rider.find(NetworkTransformComponent)
    if transform and transform.controller.parent_entity_id == mount:
        controller = transform.controller
        with rider.world.rewind(None):  # It may be another player's input that ejects.
            controller.detach()
        controller.rotation = Quaternion.from_yaw(controller.rotation.yaw())
    resume(rider, RIDING)


def _is_aboard(rider: RiderComponentBase) -> bool:
    parent = rider.network_transform_controller.parent_entity_id
    return parent == rider.server_state.mount


def _move(rider: RiderComponentBase, local: Transform) -> None:
    rider.network_transform_controller.teleport(local.translation, local.rotation)
