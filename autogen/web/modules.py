"""Finds the modules that a game's client needs, by following its imports.

No code is run, since a page's module imports what only a browser has. From a package
that loads its names lazily, as autogen's and generated ones do, only the names that are
asked for are followed. That keeps out the QUIC transport, and numpy.
"""

import sys
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, FileFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from autogen._resources import PACKAGE, stock_folder
from autogen.compiler.diagnostics import CannotRunError

from .imports import Import, Imports, read_imports
from .wheels import how_to_get

_IN_PYODIDE = {"js", "pyodide", "pyodide_js"}
_OURS = {"autogen": PACKAGE, "autogen_stock": stock_folder()}
_NATIVE_ONLY = (
    "autogen.cli.",
    "autogen.compiler.",
    "autogen.transport.listening.",
    "autogen.transport.quic.listener.",
    "cryptography.",
    "qh3.",
    "redis.",
)


class Module(NamedTuple):
    """Says where a module is."""

    name: str
    file: Path | None
    """None for a folder that has no `__init__.py`."""
    folders: Sequence[Path]
    """Where its submodules are. A plain module has none."""

    @property
    def path(self) -> str:
        """Its file, from a folder on `sys.path`."""
        return self.name.replace(".", "/") + ("/__init__.py" if self.folders else ".py")

    @property
    def is_autogen(self) -> bool:
        """Whether it comes with autogen."""
        return self.name.partition(".")[0] in _OURS


class _Need(NamedTuple):
    wanted: Import
    by: Module | None
    """The module that has the line. Nothing imports the first one."""
    origin: str
    """The last line on the way here that is not autogen's own, for messages."""
    is_from_game: bool


class ModuleFinder:
    """Collects modules from the `roots`, from autogen and from what is installed.

    `provided` has the top-level names that the page gets from wheels.
    """

    def __init__(self, roots: Sequence[Path], provided: Collection[str]) -> None:
        self.modules: dict[str, Module] = {}
        self.sources: dict[str, bytes] = {}
        self.warnings: dict[str, str] = {}
        """One for each top-level name that may be imported, and is left out."""
        self._roots, self._provided = roots, provided
        self._imports: dict[str, Imports] = {}
        self._tops: dict[str, Module | str | None] = {}
        self._waiting: deque[_Need] = deque()
        self._seen: set[object] = set()

    def add(self, name: str) -> None:
        """Collect a module and all that it needs, or raise CannotRunError."""
        self._waiting.append(_Need(Import(name, (), 0, True), None, "", True))
        while self._waiting:
            need = self._waiting.popleft()
            key = need.wanted._replace(line=0), need.is_from_game
            if key not in self._seen:
                self._seen.add(key)
                self._meet(need)

    def _meet(self, need: _Need) -> None:
        name, names, _, is_certain = need.wanted
        found = self._locate(name)
        if isinstance(found, str):
            self._refuse(need, found)
        if not isinstance(found, Module):
            return
        imports = self._load(found)

        def follow(module: str, certain: bool = is_certain) -> None:
            wanted = Import(module, None if module != parent else (), 0, certain)
            self._waiting.append(need._replace(wanted=wanted))

        if parent := name.rpartition(".")[0]:
            follow(parent)
        if names is None:
            for home in imports.lazy.values():
                follow(home, certain=False)
        for member in names or ():
            if member in imports.lazy:
                follow(imports.lazy[member])
            elif _find_in(found.folders, f"{name}.{member}"):
                follow(f"{name}.{member}")
        # Stock components name each other's generated classes only to look for them.
        builds = need.is_from_game or not found.is_autogen
        overrides = imports.overrides if builds else []
        for each in (*imports.statements, *overrides):
            wanted = each._replace(is_certain=is_certain and each.is_certain)
            is_game = not found.is_autogen
            origin = f"{found.file}:{each.line}" if is_game else need.origin
            self._waiting.append(_Need(wanted, found, origin, is_game))

    def _load(self, module: Module) -> Imports:
        if module.name not in self._imports:
            imports = Imports()
            if module.file:
                source = self.sources[module.path] = module.file.read_bytes()
                package = module.name.rpartition(".")[0]
                package = module.name if module.folders else package
                imports = read_imports(module.file, source, package)
            self.modules[module.name], self._imports[module.name] = module, imports
        return self._imports[module.name]

    def _refuse(self, need: _Need, problem: str) -> None:
        """Raise if the import is sure to run. Otherwise warn, if the game can act on it."""
        name, by = need.wanted.module, need.by
        if by is None:
            raise CannotRunError(f"the module {name} {problem}")
        through = f"through {by.name}, " * by.is_autogen
        message = f"{need.origin}: {through}this needs {name}, which {problem}"
        if need.wanted.is_certain:
            raise CannotRunError(message)
        is_own = any(Path(need.origin).is_relative_to(root) for root in self._roots)
        if is_own and "site-packages" not in need.origin and not _is_native(name):
            self.warnings.setdefault(name.partition(".")[0], message)

    def _locate(self, name: str) -> Module | str | None:
        """Return a module to pack, or why it cannot be, or None if the page has it."""
        if _is_native(name):
            return (
                "does not run in a browser: keep what only a server or a native client "
                "needs in modules that the page does not import"
            )
        parent, _, _ = name.rpartition(".")
        if not parent:
            if name not in self._tops:
                self._tops[name] = self._locate_top(name)
            return self._tops[name]
        package = self._locate(parent)
        if not isinstance(package, Module):
            return package
        return _find_in(package.folders, name) or "is not found"

    def _locate_top(self, name: str) -> Module | str | None:
        if name in _OURS:
            return Module(name, _OURS[name] / "__init__.py", [_OURS[name]])
        if name in _IN_PYODIDE or name in self._provided:
            return None
        own = _find_in(self._roots, name)
        if own and own.file:
            return own
        if name in sys.stdlib_module_names:
            return None
        installed = _find_installed(name)
        if own and not (installed and installed.file):
            return own
        if installed is None:
            return "is not found here, nor installed, nor in a --wheel"
        if _is_compiled(installed):
            return f"has compiled code: {how_to_get(name)}"
        return installed


def _is_native(name: str) -> bool:
    return f"{name}.".startswith(_NATIVE_ONLY)


def _find_in(folders: Iterable[Path], name: str) -> Module | None:
    """Find a module as Python would: a file in any folder beats a bare folder."""
    bare: list[Path] = []
    for folder in folders:
        spec = FileFinder(str(folder), (SourceFileLoader, [".py"])).find_spec(name)
        inside = [
            Path(each) for each in (spec and spec.submodule_search_locations) or ()
        ]
        if spec and spec.origin:
            return Module(name, Path(spec.origin), inside)
        bare += inside
    return Module(name, None, bare) if bare else None


def _find_installed(name: str) -> Module | None:
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    folders = [Path(each) for each in spec.submodule_search_locations or ()]
    return Module(name, Path(spec.origin) if spec.origin else None, folders)


def _is_compiled(module: Module) -> bool:
    files = (file for folder in module.folders for file in folder.rglob("*"))
    is_source = module.file is None or module.file.suffix == ".py"
    return not is_source or any(f.name.endswith((*EXTENSION_SUFFIXES,)) for f in files)
