"""Gathers the files that a game names as its assets, and keeps secrets out of a site."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from autogen.compiler.diagnostics import CannotRunError

from .folder import MANIFEST

_SECRET_SUFFIXES = (".env", ".jks", ".key", ".p12", ".pem", ".pfx")
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY-----(?:\s|\\[rn])+[\w+/-]{9}")


def read_assets(paths: Iterable[Path], project: Path) -> dict[str, bytes]:
    """Return these files, and those in these folders, by their paths from `project`."""
    found = {}
    for given in paths:
        path = Path(os.path.normpath(project / given))
        if not path.exists():
            raise CannotRunError(f"the asset {given} does not exist")
        if path == project:
            raise CannotRunError(
                "the whole project cannot be an asset, since that would publish the "
                "server's files: name the folders that the client needs"
            )
        for file in _files_in(path, project):
            content = found[file.relative_to(project).as_posix()] = file.read_bytes()
            refuse_secret(file, content)
    return found


def refuse_secret(file: Path, content: bytes) -> None:
    """Raise CannotRunError if a file looks like something that must not be published."""
    names = file.name.lower(), file.resolve().name.lower()
    is_named_so = any(name.endswith(_SECRET_SUFFIXES) for name in names)
    if is_named_so or _PRIVATE_KEY.search(content):
        raise CannotRunError(
            f"{file} looks like a secret, and anyone can download what a page has: "
            "keep it away from the client's files"
        )


def _files_in(
    path: Path, project: Path, above: tuple[Path, ...] = ()
) -> Iterator[Path]:
    real, top = path.resolve(), project.resolve()
    if not (path.is_relative_to(project) and real.is_relative_to(top)):
        raise CannotRunError(f"the asset {path} is outside {project}, or links there")
    if any(map(_is_hidden, real.relative_to(top).parts)):
        raise CannotRunError(f"the asset {path} is hidden, or links to what is hidden")
    if real == top or real in above:
        raise CannotRunError(f"the asset {path} links to a folder that it is in")
    if not path.is_dir():
        if not path.is_file():
            raise CannotRunError(f"the asset {path} is not a file, or is a broken link")
        yield path
    elif not (path / MANIFEST).exists():  # Or else a site would hold its older self.
        for child in sorted(path.iterdir()):
            if not _is_hidden(child.name):
                yield from _files_in(child, project, (*above, real))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"
