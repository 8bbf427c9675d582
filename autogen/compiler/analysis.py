"""The checking passes, in order: from files' contents to findings and a model."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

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
from autogen.compiler.members import (
    Member,
    build_component,
    check_override,
    read_member,
)
from autogen.compiler.model import Project, Relation
from autogen.compiler.relations import Relations
from autogen.compiler.sources import TYPES_SUFFIX, absolute, is_types_file
from autogen.compiler.symbols import Scope, Symbols


@dataclass(frozen=True)
class Analysis:
    diagnostics: list[Diagnostic]
    included: dict[Path, bytes]
    """The files that were read because an <Include> names them."""
    documents: dict[Path, Document]
    symbols: Symbols
    targets: dict[Node, Node]
    """The root of the file that each relation or <Include> names."""
    parts: list[tuple[Node, Collection[Member], tuple[Relation, ...]]]
    """Each component's root, members and relations."""

    @cached_property
    def project(self) -> Project | None:
        """The model. None if there are errors, or if the target is not Python."""
        if has_errors(self.diagnostics) or self.symbols.target != "python":
            return None
        components = [build_component(*part) for part in self.parts]
        components.sort(key=lambda component: (component.namespace, component.name))
        declarations = self.symbols.declarations()
        return Project(components=tuple(components), declarations=declarations)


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
    types_files = [d for d in documents.values() if is_types_file(d.path.name)]
    types_files.sort(key=_declaration_order)

    collisions.check_folders(roots)
    collisions.check_names(roots, [d.root for d in types_files if d.root], target)
    symbols = Symbols(types_files, target)
    symbols.incomplete |= any(
        finding.rule == "missing-include"
        for document in component_files
        for finding in document.diagnostics
    )
    symbols.declarations()
    cache.forget_outdated(documents, symbols)
    named = sum(bool(node.get("Name")) for node in roots)
    relations = Relations(roots, target, incomplete=named < len(component_files))
    parts = []
    for done, node in enumerate(roots):
        progress("Checking", done, len(roots))
        check = partial(_check_alone, scope=symbols.scope(node.get("Namespace")))
        parts.append((node, cache.members(node, check), relations.read(node)))
    relations.check_graph()

    findings = {
        finding
        for document in documents.values()
        for finding in policy.findings(document, rules or {}, target)
    }
    diagnostics = sorted(findings, key=lambda finding: finding[:6])
    targets |= relations.targets
    return Analysis(diagnostics, included, documents, symbols, targets, parts)


def _declaration_order(types: Document) -> tuple[str, str]:
    """It shapes the output, so it can't depend on where files are."""
    return types.root.get("Namespace") if types.root else "", types.path.name


def _check_alone(node: Node, scope: Scope) -> Member:
    """Check all of a component's root, or of its child, that no other one bears on."""
    if node.name != "Component":
        return read_member(node, scope)
    check_override(node, scope)
    collisions.check_members(node, scope.symbols.target)
    if scope.symbols.target == "o3de":
        o3de.check_needed_attributes(node)
    return None


def _includes(
    components: list[Node], documents: Mapping[Path, Document], root: Path | None
) -> Iterator[tuple[Node, Path]]:
    """Yield each <Include> of a types file with its path, and report missing ones."""
    for node in (child for component in components for child in component.children):
        if node.name != "Include" or not node.get("File").lower().endswith(".xml"):
            continue
        if not is_types_file(node.get("File")):
            message = f"{node.get('File')} is neither a types file nor a C++ header"
            advice = f"a types file's name ends in {TYPES_SUFFIX}"
            node.report("missing-include", "File", message, advice)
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
