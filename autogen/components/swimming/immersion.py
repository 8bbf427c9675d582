"""How deep someone is, judged so that passing waves cause no flicker.

A margin alone is not enough, since a wave may be taller than any margin. So a depth is
reached only where calm water would be that deep too, and whoever stands in such a place
keeps it through the troughs. Whoever floats rides the waves, but a deep trough can leave
them hanging just above the bed, so they swim for as long as their feet are wet.
"""

from __future__ import annotations

import math
from typing import NamedTuple


class Immersion(NamedTuple):
    """`WaterSample.immersion` makes one. The default is out of the water."""

    depth: float = -math.inf
    """The water over the feet, waves included."""
    calm_depth: float = -math.inf
    """The water over the ground beneath, without waves."""
    is_standing: bool = False

    def reaches(self, threshold: float) -> bool:
        return self.depth >= threshold and self.calm_depth >= threshold

    def holds(self, threshold: float) -> bool:
        return self.depth >= threshold or (
            self.is_standing and self.calm_depth >= threshold
        )

    def holds_afloat(self, threshold: float) -> bool:
        return self.holds(threshold) or (
            self.depth > 0 and self.calm_depth >= threshold
        )


class Immersible:
    """A mixin for a movement component, which tells the swimmer what it last found.

    A remote player's position belongs to the time of their last input. Measured against
    the server's later waves, a floating swimmer would seem to go under each one.
    """

    __slots__ = ()

    def last_immersion(self) -> Immersion | None:
        """Return the latest step's immersion, or None to have it measured afresh."""
        raise NotImplementedError
