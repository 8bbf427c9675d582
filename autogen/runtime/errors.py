"""Mistakes of the caller and violations by a peer, kept apart."""

from typing import Self

from .transport import Disconnect


class AutogenError(Exception):
    """The base of every exception that the runtime and the cluster define."""


class UsageError(AutogenError):
    """The game asked for something that it cannot have."""


class RoleError(UsageError):
    """A read, write or call that this peer's role does not allow."""


class ReadOnlyError(RoleError, AttributeError):
    """A write to a component: wrong by role, and what Python calls a read-only attribute."""

    @classmethod
    def of(cls, component: str, name: str) -> Self:
        return cls(
            f"{component}.{name} is read-only on the component: write .controller.{name}"
        )


class PrefabError(UsageError):
    """Components that cannot form an entity as they are."""


class ConnectError(AutogenError):
    """A connection that was waited for did not come about."""

    def __init__(self, disconnect: Disconnect) -> None:
        super().__init__(disconnect)
        self.disconnect = disconnect


class ProtocolError(AutogenError):
    """A peer sent bytes that no honest peer would. Counted, never raised to a game."""
