"""One server's conversation with the directory: its zones, its checkpoints and the time.

A lease is counted from when its renewal was *sent*, on a clock that runs while the
process is paused, and is checked before every tick. So a server always gives a zone up
before the directory can give it to another.
"""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from autogen.runtime import AutogenError
from autogen.runtime.world import logger

from . import records
from .directory import Directory, Entry, Lease, Member, Reply, Request

if TYPE_CHECKING:
    from .node import Node

_RENEWALS_PER_LEASE = 6
_SAFETY = 0.9
"""The share of a lease that its holder counts on, since two clocks never run alike."""
_PROMPT_SECONDS = 0.25
"""A slower exchange says too little about the directory's clock."""


class CheckpointError(AutogenError):
    """A zone's checkpoint was written by another build. It is kept, and the zone left alone."""


_Callbacks = list[tuple[str, Callable[[], object]]]
"""Each with the zone whose checkpoint it waits for."""


class _Exchange(NamedTuple):
    request: Request
    sent: float
    callbacks: _Callbacks


class Leases:
    def __init__(
        self,
        node: Node,
        directory: Directory,
        address: str,
        home: tuple[str, ...],
        seconds: float,
    ) -> None:
        self.number = 0
        self.me = Member(address, secrets.token_hex(16))
        self.seconds = seconds
        self.held: dict[str, int] = {}
        """This server's zones, with their fences."""
        self.members: dict[int, Member] = {}
        self.holders: dict[str, int] = {}
        self.unwritten: dict[int, Entry] = {}
        self._node = node
        self._directory = directory
        self._home = home
        self._after_writing: _Callbacks = []
        self._under_way: _Exchange | None = None
        self._deadline = self._next_exchange = -math.inf
        self._adopts_from = math.inf
        self._offset: float | None = None
        self._origin = self._born = self._highest_fence = 0
        self._is_reachable = True
        self._mismatched: set[str] = set()
        self._ever_held: set[str] = set()
        """By any server. The directory forgets that if it loses its data."""

    def cluster_time(self) -> float | None:
        return None if self._offset is None else self._directory.now() + self._offset

    def when_written(self, zone: str, callback: Callable[[], object]) -> None:
        """Call back once what is unwritten now is safe, if the zone is still held then."""
        self._after_writing.append((zone, callback))

    def check(self) -> None:
        if self._directory.now() >= self._deadline:
            self._adopts_from = math.inf
            self._lose(list(self.held))

    def update(self, dt: float) -> None:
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
                    if zone in self.held and self.held[zone] == request.held.get(zone):
                        callback()
        is_awaited = self._after_writing and self._is_reachable
        is_due = is_awaited or now >= self._next_exchange
        if is_due and not self._under_way and not self._node.server._closed:
            self._next_exchange = now + self.seconds / _RENEWALS_PER_LEASE
            self._node.checkpoints.collect(now)
            request = self._request(now)
            self._under_way = _Exchange(request, now, self._after_writing)
            self._after_writing = []
            self._directory.submit(request)

    def leave(self) -> None:
        """Write a last checkpoint and give the zones up, so that nothing is lost."""
        self.check()
        if self._under_way:
            self._keep_unwritten(self._under_way.request)
        self._node.checkpoints.collect(math.inf)
        last = self._request(-math.inf)._replace(claims=(), leaving=True)
        self._lose(list(self.held))
        self._directory.close(last if self.number else None)

    def _request(self, now: float) -> Request:
        entries = [
            entry for entry in self.unwritten.values() if entry.zone in self.held
        ]
        self.unwritten = {}
        free = [
            zone
            for zone in self._node.zones
            if zone not in self.held
            and (zone in self._home or now >= self._adopts_from)
        ]
        claims = [z for z in free if z in self._home or z in self._ever_held]
        return Request(
            number=self.number,
            member=self.me,
            stamp=records.stamp(self._node.server._catalog),
            lease=round(self.seconds * 1e6),
            origin=self._origin,
            highest_fence=self._highest_fence,
            held=dict(self.held),
            claims=claims,
            adopts=[zone for zone in free if zone not in claims],
            entries=entries,
        )

    def _keep_unwritten(self, request: Request) -> None:
        self.unwritten = {entry.id: entry for entry in request.entries} | self.unwritten

    def _fail(self, request: Request, error: Exception) -> None:
        self._keep_unwritten(request)
        if self._is_reachable:
            logger().warning("the cluster's directory cannot be reached: %s", error)
        self._is_reachable = False

    def _apply_reply(
        self, request: Request, reply: Reply, sent: float, now: float, dt: float
    ) -> None:
        node, self._is_reachable = self._node, True
        if reply.number and not self.number:
            self.number = reply.number
            node.number_ids()
        if self._born not in (0, reply.born):
            node.checkpoints.write_all()
        self._born, self._origin = reply.born, reply.origin or self._origin
        if reply.origin and (self._offset is None or now - sent < _PROMPT_SECONDS):
            self._offset = (reply.now - reply.origin) / 1e6 - (sent + now) / 2
            node.catch_up(dt)  # Before any zone is gained, and anything spawned.
        if reply.origin:
            # Servers that start or come back together each get their own zones first.
            self._adopts_from = min(self._adopts_from, now + 2 * self.seconds)
        self._ever_held.update(reply.leases)
        for lease in reply.leases.values():
            self._highest_fence = max(self._highest_fence, lease.fence)
        taken = [
            zone
            for zone, fence in self.held.items()
            if reply.leases.get(zone) != Lease(self.number, fence)
        ]
        self._lose(taken)
        self._deadline = sent + self.seconds * _SAFETY
        holders = {zone: lease.holder for zone, lease in reply.leases.items()}
        if (holders, reply.members) != (self.holders, self.members):
            self.holders, self.members = holders, dict(reply.members)
            node.roster_changed()
        for entry in request.entries if reply.refused else ():
            if entry.id in reply.refused:
                node.authority.superseded(entry.id, entry.epoch)
        for zone, stamp in reply.mismatched.items():
            self._refuse(zone, stamp, request.stamp)
        if now < self._deadline:
            for zone, entries in reply.granted.items():
                self.held[zone] = reply.leases[zone].fence
                node.gain_zone(zone, entries)

    def _refuse(self, zone: str, theirs: str, ours: str) -> None:
        if zone not in self._mismatched:
            self._mismatched.add(zone)
            self._node.server._report(
                CheckpointError(
                    f"zone {zone} has a checkpoint of {theirs}, and this server has {ours}. "
                    "Run the build that wrote it, or give this cluster another name"
                )
            )

    def _lose(self, zones: list[str]) -> None:
        for zone in zones:
            del self.held[zone]
        if zones:
            self._node.lose_zones(zones)
