"""One server's part in a cluster: the pieces, and the order in which a tick runs them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from autogen.runtime import (
    Cause,
    Connection,
    Disconnect,
    Role,
    Server,
    Transport,
    UsageError,
)
from autogen.runtime.protocol.downstream import SEARCH_PATIENCES
from autogen.runtime.server.calls import OutgoingCall
from autogen.runtime.server.hosted import Hosted
from autogen.runtime.server.link import ClientLink

from . import messages
from .authority import Authority, Standing
from .checkpoints import Checkpoints
from .courier import Courier
from .directory import Directory, Entry
from .handovers import Handovers
from .leases import Leases
from .mesh import Mesh
from .players import Players
from .zones import Zone

if TYPE_CHECKING:
    from .cluster import Cluster

_ID_BITS = 29
"""Ids begin with the member's number, so no two servers ever make the same one."""
_FAR_SECONDS = 0.5
_STEERING = 0.05


class Node:
    def __init__(
        self,
        cluster: Cluster,
        server: Server,
        zones: dict[str, Zone],
        home: tuple[str, ...],
        directory: Directory,
        address: str,
        dial: Callable[[str], Transport],
        lease_seconds: float,
        checkpoint_seconds: float,
        hysteresis: float,
    ) -> None:
        self.cluster = cluster
        self.server = server
        self.zones = zones
        self.hysteresis = hysteresis
        self.recovery_seconds = SEARCH_PATIENCES * lease_seconds
        """How long proxies, players and calls wait for a dead server's successor."""
        self.departed: list[Connection] = []
        self.leases = Leases(self, directory, address, home, lease_seconds)
        self.checkpoints = Checkpoints(self, checkpoint_seconds)
        self.authority = Authority(self)
        self.players = Players(self)
        self.handovers = Handovers(self)
        self.courier = Courier(self)
        self.mesh = Mesh(self, dial)
        server._interest.moved = []

    def zone_at(self, entity: Hosted) -> str | None:
        position = self.server._interest.ground_position(entity)
        if position is None:
            return None
        found = (name for name, zone in self.zones.items() if zone.contains(*position))
        return next(found, None)

    # The tick.

    def pace(self, dt: float) -> float:
        self.leases.update(dt)
        time = self.leases.cluster_time()
        if time is None:
            # A server that ran ahead of the cluster could never wait for it.
            return 0.0
        error = time - self.server.time - dt
        if error > _FAR_SECONDS:
            self.catch_up(dt)
        elif abs(error) > 1.5 * self.server.dt:
            steering = _STEERING if error > -_FAR_SECONDS else 0.5
            return dt * (1 + math.copysign(steering, error))
        return dt

    def catch_up(self, coming: float) -> None:
        """Skip to the cluster's time, if the server would still be far behind it."""
        clock = self.server._clock
        behind = (self.leases.cluster_time() or 0.0) - self.server.time - coming
        if behind > _FAR_SECONDS:
            clock.tick += round(behind / clock.dt)
            clock.close_tick()

    def receive(self) -> None:
        self.leases.check()
        self.mesh.receive()
        self.handovers.reclaim()
        self.courier.deliver_here()
        self.authority.expire()
        self.players.expire()
        self._announce_departures()

    def hand_over(self, changed: Sequence[Hosted]) -> bool:
        return self.handovers.run(changed)

    def commit(self, changed: Sequence[Hosted]) -> None:
        self.players.look()
        self.checkpoints.dirty.update(dict.fromkeys(changed))
        self.mesh.offer(changed)

    def send(self, calls: Sequence[OutgoingCall]) -> None:
        relayed = [
            call
            for call in calls
            if not call.is_relayed
            and call.entity._layout.procedures[call.number].rpc.handle_on is Role.CLIENT
        ]
        for view in self.mesh.views.values():
            view.calls += relayed
            view.restructure()
        self.players.send()
        self.handovers.send()
        self.courier.send()

    def hear(self, member: int, message: messages.Message) -> None:
        if isinstance(message, messages.Call):
            if self.courier.handle(member, message) and message.sequence:
                self.mesh.tell(member, messages.Handled(message.id, message.sequence))
        elif isinstance(message, messages.Handled):
            self.courier.acknowledge(message.id, message.sequence)
        elif isinstance(message, messages.Transfer):
            self.handovers.receive(member, message)
        elif isinstance(message, messages.Secured):
            self.handovers.secured(message.number)

    def _announce_departures(self) -> None:
        departed, self.departed = self.departed, []
        for connection in departed:
            self.server.emit(self.cluster.departed, connection)

    # What the directory says.

    def number_ids(self) -> None:
        first = self.leases.number << _ID_BITS
        self.server._last_entity = self.server._last_connection = first

    def roster_changed(self) -> None:
        self.mesh.roster_changed()
        self.players.roster_changed()

    def gain_zone(self, zone: str, entries: Sequence[Entry] | None) -> None:
        self.authority.take_on(
            zone,
            [(id, epoch, data) for id, epoch, _, data in entries or () if data],
            is_recovery=True,
        )
        self.server.emit(self.cluster.zone_gained, zone, entries is not None)

    def lose_zones(self, zones: list[str]) -> None:
        standings = self.authority.standings
        self.authority.give_up(
            [entity for entity, each in standings.items() if each.zone in zones]
        )
        if not self.leases.held:
            self.handovers.abandon()
            for id in list(self.server._connections):
                self.players.dismiss(id)
        self._announce_departures()
        for zone in zones:
            self.server.emit(self.cluster.zone_lost, zone)

    # What the game and the players do.

    def greet(self, link: ClientLink) -> bool:
        assert link.hello is not None
        if link.hello.tickets:
            if not self.mesh.admit(link):
                self.players.attach(link)
            return True
        if self.leases.held:
            return False
        self.server._gate.end(
            link, Disconnect(Cause.FULL, "this server holds no zone: join another")
        )
        return True

    def welcome(self, connection: Connection) -> None:
        self.players.welcome(connection)

    def new_entity_id(self) -> int:
        id = self.server._last_entity + 1
        if not self.leases.held:
            raise UsageError(
                "this server holds no zone: spawn once cluster.zone_gained has fired"
            )
        if id >> _ID_BITS != self.leases.number:
            raise UsageError(
                f"this server has used its {1 << _ID_BITS:,} ids: restart it"
            )
        return id

    def spawned(self, entity: Hosted) -> None:
        zone, fence = next(iter(self.leases.held.items()))
        self.authority.standings[entity] = Standing(fence, zone)
        self.touched(entity)

    def touched(self, entity: Hosted) -> None:
        self.handovers.unlocated.append(entity)
        self.checkpoints.dirty[entity] = self.mesh.touched[entity] = None

    def removed(self, entity: Hosted) -> None:
        if self.authority.standings[entity].zone is not None:
            self.courier.forget(entity.id)
        self.mesh.touched[entity] = None
        self.authority.removed(entity)

    def call_authority(self, entity: Hosted, number: int, payload: bytes) -> None:
        self.courier.post(entity, number, payload)

    def follow(self, entity: Hosted, other: Hosted) -> None:
        source = self.authority.standings[other].source
        theirs = [
            zone for zone, holder in self.leases.holders.items() if holder == source
        ]
        if theirs:
            beneath = self.zone_at(other)
            self.handovers.wanted[entity] = beneath if beneath in theirs else theirs[0]

    def shut_down(self) -> None:
        self.leases.check()
        # What the controllers write as they stop belongs in the last checkpoint.
        self.authority.stop(list(self.authority.standings))
        if self.leases.held:
            self.handovers.write_back(next(iter(self.leases.held)))
        self.leases.leave()
        self.mesh.close()
