"""What one analysis can leave to the next, so that an edit costs only what it touches.

Two things are kept for each file: its parsed document, and the checking of a
component's members. The first depends on the file alone. The second also depends on the
declarations that the file mentions, directly or through others; and if it has findings
then on all of them, which its suggestions are chosen from. The passes that span files
are cheap, and always run.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path

from autogen.compiler.diagnostics import Diagnostic, Target
from autogen.compiler.document import Document, Node
from autogen.compiler.model import Component
from autogen.compiler.reader import read_document
from autogen.compiler.sources import read_source
from autogen.compiler.symbols import Symbols


class _File:
    def __init__(self, path: Path, content: bytes | str, target: Target) -> None:
        self.key = content, target
        self.document = read_document(path, content, target)
        self.findings = list(self.document.diagnostics)
        self.component: Component | None = None
        self.member_findings: list[Diagnostic] = []


class Cache:
    """`read` gives the content of a file that is included but is not a source."""

    def __init__(self, read: Callable[[Path], bytes] = read_source) -> None:
        self.read = read
        self._files: dict[Path, _File] = {}
        self._declared: dict[str, str] = {}
        self._incomplete = False

    def document(self, path: Path, content: bytes | str, target: Target) -> Document:
        """Return a file's document, with only the findings of reading it."""
        file = self._files.get(path)
        if file is None or file.key != (content, target):
            file = self._files[path] = _File(path, content, target)
        file.document.diagnostics = list(file.findings)
        return file.document

    def forget_outdated(self, paths: Collection[Path], symbols: Symbols) -> None:
        self._files = {path: self._files[path] for path in paths}
        declared = {
            name: " ".join(f"{space} {_spelt(node)}" for space, node in nodes.items())
            for name, nodes in symbols.nodes.items()
        }
        changed = {name for name, _ in declared.items() ^ self._declared.items()}
        everything = symbols.incomplete != self._incomplete
        self._declared, self._incomplete = declared, symbols.incomplete
        checked = [file for file in self._files.values() if file.component]
        if not (checked and (changed or everything)):
            return
        queue = list(changed)
        for name in queue:
            users = {user for user, text in declared.items() if name in text} - changed
            changed |= users
            queue += users
        # A character reference could spell any name.
        changed.add("&#")
        for file in checked:
            text = file.document.text
            if everything or file.member_findings or any(n in text for n in changed):
                file.component = None

    def component(self, root: Node, check: Callable[[Node], Component]) -> Component:
        """Return what `check` makes of a component, and report what it does."""
        file, findings = self._files[root.document.path], root.document.diagnostics
        if file.component is None:
            before = len(findings)
            file.component = check(root)
            file.member_findings = findings[before:]
        else:
            findings += file.member_findings
        return file.component


def _spelt(node: Node) -> str:
    """Return all that checking a declaration looks at."""
    children = " ".join(map(_spelt, node.children))
    return f"<{node.name} {node.attributes} {node.rejected} {children}>"
