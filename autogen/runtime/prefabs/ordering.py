"""Relations between a prefab's components: who is there, and who activates first."""

from collections.abc import Iterator, Sequence

from ..errors import PrefabError
from ..schema.members import Constraint, Relation
from .entry import Entry


def find_related(relation: Relation, entries: Sequence[Entry]) -> int | None:
    """Return the position of the component that a relation names."""
    for position, entry in enumerate(entries):
        if definition := entry.definition:
            in_namespace = relation.namespace in ("", definition.namespace)
            if in_namespace and definition.name == relation.name:
                return position
        elif any(base.__name__ == relation.name for base in entry.cls.__mro__):
            return position
    return None


def activation_order(entries: Sequence[Entry]) -> list[int]:
    """Check the relations, and return the positions of `entries` in activation order.

    It is the listed order, except that each component follows those it depends on.
    """
    _check(entries)
    follows: list[list[int]] = [[] for _ in entries]
    # Required edges go in first, so that a cycle can only cost a Weak one.
    for constraint in (Constraint.REQUIRED, Constraint.WEAK):
        for position, entry in enumerate(entries):
            for relation in entry.relations:
                other = find_related(relation, entries)
                if relation.constraint is not constraint or other is None:
                    continue
                if position not in _after_its_dependencies(other, follows, set()):
                    follows[position].append(other)
                elif constraint is Constraint.REQUIRED:
                    raise PrefabError(
                        f"{entry.name} and {relation.name} require each other"
                    )
    seen: set[int] = set()
    return [
        position
        for start in range(len(entries))
        for position in _after_its_dependencies(start, follows, seen)
    ]


def _after_its_dependencies(
    start: int, follows: list[list[int]], seen: set[int]
) -> Iterator[int]:
    if start not in seen:
        seen.add(start)
        for other in follows[start]:
            yield from _after_its_dependencies(other, follows, seen)
        yield start


def _check(entries: Sequence[Entry]) -> None:
    kinds = [entry.definition or entry.cls for entry in entries]
    for entry, kind in zip(entries, kinds, strict=True):
        name = entry.name
        if kinds.count(kind) > 1:
            raise PrefabError(f"{name} is listed twice")
        for relation in entry.relations:
            other = find_related(relation, entries)
            if other is None:
                if relation.constraint is Constraint.REQUIRED:
                    raise PrefabError(
                        f"{name} requires {relation.name}: add it to the prefab"
                    )
            elif relation.constraint is Constraint.INCOMPATIBLE:
                raise PrefabError(
                    f"{name} is incompatible with {relation.name}: remove one"
                )
            elif relation.has_controller and not entries[other].definition:
                raise PrefabError(
                    f"{name} needs a controller on {relation.name}, "
                    "and a LocalComponent has none"
                )
