"""Formats findings for CI services: GitHub's workflow commands, and SARIF 2.1.0."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from autogen import __version__
from autogen.compiler.diagnostics import Diagnostic, Span
from autogen.compiler.rules import RULES, Rule

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
    "sarif-schema-2.1.0.json"
)
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}


def as_github(diagnostics: Sequence[Diagnostic]) -> str:
    """Return one workflow command for each finding, which GitHub shows in the diff."""
    lines = []
    for found in diagnostics:
        span = found.span
        properties = {
            "title": f"autogen ({found.rule})",
            "file": _from_repository(found.path).as_posix(),
            "line": span.line,
            "endLine": span.end_line,
        }
        # GitHub takes columns only within one line.
        if span.line == span.end_line:
            properties |= {"col": span.column, "endColumn": span.end_column}
        listed = ",".join(
            f"{name}={str(value).translate(_IN_PROPERTY)}"
            for name, value in properties.items()
        )
        message = found.full_message.translate(_IN_MESSAGE)
        lines.append(f"::{found.severity} {listed}::{message}\n")
    return "".join(lines)


def as_sarif(diagnostics: Sequence[Diagnostic]) -> str:
    """Return a SARIF log of the findings, with their rules and fixes."""
    rules = sorted({found.rule for found in diagnostics})
    driver = {
        "name": "autogen",
        "version": __version__,
        "rules": [_descriptor(RULES[rule]) for rule in rules],
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(found, rules.index(found.rule)) for found in diagnostics],
    }
    log = {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _descriptor(rule: Rule) -> dict[str, Any]:
    before = rule.before and f"Before:\n{rule.before}\n\n"
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.id.replace("-", " ").capitalize()},
        "fullDescription": {"text": rule.purpose},
        "help": {"text": f"{before}Wrong:\n{rule.wrong}\n\nRight:\n{rule.right}"},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(found: Diagnostic, rule_index: int) -> dict[str, Any]:
    path = _from_repository(found.path)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    file = {"artifactLocation": {"uri": uri}}
    # In a SARIF message, a single brace starts a placeholder.
    message = found.full_message.replace("{", "{{").replace("}", "}}")
    result = {
        "ruleId": found.rule,
        "ruleIndex": rule_index,
        "level": found.severity,
        "message": {"text": message},
        "locations": [{"physicalLocation": {**file, "region": _region(found.span)}}],
    }
    if found.fix:
        replacement = {
            "deletedRegion": _region(found.fix.span),
            "insertedContent": {"text": found.fix.replacement},
        }
        change = {**file, "replacements": [replacement]}
        result["fixes"] = [{"artifactChanges": [change]}]
    return result


def _region(span: Span) -> dict[str, int]:
    names = "startLine", "startColumn", "endLine", "endColumn"
    return dict(zip(names, span, strict=True))


def _from_repository(path: Path) -> Path:
    """Return a path from the repository's root, which is what CI services expect."""
    here = Path.cwd()
    top = next((f for f in (here, *here.parents) if (f / ".git").exists()), here)
    return path.relative_to(top) if path.is_relative_to(top) else path
