"""What a cluster keeps outside its servers: members, leases and checkpoints.

A server talks to it in one exchange, a Request and its Reply, which is atomic. It never
waits for the reply. `memory.py` is the plain statement of what an exchange does.
Times and fencing numbers are microseconds on the directory's own clock.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol

MEMBER_EPOCH = 1_760_000_000_000_000
MEMBER_STEP = 100_000
"""A member's number is the tenths of a second since MEMBER_EPOCH at which it joined."""
TOMBSTONE_SECONDS = 60
"""How long a despawned entity's epoch is kept, to refuse a late write."""


class Member(NamedTuple):
    """Says how to reach one server."""

    address: str
    key: str
    """What another server must present to it. Only the directory's readers know it."""


class Lease(NamedTuple):
    """Gives a zone to a server. Each new lease has a higher `fence` than any before."""

    holder: int
    fence: int


class Entry(NamedTuple):
    """Holds one entity's checkpoint."""

    id: int
    epoch: int
    zone: str
    data: bytes | None
    """None if it was despawned."""


class Request(NamedTuple):
    """Says all that a server has to tell the directory, and what it asks for."""

    number: int
    """The sender's member number, or 0 to ask for one."""
    member: Member
    stamp: str
    """Names the sender's build: the checkpoint format and the protocol hash.

    A zone takes it when its lease is first renewed, together with the converted entries.
    """
    lease: int
    # What the sender remembers, in case the directory has lost its data.
    origin: int
    highest_fence: int
    held: Mapping[str, int]
    """The zones to renew, with their fences."""
    claims: Sequence[str]
    """Zones to take if they are free."""
    adopts: Sequence[str]
    """Zones to take if they are free and have been held before."""
    entries: Sequence[Entry]
    leaving: bool = False
    """Give up the leases and the membership, after writing the entries."""
    description: bytes = b""
    """What the entries were written with. The directory keeps each one that it has seen."""
    refuses: Mapping[str, str] = MappingProxyType({})
    """Zones that the sender gives back and does not want, while they have these stamps."""


class Reply(NamedTuple):
    """Gives the cluster's state after a request."""

    number: int
    """0 if none could be given yet."""
    now: int
    origin: int
    """When the cluster's time began, or 0 while that is not settled."""
    born: int
    """When the directory's data began. A change means that it was lost."""
    members: Mapping[int, Member]
    leases: Mapping[str, Lease]
    """Those that have not expired."""
    granted: Mapping[str, Sequence[Entry] | None]
    """Newly taken zones, with their checkpoints; None if one was never held."""
    refused: Sequence[int]
    """The ids of entries whose epoch was too old."""
    mismatched: Mapping[str, str]
    """Zones of another stamp, with that stamp, withheld while another build holds a lease."""
    stamps: Mapping[str, str]
    """Those of the granted zones that were held before."""
    descriptions: Sequence[bytes]
    """All that are kept, if there is such a zone."""


class Directory(Protocol):
    """Carries one server's exchanges to the directory, without ever blocking a tick."""

    def now(self) -> float:
        """Return local seconds that never go back, and run on while a process is paused."""

    def submit(self, request: Request) -> None:
        """Begin an exchange, without blocking. Only one is ever under way."""

    def poll(self) -> Reply | Exception | None:
        """Return its reply or its failure, once. None means that it is not over."""

    def close(self, last: Request | None) -> None:
        """Make a last exchange, waiting a bounded time for it, and release everything."""
