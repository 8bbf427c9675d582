"""A project's settings: `[tool.autogen]` in the nearest pyproject.toml."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from autogen.compiler.diagnostics import CannotRunError, Target, closest, either
from autogen.compiler.sources import absolute, decode, is_definition

if TYPE_CHECKING:
    from autogen.compiler.policy import Levels

PYPROJECT = "pyproject.toml"
_DEFAULT_SOURCE = "definitions"
_SETTINGS = ("sources", "output", "root", "package", "templates", "target", "rules")
_LEVELS = ("ignore", "error")


class Config(NamedTuple):
    folder: Path
    """Where the settings' paths start."""
    sources: Sequence[Path]
    output: Path
    root: Path
    package: str | None
    templates: Path | None
    target: Target
    rules: Levels

    def covers(self, file: Path) -> bool:
        return any(file.is_relative_to(absolute(source)) for source in self.sources)

    def import_name(self) -> str:
        """Return the name by which override modules import the output."""
        if self.package:
            return self.package
        if self.output.is_relative_to(self.root):
            name = ".".join(self.output.relative_to(self.root).parts)
            if _is_dotted_name(name):
                return name
        elif _is_dotted_name(self.output.name):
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
) -> Config:
    """Return the settings for `start` or the working directory. Arguments outrank them."""
    config = find_config(start or Path.cwd(), target)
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
    files = (folder / PYPROJECT for folder in (start, *start.parents))
    file = next((file for file in files if file.is_file()), None)
    folder, table = (file.parent, _read_table(file)) if file else (start, {})
    target = target or table.get("target", "python")
    # A gem keeps its definitions among its C++, wherever it likes.
    is_gem = target == "o3de" and not (folder / _DEFAULT_SOURCE).exists()
    sources = table.get("sources", ["." if is_gem else _DEFAULT_SOURCE])
    return Config(
        folder,
        [folder / source for source in sources],
        absolute(folder / table.get("output", "generated")),
        absolute(folder / table.get("root", ".")),
        table.get("package"),
        absolute(folder / table["templates"]) if "templates" in table else None,
        target,
        table.get("rules", {}),
    )


def config_of_file(file: Path, target: Target | None = None) -> Config:
    """Return the settings by which to check one definition, which need not exist.

    A file that is among no project's sources goes with the `definitions` folder that it
    is in, or else with the definitions beside it.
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

    They may use the others' types and components. In a gem, those are left to C++.
    """
    if config.target != "python" or not paths or not all(map(Path.is_file, paths)):
        return None
    project = find_config(config.folder, config.target)
    if not all(project.covers(absolute(path)) for path in paths):
        return None
    return project._replace(sources=[*filter(Path.exists, project.sources), *paths])


def _definitions_in(folder: Path) -> list[Path]:
    """Not in its subfolders, since a stray file may be in a home directory."""
    return sorted(p for p in folder.glob("[!.]*") if is_definition(p.name))


def _read_table(file: Path) -> dict[str, Any]:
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
    if problems := [problem for item in table.items() for problem in _problems(*item)]:
        raise CannotRunError(f"{file}: in [tool.autogen], {'; '.join(problems)}")
    return table


def _problems(name: str, value: object) -> Iterator[str]:
    if name not in _SETTINGS:
        meant = closest(name, _SETTINGS, cutoff=0.6)
        advice = f"did you mean {meant}?" if meant else f"use {either(_SETTINGS)}"
        if closest(name, _LEVELS):
            advice = 'write RULE = "ignore" or "error" in [tool.autogen.rules]'
        yield f"{name} is not a setting ({advice})"
    elif name == "sources":
        if not (isinstance(value, list) and value and all(map(_is_path, value))):
            yield 'sources must be a list of paths, such as ["definitions"]'
    elif name == "package":
        if not (isinstance(value, str) and _is_dotted_name(value)):
            yield 'package must be an import name, such as "game.generated"'
    elif name == "target":
        if value not in get_args(Target):
            yield 'target must be "python" or "o3de"'
    elif name == "rules":
        yield from _rule_problems(value)
    elif not _is_path(value):
        yield f"{name} must be a path, in quotes"


def _rule_problems(levels: object) -> Iterator[str]:
    from autogen.compiler.policy import no_such_rule
    from autogen.compiler.rules import RULES

    if not isinstance(levels, dict):
        yield 'rules must be a table, such as { empty-boolean = "ignore" }'
        return
    for rule, level in levels.items():
        if rule not in RULES:
            message, advice, _ = no_such_rule(rule)
            yield f"{message} ({advice})"
        elif level not in _LEVELS:
            yield f'the rule {rule} must be set to "ignore" or "error"'


def _is_path(value: object) -> bool:
    return isinstance(value, str) and bool(value) and "\0" not in value


def _is_dotted_name(name: str) -> bool:
    return all(p.isidentifier() and not keyword.iskeyword(p) for p in name.split("."))
