"""Whole runs of the compiler, for the command line and for build scripts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from autogen.compiler.diagnostics import (
    Diagnostic,
    Progress,
    Target,
    has_errors,
    no_progress,
)
from autogen.compiler.output import Change, apply_changes, plan_changes
from autogen.compiler.sources import (
    absolute,
    is_types_file,
    read_sources,
    read_templates,
)
from autogen.compiler.stamp import Stamp

if TYPE_CHECKING:
    from autogen.compiler.config import Config
    from autogen.compiler.model import Component
    from autogen.compiler.policy import Levels

StrPath = str | os.PathLike[str]


class Outcome(NamedTuple):
    """What a run read, found and changed."""

    sources: list[Path]
    """The definitions that were found."""
    included: list[Path]
    """The other types files that they include."""
    diagnostics: list[Diagnostic]
    changes: list[Change]
    """What was done to the output folder, or would have been."""

    @property
    def ok(self) -> bool:
        """Whether there are no errors. There may be warnings."""
        return not has_errors(self.diagnostics)


def check(
    paths: Iterable[StrPath],
    *,
    target: Target = "python",
    root: Path | None = None,
    rules: Levels | None = None,
    unsaved: Mapping[Path, bytes] | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Check the definitions at or below `paths`. Includes may start from `root`.

    `rules` maps a rule's ID to "ignore" or "error". `unsaved` adds to the files, or
    stands in for them. `progress` gets a stage's name, the files done and their total.
    """
    from autogen.compiler.analysis import analyse

    sources = read_sources(paths)
    sources |= {absolute(path): content for path, content in (unsaved or {}).items()}
    analysis = analyse(sources, target, root, rules, progress=progress)
    return Outcome(list(sources), list(analysis.included), analysis.diagnostics, [])


def generate(
    paths: Iterable[StrPath],
    output: StrPath,
    *,
    write: bool = True,
    root: Path | None = None,
    rules: Levels | None = None,
    templates: StrPath | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Generate the definitions at or below `paths` into the package `output`.

    Nothing is written if there are errors. Raises CannotRunError if a file is out of
    reach or in the way, or if one of the templates in the folder `templates` fails.
    """
    folder = absolute(output)
    templates = None if templates is None else absolute(templates)
    paths = list(paths)
    sources = read_sources(paths)
    settings = [repr(sorted((rules or {}).items())).encode()]
    for path, content in read_templates(templates).items():
        settings += os.fsencode(os.path.relpath(path, templates)), content
    stamp = Stamp(folder, sources, settings)
    if recalled := stamp.recall():
        warnings, included_paths = recalled
        return Outcome(list(sources), included_paths, warnings, [])

    from autogen.compiler.analysis import analyse
    from autogen.compiler.render import render_project
    from autogen.compiler.templates import Templates
    from autogen.runtime.staleness import record_sources

    analysis = analyse(sources, "python", root, rules, progress=progress)
    diagnostics, included = analysis.diagnostics, analysis.included
    if analysis.project is None:
        return Outcome(list(sources), list(included), diagnostics, [])
    types = [
        os.fsencode(path.name) + content
        for path, content in {**sources, **included}.items()
        if is_types_file(path.name)
    ]

    def reuse(name: str, component: Component) -> str | None:
        # A module depends on its own file, the types files and whom it relates to.
        context = repr((component.source.name, component.relations)).encode()
        return stamp.reuse(name, [sources[component.source], context, *types])

    files = render_project(analysis.project, Templates(templates), reuse, progress)
    changes = plan_changes(folder, files)
    if write:
        apply_changes(changes)
        stamp.record(files, included, diagnostics)
        record_sources(folder, map(absolute, paths), {**sources, **included}, files)
    return Outcome(list(sources), list(included), diagnostics, changes)


def generate_project(
    config: Config, *, write: bool = True, progress: Progress = no_progress
) -> Outcome:
    """Generate as a project's settings say."""
    return generate(
        config.sources,
        config.output,
        write=write,
        root=config.folder,
        rules=config.rules,
        templates=config.templates,
        progress=progress,
    )
