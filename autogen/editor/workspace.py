"""The projects of the open files, each checked with its unsaved text."""

from __future__ import annotations

import os
from pathlib import Path

from autogen.compiler.analysis import Analysis, analyse
from autogen.compiler.cache import Cache
from autogen.compiler.config import Config, config_of_file, find_config
from autogen.compiler.diagnostics import CannotRunError, Target
from autogen.compiler.sources import find_sources, read_source


class Workspace:
    def __init__(self, target: Target | None = None) -> None:
        self.folders: list[Path] = []
        """Those that the editor has open, whose settings may name sources elsewhere."""
        self.unsaved: dict[Path, bytes] = {}
        """The text of each open file."""
        self.analyses: dict[Path, Analysis] = {}
        """The analysis that speaks for each file, open or not."""
        self.failures: dict[Path, str] = {}
        """Why an open file could not be checked."""
        self._target = target
        self._projects: dict[str, _Project] = {}

    def refresh(self) -> None:
        """Catch up with the open files, and with whatever has changed on disk."""
        self.analyses, self.failures = {}, {}
        last, self._projects = self._projects, {}
        configs = {}
        for path in self.unsaved:
            try:
                configs[path] = self._config(path)
            except (CannotRunError, OSError) as error:
                self.failures[path] = str(error)
        # A stray file comes last, since a project may turn out to include it.
        for path in sorted(configs, key=lambda p: not configs[p].covers(p.parent)):
            if path in self.analyses:
                continue
            key = repr(configs[path])
            project = self._projects[key] = last.get(key) or _Project(self)
            members = [p for p in configs if configs[p] == configs[path]]
            try:
                analysis = project.analyse(configs[path], members)
            except (CannotRunError, OSError) as error:
                self.failures[path] = str(error)
            else:
                covered = dict.fromkeys(analysis.documents, analysis)
                self.analyses = covered | self.analyses

    def read(self, path: Path) -> bytes:
        return self.unsaved[path] if path in self.unsaved else read_source(path)

    def _config(self, path: Path) -> Config:
        own = config_of_file(path, self._target)
        if not own.covers(path.parent):
            for folder in self.folders:
                if (config := find_config(folder, self._target)).covers(path):
                    return config
        return own


class _Project:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._cache = Cache(workspace.read)
        # A Path remembers its hash and its text, which an analysis asks for often.
        self._paths: dict[str, Path] = {}

    def analyse(self, config: Config, open_files: list[Path]) -> Analysis:
        names = {*find_sources(config.sources), *map(os.fspath, open_files)}
        self._paths = {name: self._paths.get(name) or Path(name) for name in names}
        sources = {path: self._workspace.read(path) for path in self._paths.values()}
        return analyse(
            sources, config.target, config.folder, config.rules, cache=self._cache
        )
