"""Defines the commands and their options.

Build systems run `autogen generate` on every build, so it must start fast. A module
that is slow to load is therefore imported inside the command that needs it.
"""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

import click

from autogen import __version__
from autogen.cli import generating, schemas
from autogen.cli.checking import (
    Request,
    checked_project,
    fails_strict,
    report_findings,
    select,
)
from autogen.cli.depfile import write_depfile
from autogen.cli.printers import display_path
from autogen.cli.terminal import EXIT_CANNOT_RUN, EXIT_FINDINGS, say
from autogen.compiler.diagnostics import CannotRunError, Target, has_errors
from autogen.compiler.project.config import Config, find_config
from autogen.compiler.project.selection import select_projects
from autogen.compiler.project.sources import absolute


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """Run a command. If it cannot run, print why instead of a traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (CannotRunError, OSError) as error:
            say(f"error: {error}")
            ctx.exit(EXIT_CANNOT_RUN)


_PATH = click.Path(path_type=Path)
_paths = click.argument("paths", nargs=-1, type=_PATH)
_config = click.option(
    "--config",
    "config_file",
    type=_PATH,
    metavar="FILE",
    help="The settings to use for every path, instead of the nearest project's.",
)
_output = click.option(
    "-o",
    "--output",
    type=_PATH,
    metavar="DIR",
    help="The folder of the generated package.",
)
_templates = click.option(
    "--templates",
    type=_PATH,
    metavar="DIR",
    help="A folder of templates that replace the built-in ones, or add files.",
)
_target = click.option(
    "--target",
    type=click.Choice(get_args(Target)),
    help="What the definitions are for. Use o3de to lint a C++ gem.  [default: python]",
)
_format = click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "sarif"]),
    default="text",
    show_default=True,
    help="How findings are printed.",
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="autogen %(version)s")
def commands() -> None:
    """Check XML definitions of networked components, and generate Python from them.

    PATHS are definitions, or folders to search. Without them, the sources are those of
    [tool.autogen] in the nearest pyproject.toml, or else the folder "definitions".
    If there is no such folder, every project below the working directory is used.

    Exits with 0 if all is well, 1 for findings or stale output, and 2 if it could not run.
    """


@commands.command()
@click.argument("folder", metavar="[DIR]", default=".", type=_PATH)
@click.option("--src", is_flag=True, help="Put the packages in the folder src.")
def init(folder: Path, src: bool) -> None:
    """Write a small working project, or add one to a pyproject.toml."""
    # It loads Jinja, which would slow the start of the other commands.
    from autogen.cli.scaffolding import create_project

    project = create_project(absolute(folder), src)
    for path, old, _ in project.changes:
        say(f"{'Created' if old is None else 'Added to'} {display_path(path)}")
    for note in project.notes:
        say(note)
    install = " and `pip install -e .`" * project.needs_install
    place = "" if absolute(folder) == Path.cwd() else f", in {folder}"
    say(f"Next{place}: run `autogen generate`{install}, then `python play.py`.")


@commands.command()
@_paths
@_output
@_templates
@click.option(
    "--check", is_flag=True, help="Write nothing; fail if the output is stale."
)
@click.option("--diff", is_flag=True, help="Like --check, and show what would change.")
@click.option(
    "--fail-on-change", is_flag=True, help="Write, and fail if the output was stale."
)
@click.option("--watch", is_flag=True, help="Generate again after every change.")
@click.option(
    "--depfile",
    type=_PATH,
    metavar="FILE",
    help="Also write the inputs as a rule for Make, Ninja or CMake.",
)
@_config
def generate(
    paths: Sequence[Path],
    config_file: Path | None,
    output: Path | None,
    templates: Path | None,
    check: bool,
    diff: bool,
    fail_on_change: bool,
    watch: bool,
    depfile: Path | None,
) -> None:
    """Check the definitions, and write their Python classes."""
    compare = check or diff
    if watch and (compare or fail_on_change or depfile):
        raise click.UsageError(
            "--watch goes only with --config, --output and --templates"
        )
    if compare and depfile:
        raise click.UsageError("--check and --diff write nothing, so no --depfile")
    load = partial(generating.load_projects, paths, config_file, output, templates)
    if watch:
        _require("watchfiles", extra="watch")
        # It needs the optional extra "watch".
        from autogen.cli.watch import watch as keep_generating

        keep_generating(load)
        return

    def run(config: Config) -> bool:
        """Generate or compare one project, and return whether all is well."""
        if compare:
            outcome = generating.compare_output(config, diff)
        else:
            outcome = generating.write_output(config)
        if depfile and outcome.ok:
            write_depfile(depfile, config, outcome, output)
        return outcome.ok and not (outcome.changes and (compare or fail_on_change))

    configs = load(alone_for="--depfile" if depfile else "")
    sys.exit(generating.status_of_all(configs, run))


@commands.command()
@_paths
@_target
@_format
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes, and report the rest.")
@click.option(
    "--stdin-filename",
    type=_PATH,
    metavar="FILE",
    help="Check standard input as this file of its project, and report on it alone.",
)
@_config
def check(
    paths: Sequence[Path],
    config_file: Path | None,
    target: Target | None,
    style: str,
    strict: bool,
    fix: bool,
    stdin_filename: Path | None,
) -> None:
    """Report every problem in the definitions."""
    request, written = _select(paths, config_file, target, stdin_filename), True
    if fix:
        # It loads lxml, which would slow the start of `generate`.
        from autogen.cli.rewriting import fix_files

        request, written = fix_files(request)
    # When standard output has the fixed text, the findings must stay out of it.
    with redirect_stdout(sys.stderr if fix and stdin_filename else sys.stdout):
        found, checked = report_findings(request, style)
    if not (written and checked):
        sys.exit(EXIT_CANNOT_RUN)
    if has_errors(found) or (strict and fails_strict(found)):
        sys.exit(EXIT_FINDINGS)


@commands.command("format")
@_paths
@_config
@_target
@click.option(
    "--check", is_flag=True, help="Write nothing; fail if a file would change."
)
@click.option("--diff", is_flag=True, help="Like --check, and show what would change.")
@click.option(
    "--stdin-filename",
    type=_PATH,
    metavar="FILE",
    help="Format standard input as this file, and print the result.",
)
def format_definitions(
    paths: Sequence[Path],
    config_file: Path | None,
    target: Target | None,
    check: bool,
    diff: bool,
    stdin_filename: Path | None,
) -> None:
    """Give the definitions one layout."""
    # It loads lxml, which would slow the start of `generate`.
    from autogen.cli.rewriting import format_files

    sys.exit(
        format_files(_select(paths, config_file, target, stdin_filename), check, diff)
    )


@commands.command()
@_paths
@click.option(
    "--against",
    metavar="REF",
    default="HEAD",
    show_default=True,
    help="The old version: a git revision, or a folder that holds the project.",
)
@_format
@_config
def breaking(
    paths: Sequence[Path], config_file: Path | None, against: str, style: str
) -> None:
    """Report each change that would refuse an old client or an old save."""
    # It loads pydantic and subprocess, which would slow the start of the other commands.
    from autogen.cli.breaking import report_breaks

    sys.exit(report_breaks(paths, config_file, against, style))


@commands.command()
@_paths
@_output
@_templates
@_config
def scaffold(
    paths: Sequence[Path],
    config_file: Path | None,
    output: Path | None,
    templates: Path | None,
) -> None:
    """Write starter override modules. It never overwrites one."""
    # These load Jinja and pydantic, which would slow the start of the other commands.
    from autogen.cli.scaffolding import create_modules
    from autogen.compiler.codegen.scaffold import scaffold as starter_modules
    from autogen.compiler.codegen.templates import Templates

    has_any = False
    for config in generating.load_projects(paths, config_file, output, templates):
        starters = starter_modules(
            checked_project(config), config.import_name(), Templates(config.templates)
        )
        has_any |= bool(starters)
        for path, written in create_modules(config.root, starters).items():
            say(f"{'Created' if written else 'Kept'} {display_path(path)}")
    if not has_any:
        say("Nothing to do: no component has an Override flag and a Python module.")


@commands.command("import")
@click.argument("gem", metavar="PATH", type=_PATH)
@click.option(
    "-o",
    "--output",
    type=_PATH,
    metavar="DIR",
    required=True,
    help="The folder of the new project.",
)
def import_gem(gem: Path, output: Path) -> None:
    """Turn an O3DE gem into a Python project, with the types of its C++ headers."""
    if not (find_spec("tree_sitter") and find_spec("tree_sitter_cpp")):
        command = "pip install tree-sitter tree-sitter-cpp"
        raise CannotRunError(f'this needs the extra "import": run `{command}`')
    # It needs the optional extra "import".
    from autogen.cli.importing import import_project

    if not import_project(absolute(gem), absolute(output)):
        sys.exit(EXIT_FINDINGS)


@commands.command()
@click.argument("source", metavar="HEIGHT_MAP", type=_PATH)
@click.option(
    "-o",
    "--output",
    type=_PATH,
    metavar="FILE",
    required=True,
    help="The grid to write.",
)
@click.option(
    "--spacing", type=float, metavar="M", required=True, help="Metres between points."
)
@click.option(
    "--origin",
    type=(float, float),
    metavar="X Y",
    default=(0.0, 0.0),
    help="Where the corner with the least x and y is.  [default: 0 0]",
)
@click.option(
    "--heights",
    type=(float, float),
    metavar="LOW HIGH",
    help="The heights of black and white in an image.",
)
@click.option(
    "--sea-level",
    type=float,
    metavar="M",
    help="Flood all that is lower, and let water leave there over the edge.",
)
@click.option(
    "--spring",
    "springs",
    type=(float, float, float),
    metavar="X Y RATE",
    multiple=True,
    help="Add cubic metres a second at a point. Repeat it for more.",
)
@click.option(
    "--friction", default=0.01, show_default=True, help="The bed's drag coefficient."
)
@click.option(
    "--seconds",
    default=1800.0,
    show_default=True,
    help="The most time to simulate, if the water does not get steady.",
)
def bake(source: Path, output: Path, **options: Any) -> None:
    """Run shallow water over a .npy file or an image, and save it as a grid."""
    # It loads numpy, which would slow the start of the other commands.
    from autogen.cli.baking import bake_water

    bake_water(source, output, **options)


@commands.command()
@click.argument("module")
@click.option(
    "-o",
    "--output",
    type=_PATH,
    metavar="DIR",
    help="The folder of the site.  [default: dist/web]",
)
@click.option(
    "--join",
    metavar="URL",
    default="",
    help="The server's web join string. Without it, the page takes one from ?join=.",
)
@click.option("--title", metavar="TEXT", help="The page's title.")
@click.option(
    "--assets",
    type=_PATH,
    metavar="PATH",
    multiple=True,
    help="A file or a folder that the client reads. Repeat it for more.",
)
@click.option(
    "--wheel",
    "wheels",
    type=_PATH,
    metavar="FILE",
    multiple=True,
    help="A wheel for the page to install, such as numpy's. Repeat it for more.",
)
@click.option(
    "--pyodide", type=_PATH, metavar="DIR", help="Take Pyodide from here, not from npm."
)
@click.option("--serve", is_flag=True, help="Write nothing; serve it for development.")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="The address to serve on."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to serve on.",
)
def web(module: str, **options: Any) -> None:
    """Pack a game's client, which starts in MODULE, into a site for browsers."""
    if options["serve"] and options["output"]:
        raise click.UsageError("--serve writes nothing, so no --output")
    # It loads zipfile and an HTTP server, which would slow the other commands' start.
    from autogen.cli.web import pack_game

    pack_game(module, **options)


@commands.command()
@_paths
@_config
def inspect(paths: Sequence[Path], config_file: Path | None) -> None:
    """Show each component's members, audiences, wire sizes and hash."""
    # It loads pydantic, which would slow the start of the other commands.
    from autogen.cli.inspection import describe

    components = [
        component
        for selection in select_projects(paths, config_file)
        for component in checked_project(selection.config).components
        if selection.has(component.source)
    ]
    if components:
        click.echo("\n\n".join(map(describe, components)))


@commands.command()
@click.argument("source", metavar="FILE", type=_PATH)
@click.option(
    "-o",
    "--output",
    metavar="PAGE",
    help="The page to write.  [default: FILE with the suffix .html]",
)
@click.option("--from", "start", metavar="TIME", help="Start here, such as 90 or 1:30.")
@click.option("--to", "end", metavar="TIME", help="End here.")
def report(
    source: Path, output: str | None, start: str | None, end: str | None
) -> None:
    """Write a recording as one HTML page: its timeline, bytes, map and values."""
    # It loads numpy and the runtime, which would slow the start of the other commands.
    from autogen.cli.reporting import write_report

    write_report(source, output, start, end)


@commands.command()
@click.argument("url", metavar="REDIS_URL", envvar="AUTOGEN_REDIS")
@click.option(
    "--name", default="autogen", show_default=True, help="The cluster's name."
)
def status(url: str, name: str) -> None:
    """List a cluster's zones and servers. REDIS_URL defaults to $AUTOGEN_REDIS."""
    # It loads the runtime, which would slow the start of the other commands.
    from autogen.cli.status import report_status

    sys.exit(report_status(url, name))


@commands.command()
@click.option(
    "--install",
    is_flag=True,
    help="Copy the XSDs to .autogen, and add them to .vscode/settings.json.",
)
def schema(install: bool) -> None:
    """Print editor settings that say where the XSDs are, or install both."""
    if not install:
        click.echo(schemas.settings_in_place(), nl=False)
        return
    written = schemas.install(find_config(Path.cwd()).folder)
    for path in written:
        say(f"Wrote {display_path(path)}")
    if not written:
        say("The schemas and settings are up to date.")


@commands.command()
@click.argument("rule", required=False)
def explain(rule: str | None) -> None:
    """Explain a rule, with examples. Without RULE, list them all."""
    # These build every rule's examples, which would slow the start of `generate`.
    from autogen.cli.explanations import as_text
    from autogen.compiler.rules import RULES, no_such_rule

    if rule is None:
        for name in sorted(RULES):
            click.echo(f"{name} ({RULES[name].severity})")
    elif rule in RULES:
        click.echo(as_text(RULES[rule]))
    else:
        message, advice, _ = no_such_rule(rule)
        raise CannotRunError(f"{message}: {advice}")


@commands.command()
@_target
# Some editors always pass this option.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def lsp(target: Target | None) -> None:
    """Run the language server, on standard input and output."""
    _require("pygls", extra="lsp")
    # It needs the optional extra "lsp".
    from autogen.editor import serve

    serve(target)


def _select(
    paths: Sequence[Path],
    config_file: Path | None,
    target: Target | None,
    stdin_filename: Path | None,
) -> Request:
    if Path("-") in paths and not stdin_filename:
        raise click.UsageError("to read standard input, give --stdin-filename")
    paths = [path for path in paths if path != Path("-")]
    return select(paths, config_file, target, stdin_filename)


def _require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        # It loads importlib.metadata, which would slow the start of every command.
        from autogen._installation import how_to_install

        raise CannotRunError(f"this needs {module}: {how_to_install(extra)}")
