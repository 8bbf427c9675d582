"""What one analysis can leave to the next, so that an edit costs only what it touches.

Two things are kept for each file: its parsed document, and the checking of each of a
component's members. The first depends on the file alone. The second also depends on the
declarations that the member mentions, directly or through others; and if it has findings
then on all of them, which its suggestions are chosen from. The passes that span files
are cheap, and always run.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import chain
from pathlib import Path

from autogen.compiler.diagnostics import Diagnostic, Target
from autogen.compiler.document import Document, Node
from autogen.compiler.members import Member
from autogen.compiler.reader import read_document
from autogen.compiler.sources import read_source
from autogen.compiler.symbols import Symbols

_EXPRESSIONS = {"Type", "Init", "Count", "DefaultValue"}


class _File:
    def __init__(self, path: Path, content: bytes | str, target: Target) -> None:
        self.key = content, target
        self.document = read_document(path, content, target)
        self.findings = list(self.document.diagnostics)
        self.members: dict[Node, Member] = {}
        self.member_findings: dict[Node, list[Diagnostic]] = {}
        root = self.document.root
        self.unchecked = [root, *root.children] if root else []

    @cached_property
    def expressions(self) -> dict[Node, str]:
        """All that each member could name a declaration in."""
        return {
            member: " ".join(
                node.attributes[name]
                for node in (member, *member.children)
                for name in node.attributes.keys() & _EXPRESSIONS
            )
            for member in self.members
            if member is not self.document.root
        }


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
        checked = [file for file in self._files.values() if file.members]
        if not (checked and (changed or everything)):
            return
        queue = list(changed)
        for name in queue:
            users = {user for user, text in declared.items() if name in text} - changed
            changed |= users
            queue += users
        # An empty pattern is found in every text.
        mentions = re.compile("|".join(map(re.escape, () if everything else changed)))
        for file in checked:
            file.unchecked = [
                member
                for member, text in file.expressions.items()
                if member in file.member_findings or mentions.search(text)
            ]

    def members(
        self, root: Node, check: Callable[[Node], Member]
    ) -> Collection[Member]:
        """Return what `check` makes of a root and its children, and report what it does."""
        file, document = self._files[root.document.path], root.document
        findings = document.diagnostics
        for node in file.unchecked:
            document.diagnostics = []
            file.members[node] = check(node)
            file.member_findings.pop(node, None)
            if document.diagnostics:
                file.member_findings[node] = document.diagnostics
        file.unchecked = []
        document.diagnostics = [*findings, *chain(*file.member_findings.values())]
        return file.members.values()


def _spelt(node: Node) -> str:
    """Return all that checking a declaration looks at."""
    children = " ".join(map(_spelt, node.children))
    return f"<{node.name} {node.attributes} {node.rejected} {children}>"
