"""Finds a project's settings: `[tool.autogen]` in the nearest pyproject.toml."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from autogen.compiler.diagnostics import CannotRunError, Levels, Target
from autogen.compiler.project.sources import (
    absolute,
    decode,
    is_definition,
    is_import_name,
)

PYPROJECT = "pyproject.toml"
_DEFAULT_SOURCE = "definitions"
_DEFAULT_OUTPUT = "generated"

Table = dict[str, Any]
"""The content of `[tool.autogen]`."""


class Config(NamedTuple):
    """A project's settings, with the defaults filled in."""

    folder: Path
    """The folder of pyproject.toml, from which relative paths start."""
    sources: Sequence[Path]
    output: Path
    root: Path
    package: str | None
    templates: Path | None
    target: Target
    rules: Levels
    table: Table
    """The settings as they were written."""

    def covers(self, file: Path) -> bool:
        """Return whether `file` is one of the sources, or is below one."""
        return any(file.is_relative_to(absolute(source)) for source in self.sources)

    def import_name(self) -> str:
        """Return the name by which override modules import the output."""
        if self.package:
            return self.package
        if self.output.is_relative_to(self.root):
            name = ".".join(self.output.relative_to(self.root).parts)
            if is_import_name(name):
                return name
        elif is_import_name(self.output.name):
            return self.output.name
        raise CannotRunError(
            f"cannot tell how {self.output} is imported: set package in [tool.autogen]"
        )


def load_config(
    paths: Sequence[Path] = (),
    output: Path | None = None,
    templates: Path | None = None,
    target: Target | None = None,
    start: Path | None = None,
    known_valid: Callable[[Path, Table], bool] | None = None,
) -> Config:
    """Return the settings for `start` or the working directory.

    The other arguments come from the command line, and override the settings.
    `known_valid` is given the output folder and the table. If it answers that the table
    has passed validation before, validation is skipped, and pydantic is not loaded.
    """
    config = _from_table(*_find_table(start or Path.cwd(), output, known_valid), target)
    default = config.folder / _DEFAULT_SOURCE
    if paths:
        config = config._replace(sources=paths)
    elif config.sources == [default] and not default.exists():
        raise CannotRunError(
            f"{default} does not exist: give a path, set sources in "
            "[tool.autogen], or start a project with `autogen init`"
        )
    if output and absolute(output) != config.output:
        config = config._replace(output=absolute(output), package=None)
    return config._replace(templates=absolute(templates)) if templates else config


def find_config(start: Path, target: Target | None = None) -> Config:
    """Return the settings for a folder, whether or not their sources exist."""
    return _from_table(*_find_table(start), target)


def config_in(folder: Path) -> Config:
    """Return the settings of this very folder, and never those of one above it."""
    if (folder / PYPROJECT).is_file():
        return find_config(folder)
    return _from_table(folder, {}, None)


def config_of_file(file: Path, target: Target | None = None) -> Config:
    """Return the settings for checking one definition, which need not exist on disk.

    A file that is not among a project's sources is checked with the `definitions`
    folder that it is in. If it is in none, it is checked with the definitions beside
    it.
    """
    config = find_config(file.parent, target)
    if not config.covers(file):
        home = next((f for f in file.parents if f.name == _DEFAULT_SOURCE), None)
        beside = [] if home else _definitions_in(file.parent)
        config = config._replace(sources=[home] if home else beside)
        if home and not (config.folder / PYPROJECT).is_file():
            config = config._replace(folder=home.parent)
    return config._replace(sources=[s for s in config.sources if s.exists()])


def project_of_files(paths: Sequence[Path], config: Config) -> Config | None:
    """Return the whole project's settings, if `paths` are just some of its files.

    Those files may use types and components from the others, so all must be read.
    That is not needed for a C++ gem, where unknown names are left to its compiler.
    """
    if config.target != "python" or not paths or not all(map(Path.is_file, paths)):
        return None
    project = find_config(config.folder, config.target)
    if not all(project.covers(absolute(path)) for path in paths):
        return None
    return project._replace(sources=[*filter(Path.exists, project.sources), *paths])


def _definitions_in(folder: Path) -> list[Path]:
    """List a folder's definitions, but not its subfolders': it may be a home folder."""
    return sorted(p for p in folder.glob("[!.]*") if is_definition(p.name))


def _from_table(folder: Path, table: Table, target: Target | None) -> Config:
    target = target or table.get("target", "python")
    # An O3DE gem may keep its definitions anywhere among its C++ sources.
    is_gem = target == "o3de" and not (folder / _DEFAULT_SOURCE).exists()
    sources = table.get("sources", ["." if is_gem else _DEFAULT_SOURCE])
    return Config(
        folder,
        [folder / source for source in sources],
        absolute(folder / table.get("output", _DEFAULT_OUTPUT)),
        absolute(folder / table.get("root", ".")),
        table.get("package"),
        absolute(folder / table["templates"]) if "templates" in table else None,
        target,
        table.get("rules", {}),
        table,
    )


def _find_table(
    start: Path,
    output: Path | None = None,
    known_valid: Callable[[Path, Table], bool] | None = None,
) -> tuple[Path, Table]:
    """Return the folder of the nearest pyproject.toml, and its validated table."""
    files = (folder / PYPROJECT for folder in (start, *start.parents))
    file = next((file for file in files if file.is_file()), None)
    if file is None:
        return start, {}
    table = _read_table(file)
    # Before validation, the output is not yet known to be a string.
    output = output or file.parent / str(table.get("output", _DEFAULT_OUTPUT))
    if table and not (known_valid and known_valid(absolute(output), table)):
        # Loading pydantic takes longer than a whole run with nothing to do.
        from autogen.compiler.project.config_model import find_problems

        if problems := find_problems(table):
            raise CannotRunError(f"{file}: in [tool.autogen], {'; '.join(problems)}")
    return file.parent, table


def _read_table(file: Path) -> Table:
    # A project without a pyproject.toml is spared the time that this takes to load.
    import tomllib

    try:
        tools = tomllib.loads(decode(file.read_bytes())).get("tool", {})
    except OSError as error:
        raise CannotRunError(f"cannot read {file}: {error.strerror}") from None
    except ValueError as error:
        raise CannotRunError(f"{file} is not valid TOML: {error}") from None
    table = tools.get("autogen", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise CannotRunError(f"{file}: tool.autogen must be a table")
    if isinstance(table.get("sources"), str):
        table["sources"] = [table["sources"]]
    return table
