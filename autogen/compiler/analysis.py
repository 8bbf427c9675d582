"""The checking passes, in order: from files' contents to findings and a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autogen.compiler import collisions, o3de, policy, stock
from autogen.compiler.cache import Cache
from autogen.compiler.diagnostics import (
    Diagnostic,
    Progress,
    Target,
    closest,
    has_errors,
    no_progress,
)
from autogen.compiler.document import Document, Node
from autogen.compiler.members import read_component
from autogen.compiler.model import Component, Project
from autogen.compiler.relations import Relations
from autogen.compiler.sources import absolute, is_types_file
from autogen.compiler.symbols import Symbols


class Analysis(NamedTuple):
    diagnostics: list[Diagnostic]
    project: Project | None
    """None if there are errors, or if the target is not Python."""
    included: dict[Path, bytes]
    """The files that were read because an <Include> names them."""
    documents: dict[Path, Document]
    symbols: Symbols
    targets: dict[Node, Node]
    """The root of the file that each relation or <Include> names."""


def analyse(
    sources: Mapping[Path, bytes | str],
    target: Target = "python",
    root: Path | None = None,
    rules: policy.Levels | None = None,
    *,
    cache: Cache | None = None,
    progress: Progress = no_progress,
) -> Analysis:
    """Check a whole project. A source is a file's bytes, or an editor's unsaved text.

    A `cache` makes the next call faster, and that call outdates this one's result.
    """
    cache = cache or Cache()
    documents: dict[Path, Document] = {}
    for path in sorted(sources, key=Path.as_posix):
        progress("Reading", len(documents), len(sources))
        documents[path] = cache.document(path, sources[path], target)
    component_files = [d for d in documents.values() if not is_types_file(d.path.name)]
    roots = [document.root for document in component_files if document.root]
    included: dict[Path, bytes] = {}
    targets: dict[Node, Node] = {}
    for node, path in _includes(roots, documents, root):
        if path not in documents:
            included[path] = cache.read(path)
            documents[path] = cache.document(path, included[path], target)
        if types := documents[path].root:
            targets[node] = types
    # The order of declarations shapes the output, so it can't depend on where files are.
    types_files = sorted(
        (
            document
            for document in documents.values()
            if is_types_file(document.path.name)
        ),
        key=lambda d: (d.root.get("Namespace") if d.root else "", d.path.name),
    )

    collisions.check_folders(roots)
    collisions.check_names(roots, [d.root for d in types_files if d.root], target)
    symbols = Symbols(types_files, target)
    symbols.incomplete |= any(
        finding.rule == "missing-include"
        for document in component_files
        for finding in document.diagnostics
    )
    declarations = symbols.declarations()
    cache.forget_outdated(documents, symbols)
    named = sum(bool(node.get("Name")) for node in roots)
    relations = Relations(roots, target, incomplete=named < len(component_files))
    components: list[Component] = []
    for node in roots:
        progress("Checking", len(components), len(roots))
        alone = cache.component(node, lambda node: _check_alone(node, symbols))
        components.append(alone.model_copy(update={"relations": relations.read(node)}))
    relations.check_graph()

    findings = {
        finding
        for document in documents.values()
        for finding in policy.findings(document, rules or {}, target)
    }
    diagnostics = sorted(findings, key=lambda finding: finding[:6])
    project = None
    if target == "python" and not has_errors(diagnostics):
        components.sort(key=lambda component: (component.namespace, component.name))
        project = Project(components=tuple(components), declarations=declarations)
    targets |= relations.targets
    return Analysis(diagnostics, project, included, documents, symbols, targets)


def _check_alone(root: Node, symbols: Symbols) -> Component:
    """Check all of a component that no other component bears on."""
    collisions.check_members(root, symbols.target)
    if symbols.target == "o3de":
        o3de.check_needed_attributes(root)
    return read_component(root, symbols.scope(root.get("Namespace")))


def _includes(
    components: list[Node], documents: Mapping[Path, Document], root: Path | None
) -> Iterator[tuple[Node, Path]]:
    """Yield each <Include> of a types file with its path, and report missing ones."""
    for node in (child for component in components for child in component.children):
        if node.name != "Include" or not is_types_file(node.get("File")):
            continue
        file = PurePosixPath(node.get("File").replace("\\", "/"))
        folders = filter(None, (node.document.path.parent, root))
        candidates = (absolute(folder / file) for folder in folders)
        if path := next((p for p in candidates if p in documents or _is_file(p)), None):
            yield node, path
        else:
            _check_is_known(node, file.name, documents)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _check_is_known(node: Node, name: str, documents: Mapping[Path, Document]) -> None:
    paths = (*documents, *stock.types_paths())
    known = [path.name for path in paths if is_types_file(path.name)]
    if name not in known:
        meant = closest(name, known, cutoff=0.9)
        node.report(
            "missing-include",
            "File",
            f"cannot find {node.get('File')}",
            "" if meant else "give its path from this file or from the project's root",
            replace=(name, meant) if meant else None,
        )
