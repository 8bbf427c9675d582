"""Does the work of `autogen breaking`."""

from collections.abc import Sequence
from pathlib import Path

from autogen.cli.checking import show_as
from autogen.cli.terminal import count_findings, note_if_empty, say
from autogen.compiler.breaking.findings import breaking_changes
from autogen.compiler.breaking.old_project import read_old_project
from autogen.compiler.checking.analysis import analyse
from autogen.compiler.diagnostics import CannotRunError, Diagnostic
from autogen.compiler.project.config import load_config, project_of_files
from autogen.compiler.project.sources import read_sources


def report_breaks(paths: Sequence[Path], ref: str, style: str) -> list[Diagnostic]:
    """Print and return the breaking changes, or the errors that prevent a comparison."""
    config = load_config(paths)
    if config.target != "python":
        raise CannotRunError(
            f'this compares Python games only, and the target is "{config.target}"'
        )
    if project := project_of_files(paths, config):
        config, paths = project, ()
    sources = read_sources(config.sources)
    note_if_empty(list(sources), config)
    new = analyse(sources, root=config.folder, rules=config.rules)
    if new.project is None:
        found = [each for each in new.diagnostics if each.severity == "error"]
        summary = f"Compared nothing: today's definitions have {count_findings(found)}."
    elif old := read_old_project(ref, config.folder, paths, new.documents):
        found = breaking_changes(old, new, ref, config.rules)
        summary = f"Compared with {ref}: {count_findings(found)}."
    else:
        found = []
        summary = f"Compared nothing: {ref} has no definitions of this project."
    show_as(style, found)
    say(summary)
    return found
