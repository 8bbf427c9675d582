"""A directory in memory, for `Session`. The Redis script does the same, step for step."""

from collections.abc import Callable, Sequence

from .exchange import (
    MEMBER_EPOCH,
    MEMBER_STEP,
    TOMBSTONE_SECONDS,
    Entry,
    Lease,
    Member,
    Reply,
    Request,
)


class MemoryStore:
    """Holds the data that all of a session's servers share."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.is_up = True
        self.forget()

    def forget(self) -> None:
        """Lose everything, as a Redis without persistence does when it restarts."""
        self._born = self._origin = self._fence = self._last_number = 0
        self._members: dict[int, tuple[Member, int]] = {}
        self._leases: dict[str, tuple[Lease, int]] = {}
        self._builds: dict[str, str] = {}
        """For each lease, its holder's stamp."""
        self._stamps: dict[str, str] = {}
        self._descriptions: set[bytes] = set()
        self._entries: dict[int, Entry] = {}
        self._tombstones: dict[int, tuple[int, int]] = {}

    def exchange(self, request: Request) -> Reply:
        """Apply one request, and return the reply."""
        now = MEMBER_EPOCH + MEMBER_STEP + round(self.clock() * 1e6)
        self._born = self._born or now
        # Empty data may be lost data, whose leases still run. Their holders get one
        # lease's time to say so before anything new is decided.
        is_settled = now >= self._born + request.lease
        self._origin = self._origin or request.origin or (now if is_settled else 0)
        self._fence = max(self._fence, request.highest_fence)
        number = request.number or self._next_number(now)
        granted: dict[str, list[Entry] | None] = {}
        mismatched: dict[str, str] = {}
        refused: list[int] = []
        if number:
            expiry = 0 if request.leaving else now + request.lease
            self._members[number] = request.member, expiry
            renewed = self._renew(request, number, expiry)
            refused = self._write(request.entries, renewed, now)
            if renewed:
                self._descriptions.add(request.description)
            unwanted = self._give_back(request, number)
            has_other_build = any(
                until > now and self._builds[zone] != request.stamp
                for zone, (_, until) in self._leases.items()
            )
            for zone in (*request.claims, *request.adopts) if is_settled else ():
                lease, until = self._leases.get(zone, (None, 0))
                # A lease of the sender's that it does not know of is from a lost reply.
                is_taken = lease and until > now and lease.holder != number
                if zone in renewed or zone in unwanted or is_taken:
                    continue
                stamp = self._stamps.get(zone, request.stamp)
                if stamp != request.stamp and has_other_build:
                    mismatched[zone] = stamp
                elif zone in self._stamps or zone in request.claims:
                    entries = self._grant(zone, number, request.stamp, now, expiry)
                    granted[zone] = entries
        self._members = {n: each for n, each in self._members.items() if each[1] > now}
        members = {n: member for n, (member, _) in self._members.items()}
        leases = {
            zone: lease for zone, (lease, until) in self._leases.items() if until > now
        }
        stamps = {z: self._stamps[z] for z in granted if granted[z] is not None}
        return Reply(
            number,
            now,
            self._origin,
            self._born,
            members,
            leases,
            granted,
            refused,
            mismatched,
            stamps,
            sorted(self._descriptions) if stamps else [],
        )

    def _next_number(self, now: int) -> int:
        # Never ahead of the clock, so that it cannot repeat after the data is lost.
        number = (now - MEMBER_EPOCH) // MEMBER_STEP
        if number <= self._last_number or now < self._born + MEMBER_STEP:
            return 0
        self._last_number = number
        return number

    def _renew(self, request: Request, number: int, expiry: int) -> set[str]:
        renewed = set()
        for zone, fence in request.held.items():
            if zone not in self._leases or fence >= self._leases[zone][0].fence:
                self._leases[zone] = Lease(number, fence), expiry
                self._stamps[zone] = self._builds[zone] = request.stamp
                renewed.add(zone)
        return renewed

    def _give_back(self, request: Request, number: int) -> set[str]:
        """End the sender's leases on the zones that it refuses, and return those zones."""
        zones = {
            z for z, stamp in request.refuses.items() if self._stamps.get(z) == stamp
        }
        for zone in zones:
            if (lease := self._leases[zone][0]).holder == number:
                self._leases[zone] = lease, 0
        return zones

    def _write(self, entries: Sequence[Entry], zones: set[str], now: int) -> list[int]:
        """Store the entries that are in `zones`, and return the ids of outdated ones."""
        self._tombstones = {
            id: each for id, each in self._tombstones.items() if each[1] > now
        }
        refused = []
        for entry in entries:
            if entry.zone not in zones:
                continue
            if entry.id in self._entries:
                newest = self._entries[entry.id].epoch
            else:
                newest, _ = self._tombstones.get(entry.id, (0, 0))
            if entry.epoch < newest:
                refused.append(entry.id)
            elif entry.data is None:
                self._entries.pop(entry.id, None)
                until = now + TOMBSTONE_SECONDS * 10**6
                self._tombstones[entry.id] = entry.epoch + 1, until
            else:
                self._entries[entry.id] = entry
        return refused

    def _grant(
        self, zone: str, number: int, stamp: str, now: int, expiry: int
    ) -> list[Entry] | None:
        # The clock keeps fences rising even if the last one has been forgotten.
        self._fence = fence = max(self._fence + 1, now)
        self._leases[zone] = Lease(number, fence), expiry
        self._builds[zone] = stamp
        if zone not in self._stamps:
            self._stamps[zone] = stamp
            return None
        entries = [
            e._replace(epoch=fence) for e in self._entries.values() if e.zone == zone
        ]
        self._entries.update((entry.id, entry) for entry in entries)
        return entries


class MemoryDirectory:
    """Connects one server to a MemoryStore."""

    def __init__(self, store: MemoryStore) -> None:
        self.is_reachable = True
        self._store = store
        self._result: Reply | Exception | None = None

    def now(self) -> float:
        """Return the session's simulated seconds."""
        return self._store.clock()

    def submit(self, request: Request) -> None:
        """Make the exchange at once, and keep its result for `poll`."""
        if self.is_reachable and self._store.is_up:
            self._result = self._store.exchange(request)
        else:
            self._result = ConnectionError("the directory cannot be reached")

    def poll(self) -> Reply | Exception | None:
        """Return the exchange's reply or its failure, once."""
        result, self._result = self._result, None
        return result

    def close(self, last: Request | None) -> None:
        """Make a last exchange, if there is one."""
        if last is not None:
            self.submit(last)
