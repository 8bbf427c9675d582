"""Findings as data. Printing them is the command line's job."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]
Target = Literal["python", "o3de"]
Progress = Callable[[str, int, int], None]
"""Is told of a step's name, how many of its items are done, and how many it has."""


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

    @property
    def full_message(self) -> str:
        """The message and the suggestion, for a format with room for one text."""
        if not self.suggestion:
            return self.message
        return f"{self.message}\nhelp: {self.suggestion}"


def no_progress(step: str, done: int, total: int) -> None:
    pass


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in diagnostics)


def closest(word: str, candidates: Iterable[str], cutoff: float = 0.7) -> str | None:
    """Return the candidate that `word` is most likely a misspelling of."""
    from difflib import SequenceMatcher

    by_folded = {name.lower(): name for name in sorted(candidates, reverse=True)}
    matcher = SequenceMatcher(b=word.lower()[:200])

    def bound(name: str) -> float:
        matcher.set_seq1(name)
        return matcher.quick_ratio() if matcher.real_quick_ratio() >= cutoff else 0

    # This runs on every keystroke in an editor. The exact ratio is slow, so it is taken
    # only while a candidate's upper bound can still beat the best.
    best = cutoff, ""
    for most, name in sorted(((bound(name), name) for name in by_folded), reverse=True):
        if (most, name) <= best:
            break
        matcher.set_seq1(name)
        best = max(best, (matcher.ratio(), name))
    return by_folded[best[1]] if best[1] else None


def either(options: Iterable[str]) -> str:
    """Join options as prose: "a, b or c"."""
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def escape_markdown(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("*", r"\*")


def quote(text: str) -> str:
    """Quote what the user wrote, shortened to fit in a message."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'
