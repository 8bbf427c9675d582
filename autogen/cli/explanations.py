"""Explains the rules. `python -m autogen.cli.explanations` prints docs/rules.md."""

from textwrap import fill, indent

from autogen.compiler.messages import escape_markdown
from autogen.compiler.rules import RULES, Rule

_INTRODUCTION = """\
<!-- Made by `python -m autogen.cli.explanations > docs/rules.md`. Do not edit. -->

# Rules

Every finding names its rule, and `autogen explain RULE` prints the rule's entry. IDs never change.
[Tooling](tooling.md#choosing-rules) tells how to ignore a rule or raise it to an error. In an
example, a blank line separates files.
"""


def as_text(rule: Rule) -> str:
    """Return what `autogen explain RULE` prints."""
    return (
        f"{rule.id} ({rule.severity})\n\n{fill(rule.purpose, 80)}\n\n"
        f"Wrong:\n\n{indent(rule.wrong, '    ')}\n\n"
        f"Right:\n\n{indent(rule.right, '    ')}"
    )


def manual() -> str:
    """Return the text of docs/rules.md."""
    entries = (_as_markdown(RULES[name]) for name in sorted(RULES))
    return "\n".join([_INTRODUCTION, *entries])


def _as_markdown(rule: Rule) -> str:
    purpose = escape_markdown(rule.purpose)
    return (
        f"## {rule.id}\n\n**{rule.severity.capitalize()}.** {purpose}\n\n"
        f"Wrong:\n\n```xml\n{rule.wrong}\n```\n\n"
        f"Right:\n\n```xml\n{rule.right}\n```\n"
    )


if __name__ == "__main__":
    print(manual(), end="")
