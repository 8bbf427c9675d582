"""The behaviour of Winch."""

from scaffolds.expected.game import WinchControllerBase


class WinchController(WinchControllerBase):
    """Exists on the authority and on the owning player's machine, and writes."""

    def on_activate(self, migrating: bool) -> None:
        """Set up. The entity has its initial values."""


# Some hooks of Winch are on the component.
# Add OverrideComponent="true" to its definition to derive that class here.
