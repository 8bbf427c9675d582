"""Reads the definitions that come with autogen, and only those that a project names."""

from functools import cache
from pathlib import Path

from autogen._resources import resource_folder
from autogen.compiler.parsing.document import Document, Node
from autogen.compiler.parsing.reader import read_document
from autogen.compiler.project.sources import COMPONENT_SUFFIX, TYPES_SUFFIX, read_source

PACKAGE = "autogen_stock"


def public_module(override_module: str) -> str:
    """Return the public package, `autogen.components.X`, that exports a stock module.

    Generated code imports from there, because the modules inside it may move.
    """
    return ".".join(override_module.split(".")[:3])


@cache
def component_paths() -> dict[str, Path]:
    """Return each stock component's file, which is named after it."""
    paths = sorted(resource_folder("definitions").glob(f"*/*{COMPONENT_SUFFIX}"))
    return {path.name.removesuffix(COMPONENT_SUFFIX): path for path in paths}


@cache
def types_paths() -> list[Path]:
    """Return the paths of the stock types files."""
    return sorted(resource_folder("definitions").glob(f"*/*{TYPES_SUFFIX}"))


@cache
def component(name: str) -> Node | None:
    """Return the root of the stock component with this name, if there is one."""
    path = component_paths().get(name)
    return _read(path).root if path else None


@cache
def types_documents() -> list[Document]:
    """Return the stock types files, parsed."""
    return [_read(path) for path in types_paths()]


def _read(path: Path) -> Document:
    return read_document(path, read_source(path), "python")
