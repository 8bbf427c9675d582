"""What moves between servers together: a parent with its children, a player with theirs."""

from collections.abc import Mapping

from autogen.runtime.internal import AUTHORITY_BIT, Interest, Player, ServerEntity


class Groups:
    """Finds the entities that are tied to each other, among this server's own."""

    def __init__(self, interest: Interest, players: Mapping[int, Player]) -> None:
        self._interest = interest
        self._players = players

    def of(self, *start: ServerEntity) -> list[ServerEntity]:
        """Return these entities, and after them all that is tied to them."""
        group, seen, owners = list(start), set(start), set()
        for entity in group:
            others = self._interest.relatives(entity)
            owner = self._players.get(entity.owner or 0)
            if owner is not None and owner.id not in owners:
                owners.add(owner.id)
                others += owner.owned
            for other in others:
                if other not in seen and other.alive and other.roles & AUTHORITY_BIT:
                    seen.add(other)
                    group.append(other)
        return group

    def leader(self, group: list[ServerEntity]) -> ServerEntity:
        """Return the one whose position decides: the root of a player's oldest entity."""
        placed = [entity for entity in group if entity.layout.position is not None]
        first = min(placed or group, key=lambda each: (each.owner is None, each.id))
        root = self._interest.root_of(first)
        return root if root in group else first
