"""Packages that import a module only when one of its names is first used."""

import sys
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any

BUNDLING: bool = False
"""Always false. `if TYPE_CHECKING or BUNDLING:` shows imports that never run to tools.

PyInstaller and Nuitka find a game's modules by reading its import statements. Nuitka
knows that `TYPE_CHECKING` is false and skips that block, but it cannot know this.
"""


def lazy_exports(
    package: str, modules: Mapping[str, Iterable[str]]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's `__getattr__` and `__dir__`, given each module's names."""
    homes = {name: module for module, names in modules.items() for name in names}
    scope = vars(sys.modules[package])

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(
                f"module {package!r} has no attribute {name!r}",
                name=name,
                obj=sys.modules[package],
            )
        try:
            module = import_module(homes[name], package)
        except AttributeError as error:
            # Python would drop this one, and say that the package has no such name.
            raise ImportError(
                f"{package} cannot load {name} from {homes[name]}: {error}"
            ) from error
        value = scope[name] = getattr(module, name)
        return value

    return load, lambda: sorted({*scope, *homes})
