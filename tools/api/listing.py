"""The checked-in listing of what is promised, and what counts as keeping a promise."""

import ast
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .scope import ROOT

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
    subject: str
    detail: str = ""
    is_implied: bool = False
    """It follows from a base class's facts, so it needs no line of its own."""

    def __str__(self) -> str:
        return f"{self.subject}: {self.detail}" if self.detail else self.subject


class BrokenPromiseError(Exception):
    def __init__(self, broken: list[str]) -> None:
        super().__init__("\n  ".join([f"{PROMISE}:", *broken]))


def read(path: Path) -> list[Fact]:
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
    if new == old or (old, new) in _WIDER:
        return True
    if old.startswith("requires ") and new.startswith("requires "):
        return set(new.split()) - {"nothing"} <= set(old.split())
    if old.startswith("at least ") and new.startswith("at least "):
        return int(new.split()[-1]) >= int(old.split()[-1])
    old_kind, _, old_signature = old.partition(" (")
    new_kind, _, new_signature = new.partition(" (")
    if old_kind == new_kind and old_signature and new_signature:
        return _takes_every_call(_parse(new_signature), _parse(old_signature))
    return False


class _Parameter(NamedTuple):
    position: int | None
    keyword: str | None
    default: str | None


class _Signature(NamedTuple):
    parameters: list[_Parameter]
    takes_more_positions: bool
    takes_more_keywords: bool


def _parse(after_bracket: str) -> _Signature:
    function = ast.parse(f"def f({after_bracket}: pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    args = function.args
    positional = args.posonlyargs + args.args
    required = [None] * (len(positional) - len(args.defaults))
    defaults = [*required, *args.defaults, *args.kw_defaults]
    pairs = zip(positional + args.kwonlyargs, defaults, strict=True)
    parameters = [
        _Parameter(
            index if arg in positional else None,
            None if arg in args.posonlyargs else arg.arg,
            ast.unparse(default) if default else None,
        )
        for index, (arg, default) in enumerate(pairs)
    ]
    return _Signature(parameters, bool(args.vararg), bool(args.kwarg))


def _takes_every_call(new: _Signature, old: _Signature) -> bool:
    added = list(new.parameters)
    for before in old.parameters:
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
    shifts_the_rest = any(each.position is not None for each in added)
    return (
        all(each.default is not None for each in added)
        and new.takes_more_keywords >= old.takes_more_keywords
        and new.takes_more_positions >= old.takes_more_positions
        and not (old.takes_more_positions and shifts_the_rest)
    )
