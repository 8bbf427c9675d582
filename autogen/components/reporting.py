"""How mounting makes deformation send its reports, while neither imports the other."""

from autogen.runtime import Entity


class HoldsReports:
    """A mixin for a component whose owner's reports wait for the end of the tick."""

    __slots__ = ()

    def _send_reports(self) -> None:
        raise NotImplementedError


def send_reports(entity: Entity) -> None:
    """Send all that waits, before a request that may cost the player the entity."""
    if holder := entity.find(HoldsReports):
        holder._send_reports()  # noqa: SLF001
