"""An entity on a client."""

from typing import Any, Self

from ...facades.entity import Entity
from ...limits import CHANGE_WINDOW
from ...prefabs.layout import SINCE, SPAN, Layout
from ...protocol.downstream import State
from ...protocol.fields import merged
from ...rewind.history import History
from ...schema.roles import AUTONOMOUS_BIT
from ...simulation.state import EntityState, Environment
from .fades import Fade


class Replica(EntityState):
    """Adds to an entity's state the values that the server last sent."""

    __slots__ = ("blend_ends", "confirmed", "confirmed_history", "fades", "overheard")

    facade: Entity

    def __init__(
        self,
        environment: Environment,
        id: int,
        layout: Layout,
        owner: int | None,
        roles: int,
        values: list[Any],
    ) -> None:
        super().__init__(environment, id, layout, owner, roles, values[SINCE])
        self.facade = Entity(self)
        self.values = self.confirmed = values
        """The server's values. Unless the entity is predicted, this is `values` itself."""
        self.confirmed_history: History | None = None
        """While it is predicted, the past of the confirmed values."""
        self.fades: list[Fade] | None = None
        self.overheard: list[list[Any]] | None = None
        """While it is owned: the latest states that only came as bystanders get them."""
        self.blend_ends = 0.0
        """When its last change of timeline has been blended away."""

    @classmethod
    def of(cls, environment: Environment, spawn: State, roles: int) -> Self:
        """Return the entity that a spawn describes."""
        assert isinstance(
            spawn.layout, Layout
        )  # It has been translated, if it had to be.
        return cls(
            environment, spawn.id, spawn.layout, spawn.owner, roles, whole_state(spawn)
        )

    @property
    def is_predicted(self) -> bool:
        """Whether its values run ahead, as the player's own and their neighbours' do."""
        return self.confirmed is not self.values

    @property
    def is_owned(self) -> bool:
        """Whether it is this player's."""
        return self.roles == AUTONOMOUS_BIT

    def save_confirmed(self, tick: int) -> int:
        """Keep the confirmed values before those of `tick` replace them. Return their span."""
        history = self.confirmed_history or self.new_history(self.confirmed)
        history.save(history, self.confirmed)
        self.confirmed_history = history
        return gap if 0 < (gap := tick - self.held) <= CHANGE_WINDOW else 1

    def confirm_public(self, values: list[Any]) -> None:
        """Take a state that the entity had after it stopped being this player's."""
        if values[SINCE] > self.held:
            values[SPAN] = self.save_confirmed(values[SINCE])
            self.confirmed = values

    def add_fade(self, fade: Fade) -> None:
        """Draw it with one more offset, and without those that are over."""
        self.fades = [*[each for each in self.fades or () if each.weight()], fade]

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
