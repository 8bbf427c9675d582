"""Fills in templates: ours, and a project's own that replace them or add files."""

import re
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from autogen._resources import resource_folder
from autogen.compiler.codegen import layout
from autogen.compiler.diagnostics import CannotRunError
from autogen.compiler.project.sources import TEMPLATE_SUFFIX, read_templates

# ruff flags names and characters that look like others, such as l and I. They come from
# the user's definitions, so a module that has any switches those rules off.
_LOOKALIKE_NAME = re.compile(r"(?:^ *|[ (])[lIO](?:[:(]| =)", re.MULTILINE)
_LOOKALIKE_RULES = "# ruff: noqa: E741, E742, E743, RUF001, RUF002, RUF003, RUF100\n"


class Templates:
    """Renders the templates of one run. Those in `folder` take the place of ours."""

    def __init__(self, folder: Path | None = None) -> None:
        self._users = {
            path.relative_to(folder).as_posix(): path
            for path in read_templates(folder)
            if folder
        }
        ours = resource_folder("templates").glob(f"*{TEMPLATE_SUFFIX}")
        self._replaced = self._users.keys() & {path.name for path in ours}
        self._environment = _environment(folder) if folder else _our_environment()

    @property
    def added(self) -> dict[str, Path]:
        """The user's templates that make files of their own."""
        return {
            name: path
            for name, path in self._users.items()
            if name not in self._replaced and not _is_partial(name)
        }

    def text(self, template: str, /, **context: Any) -> str:
        """Render a template. A failure in a project's own raises CannotRunError."""
        try:
            return self._environment.get_template(template).render(context)
        except Exception as error:
            if not self._users:
                raise
            raise CannotRunError(_failure(template, self._users, error)) from None

    def python(self, template: str, /, **context: Any) -> str:
        """Render a template as Python that black and ruff accept."""
        text = self.text(template, **context)
        if self._replaced or template in self._users or layout.needs_black(text):
            text = _formatted(text, self._users.get(template, template))
        if not text.isascii() or _LOOKALIKE_NAME.search(text):
            first, _, rest = text.partition("\n")
            if first.startswith("#"):
                text = f"{first}\n{_LOOKALIKE_RULES}{rest}"
        return text


def _is_partial(name: str) -> bool:
    """Return whether a template is only for others to import, as `_macros.jinja` is."""
    stem = name.rpartition("/")[2].removesuffix(TEMPLATE_SUFFIX)
    return stem.startswith("_") and "." not in stem


def _formatted(text: str, template: object) -> str:
    import black

    try:
        return black.format_str(text, mode=black.Mode({black.mode.TargetVersion.PY311}))
    except (ValueError, SyntaxError) as error:
        raise CannotRunError(f"{template} gives invalid Python: {error}") from None


def _failure(template: str, users: Mapping[str, Path], error: Exception) -> str:
    """Say where a template failed. Jinja puts templates' lines in the traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}" for f in frames if ".jinja" in f.filename]
    place = places[-1] if places else users.get(template, template)
    return f"{place}: {type(error).__name__}: {error}"


@cache
def _our_environment() -> jinja2.Environment:
    return _environment(None)


def _environment(folder: Path | None) -> jinja2.Environment:
    ours = jinja2.FileSystemLoader(resource_folder("templates"))
    loaders = [ours, jinja2.PrefixLoader({"autogen": ours})]
    if folder:
        loaders.insert(0, jinja2.FileSystemLoader(folder, encoding="utf-8-sig"))
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
