"""The behaviour of Crane."""

from typing import Any

from autogen.runtime import Vector3
from scaffolds.expected.game import CraneBase, CraneControllerBase, CraneInput, Load


class Crane(CraneBase):
    """Exists on every peer that has the entity, and only reads."""

    def on_activate(self, migrating: bool) -> None:
        """Set up. The entity has its initial values."""

    def handle_creak(self, sender: int | None) -> None:
        """Handle creak."""

    def on_replicated(self, changed: frozenset[str]) -> None:
        """Act on a received update. `changed` has the names of what it changed here.

        The whole entity is up to date, and its change events have yet to fire.
        """

    def on_rewind_begin(self) -> None:
        """Move a hit volume or a physics body to the past, which properties now read.

        `world.sync_rewind` calls it.
        """

    def on_rewind_end(self) -> None:
        """Move it back. The rewind has ended, and properties read the present."""


class CraneController(CraneControllerBase):
    """Exists on the authority and on the owning player's machine, and writes."""

    def on_activate(self, migrating: bool) -> None:
        """Set up. The entity has its initial values."""

    def create_input(self, dt: float) -> CraneInput:
        """Return this tick's input. It is called on the owner."""
        return CraneInput()

    def process_input(self, input: CraneInput, dt: float) -> None:
        """Apply one input, on the owner and on the authority alike."""

    def handle_lift(self, sender: int | None, load: Load, where: Vector3) -> None:
        """Pick a load up."""

    def on_pre_replicate(self) -> None:
        """Write values from outside, such as a physics body, before they are sent.

        It is called on the authority in each tick, after `after_tick`.
        """

    def on_save_prediction(self) -> Any:
        """Return a copy of the predicted state that is not in properties.

        It is called on the owner after each predicted input or RPC.
        """

    def on_restore_prediction(self, state: Any) -> None:
        """Go back to a saved state before a replay. Properties have been restored."""

    def on_missing_input(self, dt: float) -> None:
        """Step the entity on the authority, while its owner's inputs have stopped."""

    def on_unowned_step(self, dt: float) -> None:
        """Step the entity while nobody owns it. Clients that are near may predict this."""
