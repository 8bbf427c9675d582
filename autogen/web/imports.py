"""Reads what one module imports, without running it."""

import ast
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from autogen.compiler.diagnostics import CannotRunError

_IN_A_BROWSER = {
    "TYPE_CHECKING": False,
    "BUNDLING": False,
    "__name__ == '__main__'": False,
    "sys.platform == 'emscripten'": True,
    "sys.platform != 'emscripten'": False,
}
"""The conditions whose value in a browser is known."""


class Import(NamedTuple):
    """Says that a line needs a module."""

    module: str
    names: tuple[str, ...] | None
    """What it takes from the module, or None if it could use anything."""
    line: int
    is_certain: bool
    """False in a function, a `try` or an `if`, where it may never run or may fail."""


@dataclass
class Imports:
    """Holds all that a module may load."""

    statements: list[Import] = field(default_factory=list)
    lazy: dict[str, str] = field(default_factory=dict)
    """The module of each name that `lazy_exports` loads at its first use."""
    overrides: list[Import] = field(default_factory=list)
    """The override modules of a generated component, which the runtime loads by name."""


def read_imports(path: Path, source: bytes, package: str) -> Imports:
    """Return what a module of `package` may load in a browser."""
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        raise CannotRunError(f"{path}:{line}: {error.args[0]}") from None
    reader = _Reader(path, package)
    reader.read(tree.body, is_certain=True)
    return reader.found


class _Reader:
    def __init__(self, path: Path, package: str) -> None:
        self.found = Imports()
        self._path, self._package = path, package

    def read(self, nodes: Iterable[ast.AST], is_certain: bool) -> None:
        add = self.found.statements.append
        for node in nodes:
            match node:
                case ast.Import():
                    for alias in node.names:
                        add(Import(alias.name, None, node.lineno, is_certain))
                case ast.ImportFrom():
                    name = "." * node.level + (node.module or "")
                    names = tuple(alias.name for alias in node.names)
                    taken = None if names == ("*",) else names
                    module = self._absolute(name, node.lineno)
                    add(Import(module, taken, node.lineno, is_certain))
                case ast.If() if (holds := _known(node.test)) is not None:
                    self.read(node.body if holds else node.orelse, is_certain)
                case ast.Assign(value=ast.Call() as call):
                    self._read_call(call)
                case ast.expr():
                    pass
                case _:
                    stays = is_certain and isinstance(node, ast.ClassDef)
                    self.read(ast.iter_child_nodes(node), stays)

    def _read_call(self, call: ast.Call) -> None:
        if _last_name(call.func) == "lazy_exports" and len(call.args) == 2:
            with suppress(ValueError):
                for module, names in _table(call.args[1]).items():
                    home = self._absolute(module, call.lineno)
                    self.found.lazy.update(dict.fromkeys(names, home))
        for keyword in call.keywords:
            match keyword:
                case ast.keyword("override_module", ast.Constant(str(name))):
                    self.found.overrides.append(Import(name, (), call.lineno, True))

    def _absolute(self, name: str, line: int) -> str:
        try:
            return resolve_name(name, self._package)
        except ImportError as error:
            raise CannotRunError(f"{self._path}:{line}: {error}") from None


def _table(node: ast.expr) -> dict[str, list[str]]:
    table = ast.literal_eval(node)
    return table if isinstance(table, dict) else {}


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _known(test: ast.expr) -> bool | None:
    """Return a condition's value in a browser, or None if that depends on the game."""
    match test:
        case ast.UnaryOp(ast.Not()):
            holds = _known(test.operand)
            return None if holds is None else not holds
        case ast.BoolOp():
            values, decisive = set(map(_known, test.values)), type(test.op) is ast.Or
            if decisive in values:
                return decisive
            return None if None in values else not decisive
        case ast.Name() | ast.Attribute():
            return _IN_A_BROWSER.get(_last_name(test))
    return _IN_A_BROWSER.get(ast.unparse(test))
