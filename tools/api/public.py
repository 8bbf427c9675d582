"""What is public: each module's `__all__`, and those names' members without an underscore.

The exceptions are all here, but for one rule: a stock component's properties and RPCs
with IsPublic="false" are plumbing, and so are their handlers and events. Classes are
named as they are exported, so moving one inside its package changes nothing here.
"""

from pathlib import Path

ROOT = Path(__file__).parents[2]

MODULES = {
    "autogen.runtime": (
        "runtime.md",
        "prediction.md",
        "saves.md",
        "recordings.md",
        "reflection.md",
    ),
    "autogen.transport": ("network.md", "testing.md#the-link"),
    "autogen.testing": ("testing.md",),
    "autogen.saves": ("saves.md",),
    "autogen.columns": ("bulk.md",),
    "autogen.cluster": ("cluster.md",),
    "autogen.metrics": ("operations.md#metrics",),
    "autogen.compiler": ("commands.md#from-python",),
    "autogen.components.transform": ("runtime.md#positions",),
    "autogen.components.multiplayer": ("multiplayer.md",),
    "autogen.components.suspension": ("character.md#suspension",),
    "autogen.components.collision": ("collision.md",),
    "autogen.components.collision.bullet": ("engines.md",),
    "autogen.components.character": ("character.md",),
    "autogen.components.mounting": ("mounting.md", "vehicles.md"),
    "autogen.components.deformation": ("deformation.md",),
    "autogen.components.swimming": (
        "swimming.md",
        "waves.md",
        "shallow-water.md",
        "hulls.md",
    ),
}
"""The public modules, each with its pages of the manual."""

_ON_BOTH_SIDES = (
    "_base_",
    "_entity_",
    "_event_",
    "_part_",
    "_refuse_read_",
    "_related_",
    "_related_controller_",
    "_send_",
    "_ask_",
    "_values_",
)
INTERFACES = {
    "autogen.runtime.v1": {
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
    },
    "autogen.runtime.v2": {
        "Component": (*_ON_BOTH_SIDES, "_configure_", "_rewind_"),
        "Controller": (*_ON_BOTH_SIDES, "_refuse_write_", "_roles_"),
        "Definition": ("checks",),
        "Struct": ("_fields_", "_init_", "_replace_", "_values_"),
    },
}
"""The modules for generated code, which uses their names, constructors and enum members.

Each has the other members that it uses.
"""

MADE_BY_THE_LIBRARY = {
    "Change",
    "ClusterStats",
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
    "Reply",
    "Loaded",
    "MovementSettings",
    "Outcome",
    "PeerTrace",
    "RecoveryQueue",
    "Sample",
    "Section",
    "Span",
    "Surface",
    "Surfaces",
    "Trace",
    "Traffic",
    "Transition",
    "VolumeHit",
    "Water",
    "WaterSample",
    "WireType",
    "World",
}
"""Classes whose constructors are private, as are those of all components and controllers."""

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
        "inputs",
        "hash",
    ),
    "Immersion": ("depth", "calm_depth", "is_standing"),
    "WireType": (
        "kind",
        "key",
        "low",
        "high",
        "limit",
        "choices",
        "element",
        "parts",
        "fields",
        "cls",
        "check",
    ),
}
"""The rest of these classes is the library's own, though it has no underscore."""

_FIELD = "name", "description", "type", "init"
REACHED = {
    "Correction.differences[i]": ("name", "predicted", "actual"),
    "Definition.archetypes[i]": (*_FIELD, "expose_to_script", "suffix"),
    "Definition.inputs[i]": _FIELD,
    "Definition.properties[i]": (
        *_FIELD,
        "expose_to_script",
        "replicate_from",
        "replicate_to",
        "predictable",
        "rewindable",
        "public",
        "saved",
    ),
    "Definition.rpcs[i]": (
        "name",
        "description",
        "params",
        "returns",
        "invoke_from",
        "handle_on",
        "reliable",
        "public",
    ),
    "Definition.rpcs[i].params[i]": _FIELD,
    "WireType.fields[i]": _FIELD,
    "Link.to_client": ("set", "intercept"),
    "Link.to_server": ("set", "intercept"),
    "Session.redis": ("is_up", "forget"),
}
"""Attributes whose type names a private class, and its members that are public there."""

ASSIGNABLE = {
    "CharacterComponentController": ("velocity",),
    "Connection": ("data", "filter"),
    "LatticeDeformationComponent": ("dirt",),
    "Link": ("partitioned", "to_client.intercept", "to_server.intercept"),
    "LocalComponent": ("runs_on",),
    "NetworkRigidBodyComponentController": ("linear_velocity", "angular_velocity"),
    "NetworkTransformComponentController": ("translation", "rotation", "scale"),
    "RecoveryQueue": ("components_per_frame",),
    "SeaComponentController": ("primary_waves", "breaking_waves"),
    "Session": ("redis.is_up",),
    "ShallowWaterComponent": ("solver",),
    "Spatial": (
        "position_property",
        "parent_property",
        "snap_properties",
        "frame_properties",
        "compact_setting",
    ),
    "SwimmingComponentController": ("control_tags", "breath"),
    "VehicleComponentController": ("velocity", "angular_velocity"),
    "WaterBodyComponentController": ("bounds", "level", "bottom"),
    "World": ("context",),
}
"""The attributes that a game may set. Except on a component, a setter says so too."""

TRANSPORTS = {"Impaired", "Listener"}
"""Classes that implement the Transport protocol without deriving from it."""
