"""Does the work of `autogen generate --watch`.

An event from the file system only makes us read the inputs again. We generate if their
content differs. So our own writes, editors' swap files and events missed during a run
make no difference.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from pathlib import Path

import watchfiles

from autogen.cli.generating import searched_folders, write_output
from autogen.cli.terminal import say
from autogen.compiler import CannotRunError
from autogen.compiler.project.config import PYPROJECT, Config
from autogen.compiler.project.sources import (
    absolute,
    read_source,
    read_sources,
    read_templates,
)


def watch(load: Callable[[], Config]) -> None:
    """Generate now and after each change, until interrupted."""
    project = _Project(load)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            # A folder may be deleted between being listed and being watched.
            with contextlib.suppress(FileNotFoundError):
                _watch_until_folders_change(project)


def _watch_until_folders_change(project: _Project) -> None:
    folders = project.folders()
    batches = watchfiles.watch(
        *folders,
        watch_filter=None,
        recursive=False,
        rust_timeout=200,
        yield_on_timeout=True,
    )
    # The first batch, even an empty one, means that the watch has started. Generating
    # only after it ensures that no change is missed.
    for number, changes in enumerate(batches):
        if changes or number == 0:
            project.generate_if_changed()
            # A folder that was deleted and made again has lost its watch.
            gone = {Path(p) for kind, p in changes if kind is watchfiles.Change.deleted}
            if project.folders() != folders or gone & folders:
                return


class _Project:
    def __init__(self, load: Callable[[], Config]) -> None:
        self._load = load
        self._config = load()
        self._included: list[Path] = []
        self._seen: object = None

    def folders(self) -> set[Path]:
        """Return the existing folders in which a change could matter."""
        config = self._config
        named = filter(None, (*config.sources, config.templates, *self._included))
        # Watching the nearest existing parent shows when a path is created or deleted.
        parents = (next(filter(Path.is_dir, absolute(p).parents), None) for p in named)
        folders = {config.folder, *filter(None, parents)}
        with contextlib.suppress(CannotRunError):
            folders.update(searched_folders(config))
        return set(filter(Path.is_dir, folders)) or {Path.cwd()}

    def generate_if_changed(self) -> None:
        """Generate if any input differs from the last time."""
        state = self._state()
        if state == self._seen:
            return
        self._seen = state
        try:
            self._config = self._load()
            self._included = write_output(self._config).included
        except (CannotRunError, OSError) as error:
            say(f"error: {error}")
        say("Watching for changes. Press Ctrl+C to stop.")

    def _state(self) -> object:
        try:
            config = self._config = self._load()
            others = filter(Path.is_file, [config.folder / PYPROJECT, *self._included])
            return (
                read_sources(config.sources),
                read_templates(config.templates),
                {path: read_source(path) for path in others},
            )
        except (CannotRunError, OSError) as error:
            return str(error)
