"""How one component stops another from moving their entity."""

from autogen.runtime import Entity

__all__ = ["Suspendable"]


class Suspendable:
    """A mixin for a component that moves its entity, and can be told not to.

    Mounting finds it with `entity.find(Suspendable)`. The stock character has it, and a
    game's own movement component can.
    """

    __slots__ = ()

    def set_suspended(self, suspended: bool) -> None:
        """Stop or resume. Called on the authority and on the owner, perhaps repeatedly."""
        raise NotImplementedError


def suspend_movement(entity: Entity, suspended: bool) -> None:
    """Stop or resume an entity's own movement, if it has a Suspendable component."""
    if movement := entity.find(Suspendable):
        movement.set_suspended(suspended)
