"""The commands. Each imports what it needs, so a run with nothing to do starts fast."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autogen import __version__, compiler
from autogen.cli import printers
from autogen.cli.config import Config, load_config
from autogen.cli.printers import counted, shown
from autogen.compiler.diagnostics import CannotRunError, Diagnostic, Target, closest
from autogen.compiler.output import MANIFEST
from autogen.compiler.sources import (
    COMPONENT_SUFFIX,
    TYPES_SUFFIX,
    absolute,
    read_sources,
)

if TYPE_CHECKING:
    from autogen.compiler.model import Project

EXIT_FINDINGS = 1
EXIT_CANNOT_RUN = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Collecting garbage on the way out would take a tenth of a short run.
        atexit.register(gc.freeze)
        # A finding quotes the user's text, which the console may have no code for.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CannotRunError, OSError) as error:
            _say(f"error: {error}")
            ctx.exit(EXIT_CANNOT_RUN)


_paths = click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
_output = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder of the generated package.",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="autogen %(version)s")
def main() -> None:
    """Check XML definitions of networked components, and generate Python from them.

    PATHS are definitions, or folders to search. Without them, the sources are those of
    [tool.autogen] in the nearest pyproject.toml, or else the folder "definitions".

    Exits with 0 if all is well, 1 for findings or stale output, and 2 if it could not run.
    """


@main.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Write a small working project."""
    from autogen.cli.starters import create_project

    for path in create_project(absolute(folder)):
        _say(f"Created {shown(path)}")
    place = "" if absolute(folder) == Path.cwd() else f", in {folder}"
    _say(f"Next{place}: run `autogen generate`, then `python play.py`.")


@main.command()
@_paths
@_output
@click.option(
    "--check", is_flag=True, help="Write nothing; fail if the output is stale."
)
@click.option("--diff", is_flag=True, help="Like --check, and show what would change.")
def generate(
    paths: Sequence[Path], output: Path | None, check: bool, diff: bool
) -> None:
    """Check the definitions, and write their Python classes."""
    config = load_config(paths, output)
    write = not (check or diff)
    outcome = compiler.generate(
        config.sources, config.output, write=write, root=config.folder
    )
    _note_if_empty(outcome.sources, config)
    _show_or_stop(outcome.diagnostics, "; nothing was written" * write)
    folder = shown(config.output)
    if not outcome.changes:
        _say(f"{folder} is up to date.")
    elif write:
        modules = [change for change in outcome.changes if change.path.name != MANIFEST]
        removed = sum(change.new is None for change in modules)
        summary = f"Wrote {counted(len(modules) - removed, 'file')} in {folder}"
        _say(f"{summary}, and removed {removed}." if removed else f"{summary}.")
    else:
        printer = printers.as_diff if diff else printers.as_staleness
        click.echo("".join(map(printer, outcome.changes)), nl=False)
        _say(f"{folder} is out of date: run `autogen generate`.")
        sys.exit(EXIT_FINDINGS)


@main.command()
@_paths
@click.option(
    "--target",
    type=click.Choice(["python", "o3de"]),
    default="python",
    show_default=True,
    help="What the definitions are for. Use o3de to lint a C++ gem.",
)
@click.option(
    "--format",
    "style",
    type=click.Choice(list(printers.FORMATS)),
    default="text",
    show_default=True,
    help="How findings are printed.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
def check(paths: Sequence[Path], target: Target, style: str, strict: bool) -> None:
    """Report every problem in the definitions."""
    config = load_config(paths)
    outcome = compiler.check(config.sources, target=target, root=config.folder)
    _note_if_empty(outcome.sources, config)
    click.echo(printers.FORMATS[style](outcome.diagnostics), nl=False)
    files = counted(len(outcome.sources), "file")
    _say(f"Checked {files}: {_tally(outcome.diagnostics)}.")
    if not outcome.ok or (strict and outcome.diagnostics):
        sys.exit(EXIT_FINDINGS)


@main.command()
@_paths
@_output
def scaffold(paths: Sequence[Path], output: Path | None) -> None:
    """Write starter override modules. It never overwrites one."""
    from autogen.cli.starters import create_modules
    from autogen.compiler.scaffold import scaffold as starter_modules

    config = load_config(paths, output)
    modules = starter_modules(_checked_project(config), config.import_name())
    for path, written in create_modules(config.root, modules).items():
        _say(f"{'Created' if written else 'Kept'} {shown(path)}")
    if not modules:
        _say("Nothing to do: no component has an Override flag and a Python module.")


@main.command()
@_paths
def inspect(paths: Sequence[Path]) -> None:
    """Show each component's members, audiences, wire sizes and hash."""
    from autogen.cli.inspection import describe

    if components := _checked_project(load_config(paths)).components:
        click.echo("\n\n".join(map(describe, components)))


@main.command()
@click.argument("rule", required=False)
def explain(rule: str | None) -> None:
    """Explain a rule, with examples. Without RULE, list them all."""
    from textwrap import fill, indent

    from autogen.compiler.rules import RULES

    if rule is None:
        for name in sorted(RULES):
            click.echo(f"{name} ({RULES[name].severity})")
        return
    if rule not in RULES:
        meant = closest(rule, RULES, cutoff=0.6)
        advice = f"did you mean {meant}?" if meant else "`autogen explain` lists them"
        raise CannotRunError(f"there is no rule {rule}: {advice}")
    found = RULES[rule]
    click.echo(f"{found.id} ({found.severity})\n\n{fill(found.purpose, 80)}")
    click.echo(f"\nWrong:\n\n{indent(found.wrong, '    ')}")
    click.echo(f"\nRight:\n\n{indent(found.right, '    ')}")


def _checked_project(config: Config) -> Project:
    from autogen.compiler.analysis import analyse

    sources = read_sources(config.sources)
    _note_if_empty(list(sources), config)
    analysis = analyse(sources, root=config.folder)
    _show_or_stop(analysis.diagnostics)
    assert analysis.project is not None
    return analysis.project


def _show_or_stop(diagnostics: Sequence[Diagnostic], consequence: str = "") -> None:
    click.echo(printers.as_text(diagnostics), nl=False)
    if any(found.severity == "error" for found in diagnostics):
        _say(f"Found {_tally(diagnostics)}{consequence}.")
        sys.exit(EXIT_FINDINGS)


def _tally(diagnostics: Sequence[Diagnostic]) -> str:
    severities = [found.severity for found in diagnostics]
    kinds = sorted(set(severities))
    return " and ".join(counted(severities.count(k), k) for k in kinds) or "no problems"


def _note_if_empty(found: Sequence[Path], config: Config) -> None:
    if not found:
        places = ", ".join(shown(absolute(source)) for source in config.sources)
        _say(f"There is no *{COMPONENT_SUFFIX} or *{TYPES_SUFFIX} file in {places}.")


def _say(message: str) -> None:
    click.echo(message, err=True)
