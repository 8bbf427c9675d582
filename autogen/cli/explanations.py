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
    examples = [f"{lead}:\n\n{indent(xml, '    ')}" for lead, xml in _examples(rule)]
    heading = f"{rule.id} ({rule.severity})"
    return "\n\n".join([heading, fill(rule.purpose, 80), *examples])


def manual() -> str:
    """Return the text of docs/rules.md."""
    entries = (_as_markdown(RULES[name]) for name in sorted(RULES))
    return "\n".join([_INTRODUCTION, *entries])


def _as_markdown(rule: Rule) -> str:
    purpose = escape_markdown(rule.purpose)
    examples = [f"{lead}:\n\n```xml\n{xml}\n```\n" for lead, xml in _examples(rule)]
    heading = f"## {rule.id}\n\n**{rule.severity.capitalize()}.** {purpose}\n"
    return "\n".join([heading, *examples])


def _examples(rule: Rule) -> list[tuple[str, str]]:
    before = [("Before", rule.before)] if rule.before else []
    return [*before, ("Wrong", rule.wrong), ("Right", rule.right)]


if __name__ == "__main__":
    print(manual(), end="")
