"""How values are written in a report."""

import numpy as np
import pytest

from autogen.report.values import as_text, form_of
from autogen.runtime import Prefab, Transform
from autogen.runtime.descriptions.reader import read_description
from autogen.runtime.descriptions.writer import pack_description
from autogen.runtime.internal import Catalog
from autogen.runtime.wire.quantized import Quantized
from tests.game.builds import build, enum, field, prop, struct

GAME = build(
    enum("Slot", "Head", "Hand")
    + enum("Mood", "Wet", "Cold", tag="Flags")
    + struct("Loot", field("Finder", "optional<NetEntityId>"), field("Weight")),
    Kit=prop("Worn", "Loot", Container="Map", Key="Slot", Count=2)
    + prop("Feels", "Mood")
    + prop("Pose", "Transform")
    + prop("Target", "NetEntityId")
    + prop("Data", "bytes"),
)


@pytest.mark.parametrize(
    ("slot", "value", "text"),
    [
        (0, {GAME.Slot(1): GAME.Loot(None, 0.1)}, "{HAND: (finder=None, weight=0.1)}"),
        (1, GAME.Mood(3), "COLD | WET (0x3)"),
        (2, Transform(), "((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), 1.0)"),
        (3, 2**64 - 1, "no entity"),
        (3, 2**64 - 2, "18446744073709551614"),
        (4, b"\0<", "b'\\x00<'"),
    ],
)
def test_a_value_is_written_from_the_description_alone(slot, value, text):
    [layout] = Catalog([Prefab("kit", GAME.Kit)]).layouts
    [described] = read_description(
        pack_description([layout], for_clients=False)
    ).layouts
    own, kind = layout.properties[slot].type, described.properties[slot].type
    assert as_text(kind, kind.unpack(own.pack(own.check(value)))) == text


@pytest.mark.parametrize(
    "kind",
    [Quantized(2, -1, 1), Quantized(2, 1e6, 1e6 + 1), Quantized(4, 0, 1)],
    ids=lambda kind: kind.signature,
)
def test_neighbouring_steps_stay_apart(kind):
    steps = [(kind.steps - n).to_bytes(kind.max_size, "little") for n in range(9)]
    stored = np.array([kind.unpack(each) for each in steps], form_of(kind).dtype)
    assert [kind.pack(each) for each in stored.tolist()] == steps
