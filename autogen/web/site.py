"""Gathers the files of a game's site."""

import hashlib
import html
import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from autogen.compiler.diagnostics import CannotRunError
from autogen.runtime.staleness import changed_sources

from .assets import read_assets, refuse_secret
from .folder import MANIFEST
from .modules import ModuleFinder
from .wheels import read_wheel

_PAGE = Path(__file__).parent / "page"
_PAGE_FILES = "page.css", "page.js", "loading.js", "frames.js", "ticker.js"
_PLAYER = "autogen.web.page.player"


class Game(NamedTuple):
    """Says what to pack."""

    module: str
    project: Path
    """The folder from which assets are named."""
    roots: Sequence[Path]
    """The folders that hold the game's top-level modules."""
    join_string: str
    title: str
    assets: Sequence[Path]
    wheels: Sequence[Path]


class Site(NamedTuple):
    """Holds a site's files by their paths, and what the developer should know of them."""

    files: dict[str, bytes]
    modules: list[str]
    """Those that are not autogen's own."""
    warnings: list[str]


def build_site(game: Game, pyodide: Mapping[str, bytes]) -> Site:
    """Return a game's site, or raise CannotRunError. The same input gives the same bytes."""
    wheels = [read_wheel(path) for path in game.wheels]
    finder = ModuleFinder(game.roots, {n for wheel in wheels for n in wheel.provides})
    finder.add(game.module)
    _check_modules(finder, game.module)
    finder.add(_PLAYER)
    assets = read_assets(game.assets, game.project)
    code = _zipped(finder.sources)

    # These are named by their content, so that no cache can mix two builds.
    code_file = f"code-{_digest(code)}.zip"
    pyodide_folder = f"pyodide-{_digest(pyodide['pyodide.mjs'])}/"
    index = (_PAGE / "index.html").read_text("utf-8")
    files = {
        "index.html": index.replace("$TITLE", html.escape(game.title)).encode(),
        **{name: (_PAGE / name).read_bytes() for name in _PAGE_FILES},
        code_file: code,
        **{f"assets/{name}": content for name, content in assets.items()},
        **{f"wheels/{wheel.name}": wheel.content for wheel in wheels},
        **{pyodide_folder + name: content for name, content in pyodide.items()},
    }
    manifest = {
        "module": game.module,
        "join": game.join_string,
        "code": code_file,
        "pyodide": pyodide_folder,
        "files": {name: len(files[name]) for name in sorted(files)},
    }
    files[MANIFEST] = json.dumps(manifest, indent=1).encode()
    modules = [m.name for m in finder.modules.values() if m.file and not m.is_autogen]
    return Site(files, sorted(modules), list(finder.warnings.values()))


def _check_modules(finder: ModuleFinder, entry: str) -> None:
    if entry not in finder.modules or not finder.modules[entry].file:
        raise CannotRunError(f"{entry} is not a module of the game")
    for module in finder.modules.values():
        if module.file and not module.is_autogen:
            refuse_secret(module.file, finder.sources[module.path])
            if module.folders and changed_sources(module.file.parent):
                raise CannotRunError(
                    f"{module.name} is older than its definitions: run `autogen generate`"
                )


def _zipped(sources: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(sources):
            # A bare ZipInfo has a fixed date.
            archive.writestr(zipfile.ZipInfo(name), sources[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
