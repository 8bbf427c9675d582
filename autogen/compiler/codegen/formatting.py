"""Hands a module to black, when its templates cannot be sure of the layout.

Importing black takes longer than generating a project. So the templates write what black
would leave alone, and only a line that has come out too long needs it.
"""

import re

from autogen.compiler.codegen.escaping import WIDTH
from autogen.compiler.diagnostics import CannotRunError

_DOCSTRING = re.compile(r'(?ms)^ *"""(?:[^\\]|\\.)*?"""$')
_UNSPLITTABLE = re.compile(r"""#.*| *(\w+=)?b?("([^"\\]|\\.)*"|'([^'\\]|\\.)*'),?""")
# Characters from here on may take two columns, or none.
_WIDE = re.compile("[^\0-\u02ff]")


def needs_black(source: str) -> bool:
    """Return whether a line may be too long, and is one that black could split."""
    if max(map(len, source.split("\n"))) <= WIDTH and source.isascii():
        return False
    return any(
        (len(line) > WIDTH or _WIDE.search(line)) and not _UNSPLITTABLE.fullmatch(line)
        for line in _DOCSTRING.sub("", source).split("\n")
    )


def formatted(source: str, origin: object, *, join_lines: bool = False) -> str:
    """Return source as black lays it out. `join_lines` disregards trailing commas."""
    import black  # It takes about 150 ms to load.

    versions = {black.mode.TargetVersion.PY311}
    mode = black.Mode(versions, magic_trailing_comma=not join_lines)
    try:
        return black.format_str(source, mode=mode)
    except (ValueError, SyntaxError) as error:
        raise CannotRunError(f"{origin} gives invalid Python: {error}") from None
