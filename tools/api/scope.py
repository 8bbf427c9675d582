"""What is public: each module's `__all__`, and those names' members without an underscore.

The exceptions are all here, but for one rule: a stock component's properties and RPCs
with IsPublic="false" are plumbing, and so are their handlers and events.
"""

from pathlib import Path

ROOT = Path(__file__).parents[2]

MODULES = {
    "autogen.runtime": ("runtime.md", "prediction.md"),
    "autogen.transport": ("network.md", "testing.md#the-link"),
    "autogen.testing": ("testing.md",),
    "autogen.cluster": ("cluster.md",),
    "autogen.compiler": ("commands.md#from-python",),
    "autogen.components.transform": ("runtime.md#positions",),
    "autogen.components.suspension": ("mounting.md#what-to-read",),
    "autogen.components.mounting": ("mounting.md",),
    "autogen.components.deformation": ("deformation.md",),
    "autogen.components.swimming": ("swimming.md",),
}
"""Each with its pages of the manual."""

INTERFACES = ("autogen.runtime.v1",)
"""For generated code, which uses their names, constructors and enum members."""

INTERFACE_MEMBERS = {
    "Component": ("_call_", "_configure_"),
    "Controller": ("_call_",),
    "Definition": (
        "archetype",
        "changed",
        "reader",
        "received",
        "related",
        "related_controller",
        "resized",
        "writer",
    ),
    "Struct": ("_fields_", "_init_", "_replace_"),
}
"""The other members that generated code uses."""

MADE_BY_THE_LIBRARY = {
    "Change",
    "Configured",
    "ConnectError",
    "Connection",
    "ConnectionStats",
    "Correction",
    "Definition",
    "Deformable",
    "DeformationStats",
    "Diagnostic",
    "Entity",
    "Fix",
    "Impact",
    "Impaired",
    "Link",
    "Listener",
    "MovementSettings",
    "Outcome",
    "RecoveryQueue",
    "Section",
    "Span",
    "Surface",
    "Surfaces",
    "Traffic",
    "Transition",
    "Water",
    "WaterSample",
    "World",
}
"""Their constructors are private, as are those of all components and controllers."""

ONLY_MEMBERS = {
    "Configured": (),
    "Definition": (
        "name",
        "namespace",
        "qualified_name",
        "description",
        "archetypes",
        "properties",
        "rpcs",
        "hash",
    ),
    "Immersion": ("depth", "calm_depth", "is_standing"),
}
"""The rest of these classes is the library's own, though it has no underscore."""

_LANE = ("autogen.transport.conditions.Lane", ("set", "intercept"))
_FIELD = ("name", "description", "expose_to_script")
REACHED = {
    "Correction.differences[i]": (
        "autogen.runtime.stats.Difference",
        ("name", "predicted", "actual"),
    ),
    "Definition.archetypes[i]": (
        "autogen.runtime.schema.members.Archetype",
        (*_FIELD, "suffix"),
    ),
    "Definition.properties[i]": ("autogen.runtime.schema.members.Property", _FIELD),
    "Definition.rpcs[i]": ("autogen.runtime.schema.members.Rpc", ("name", "description")),
    "Link.to_client": _LANE,
    "Link.to_server": _LANE,
    "Session.redis": ("autogen.cluster.directory.memory.MemoryStore", ("is_up", "forget")),
}
"""Attributes that hold a private class, and the members of it that are public there."""

ASSIGNABLE = {
    "CharacterComponentController": ("velocity",),
    "Connection": ("data", "filter"),
    "Lane": ("intercept",),
    "LatticeDeformationComponent": ("dirt",),
    "Link": ("partitioned",),
    "LocalComponent": ("runs_on",),
    "MemoryStore": ("is_up",),
    "NetworkTransformComponentController": ("translation", "rotation", "scale"),
    "RecoveryQueue": ("components_per_frame",),
    "SeaComponentController": ("primary_waves", "breaking_waves"),
    "ShallowWaterComponent": ("solver",),
    "Spatial": ("position_property", "parent_property", "snap_properties"),
    "SwimmingComponentController": ("control_tags", "breath"),
    "VehicleComponentController": ("velocity", "angular_velocity"),
    "WaterBodyComponentController": ("bounds", "level", "bottom"),
    "World": ("context",),
}
"""The attributes that a game may set. Except on a component, a setter says so too."""

TRANSPORTS = {"Impaired", "Listener"}
"""They implement the protocol without deriving from it."""
