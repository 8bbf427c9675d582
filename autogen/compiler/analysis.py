"""The checking passes, in order: from files' contents to findings and a model."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autogen.compiler import collisions, o3de, stock
from autogen.compiler.diagnostics import Diagnostic, Target, closest, has_errors
from autogen.compiler.document import Document, Node
from autogen.compiler.members import read_component
from autogen.compiler.model import Project
from autogen.compiler.reader import read_document
from autogen.compiler.relations import Relations
from autogen.compiler.sources import absolute, is_types_file, read_source
from autogen.compiler.symbols import Symbols


class Analysis(NamedTuple):
    diagnostics: list[Diagnostic]
    project: Project | None
    """None if there are errors, or if the target is not Python."""
    included: dict[Path, bytes]
    """The files that were read because an <Include> names them."""


def analyse(
    sources: Mapping[Path, bytes | str],
    target: Target = "python",
    root: Path | None = None,
) -> Analysis:
    """Check a whole project. A source is a file's bytes, or an editor's unsaved text."""
    documents = {
        path: read_document(path, sources[path], target)
        for path in sorted(sources, key=Path.as_posix)
    }
    component_files = [d for d in documents.values() if not is_types_file(d.path.name)]
    roots = [document.root for document in component_files if document.root]
    included = _read_includes(roots, documents, root, target)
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
    named = sum(bool(node.get("Name")) for node in roots)
    relations = Relations(roots, target, incomplete=named < len(component_files))
    components = [
        read_component(node, symbols.scope(node.get("Namespace")), relations.read(node))
        for node in roots
    ]
    relations.check_graph()
    if target == "o3de":
        for node in roots:
            o3de.check_needed_attributes(node)

    findings = {finding for d in documents.values() for finding in d.diagnostics}
    diagnostics = sorted(findings, key=lambda finding: finding[:6])
    if has_errors(diagnostics) or target != "python":
        return Analysis(diagnostics, None, included)
    components.sort(key=lambda component: (component.namespace, component.name))
    project = Project(components=tuple(components), declarations=declarations)
    return Analysis(diagnostics, project, included)


def _read_includes(
    components: list[Node],
    documents: dict[Path, Document],
    root: Path | None,
    target: Target,
) -> dict[Path, bytes]:
    """Add to `documents` the types files that components include."""
    included: dict[Path, bytes] = {}
    for node in (child for component in components for child in component.children):
        if node.name != "Include" or not is_types_file(node.get("File")):
            continue
        file = PurePosixPath(node.get("File").replace("\\", "/"))
        folders = filter(None, (node.document.path.parent, root))
        candidates = (absolute(folder / file) for folder in folders)
        path = next((p for p in candidates if p in documents or _is_file(p)), None)
        if path is None:
            _check_is_known(node, file.name, documents)
        elif path not in documents:
            included[path] = read_source(path)
            documents[path] = read_document(path, included[path], target)
    return included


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
