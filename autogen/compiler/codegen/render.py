"""Renders a checked project as the text of its files. Nothing is written here."""

from collections.abc import Callable, Iterator
from typing import Any

from autogen.compiler.checking.model import Component, Project
from autogen.compiler.codegen.generated_files import HEADER, INSIDE_FOLDER
from autogen.compiler.codegen.plan_component import component_plan
from autogen.compiler.codegen.plan_types import (
    TYPES_MODULE,
    names_in_types_module,
    namespace_plans,
    types_plan,
)
from autogen.compiler.codegen.templates import Templates
from autogen.compiler.diagnostics import CannotRunError, Progress
from autogen.compiler.project.sources import TEMPLATE_SUFFIX
from autogen.compiler.types import names

Reuse = Callable[[str, Component], str | None]


def render_project(
    project: Project, templates: Templates, reuse: Reuse, progress: Progress
) -> dict[str, str]:
    """Return each file's text, by its path in the output folder.

    If `reuse` returns the text of a component's module, that is not rendered again.
    """
    files = dict(_modules(project, templates, reuse, progress))
    for template, source in templates.added.items():
        for path, context in _instances(template, project):
            if not INSIDE_FOLDER.fullmatch(path):
                raise CannotRunError(
                    f"{source} would write {path}: in a template's path, use letters, "
                    "digits, _, . and -, and the placeholders {namespace} and {component}"
                )
            if path in files:
                raise CannotRunError(f"{source} would write {path} a second time")
            render = templates.python if _is_python(path) else templates.text
            files[path] = render(template, project=project, **context)
    return {path: _marked(path, files[path]) for path in sorted(files)}


def _modules(
    project: Project, templates: Templates, reuse: Reuse, progress: Progress
) -> Iterator[tuple[str, str]]:
    render = templates.python
    yield "__init__.py", render("package.py.jinja")
    types = names_in_types_module(project.declarations)
    if types:
        plan = types_plan(project.declarations, types)
        source = render("module.py.jinja", module=plan, component=None)
        yield f"{TYPES_MODULE}.py", source
    for package, plan in namespace_plans(project, types).items():
        yield f"{package}/__init__.py", render("namespace.py.jinja", module=plan)
    for done, component in enumerate(project.components):
        progress("Generating", done, len(project.components))
        folder = names.package_name(component.namespace)
        path = f"{folder}/{names.module_name(component.name)}.py"
        text = reuse(path, component)
        if text is None:
            plan = component_plan(component, types)
            text = render("module.py.jinja", module=plan, component=component)
        yield path, text


def _instances(template: str, project: Project) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the path and context of each file that an added template makes."""
    pattern = template.removesuffix(TEMPLATE_SUFFIX)

    def within(namespace: str) -> str:
        """Return the template's output path for one namespace."""
        return pattern.replace("{namespace}", names.package_name(namespace))

    if "{component}" in pattern:
        for each in project.components:
            name = names.snake_case(each.name)
            path = within(each.namespace).replace("{component}", name)
            yield path, {"namespace": each.namespace, "component": each}
    elif "{namespace}" in pattern:
        namespaces = {component.namespace for component in project.components}
        namespaces.update(each.origin.namespace for each in project.declarations)
        for namespace in sorted(namespaces):
            yield within(namespace), {"namespace": namespace}
    else:
        yield pattern, {}


def _is_python(path: str) -> bool:
    return path.endswith((".py", ".pyi"))


def _marked(path: str, text: str) -> str:
    if _is_python(path) and not text.startswith(HEADER):
        return f"{HEADER}. Do not edit.\n{text}"
    return text
