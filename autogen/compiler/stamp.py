"""Knowing that nothing has changed, without loading the compiler.

After a good run, a stamp records one digest of the compiler, the sources and the
output. It is only a cache, so it lives in `__pycache__`, which version control and
packaging tools already leave out.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from autogen import __version__
from autogen._resources import PACKAGE, resource_folder
from autogen.compiler.diagnostics import Diagnostic, Fix, Span
from autogen.compiler.output import MANIFEST

_FORMAT = 1
_STAMP = Path("__pycache__", "autogen-stamp.json")


def recall(folder: Path, sources: Mapping[Path, bytes]) -> list[Diagnostic] | None:
    """Return the last run's warnings if its output still stands, and otherwise None."""
    try:
        stamp = json.loads((folder / _STAMP).read_bytes())
        if stamp["format"] != _FORMAT or stamp["sources"] != _digest(folder, sources):
            return None
        if stamp["compiler"] != _compiler_digest():
            return None
        if stamp["files"] != _digest(folder, _contents(folder, stamp["names"])):
            return None
        return [_warning(folder, *fields) for fields in stamp["warnings"]]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def record(
    folder: Path,
    sources: Mapping[Path, bytes],
    included: Mapping[Path, bytes],
    outputs: Iterable[str],
    warnings: Iterable[Diagnostic],
) -> None:
    with contextlib.suppress(OSError, ValueError):
        contents = {**_contents(folder, [*outputs, MANIFEST]), **included}
        stamp = {
            "format": _FORMAT,
            "compiler": _compiler_digest(),
            "sources": _digest(folder, sources),
            "names": [_relative(path, folder) for path in contents],
            "files": _digest(folder, contents),
            "warnings": [(_relative(w.path, folder), *w[1:]) for w in warnings],
        }
        (folder / _STAMP).parent.mkdir(exist_ok=True)
        (folder / _STAMP).write_bytes(json.dumps(stamp).encode())


def _warning(folder: Path, path: str, span: list[int], *fields: object) -> Diagnostic:
    *texts, fix = fields
    if isinstance(fix, list):
        fix = Fix(Span(*fix[0]), fix[1])
    located = Path(os.path.normpath(folder / path)), Span(*span)
    return Diagnostic._make((*located, *texts, fix))


def _contents(folder: Path, names: Iterable[str]) -> dict[Path, bytes]:
    paths = (Path(os.path.normpath(os.path.join(folder, name))) for name in names)
    return {path: _read(path) for path in paths}


def _read(path: str | Path) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")


def _digest(folder: Path, contents: Mapping[Path, bytes]) -> str:
    digest = hashlib.sha256()
    places: dict[str, bytes] = {}
    for path, content in contents.items():
        parent, name = os.path.split(path)
        if parent not in places:
            places[parent] = os.fsencode(_relative(path.parent, folder))
        digest.update(
            b"%b/%b\0%d\0" % (places[parent], os.fsencode(name), len(content))
        )
        digest.update(content)
    return digest.hexdigest()


def _compiler_digest() -> str:
    """Cover all that shapes the output, since a checkout changes within one version."""
    digest = hashlib.sha256(__version__.encode())
    data = (
        resource_folder("templates"),
        resource_folder("schemas"),
        resource_folder("definitions"),
    )
    for top in (PACKAGE / "compiler", PACKAGE / "runtime" / "wire", *data):
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            for name in sorted(names):
                digest.update(_read(os.path.join(folder, name)))
    return digest.hexdigest()
