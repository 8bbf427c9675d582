"""Lays out Python source as black would, for the few shapes that we generate.

Importing black takes longer than generating a project. Black leaves a bracket alone
if it has one item to a line and a trailing comma, so whatever doesn't fit on a line is
written that way. What still doesn't fit is left overlong, and `needs_black` finds it.
"""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable

WIDTH = 88
INDENT = "    "

_LONE_STRING = re.compile(r""" *(\w+=)?b?("([^"\\]|\\.)*"|'([^'\\]|\\.)*'),?""")


class Brackets:
    """A call, tuple or subscript that can be split over lines.

    `opening` is the text up to and including the bracket, and `closing` is the rest.
    """

    __slots__ = ("closing", "flat", "items", "opening")

    def __init__(self, opening: str, items: Iterable[Code], closing: str = ")") -> None:
        self.opening = opening
        self.items = list(items)
        self.closing = closing
        inside = ", ".join(map(str, self.items))
        if len(self.items) == 1 and opening[-2:] in ("(", "=(", " ("):
            inside += ","
        self.flat = f"{opening}{inside}{closing}"

    def __str__(self) -> str:
        return self.flat


Code = str | Brackets


def call(function: str, *arguments: Code) -> Brackets:
    """Return the code `function(arguments)`."""
    return Brackets(f"{function}(", arguments)


def subscript(generic: str, *arguments: Code) -> Brackets:
    """Return the code `generic[arguments]`."""
    return Brackets(f"{generic}[", arguments, "]")


def tuple_of(items: Iterable[Code]) -> Brackets:
    """Return the code of a tuple."""
    return Brackets("(", items)


def prefixed(prefix: str, code: Code) -> Code:
    """Return `code` with text before it, such as `name=`."""
    if isinstance(code, str):
        return prefix + code
    return Brackets(prefix + code.opening, code.items, code.closing)


def lay_out(code: Code, depth: int, suffix: str = "") -> str:
    """Return `code` split to fit at `depth` indents. The first line is not indented."""
    flat = f"{code}{suffix}"
    if isinstance(code, str) or not code.items or _fits(flat, depth):
        return flat
    return f"{_opened(code, depth)}{code.closing}{suffix}"


def _opened(code: Brackets, depth: int) -> str:
    """Return brackets with an item to a line, up to the closing one."""
    # A comma would make a subscript's only item a tuple.
    comma = "" if len(code.items) == 1 and code.opening[-1] == "[" else ","
    inner = INDENT * (depth + 1)
    lines = [f"{inner}{lay_out(item, depth + 1, comma)}\n" for item in code.items]
    return f"{code.opening}\n{''.join(lines)}{INDENT * depth}"


def attribute(name: str, annotation: Code, value: Brackets | None = None) -> str:
    """Lay out `name: annotation = value` in a class."""
    target = prefixed(f"{name}: ", annotation)
    if value is None:
        return lay_out(target, 1)
    if _fits(f"{target} = {value.opening}", 1):
        return lay_out(prefixed(f"{target} = ", value), 1)
    if _fits(f"{target} = (", 1):
        return f"{target} = (\n{INDENT * 2}{lay_out(value, 2)}\n{INDENT})"
    if isinstance(target, str):
        return f"{target} = {value}"
    return _opened(target, 1) + lay_out(prefixed(f"{target.closing} = ", value), 1)


def import_from(module: str, names: Iterable[str], depth: int = 0) -> str:
    """Return a `from ... import` statement, split if it is too long."""
    brackets = Brackets(f"from {module} import (", names)
    flat = f"from {module} import {', '.join(map(str, brackets.items))}"
    return flat if _fits(flat, depth) else f"{_opened(brackets, depth)})"


def string(text: str) -> str:
    """Return a literal for any text, in the quotes that black prefers."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + _escaped(text).replace(quote, f"\\{quote}") + quote


def bytes_literal(data: bytes) -> str:
    """Return a literal for any bytes."""
    literal = string(data.decode("latin-1"))
    return "b" + literal.encode("ascii", "backslashreplace").decode()


def docstring(paragraphs: Iterable[str], depth: int) -> str:
    """Return a docstring that holds any text, or "" if there is none."""
    width = WIDTH - len(INDENT) * depth - 6
    lines: list[str] = []
    for paragraph in filter(None, paragraphs):
        text = re.sub(r'"(?=""|$)|^"', r'\\"', _escaped(paragraph))
        if lines:
            lines.append("")
        if len(text) <= width:
            lines.append(text)
        else:
            lines += textwrap.wrap(
                text, width, break_long_words=False, break_on_hyphens=False
            )
    if not lines:
        return ""
    if len(lines) == 1:
        # Black would pad a final quote with a space, which changes the text.
        return '"""{}"""'.format(re.sub(r'\\"$', r"\\x22", lines[0]))
    indent = INDENT * depth
    body = "\n".join(line and indent + line for line in lines).lstrip()
    return f'"""{body}\n{indent}"""'


def comment(text: str) -> str:
    """Return text that is safe in a comment, and the same on any file system."""
    # Python reads "coding:" in a first line as the file's encoding.
    return re.sub(r"(?<=coding)[:=]", "_", _escaped(unicodedata.normalize("NFC", text)))


def needs_black(source: str) -> bool:
    """Return whether a statement is too long for any layout that this module knows."""
    if max(map(len, source.split("\n"))) <= WIDTH:
        return False
    code = re.sub(r'(?ms)^ *"""(?:[^\\]|\\.)*?"""$', "", source)
    return any(
        len(line) > WIDTH and line[0] != "#" and not _LONE_STRING.fullmatch(line)
        for line in code.split("\n")
    )


def _fits(text: str, depth: int) -> bool:
    return len(text) <= WIDTH - len(INDENT) * depth and _is_narrow(text)


def _is_narrow(text: str) -> bool:
    """Return whether each character is certain to take one column."""
    return text.isascii() or max(text) < "\u0300"


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
