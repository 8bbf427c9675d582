"""Checks `FormerName`, by which older clients and saves know something renamed."""

import re
from collections.abc import Iterable

from autogen.compiler.messages import quote
from autogen.compiler.parsing.document import Node
from autogen.compiler.types.names import runtime_name

_NAME = re.compile(r"_*[A-Za-z][A-Za-z0-9_]*")
_QUALIFIED_NAME = re.compile(rf"(?:{_NAME.pattern}::)*{_NAME.pattern}")


def check(siblings: Iterable[Node]) -> None:
    """Check the former names of nodes that the runtime tells apart by their names."""
    nodes = list(siblings)
    if not any("FormerName" in node.attributes for node in nodes):
        return
    in_use = {runtime_name(node, node.get("Name")): node for node in nodes}
    owners: dict[str, Node] = {}
    for node in nodes:
        for word in node.get("FormerName").split():
            if not _is_valid(node, word):
                continue
            name = runtime_name(node, word)
            owner = owners.setdefault(name, node)
            if name == runtime_name(node, node.get("Name")):
                message = f"{word} is no former name: this is still called {name}"
                node.report("invalid-name", "FormerName", message, "remove it")
            elif name in in_use:
                node.report(
                    "duplicate-name",
                    "FormerName",
                    f"{word} is still in use ({in_use[name].place}), so an older "
                    "client or save could mean either",
                    "give the new one a name that nothing has had",
                )
            elif owner is not node:
                node.report(
                    "duplicate-name",
                    "FormerName",
                    f"{word} is already a former name of {owner.get('Name')} "
                    f"({owner.place})",
                    "keep it on the one that should get the old value",
                )


def _is_valid(node: Node, word: str) -> bool:
    if node.name == "Prefab":
        return True  # It may have been written in Python, where any text is a name.
    if (_QUALIFIED_NAME if node.name == "Component" else _NAME).fullmatch(word):
        return True
    advice = "write each name as its Name was written, with spaces between them"
    if _QUALIFIED_NAME.fullmatch(word):
        advice = "only a component's former name has a namespace"
    message = f"{quote(word)} is not a valid former name"
    node.report("invalid-name", "FormerName", message, advice)
    return False
