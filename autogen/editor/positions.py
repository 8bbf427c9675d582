"""Converts positions between the compiler and the editor.

The compiler counts characters. A client counts UTF-16 units, unless it asks for others.
"""

from lsprotocol import types as lsp

from autogen.compiler.diagnostics import Span
from autogen.compiler.parsing.document import Document

_CODECS = {
    "utf-8": ("utf-8", 1),
    "utf-16": ("utf-16-le", 2),
    "utf-32": ("utf-32-le", 4),
}


class Positions:
    """Converts positions, for the encoding that was agreed with the client."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _CODECS[encoding]

    def offset(self, document: Document, position: lsp.Position) -> int:
        """Return the index in a document's text of a client's position."""
        start = document.offset(position.line + 1, 1)
        line = document.text[start:].partition("\n")[0]
        before = line.encode(self._codec)[: position.character * self._unit]
        return start + len(before.decode(self._codec, errors="ignore"))

    def range(self, document: Document, span: Span) -> lsp.Range:
        """Return a span of a document as the client counts it."""
        return lsp.Range(
            self._position(document, span.line, span.column),
            self._position(document, span.end_line, span.end_column),
        )

    def _position(self, document: Document, line: int, column: int) -> lsp.Position:
        before = document.text[document.offset(line, 1) : document.offset(line, column)]
        return lsp.Position(line - 1, len(before.encode(self._codec)) // self._unit)
