"""Skips work when nothing has changed since the last good run.

The cache holds digests of the compiler, the settings, the sources and the output. Only
content counts, never a file's time. If all digests match, the rest of the compiler is
not even loaded. If only some match, the modules that they cover are not rendered again.

A missing or damaged cache only makes a run slower. It lives in the output folder's
`__pycache__`, which version control and packaging tools already leave out.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from autogen import __version__
from autogen._resources import PACKAGE, resource_folder
from autogen.compiler.diagnostics import Diagnostic, Fix, Span
from autogen.compiler.output.writer import MANIFEST
from autogen.compiler.project.sources import absolute

_FORMAT = 1
_VALID_SETTINGS = "__pycache__/autogen-settings.txt"
_UNUSABLE = (OSError, ValueError, LookupError, TypeError)


class BuildCache:
    """Compares this run's inputs with the last run's, for one output folder."""

    def __init__(
        self, folder: Path, sources: Mapping[Path, bytes], settings: Iterable[bytes]
    ) -> None:
        self._folder = folder
        self._path = folder / "__pycache__" / "autogen-stamp.json"
        self._compiler = _digest([compiler_digest(), *settings])
        self._places: dict[str, str] = {}
        names = (os.fsencode(self._relative(path)) for path in sources)
        self._sources = _digest([*names, *sources.values()])
        self._keys: dict[str, str] = {}
        self._last: dict[str, Any] = {}
        with contextlib.suppress(*_UNUSABLE):
            last = json.loads(_read(self._path))
            if (last["format"], last["compiler"]) == (_FORMAT, self._compiler):
                self._last = last

    def last_result(self) -> tuple[list[Diagnostic], list[Path]] | None:
        """Return the last run's warnings and included files, if nothing has changed."""
        with contextlib.suppress(*_UNUSABLE):
            if self._last["sources"] == self._sources and all(
                self._unchanged_content(name) is not None
                for name in self._last["files"]
            ):
                return (
                    [_warning(self._folder, *each) for each in self._last["warnings"]],
                    [absolute(self._folder / name) for name in self._last["included"]],
                )
        return None

    def reusable_module(self, name: str, inputs: Iterable[bytes]) -> str | None:
        """Return a module's text if it is unedited and was made from the same inputs.

        The inputs are also noted, for `record`.
        """
        self._keys[name] = _digest(inputs)
        with contextlib.suppress(*_UNUSABLE):
            if self._last["keys"][name] == self._keys[name]:
                content = self._unchanged_content(name)
                return content.decode() if content else None
        return None

    def record(
        self,
        outputs: Mapping[str, str],
        included: Mapping[Path, bytes],
        warnings: Iterable[Diagnostic],
    ) -> None:
        """Save this run's digests. Call it after the output is written."""
        with contextlib.suppress(OSError):
            files = {name: text.encode() for name, text in outputs.items()}
            # The package's `__init__` may be the user's own.
            files |= {n: _read(self._folder / n) for n in ("__init__.py", MANIFEST)}
            files |= {
                self._relative(path): content for path, content in included.items()
            }
            record = {
                "format": _FORMAT,
                "compiler": self._compiler,
                "sources": self._sources,
                "files": {name: _file_digest(data) for name, data in files.items()},
                "keys": self._keys,
                "included": list(map(self._relative, included)),
                "warnings": [
                    (self._relative(found.path), *found[1:]) for found in warnings
                ],
            }
            self._path.parent.mkdir(exist_ok=True)
            self._path.write_bytes(json.dumps(record).encode())

    def _relative(self, path: Path) -> str:
        """Return a path from the output folder, so that a project can be moved."""
        parent, name = os.path.split(path)
        if parent not in self._places:
            self._places[parent] = parent
            # On Windows there is no such path to another drive.
            with contextlib.suppress(ValueError):
                self._places[parent] = os.path.relpath(parent, self._folder)
        return f"{self._places[parent].replace(os.sep, '/')}/{name}"

    def _unchanged_content(self, name: str) -> bytes | None:
        content = _with_lf(_read(os.path.join(self._folder, name)))
        return content if _file_digest(content) == self._last["files"][name] else None


@cache
def compiler_digest() -> bytes:
    """Return a digest of every file of autogen that shapes the output.

    The version alone is not enough, because a checkout changes within one version.
    """
    parts = [__version__.encode()]
    for top in (
        PACKAGE / "compiler",
        PACKAGE / "runtime" / "wire",
        PACKAGE / "runtime" / "schema",
        resource_folder("templates"),
        resource_folder("schemas"),
        resource_folder("definitions"),
    ):
        for folder, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if name != "__pycache__")
            parts += [_read(os.path.join(folder, name)) for name in sorted(names)]
    return _digest(parts).encode()


def settings_known_valid(folder: Path, table: Mapping[str, object]) -> bool:
    """Return whether this compiler has generated into `folder` with these settings."""
    with contextlib.suppress(*_UNUSABLE):
        return _read(folder / _VALID_SETTINGS) == _settings_digest(table)
    return False


def record_valid_settings(folder: Path, table: Mapping[str, object]) -> None:
    """Remember that `table` is valid, so that the next run need not load pydantic."""
    if table and not settings_known_valid(folder, table):
        with contextlib.suppress(OSError):
            (folder / _VALID_SETTINGS).write_bytes(_settings_digest(table))


def _settings_digest(table: Mapping[str, object]) -> bytes:
    return _digest([compiler_digest(), repr(table).encode()]).encode()


def _warning(folder: Path, path: str, span: list[int], *fields: object) -> Diagnostic:
    *texts, fix = fields
    if isinstance(fix, list):
        fix = Fix(Span(*fix[0]), fix[1])
    return Diagnostic._make((absolute(folder / path), Span(*span), *texts, fix))


def _read(path: str | Path) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _file_digest(content: bytes) -> str:
    return sha256(_with_lf(content)).hexdigest()


def _with_lf(content: bytes) -> bytes:
    # Looking for one byte is many times faster than looking for two.
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content


def _digest(parts: Iterable[bytes]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(b"%d:" % len(part))
        digest.update(part)
    return digest.hexdigest()
