"""What an annotation tells a user, with our private wrappers and aliases taken off."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import griffe


def text(hint: Any) -> str:
    """Return a type as the reference shows it, or "" if there is none."""
    return re.sub(r"\brt\.", "", "".join(map(str, _parts(hint))))


def classes(hint: Any) -> list[griffe.Class]:
    """Return the classes of ours that a type names, wherever they are defined."""
    return [each for each in map(_target, _parts(hint)) if each and each.is_class]


def inferred(attribute: griffe.Attribute) -> Any:
    """Return the type of `self.x = x`, `self.x = 0` or `self.x = Class()`."""
    value = attribute.value
    if isinstance(value, griffe.ExprCall):
        return value.function if value.canonical_name[0].isupper() else None
    owner = attribute.parent
    if isinstance(owner, griffe.Class) and str(value) in owner.parameters:
        return owner.parameters[str(value)].annotation
    return {"0": "int", "0.0": "float", "True": "bool", "False": "bool"}.get(str(value))


def _parts(hint: Any) -> Iterator[Any]:
    match hint:
        case griffe.ExprSubscript(canonical_name="Final"):
            yield from _parts(hint.slice)
        case griffe.ExprName():
            target = _target(hint)
            # An attribute is a type alias, unless a call made it a type variable.
            is_alias = target and target.is_attribute
            if is_alias and not isinstance(target.value, griffe.ExprCall):
                yield from _parts(target.value)
            else:
                yield hint
        case griffe.Expr():
            for part in hint.iterate(flat=True):
                yield from _parts(part)
        case str():
            yield hint


def _target(name: Any) -> Any:
    """Return what a name stands for, or None if that is not ours."""
    scope = name
    while isinstance(scope, griffe.ExprName):
        scope = scope.parent
    with suppress(AttributeError, KeyError, griffe.AliasResolutionError):
        found = scope.modules_collection[name.canonical_path]
        return found.final_target if found.is_alias else found
    return None
