"""Ways to carry a game's datagrams."""

from .conditions import Conditions
from .simulated import Link

__all__ = ["Conditions", "Link"]
