"""The attributes that O3DE's own generator cannot do without."""

from autogen.compiler.document import Node

_NEEDED = {
    "Component": ("OverrideComponent", "OverrideController"),
    "NetworkProperty": (
        "Container",
        "Init",
        "IsPublic",
        "IsRewindable",
        "IsPredictable",
        "ExposeToEditor",
        "ExposeToScript",
        "GenerateEventBindings",
    ),
    "RemoteProcedure": ("IsPublic", "IsReliable", "GenerateEventBindings"),
    "ArchetypeProperty": ("ExposeToEditor",),
    "ComponentRelation": ("Namespace", "HasController", "Include"),
}


def check_needed_attributes(root: Node) -> None:
    for node in (root, *root.children):
        if node.get("Constraint") == "Incompatible":
            continue
        for name in _NEEDED.get(node.name, ()):
            if name == "ExposeToScript" and not node.flag("IsPublic"):
                continue
            if node.lacks(name):
                message = f"<{node.name}> has no {name}, which O3DE's generator needs"
                node.report("missing-attribute", None, message, f'add {name}="..."')
