"""The symbol table: which declaration a name refers to.

A declaration is checked when it is first needed, and only once, so the order of
declarations never matters. One that is needed while it is being checked is a cycle.

A name is looked for in its own namespace, among the built-ins (`scope.py` does that),
in the project's other namespaces, and last in the stock definitions. Those are not read
until then.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from autogen.compiler.diagnostics import Target
from autogen.compiler.messages import join_with_or
from autogen.compiler.parsing.document import Document, Node
from autogen.compiler.parsing.expressions import ExpressionError
from autogen.compiler.types.model import Declaration

_MAX_CHAIN = 64


class Symbols:
    """Finds and remembers the declarations of a set of types files.

    The table does not know what a declaration may hold: it calls `declare` to check
    one. `load_stock` gives the table to try when a name is not in this one.
    """

    def __init__(
        self,
        documents: Iterable[Document],
        target: Target,
        declare: Callable[[Symbols, str, Node], Declaration | None],
        load_stock: Callable[[], Symbols],
        *,
        is_stock: bool = False,
    ) -> None:
        self.target = target
        self.is_stock = is_stock
        self.incomplete = False
        """Whether a file is so broken that it may declare names that we can't see."""
        self.nodes: dict[str, dict[str, Node]] = {}
        """Each declaration, by name and then by namespace."""
        self._resolved: dict[Node, Declaration | None] = {}
        self._resolving: list[Node] = []
        self._declare = declare
        self._load_stock = load_stock
        self._in_order: list[tuple[str, Node]] = []
        for document in documents:
            if document.root is None or not document.root.get("Namespace"):
                self.incomplete = True
                continue
            namespace = document.root.get("Namespace")
            for node in document.root.children:
                self._in_order.append((namespace, node))
                if name := node.get("Name"):
                    self.nodes.setdefault(name, {}).setdefault(namespace, node)

    def declarations(self) -> tuple[Declaration, ...]:
        """Check all declarations. Return the valid ones, each after those it uses."""
        for namespace, node in self._in_order:
            self.resolve(namespace, node)
        return tuple(filter(None, self._resolved.values()))

    def resolve(self, namespace: str, node: Node) -> Declaration | None:
        """Return a declaration, or None if it is invalid. The first call checks it."""
        if node in self._resolving:
            cycle = [*self._resolving[self._resolving.index(node) :], node]
            path = " -> ".join(link.get("Name") for link in cycle)
            raise ExpressionError(
                "recursive-type",
                f"{node.get('Name')} is defined in terms of itself: {path}",
                "refer to the other by an index or a NetEntityId",
            )
        if node not in self._resolved:
            if len(self._resolving) >= _MAX_CHAIN:
                message = f"more than {_MAX_CHAIN} declarations depend on one another"
                raise ExpressionError("limit-exceeded", message, "flatten them")
            self._resolving.append(node)
            try:
                self._resolved[node] = self._declare(self, namespace, node)
            finally:
                self._resolving.pop()
        return self._resolved[node]

    def search(
        self, namespace: str, path: str, *, constant: bool, nearby_only: bool
    ) -> tuple[Symbols, str, Node] | None:
        """Find a name from `namespace`, and return its table, namespace and node.

        With `nearby_only`, look only in `namespace`, or in the one that `path` gives.
        Raises ExpressionError if the name is ambiguous.
        """
        qualifier, _, name = path.rpartition("::")
        symbols = self
        found = _declared(self, name, constant)
        nearby = [f"{namespace}::{qualifier}", qualifier] if qualifier else [namespace]
        namespaces = [space for space in nearby if space in found][:1]
        if not namespaces and not nearby_only:
            if qualifier or not found:
                symbols = self._load_stock()
                found = _declared(symbols, name, constant)
            namespaces = [space for space in found if qualifier in ("", space)]
        if not namespaces:
            return None
        if len(namespaces) > 1:
            options = join_with_or(f"{space}::{name}" for space in sorted(namespaces))
            message = f"{name} is declared in several namespaces"
            raise ExpressionError("ambiguous-name", message, f"write {options}")
        return symbols, namespaces[0], found[namespaces[0]]

    def known_names(self, *, constant: bool) -> dict[str, str]:
        """Return each type's or constant's name, stock ones too, with a namespace."""
        return {
            name: next(iter(namespaces))
            for symbols in (self._load_stock(), self)
            for name in symbols.nodes
            if (namespaces := _declared(symbols, name, constant))
        }


def _declared(symbols: Symbols, name: str, constant: bool) -> dict[str, Node]:
    return {
        namespace: node
        for namespace, node in symbols.nodes.get(name, {}).items()
        if (node.name == "Constant") == constant
    }
