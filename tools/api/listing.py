"""The checked-in listing of what is promised, and what counts as keeping a promise."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import griffe

from .public import ROOT

LISTING = ROOT / "tests/api/public-api.txt"
PROMISE = (
    "What a release has made public keeps working in every later release. Restore "
    "these, as aliases if need be, and add the new form beside the old"
)
_HEADER = """\
# The public API. Every line stays true in every later release.
# `make generate` adds lines and widens them. Never edit or delete one.
"""
_WIDER = {("readable", "assignable"), ("one", "any number")}


class Fact(NamedTuple):
    """One line of the listing: something public, and what is promised about it."""

    subject: str
    detail: str = ""
    is_implied: bool = False
    """It follows from a base class's facts, so it needs no line of its own."""

    def __str__(self) -> str:
        return f"{self.subject}: {self.detail}" if self.detail else self.subject


class BrokenPromiseError(Exception):
    """Lists the lines of the listing that the code no longer keeps."""

    def __init__(self, broken: list[str]) -> None:
        super().__init__("\n  ".join([f"{PROMISE}:", *broken]))


def read(path: Path) -> list[Fact]:
    """Return the facts in a listing, or none if there is no such file."""
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    parts = [line.partition(": ") for line in lines if line and line[0] != "#"]
    return [Fact(subject, detail) for subject, _, detail in parts]


def require_kept(listed: Iterable[Fact], facts: Iterable[Fact]) -> None:
    """Raise BrokenPromiseError unless `facts` allow all that `listed` do."""
    details = {fact.subject: fact.detail for fact in facts}
    broken = []
    for fact in listed:
        if fact.subject not in details:
            broken.append(f"{fact}  [is gone]")
        elif not _allows(details[fact.subject], fact.detail):
            broken.append(f"{fact}  [is now: {details[fact.subject]}]")
    if broken:
        raise BrokenPromiseError(broken)


def unlisted(listed: Iterable[Fact], facts: Iterable[Fact]) -> list[str]:
    """Return the lines that `facts` need and `listed` lacks."""
    lines = set(map(str, listed))
    return [str(f) for f in facts if not f.is_implied and str(f) not in lines]


def update(path: Path, facts: list[Fact]) -> None:
    """Add and widen lines. If that is not enough, raise and write nothing."""
    listed = read(path)
    require_kept(listed, facts)
    subjects = {fact.subject for fact in listed}
    kept = [f for f in sorted(facts) if not f.is_implied or f.subject in subjects]
    text = _HEADER + "".join(f"{fact}\n" for fact in kept)
    path.write_text(text, encoding="utf-8", newline="\n")


def _allows(new: str, old: str) -> bool:
    """Return whether the new detail is the old one, or a widening of it."""
    if new == old or (old, new) in _WIDER:
        return True
    if old.startswith("requires ") and new.startswith("requires "):
        return set(new.split()) - {"nothing"} <= set(old.split())
    if old.startswith("at least ") and new.startswith("at least "):
        return int(new.split()[-1]) >= int(old.split()[-1])
    old_kind, _, old_signature = old.partition(" (")
    new_kind, _, new_signature = new.partition(" (")
    if old_kind == new_kind and old_signature and new_signature:
        return _takes_every_call(new_signature, old_signature)
    return False


def _parameters(after_bracket: str) -> tuple[list[tuple[Any, Any, Any]], set[Any]]:
    """Return each parameter's position, keyword and default, and the kinds of `*` ones.

    A parameter has None for what it does not offer.
    """
    kinds = griffe.ParameterKind
    module = griffe.visit("listed", LISTING, f"def f({after_bracket}: ...")
    parameters = module["f"].parameters
    stars = {p.kind for p in parameters} & {kinds.var_positional, kinds.var_keyword}
    return [
        (
            None if each.kind is kinds.keyword_only else position,
            None if each.kind is kinds.positional_only else each.name,
            None if each.required else str(each.default),
        )
        for position, each in enumerate(parameters)
        if each.kind not in stars
    ], stars


def _takes_every_call(new: str, old: str) -> bool:
    # `griffe.find_breaking_changes` is not strict enough: it lets `(*rest)` become
    # `(a=1, *rest)`, which changes what every call means.
    (added, new_stars), (promised, old_stars) = _parameters(new), _parameters(old)
    for before in promised:
        # What the old one offered, the new one offers too. It may offer more.
        matches = [
            after
            for after in added
            if all(was in (None, now) for was, now in zip(before, after, strict=True))
        ]
        if not matches:
            return False
        added.remove(matches[0])
    # A new position in front of `*args` would take the first of those.
    had_rest = griffe.ParameterKind.var_positional in old_stars
    return new_stars >= old_stars and all(
        default is not None and not (had_rest and position is not None)
        for position, _, default in added
    )
