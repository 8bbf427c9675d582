"""An entity on a client."""

from typing import Any

from ...facades.entity import Entity
from ...prefabs.layout import SINCE, Layout
from ...protocol.downstream import State
from ...protocol.fields import merged
from ...simulation.state import EntityState, Environment


class Replica(EntityState):
    """Adds to an entity's state the values that the server last sent."""

    __slots__ = ("confirmed",)

    facade: Entity

    def __init__(self, environment: Environment, spawn: State, roles: int) -> None:
        id, layout, owner, tick = spawn.id, spawn.layout, spawn.owner, spawn.tick
        assert isinstance(layout, Layout)  # It has been translated, if it had to be.
        super().__init__(environment, id, layout, owner, roles, tick)
        self.facade = Entity(self)
        self.values = self.confirmed = whole_state(spawn)
        """The server's values. Unless the entity is predicted, this is `values` itself."""

    @property
    def is_predicted(self) -> bool:
        """Whether this client owns the entity, so that its values run ahead."""
        return self.confirmed is not self.values

    @property
    def held(self) -> int:
        """The server's tick that the confirmed values are from."""
        tick: int = self.confirmed[SINCE]
        return tick


def whole_state(message: State) -> list[Any]:
    """Return the values in a message that gives all that differs from the prefab."""
    values = [*message.layout.defaults, 1, message.tick]
    for slot, value in merged(values, message.mask, message.fields):
        values[slot] = value
    return values
