"""Does the work of `autogen generate`. Importing this does not load click."""

from pathlib import Path

from autogen.cli import printers, terminal
from autogen.cli.printers import count_of, display_path
from autogen.cli.terminal import EXIT_CANNOT_RUN, EXIT_FINDINGS, say
from autogen.compiler import CannotRunError, Outcome
from autogen.compiler.output.writer import MANIFEST
from autogen.compiler.pipeline import generate_project, load_project
from autogen.compiler.project.config import Config
from autogen.compiler.project.sources import walk


def generate_by_default() -> int:
    """Run `autogen generate` with no arguments, and return its exit status."""
    try:
        return 0 if write_output(load_project()).ok else EXIT_FINDINGS
    except (CannotRunError, OSError) as error:
        say(f"error: {error}")
        return EXIT_CANNOT_RUN
    except KeyboardInterrupt:
        say("\nAborted!")
        return EXIT_FINDINGS


def write_output(config: Config) -> Outcome:
    """Generate, and print the findings and a summary."""
    outcome = _run(config, write=True)
    if outcome.changes:
        files = [change for change in outcome.changes if change.path.name != MANIFEST]
        removed = sum(change.new is None for change in files)
        written = count_of(len(files) - removed, "file")
        summary = f"Wrote {written} in {display_path(config.output)}"
        say(f"{summary}, and removed {removed}." if removed else f"{summary}.")
    return outcome


def compare_output(config: Config, diff: bool) -> Outcome:
    """Print which files are out of date, or with `diff` how. Nothing is written."""
    outcome = _run(config, write=False)
    for change in outcome.changes:
        if diff:
            terminal.show(printers.as_diff(change, terminal.has_colour()))
        else:
            terminal.show(printers.as_staleness(change))
    if outcome.changes:
        say(f"{display_path(config.output)} is out of date: run `autogen generate`.")
    return outcome


def searched_folders(config: Config) -> list[Path]:
    """Return the folders in which a new file could change the output."""
    tops = filter(None, (*config.sources, config.templates))
    folders = {Path(folder) for top in tops if top.is_dir() for folder, _ in walk(top)}
    return sorted(f for f in folders if not f.is_relative_to(config.output))


def _run(config: Config, write: bool) -> Outcome:
    with terminal.progress_line() as progress:
        outcome = generate_project(config, write=write, progress=progress)
    terminal.note_if_empty(outcome.sources, config)
    terminal.show_findings(outcome.diagnostics)
    if not outcome.ok:
        consequence = "; nothing was written" * write
        say(f"Found {terminal.count_findings(outcome.diagnostics)}{consequence}.")
    elif not outcome.changes:
        say(f"{display_path(config.output)} is up to date.")
    return outcome
