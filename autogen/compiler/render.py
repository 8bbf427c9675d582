"""From a checked project to the text of its files. Nothing is written here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import jinja2

from autogen._resources import resource_folder
from autogen.compiler import layout, names
from autogen.compiler.model import Component, Project
from autogen.compiler.plan_component import component_plan
from autogen.compiler.plan_types import (
    TYPES_MODULE,
    names_in_types_module,
    namespace_plans,
    types_plan,
)

# A user's text or name is theirs to choose, whatever a linter thinks it resembles.
_LOOKALIKE_NAME = re.compile(r"(?:^ *|[ (])[lIO](?:[:(]| =)", re.MULTILINE)
_LOOKALIKE_RULES = "# ruff: noqa: E741, E742, E743, RUF001, RUF002, RUF003, RUF100\n"


Reuse = Callable[[str, Component], str | None]


def render_project(project: Project, reuse: Reuse) -> dict[str, str]:
    """Return each file's text, by its path in the output folder.

    `reuse` may give the text of a component's module, which spares rendering it.
    """
    return dict(sorted(_files(project, reuse)))


def _files(project: Project, reuse: Reuse) -> Iterator[tuple[str, str]]:
    yield "__init__.py", render("package.py.jinja")
    types = names_in_types_module(project.declarations)
    if types:
        plan = types_plan(project.declarations, types)
        yield f"{TYPES_MODULE}.py", render_python("module.py.jinja", module=plan)
    for package, plan in namespace_plans(project, types).items():
        yield f"{package}/__init__.py", render_python("namespace.py.jinja", module=plan)
    for component in project.components:
        folder = names.package_name(component.namespace)
        path = f"{folder}/{names.module_name(component.name)}.py"
        text = reuse(path, component)
        if text is None:
            plan = component_plan(component, types)
            text = render_python("module.py.jinja", module=plan)
        yield path, text


def render(template: str, /, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def render_python(template: str, /, **context: Any) -> str:
    text = render(template, **context)
    if layout.needs_black(text):
        import black

        mode = black.Mode({black.mode.TargetVersion.PY311})
        text = black.format_str(text, mode=mode)
    if not text.isascii() or _LOOKALIKE_NAME.search(text):
        first, _, rest = text.partition("\n")
        if first.startswith("#"):
            text = f"{first}\n{_LOOKALIKE_RULES}{rest}"
    return text


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource_folder("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
