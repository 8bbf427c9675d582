"""A prefab with a property of every type that a column can hold, and values for each."""

import math

from autogen.runtime import Prefab, Quaternion
from tests.game.builds import build, element, enum, prop
from tests.game.prefabs import Transform

EVENTS = {"GenerateEventBindings": "true", "IsRewindable": "true"}
GAME = build(
    enum("Mood", "Calm", "Hungry", "Afraid")
    + enum("Marks", "Ringed", "Tagged", tag="Flags")
    + element("Quantized", Name="Share", Type="float", Bytes=1, Min=0, Max=1)
    + element("Quantized", Name="Spot", Type="Vector3", Bytes=3, Min=-64, Max=64),
    Bird=prop("Energy", **EVENTS)
    + prop("Age", "uint8_t", **EVENTS)
    + prop("Debt", "int64_t")
    + prop("Mass", "double")
    + prop("Tilt", "half")
    + prop("Flies", "bool")
    + prop("Mood", "Mood", **EVENTS)
    + prop("Marks", "Marks")
    + prop("Fill", "Share")
    + prop("Nest", "Spot")
    + prop("Gaze", "PackedQuaternion")
    + prop("Wind", "Vector2", to="Server")
    + prop("Plan", "int32_t", to="Autonomous")
    + prop("Name", "string")
    + prop("Zoom", source="Autonomous", to="Authority"),
)
Bird = GAME.Bird
BIRD = Prefab("bird", Transform, Bird)
COMPACT_BIRD = BIRD.with_component(Transform, compact_updates=True)


def rotation(random):
    """Quarter turns have two equal parts, which is the hard case for packing."""
    if random.random() < 0.3:
        return tuple(Quaternion.from_yaw(random.randrange(4) * math.pi / 2))
    return tuple(random.gauss(0, 1) for _ in range(4))


def point(random, reach, length=3):
    return tuple(random.uniform(-reach, reach) for _ in range(length))


DRAWS = {
    (Transform, "translation"): lambda random: point(random, 30),
    (Transform, "rotation"): rotation,
    (Transform, "scale"): lambda random: random.choice([1.0, 2.5]),
    (Transform, "reset_count"): lambda random: random.randrange(2),
    (Bird, "energy"): lambda random: random.random(),
    (Bird, "age"): lambda random: random.randrange(256),
    (Bird, "debt"): lambda random: random.randrange(-(2**63), 2**63),
    (Bird, "mass"): lambda random: random.random() * 1e300,
    (Bird, "tilt"): lambda random: random.uniform(-9, 9),
    (Bird, "flies"): lambda random: random.random() < 0.5,
    (Bird, "mood"): lambda random: random.randrange(3),
    (Bird, "marks"): lambda random: random.randrange(4),
    (Bird, "fill"): lambda random: random.random(),
    (Bird, "nest"): lambda random: point(random, 64),
    (Bird, "gaze"): rotation,
    (Bird, "wind"): lambda random: point(random, 5, 2),
    (Bird, "plan"): lambda random: random.randrange(100),
}
