"""Writes a definition's text into Python source, so that it stays text."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable

WIDTH = 88
INDENT = "    "


def string(text: str) -> str:
    """Return a literal for any text, in the quotes that black prefers."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + _escaped(text).replace(quote, f"\\{quote}") + quote


def strings(texts: Iterable[str]) -> str:
    """Return a literal for a list of texts."""
    return f"[{', '.join(map(string, texts))}]"


def bytes_literal(data: bytes) -> str:
    """Return a literal for any bytes."""
    literal = string(data.decode("latin-1"))
    return "b" + literal.encode("ascii", "backslashreplace").decode()


def docstring(paragraphs: Iterable[str], depth: int) -> str:
    """Return a docstring that holds any text, or "" if there is none."""
    width = WIDTH - len(INDENT) * depth - 6
    lines: list[str] = []
    for paragraph in filter(None, paragraphs):
        text = _escaped(paragraph)
        if '"' in text:
            text = re.sub(r'"(?=""|$)|^"', r'\\"', text)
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


def _escaped(text: str) -> str:
    text = text.replace("\\", "\\\\")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
