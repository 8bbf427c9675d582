"""Where a server lets a cluster in. A server on its own has no Federation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from .calls import OutgoingCall
    from .connection import Connection
    from .hosted import Hosted
    from .link import ClientLink


class Federation(Protocol):
    # The tick, in order.

    def pace(self, dt: float) -> float:
        """Return how far a frame of `dt` moves the server's time."""

    def receive(self) -> None: ...

    def hand_over(self, changed: Sequence[Hosted]) -> bool:
        """Give away what has crossed a border. Return whether any hook was run."""

    def commit(self, changed: Sequence[Hosted]) -> None:
        """Note this tick's writes, which are final and still marked dirty."""

    def send(self, calls: Sequence[OutgoingCall]) -> None:
        """Write to neighbours and departing players, just before the packets are filled."""

    # What the game and the players do.

    def greet(self, link: ClientLink) -> bool:
        """Deal with a hello that is not an ordinary new player's. Return whether it was."""

    def welcome(self, connection: Connection) -> None: ...

    def new_entity_id(self) -> int: ...

    def spawned(self, entity: Hosted) -> None: ...

    def touched(self, entity: Hosted) -> None:
        """Note a change to an entity that is not to one of its properties."""

    def removed(self, entity: Hosted) -> None: ...

    def call_authority(self, entity: Hosted, number: int, payload: bytes) -> None: ...

    def follow(self, entity: Hosted, other: Hosted) -> None: ...

    def shut_down(self) -> None: ...
