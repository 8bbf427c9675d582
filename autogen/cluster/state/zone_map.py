"""Which zone an entity is standing in."""

from autogen.runtime.internal import Interest, ServerEntity

from ..zones import Zone


class ZoneMap:
    """Finds the zone at an entity's position."""

    def __init__(
        self, zones: dict[str, Zone], hysteresis: float, interest: Interest
    ) -> None:
        self.by_name = zones
        self.hysteresis = hysteresis
        """How far beyond a border an entity goes before it counts as having crossed."""
        self._interest = interest

    def zone_at(self, entity: ServerEntity) -> str | None:
        """Return the zone that an entity's root is in, if it has a position in one."""
        position = self._interest.ground_position(entity)
        if position is None:
            return None
        found = (n for n, zone in self.by_name.items() if zone.contains(*position))
        return next(found, None)

    def has_left(self, entity: ServerEntity, name: str | None) -> bool:
        """Return whether an entity has a position, and that is clearly outside a zone."""
        position = self._interest.ground_position(entity)
        zone = self.by_name.get(name or "")
        if position is None:
            return False
        return not (zone and zone.contains(*position, self.hysteresis))
