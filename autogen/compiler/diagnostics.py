"""Findings as data. Printing them is the command line's job."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]
Target = Literal["python", "o3de"]


class CannotRunError(Exception):
    """Something other than a definition's content stops the command."""


class Span(NamedTuple):
    """A range of text. Lines and columns count characters from 1; the end is excluded."""

    line: int
    column: int
    end_line: int
    end_column: int


class Fix(NamedTuple):
    """An edit that resolves a finding, in the finding's own file."""

    span: Span
    replacement: str


class Diagnostic(NamedTuple):
    """One finding. They sort by position."""

    path: Path
    span: Span
    severity: Severity
    rule: str
    message: str
    suggestion: str = ""
    source_line: str = ""
    fix: Fix | None = None


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def closest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Return the candidate that `word` is most likely a misspelling of."""
    from difflib import get_close_matches

    by_folded = {name.lower(): name for name in sorted(candidates, reverse=True)}
    matches = get_close_matches(word.lower()[:200], by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def either(options: Iterable[str]) -> str:
    """Join options as prose: "a, b or c"."""
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def quote(text: str) -> str:
    """Quote what the user wrote, shortened to fit in a message."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'
