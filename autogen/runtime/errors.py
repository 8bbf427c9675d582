"""Mistakes of the caller and violations by a peer, kept apart."""


class AutogenError(Exception):
    """The base of every exception that autogen defines."""


class UsageError(AutogenError):
    """The game asked for something that it cannot have."""


class RoleError(UsageError):
    """A read, write or call that this peer's role does not allow."""


class PrefabError(UsageError):
    """Components that cannot form an entity as they are."""


class ProtocolError(AutogenError):
    """A peer sent bytes that no honest peer would. Counted, never raised to a game."""
