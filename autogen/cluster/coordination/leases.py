"""One server's conversation with the directory: its zones, its checkpoints and the time.

A lease is counted from when its renewal was *sent*, on a clock that runs while the
process is paused, and is checked before every tick. So a server always gives a zone up
before the directory can give it to another.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from autogen.runtime import AutogenError, SaveError
from autogen.runtime.internal import Dispatcher, logger

from ..authority.checkpoints import Checkpoints, Waiting
from ..directory.exchange import Directory, Lease, Reply, Request
from ..state.membership import Membership
from .clock import ClusterClock
from .recovery import ZoneRecovery

_RENEWALS_PER_LEASE = 6
_SAFETY = 0.9
"""The share of a lease that its holder counts on, since two clocks never run alike."""


class CheckpointError(AutogenError):
    """Says why this build cannot take a zone's checkpoint. It is kept, and the zone left alone."""


class _Exchange(NamedTuple):
    request: Request
    sent: float
    callbacks: Waiting


class Leases:
    """Renews this server's leases, claims free zones, and writes the checkpoints."""

    def __init__(
        self,
        directory: Directory,
        membership: Membership,
        checkpoints: Checkpoints,
        clock: ClusterClock,
        recovery: ZoneRecovery,
        dispatcher: Dispatcher,
        zones: Sequence[str],
        home: Sequence[str],
    ) -> None:
        self._directory = directory
        self._membership = membership
        self._held = membership.held
        self._seconds = membership.lease_seconds
        self._checkpoints = checkpoints
        self._clock = clock
        self._recovery = recovery
        self._dispatcher = dispatcher
        self._zones = zones
        self._home = home
        self._under_way: _Exchange | None = None
        self._deadline = self._next_exchange = -math.inf
        self._adopts_from = math.inf
        """From when this server takes over free zones that are not its home."""
        self._time_began = self._data_began = self._highest_fence = 0
        self._is_reachable = True
        self._mismatched: set[str] = set()
        self._unreadable: dict[str, str] = {}
        """The zones whose checkpoints this build cannot open, with their stamps."""
        self._ever_held: set[str] = set()
        """The zones that any server has held. The directory forgets that if it loses its data."""

    def check(self) -> None:
        """Give up every zone if the last renewal has run out."""
        if self._directory.now() >= self._deadline:
            self._adopts_from = math.inf
            self._lose(list(self._held))

    def update(self, dt: float) -> None:
        """Take the directory's reply if it has come, and send the next request if it is due."""
        self.check()
        now = self._directory.now()
        if self._under_way and (result := self._directory.poll()) is not None:
            request, sent, callbacks = self._under_way
            self._under_way = None
            if isinstance(result, Exception):
                self._fail(request, result)
            else:
                self._apply_reply(request, result, sent, now, dt)
                for zone, callback in callbacks:
                    if zone in self._held and self._held[zone] == request.held.get(
                        zone
                    ):
                        callback()
        is_awaited = self._checkpoints.waiting and self._is_reachable
        is_due = is_awaited or now >= self._next_exchange
        if is_due and not self._under_way and not self._dispatcher.is_closed:
            self._next_exchange = now + self._seconds / _RENEWALS_PER_LEASE
            self._checkpoints.collect(now)
            request = self._request(now)
            self._under_way = _Exchange(request, now, self._checkpoints.waiting)
            self._checkpoints.waiting = []
            self._directory.submit(request)

    def leave(self) -> None:
        """Write a last checkpoint and give the zones up, so that nothing is lost."""
        self.check()
        if self._under_way:
            self._checkpoints.put_back(self._under_way.request.entries)
        self._checkpoints.collect(math.inf)
        last = self._request(-math.inf)._replace(claims=(), leaving=True)
        self._lose(list(self._held))
        self._directory.close(last if self._membership.number else None)

    def _request(self, now: float) -> Request:
        free = [
            zone
            for zone in self._zones
            if zone not in self._held
            and (zone in self._home or now >= self._adopts_from)
        ]
        claims = [z for z in free if z in self._home or z in self._ever_held]
        return Request(
            number=self._membership.number,
            member=self._membership.me,
            stamp=self._checkpoints.codec.stamp,
            lease=round(self._seconds * 1e6),
            origin=self._time_began,
            highest_fence=self._highest_fence,
            held=dict(self._held),
            claims=claims,
            adopts=[zone for zone in free if zone not in claims],
            entries=self._checkpoints.take(self._held),
            description=self._checkpoints.codec.description,
            refuses=dict(self._unreadable),
        )

    def _fail(self, request: Request, error: Exception) -> None:
        self._checkpoints.put_back(request.entries)
        if self._is_reachable:
            logger().warning("the cluster's directory cannot be reached: %s", error)
        self._is_reachable = False

    def _apply_reply(
        self, request: Request, reply: Reply, sent: float, now: float, dt: float
    ) -> None:
        membership, self._is_reachable = self._membership, True
        if reply.number and not membership.number:
            membership.number = reply.number
            membership.numbered.emit(reply.number)
        if self._data_began not in (0, reply.born):  # The directory has lost its data.
            self._checkpoints.write_all()
        self._data_began, self._time_began = (
            reply.born,
            reply.origin or self._time_began,
        )
        # The time is set before any zone is gained, and so before anything is spawned.
        self._clock.observe(reply, sent, now, dt)
        if reply.origin:
            # Servers that start or come back together each get their own zones first.
            self._adopts_from = min(self._adopts_from, now + 2 * self._seconds)
        self._ever_held.update(reply.leases)
        for lease in reply.leases.values():
            self._highest_fence = max(self._highest_fence, lease.fence)
        taken = [
            zone
            for zone, fence in self._held.items()
            if reply.leases.get(zone) != Lease(membership.number, fence)
        ]
        self._lose(taken)
        self._deadline = sent + self._seconds * _SAFETY
        holders = {zone: lease.holder for zone, lease in reply.leases.items()}
        if (holders, reply.members) != (membership.holders, membership.members):
            membership.holders, membership.members = holders, dict(reply.members)
            membership.changed.emit()
        for entry in request.entries if reply.refused else ():
            if entry.id in reply.refused:
                self._recovery.superseded(entry.id, entry.epoch)
        for zone in reply.mismatched.keys() - self._mismatched:
            self._mismatched.add(zone)
            cause = "servers of another build are running. Stop them all for a patch"
            self._report(zone, reply.mismatched[zone], cause)
        if now < self._deadline:
            for zone in reply.granted:
                self._gain(zone, reply)

    def _gain(self, zone: str, reply: Reply) -> None:
        entries = reply.granted[zone]
        if entries is not None:
            stamp = reply.stamps[zone]
            try:
                entries = self._recovery.upgraded(
                    zone, entries, stamp, reply.descriptions
                )
            except SaveError as error:
                self._unreadable[zone] = stamp
                self._report(zone, stamp, str(error))
                return
        self._held[zone] = reply.leases[zone].fence
        self._recovery.gain(zone, entries)

    def _report(self, zone: str, stamp: str, cause: str) -> None:
        message = (
            f"zone {zone} has a checkpoint of {stamp}, which is left as it is: {cause}"
        )
        self._dispatcher.report(CheckpointError(message))

    def _lose(self, zones: list[str]) -> None:
        for zone in zones:
            del self._held[zone]
        if zones:
            self._recovery.lose(zones, has_others=bool(self._held))
