"""Explaining why a generated property cannot be assigned."""

from collections.abc import Callable
from typing import Any, NoReturn


def explain_read_only(
    cls: type, name: str, refuse: Callable[[Any, Any], NoReturn]
) -> None:
    """Make `refuse` the setter of a class's property of this name, if that has none.

    Generated code leaves the setter out, so that type checkers refuse an assignment too.
    """
    found = vars(cls).get(name)
    if isinstance(found, property) and found.fset is None:
        setattr(cls, name, found.setter(refuse))
