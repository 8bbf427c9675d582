"""Looking up types and constants.

A declaration is resolved when it is first needed, so their order never matters. A name
is sought in its own namespace, among the built-ins, in the project's other namespaces
and lastly in the stock definitions, which are not read until then.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from autogen.compiler import builtin_types, inits, stock
from autogen.compiler.builtin_types import CONSTANTS, TEMPLATES, TYPES, engine_name
from autogen.compiler.datatypes import MAX_COUNT, DataType
from autogen.compiler.declarations import declare
from autogen.compiler.diagnostics import Target, closest, either
from autogen.compiler.document import Document, Node
from autogen.compiler.model import Declaration
from autogen.compiler.syntax import (
    Expression,
    ExpressionError,
    Name,
    parse_type,
    parse_value,
)

T = TypeVar("T")

_MAX_CHAIN = 64


class _AlreadyReportedError(Exception):
    """What was asked for has an error of its own, which is enough."""


class Symbols:
    """All that a set of types files declares."""

    def __init__(
        self, documents: Iterable[Document], target: Target, *, is_stock: bool = False
    ) -> None:
        self.target = target
        self.is_stock = is_stock
        self.incomplete = False
        """Whether a file is so broken that it may declare names that we can't see."""
        self.nodes: dict[str, dict[str, Node]] = {}
        """Each declaration, by name and then by namespace."""
        self._resolved: dict[Node, Declaration | None] = {}
        self._resolving: list[Node] = []
        self._scopes: dict[str, Scope] = {}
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

    def scope(self, namespace: str) -> Scope:
        if namespace not in self._scopes:
            self._scopes[namespace] = Scope(self, namespace)
        return self._scopes[namespace]

    def declarations(self) -> tuple[Declaration, ...]:
        """Check them all, and return the valid ones, each after those that it uses."""
        for namespace, node in self._in_order:
            self.resolve(namespace, node)
        return tuple(filter(None, self._resolved.values()))

    def resolve(self, namespace: str, node: Node) -> Declaration | None:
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
                self._resolved[node] = declare(node, self.scope(namespace))
            finally:
                self._resolving.pop()
        return self._resolved[node]


@cache
def stock_symbols() -> Symbols:
    return Symbols(stock.types_documents(), "python", is_stock=True)


class Scope:
    """The types and constants as one namespace sees them."""

    def __init__(self, symbols: Symbols, namespace: str) -> None:
        self.symbols = symbols
        self.namespace = namespace
        self._types: dict[str, DataType] = {}

    def attempt(self, node: Node, attribute: str, work: Callable[[str], T]) -> T | None:
        """Return what `work` makes of an attribute, or report why not and return None."""
        if attribute not in node.attributes:
            return None
        try:
            return work(node.attributes[attribute])
        except _AlreadyReportedError:
            pass
        except RecursionError:
            message = "types and values are nested too deeply"
            node.report("limit-exceeded", attribute, message, "flatten them")
        except ExpressionError as error:
            if not (error.cpp_may_know and self.symbols.target == "o3de"):
                node.report(
                    error.rule,
                    attribute,
                    error.message,
                    error.suggestion,
                    replace=error.replace,
                )
        return None

    def read_type(self, text: str) -> DataType:
        if text not in self._types:
            self._types[text] = self.type(parse_type(text))
        return self._types[text]

    def read_value(self, text: str, datatype: DataType) -> Any:
        if not text:
            return datatype.wire.default
        try:
            expression = parse_value(text)
        except ExpressionError as error:
            if datatype.kind == "text" and error.rule == "invalid-init":
                error.suggestion = "put text in quotes: Init=\"'text'\""
            raise
        return self.value(expression, datatype)

    def value(self, expression: Expression, datatype: DataType) -> Any:
        return inits.convert(expression, datatype, self)

    def read_count(self, text: str, most: int = MAX_COUNT) -> int:
        try:
            expression = parse_value(text)
        except ExpressionError as error:
            error.rule = "invalid-count"
            error.suggestion = "write a whole number, or a declared constant"
            raise
        return self.count(expression, most)

    def count(self, expression: Expression, most: int = MAX_COUNT) -> int:
        advice = f"write a whole number from 1 to {most:,}"
        try:
            count: int = self.value(expression, TYPES["int64"])
        except ExpressionError as error:
            if error.rule == "invalid-init":
                error.rule, error.suggestion = "invalid-count", advice
            raise
        if not 1 <= count <= most:
            too_many = count > most >= MAX_COUNT
            raise ExpressionError(
                "limit-exceeded" if too_many else "invalid-count",
                f"{count:,} is too {'large' if count > most else 'small'}",
                advice,
                cpp_may_know=too_many,
            )
        return count

    def type(self, expression: Expression) -> DataType:
        if not isinstance(expression, Name):
            message = "there is a value where a type belongs"
            advice = "write a type, such as float"
            raise ExpressionError("invalid-type", message, advice)
        path, arguments = expression
        if arguments is None and (found := self.find_type(path)):
            return found
        if engine_name(path) in TEMPLATES:
            return builtin_types.instantiate(engine_name(path), arguments or (), self)
        if arguments is not None and self.find_type(path):
            message = f"{path} is not a template"
            raise ExpressionError("invalid-type", message, "remove its arguments")
        raise self._unknown("type", path, TYPES if arguments is None else TEMPLATES)

    def find_type(self, path: str) -> DataType | None:
        builtin = TYPES.get(engine_name(path))
        declaration = self._find(path, constant=False, nearby_only=builtin is not None)
        return declaration.type if declaration else builtin

    def has_constant(self, path: str) -> bool:
        return self._find(path, constant=True, nearby_only=False) is not None

    def constant(self, path: str, wanted: DataType) -> Any:
        builtin = CONSTANTS.get(engine_name(path))
        declaration = self._find(path, constant=True, nearby_only=builtin is not None)
        if declaration:
            return declaration.value
        if builtin is not None:
            return builtin
        error = self._unknown("constant", path, CONSTANTS)
        if wanted.kind == "text" and not error.replace:
            error.replace = path, f"'{path}'"
            error.suggestion = f"if it is text, put it in quotes: Init=\"'{path}'\""
        raise error

    def locate(self, path: str) -> Node | None:
        """Return the declaration of a type or else a constant, even if it is invalid."""
        for constant, builtin in ((False, TYPES), (True, CONSTANTS)):
            with contextlib.suppress(ExpressionError):
                if found := self._seek(path, constant, engine_name(path) in builtin):
                    return found[2]
        return None

    def _find(self, path: str, constant: bool, nearby_only: bool) -> Declaration | None:
        found = self._seek(path, constant, nearby_only)
        if found is None:
            return None
        symbols, namespace, node = found
        declaration = symbols.resolve(namespace, node)
        if declaration is None:
            raise _AlreadyReportedError
        return declaration

    def _seek(
        self, path: str, constant: bool, nearby_only: bool
    ) -> tuple[Symbols, str, Node] | None:
        qualifier, _, name = path.rpartition("::")
        symbols = self.symbols
        found = _declared(symbols, name, constant)
        nested = f"{self.namespace}::{qualifier}"
        nearby = [nested, qualifier] if qualifier else [self.namespace]
        namespaces = [namespace for namespace in nearby if namespace in found][:1]
        if not namespaces and not nearby_only:
            if qualifier or not found:
                symbols = stock_symbols()
                found = _declared(symbols, name, constant)
            namespaces = [space for space in found if qualifier in ("", space)]
        if not namespaces:
            return None
        if len(namespaces) > 1:
            options = either(f"{namespace}::{name}" for namespace in sorted(namespaces))
            message = f"{name} is declared in several namespaces"
            raise ExpressionError("ambiguous-name", message, f"write {options}")
        return symbols, namespaces[0], found[namespaces[0]]

    def _unknown(self, what: str, path: str, builtin: Iterable[str]) -> ExpressionError:
        if self.symbols.incomplete:
            raise _AlreadyReportedError
        message = f"unknown {what} {path}"
        advice = "declare it in a *.AutoTypes.xml file"
        error = ExpressionError(f"unknown-{what}", message, advice, cpp_may_know=True)
        if self.symbols.target == "o3de":
            return error
        declared = {
            name: next(iter(namespaces))
            for symbols in (stock_symbols(), self.symbols)
            for name in symbols.nodes
            if (namespaces := _declared(symbols, name, what == "constant"))
        }
        last = path.rpartition("::")[2]
        meant = closest(last, [*declared, *builtin], cutoff=0.75)
        if what == "type" and last not in declared:
            meant = builtin_types.FOREIGN_SPELLINGS.get(last.lower(), meant)
        if meant == last:
            qualified = f"{declared[last]}::{last}" if last in declared else last
            error.replace = path, qualified
        elif meant:
            error.replace = last, meant
        if error.replace:
            error.suggestion = ""
        return error


def _declared(symbols: Symbols, name: str, constant: bool) -> dict[str, Node]:
    return {
        namespace: node
        for namespace, node in symbols.nodes.get(name, {}).items()
        if (node.name == "Constant") == constant
    }
