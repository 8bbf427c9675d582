"""Writes a site to a folder, and harms no file that an earlier run did not write."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from autogen._atomic import replace_file
from autogen.compiler.diagnostics import CannotRunError

MANIFEST = "autogen-web.json"
"""The page's settings. Its "files" gives the size of each other file of the site."""


def write_site(files: Mapping[str, bytes], folder: Path) -> None:
    """Make a folder hold these files, and remove those of the last run that are gone."""
    old = _written_before(folder)
    for name in files.keys() - old:
        if (folder / name).exists():
            raise CannotRunError(f"{folder / name} is in the way: move it")
    # The manifest is first, so that a run that is cut short can be repeated.
    for name in sorted(files, key=lambda name: name != MANIFEST):
        path = folder / name
        if not (path.is_file() and path.read_bytes() == files[name]):
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, files[name])
    for name in old - files.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # It stops at the first folder that is not empty.
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _written_before(folder: Path) -> set[str]:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return set()
    try:
        names = {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["files"]}
        if all((folder / n).resolve().is_relative_to(folder.resolve()) for n in names):
            return names
    except (OSError, ValueError, LookupError, TypeError):
        pass
    raise CannotRunError(
        f"{folder} is not a folder that `autogen web` made: choose a new or empty one"
    )
