"""Whole runs of the compiler, for the command line and for build scripts."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from autogen.compiler.diagnostics import Diagnostic, Target, has_errors
from autogen.compiler.output import Change, apply_changes, plan_changes
from autogen.compiler.sources import absolute, is_types_file, read_sources
from autogen.compiler.stamp import Stamp

if TYPE_CHECKING:
    from autogen.compiler.model import Component

StrPath = str | os.PathLike[str]


class Outcome(NamedTuple):
    sources: list[Path]
    """The definitions that were found."""
    diagnostics: list[Diagnostic]
    changes: list[Change]
    """What was done to the output folder, or would have been."""

    @property
    def ok(self) -> bool:
        return not has_errors(self.diagnostics)


def check(
    paths: Iterable[StrPath], *, target: Target = "python", root: Path | None = None
) -> Outcome:
    """Check the definitions at or below `paths`. Includes may start from `root`."""
    from autogen.compiler.analysis import analyse

    sources = read_sources(paths)
    return Outcome(list(sources), analyse(sources, target, root).diagnostics, [])


def generate(
    paths: Iterable[StrPath],
    output: StrPath,
    *,
    write: bool = True,
    root: Path | None = None,
) -> Outcome:
    """Generate the definitions at or below `paths` into the package `output`.

    Nothing is written if there are errors. Raises CannotRunError if a file is out of
    reach or in the way.
    """
    folder = absolute(output)
    sources = read_sources(paths)
    stamp = Stamp(folder, sources)
    warnings = stamp.recall()
    if warnings is not None:
        return Outcome(list(sources), warnings, [])

    from autogen.compiler.analysis import analyse
    from autogen.compiler.render import render_project

    diagnostics, project, included = analyse(sources, "python", root)
    if project is None:
        return Outcome(list(sources), diagnostics, [])
    types = [
        os.fsencode(path.name) + content
        for path, content in {**sources, **included}.items()
        if is_types_file(path.name)
    ]

    def reuse(name: str, component: Component) -> str | None:
        # A module depends on its own file, the types files and whom it relates to.
        context = repr((component.source.name, component.relations)).encode()
        return stamp.reuse(name, [sources[component.source], context, *types])

    files = render_project(project, reuse)
    changes = plan_changes(folder, files)
    if write:
        apply_changes(changes)
        stamp.record(files, included, diagnostics)
    return Outcome(list(sources), diagnostics, changes)
