"""A player's request that the server has yet to answer.

The prediction is laid over the replicated state and never written into it. To drop it
is therefore to return to the server's latest state, whatever has arrived meanwhile.
"""

from typing import NamedTuple

from autogen.runtime import World
from autogen_stock.mounting import MountState

from . import states


class Request(NamedTuple):
    """Holds what a client asked for, until it is granted, refused or timed out."""

    ticket: int
    """Numbers the request, so that a late refusal of an earlier one is ignored."""
    base: MountState
    """The server's state when it was made."""
    wanted: MountState
    predicted: bool
    deadline: float

    def is_granted_by(self, state: MountState) -> bool:
        """Return whether the server's state shows this request as begun or finished."""
        if states.is_same(state, self.wanted):
            return True
        return states.is_same(state, states.finished(self.wanted))


class PredictionSwitch:
    """Holds one world's choice from `set_mount_prediction`."""

    def __init__(self, world: World) -> None:
        self.enabled: bool | None = None


def set_mount_prediction(world: World, enabled: bool | None) -> None:
    """Turn the prediction of transitions on or off for one client's later requests.

    None returns to each rider's `predict_transitions`.
    """
    world.service(PredictionSwitch).enabled = enabled
