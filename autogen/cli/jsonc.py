"""Adds to JSON that has comments and trailing commas, and changes nothing else.

VS Code's settings are in this format, and a user's comments must survive our edit.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/) | "(?:[^"\\]|\\.)*" | [\w.+-]+ | \S""",
    re.DOTALL | re.VERBOSE,
)
Token = re.Match[str]


def loads(text: str) -> dict[str, Any]:
    """Return the object in `text`, which may be empty. Raises ValueError."""
    tokens = _tokens(text)
    # Blanking keeps the lines and columns in an error right.
    plain = list(re.sub("[^\n]", " ", text))
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if not (token[0] == "," and following and following[0] in ("]", "}")):
            plain[token.start() : token.end()] = token[0]
    value = json.loads("".join(plain)) if tokens else {}
    if not isinstance(value, dict):
        raise ValueError("it does not hold an object")
    return value


def extend_list(text: str, key: str, items: Sequence[object]) -> str:
    """Put `items` first in the list at a top-level key, which is added if need be."""
    settings = loads(text)
    if not isinstance(settings.get(key, []), list):
        raise ValueError(f"{key} is not a list")
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _tokens(text):
        text += newline * (text[-1:] not in ("", "\n")) + "{}" + newline
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    step = indented[1] if indented else "    "
    rows = ",".join(f"{newline}{step * 2}{json.dumps(item)}" for item in items)
    if key in settings:
        return _insert(text, _value_of(key, text), rows, newline + step)
    entry = f"{newline}{step}{json.dumps(key)}: [{rows}{newline}{step}]"
    return _insert(text, 0, entry, newline)


def _tokens(text: str) -> list[Token]:
    return [token for token in _TOKEN.finditer(text) if not token["comment"]]


def _value_of(key: str, text: str) -> int:
    """Return the index of the token that starts a top-level key's last value."""
    tokens, depth, found = _tokens(text), 0, 0
    for index, token in enumerate(tokens):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 1 and token[0] == ":" and json.loads(tokens[index - 1][0]) == key:
            found = index + 1
    return found


def _insert(text: str, index: int, entry: str, before_closing: str) -> str:
    """Insert after an opening bracket, and after a comment that shares its line."""
    opening, following = _tokens(text)[index : index + 2]
    remark = re.compile(r"[ \t]*//[^\r\n]*").match(text, opening.end())
    at = (remark or opening).end()
    if following[0] not in ("]", "}"):
        entry += ","
    elif "\n" not in text[at : following.start()]:
        entry += before_closing
    return text[:at] + entry + text[at:]
