"""Relations between a prefab's components: who is there, and who activates first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .component import Component, LocalComponent
from .errors import PrefabError
from .members import Constraint, Relation

AnyComponent = type[Component] | type[LocalComponent]


def name_of(cls: AnyComponent) -> str:
    return cls.definition.name if issubclass(cls, Component) else cls.__name__


def relations_of(cls: AnyComponent) -> tuple[Relation, ...]:
    return cls.definition.relations if issubclass(cls, Component) else ()


def find_related(relation: Relation, classes: Sequence[AnyComponent]) -> int | None:
    """Return the position of the class that a relation names."""
    for position, cls in enumerate(classes):
        if issubclass(cls, Component):
            definition = cls.definition
            in_namespace = relation.namespace in ("", definition.namespace)
            if in_namespace and definition.name == relation.name:
                return position
        elif any(base.__name__ == relation.name for base in cls.__mro__):
            return position
    return None


def activation_order(classes: Sequence[AnyComponent]) -> list[int]:
    """Check the relations, and return the positions of `classes` in activation order.

    It is the listed order, except that each component follows those it depends on.
    """
    _check(classes)
    follows: list[list[int]] = [[] for _ in classes]
    # Required edges go in first, so that a cycle can only cost a Weak one.
    for constraint in (Constraint.REQUIRED, Constraint.WEAK):
        for position, cls in enumerate(classes):
            for relation in relations_of(cls):
                other = find_related(relation, classes)
                if relation.constraint is not constraint or other is None:
                    continue
                if position not in _after_its_dependencies(other, follows, set()):
                    follows[position].append(other)
                elif constraint is Constraint.REQUIRED:
                    raise PrefabError(
                        f"{name_of(cls)} and {relation.name} require each other"
                    )
    seen: set[int] = set()
    return [
        position
        for start in range(len(classes))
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


def _check(classes: Sequence[AnyComponent]) -> None:
    kinds = [cls.definition if issubclass(cls, Component) else cls for cls in classes]
    for cls, kind in zip(classes, kinds, strict=True):
        name = name_of(cls)
        if kinds.count(kind) > 1:
            raise PrefabError(f"{name} is listed twice")
        for relation in relations_of(cls):
            other = find_related(relation, classes)
            if other is None:
                if relation.constraint is Constraint.REQUIRED:
                    raise PrefabError(
                        f"{name} requires {relation.name}: add it to the prefab"
                    )
            elif relation.constraint is Constraint.INCOMPATIBLE:
                raise PrefabError(
                    f"{name} is incompatible with {relation.name}: remove one"
                )
            elif relation.has_controller and not issubclass(classes[other], Component):
                raise PrefabError(
                    f"{name} needs a controller on {relation.name}, "
                    "and a LocalComponent has none"
                )
