"""Mistakes of the caller and violations by a peer, kept apart."""

from typing import Literal, Self

from .transport import Disconnect

ReplyCause = Literal["refused", "raised", "gone", "disconnected", "timed_out"]


class AutogenError(Exception):
    """Serves as the base of every exception that the runtime and the cluster define."""


class UsageError(AutogenError):
    """Says that the game asked for something that it cannot have."""


class RoleError(UsageError):
    """Refuses a read, write or call that this peer's role does not allow."""


class ReadOnlyError(RoleError, AttributeError):
    """Refuses a write to a component. To Python it is a read-only attribute."""

    @classmethod
    def of(cls, component: str, name: str) -> Self:
        """Return the error for one property."""
        return cls(
            f"{component}.{name} is read-only on the component: write .controller.{name}"
        )


class PrefabError(UsageError):
    """Refuses components that cannot form an entity as they are."""


class SaveError(AutogenError):
    """Says why a save cannot be made or loaded, or why a recording cannot be played."""


class ConnectError(AutogenError):
    """Says that a connection which was waited for did not come about."""

    def __init__(self, disconnect: Disconnect) -> None:
        super().__init__(disconnect)
        self.disconnect = disconnect


class ReplyError(AutogenError):
    """Says why a call has no value. A handler raises it to refuse, with words for the caller."""

    def __init__(self, reason: str = "", cause: ReplyCause = "refused") -> None:
        super().__init__(reason)
        self.cause: ReplyCause = cause


class ProtocolError(AutogenError):
    """Says that a peer sent bytes that no honest peer would. A game never sees it."""
