"""Turns the names in definitions into Python names."""

from __future__ import annotations

import keyword
import re
from functools import lru_cache
from typing import Final, NamedTuple

from autogen.compiler.parsing.document import Node

# Never add to these lists: it would rename that member in every game that has it.
_USED_BY_GENERATED_CODE: Final = frozenset(
    {"bool", "bytes", "classmethod", "float", "int", "rt", "str", "tuple", "type"}
).union(keyword.kwlist)
RESERVED_FOR_MEMBERS: Final = _USED_BY_GENERATED_CODE | {
    "cls",
    "component",
    "configure",
    "controller",
    "create_input",
    "definition",
    "entity",
    "input_tick",
    "input_time",
    "interpolated",
    "is_authority",
    "is_autonomous",
    "is_replaying",
    "on_activate",
    "on_deactivate",
    "on_tick",
    "process_input",
    "world",
}
RESERVED_FOR_FIELDS: Final = _USED_BY_GENERATED_CODE | {"replace", "self"}
RESERVED_FOR_PARAMETERS: Final = _USED_BY_GENERATED_CODE | {"self", "sender", "to"}
RESERVED_FOR_CLASSES: Final = RESERVED_FOR_MEMBERS | {
    "TYPE_CHECKING",
    "annotations",
    "replace",
}
HOOK_METHODS: Final = {
    "Replication": ("on_pre_replicate", "on_replicated"),
    "Rewind": ("on_rewind_begin", "on_rewind_end"),
    "Prediction": (
        "on_save_prediction",
        "on_restore_prediction",
        "on_missing_input",
        "on_unowned_step",
    ),
}
"""Each word of `Hooks`, and the names that it takes in a component that has it."""
PREFAB_LIST: Final = "PREFABS"
PREFAB_LIST_MODULE: Final = "_prefabs"
"""A namespace has these two names only if it has a prefab."""
_RESERVED_BY_ELEMENT: Final = {
    "Field": RESERVED_FOR_FIELDS,
    "NetworkInput": RESERVED_FOR_FIELDS,
    "Param": RESERVED_FOR_PARAMETERS,
}
# Windows cannot make a folder with a device's name.
_RESERVED_FOR_PACKAGES: Final = frozenset(keyword.kwlist).union(
    ["aux", "con", "nul", "prn"],
    [f"{device}{number}" for device in ("com", "lpt") for number in range(10)],
)

_BOUNDARY = re.compile(
    r"(?<=[a-z])(?=[A-Z])"
    # A lone "s" after capitals is a plural (TargetIDs)...
    r"|(?<=[A-Z0-9])(?=[A-Z][a-z])(?![A-Z]s(?![a-z]))"
    # ...unless it makes a word between two others (NPCIsAlive, Slot1IsFree).
    r"|(?:(?<=[A-Z]{2})|(?<=[0-9]))(?=[AI]s[A-Z])"
    # One capital stays with its digit (Is3DSound), and more are a word (Player1HP).
    r"|(?<=[0-9])(?=[A-Z]{2}s?(?![a-z]))"
)
_CPP_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl")


@lru_cache(maxsize=8192)
def snake_case(name: str) -> str:
    """Convert `SpawnAIEntity` to `spawn_ai_entity`. No result starts or ends in "_"."""
    return "_".join(re.findall("[a-z0-9]+", _BOUNDARY.sub("_", name).lower()))


def upper_case(name: str) -> str:
    """Convert `MaxHits` to `MAX_HITS`."""
    return snake_case(name).upper()


def escaped(name: str, reserved: frozenset[str] = RESERVED_FOR_MEMBERS) -> str:
    """Return a name in snake case, with "_" added if it is reserved."""
    snake = snake_case(name)
    return f"{snake}_" if snake in reserved else snake


def runtime_name(node: Node, name: str) -> str:
    """Return what the runtime would call an element if it had this name."""
    if node.name == "Component":
        return name if "::" in name else f"{node.get('Namespace')}::{name}"
    if node.name == "Prefab":
        return name
    if node.name == "Value":
        return upper_case(name)
    return escaped(name, _RESERVED_BY_ELEMENT.get(node.name, RESERVED_FOR_MEMBERS))


def former_names(node: Node) -> tuple[str, ...]:
    """Return what the runtime called an element before it was renamed."""
    if "FormerName" not in node.attributes:
        return ()
    words = node.get("FormerName").split()
    return tuple(dict.fromkeys(runtime_name(node, word) for word in words))


def on_component(name: str, public: bool, suffix: str = "") -> str:
    """Return a member's name on the component class, or with `suffix` its signal's."""
    if not public:
        return f"_{snake_case(name)}{suffix}"
    return snake_case(name) + suffix if suffix else escaped(name)


def related_controller(name: str) -> str:
    """Return the name of the attribute that gives a related component's controller."""
    return f"{snake_case(name).removesuffix('_component')}_controller"


def package_name(namespace: str) -> str:
    """Return the name of a namespace's generated package."""
    return escaped(namespace, _RESERVED_FOR_PACKAGES)


def module_name(component: str) -> str:
    """Return the name of a component's generated module."""
    return f"_{snake_case(component)}"


def prefab_module_name(prefab: str) -> str:
    """Return the name of a prefab's generated module."""
    return f"_{snake_case(prefab)}_prefab"


class ClassNames(NamedTuple):
    """The names of a component's classes, as games use them and as generated."""

    component: str
    controller: str
    generated_component: str
    generated_controller: str
    input: str


def class_names(
    name: str, override_component: bool, override_controller: bool
) -> ClassNames:
    """Name a component's classes. An overridden one is generated as `XBase`."""
    controller = f"{name}Controller"
    return ClassNames(
        name,
        controller,
        name + "Base" * override_component,
        controller + "Base" * override_controller,
        f"{name}Input",
    )


def override_module(include: str) -> str | None:
    """Return the module that an OverrideInclude names: "" for a header, None if bad."""
    if include.lower().endswith(_CPP_HEADERS):
        return ""
    path = include.replace("\\", "/").removeprefix("./").removesuffix(".py")
    parts = path.removesuffix("/__init__").split("/" if "/" in path else ".")
    if all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        return ".".join(parts)
    return None
