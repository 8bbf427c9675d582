"""Checks that a prefab's components meet one another's relations."""

from collections.abc import Callable, Mapping, Sequence

from autogen.compiler.checking.model import Relation
from autogen.compiler.checking.prefabs.uses import Key, UseDraft
from autogen.compiler.parsing.document import Node
from autogen.runtime.schema.members import Constraint


def check_relations(
    prefab: Node,
    uses: Mapping[Key, UseDraft],
    relations_of: Callable[[Node], Sequence[Relation]],
    reported: set[frozenset[Key]],
    *,
    whole: bool,
) -> None:
    """Report each unmet relation that is not in `reported`, and add it there.

    Unless the prefab is `whole`, a required component may be missing.
    """
    own = set(prefab.children)
    has_locals = any(isinstance(key, str) for key in uses)
    for root in uses:
        if isinstance(root, str):
            continue
        for relation in relations_of(root):
            other = next((key for key in uses if _is_named(key, relation)), None)
            name = root.get("Name")
            if relation.constraint is Constraint.INCOMPATIBLE and other:
                message = f"{name} is incompatible with {relation.name}"
                advice = "remove one of them"
            elif relation.constraint is Constraint.REQUIRED and whole and not other:
                # Only the runtime can tell whether a local class derives from it.
                if has_locals and not relation.target:
                    continue
                message = f"{name} requires {relation.name}"
                advice = f"add {_element_for(relation, uses)} to {prefab.get('Name')}"
            else:
                continue
            pair = frozenset([root, other or f"{relation.namespace}::{relation.name}"])
            if pair not in reported:
                reported.add(pair)
                here = [uses[k].node for k in uses if k in pair and uses[k].node in own]
                node = here[-1] if here else prefab
                attribute = {"Use": "Component", "Local": "Class"}.get(node.name)
                node.report("unmet-relation", attribute or "Name", message, advice)


def _is_named(key: Key, relation: Relation) -> bool:
    """Match a component as the runtime does."""
    if isinstance(key, str):
        return key.rpartition(".")[2] == relation.name
    in_namespace = relation.namespace in ("", key.get("Namespace"))
    return in_namespace and key.get("Name") == relation.name


def _element_for(relation: Relation, uses: Mapping[Key, UseDraft]) -> str:
    if relation.target is None:
        return f'<Local Class="module.{relation.name}"/>'
    name = relation.name
    if any(isinstance(key, Node) and key.get("Name") == name for key in uses):
        name = relation.target.qualified_name
    return f'<Use Component="{name}"/>'
