"""A project's settings: `[tool.autogen]` in the nearest pyproject.toml."""

from __future__ import annotations

import keyword
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from autogen.compiler.diagnostics import CannotRunError, closest, either
from autogen.compiler.sources import absolute, decode

_SETTINGS = ("sources", "output", "root", "package")


class Config(NamedTuple):
    folder: Path
    """Where the settings' paths start."""
    sources: Sequence[Path]
    output: Path
    root: Path
    package: str | None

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


def load_config(paths: Sequence[Path] = (), output: Path | None = None) -> Config:
    """Return the settings for the working directory, overridden by any arguments."""
    here = Path.cwd()
    files = (folder / "pyproject.toml" for folder in (here, *here.parents))
    file = next((file for file in files if file.is_file()), None)
    folder, table = (file.parent, _read_table(file)) if file else (here, {})
    sources = [folder / source for source in table.get("sources", ["definitions"])]
    if not paths and "sources" not in table and not sources[0].exists():
        raise CannotRunError(
            f"{sources[0]} does not exist: give a path, set sources in "
            "[tool.autogen], or start a project with `autogen init`"
        )
    configured = absolute(folder / table.get("output", "generated"))
    chosen = absolute(output) if output else configured
    return Config(
        folder,
        paths or sources,
        chosen,
        absolute(folder / table.get("root", ".")),
        table.get("package") if chosen == configured else None,
    )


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
    problems = [problem for item in table.items() if (problem := _problem(*item))]
    if problems:
        raise CannotRunError(f"{file}: in [tool.autogen], {'; '.join(problems)}")
    return table


def _problem(name: str, value: object) -> str | None:
    if name not in _SETTINGS:
        meant = closest(name, _SETTINGS, cutoff=0.6)
        advice = f"did you mean {meant}?" if meant else f"use {either(_SETTINGS)}"
        return f"{name} is not a setting ({advice})"
    if name == "sources":
        if not (isinstance(value, list) and value and all(map(_is_path, value))):
            return 'sources must be a list of paths, such as ["definitions"]'
    elif name == "package":
        if not (isinstance(value, str) and _is_dotted_name(value)):
            return 'package must be an import name, such as "game.generated"'
    elif not _is_path(value):
        return f"{name} must be a path, in quotes"
    return None


def _is_path(value: object) -> bool:
    return isinstance(value, str) and bool(value) and "\0" not in value


def _is_dotted_name(name: str) -> bool:
    return all(p.isidentifier() and not keyword.iskeyword(p) for p in name.split("."))
