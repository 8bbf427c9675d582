"""A description comes back as it was written, and a stranger's cannot do harm."""

import json
import zlib

import pytest

from autogen.runtime import Prefab
from autogen.runtime.catalog import Catalog
from autogen.runtime.descriptions import differences
from autogen.runtime.descriptions.reader import read_description
from autogen.runtime.descriptions.writer import pack_description
from autogen.runtime.errors import ProtocolError
from autogen.runtime.protocol.records import codec_for
from autogen.runtime.wire import Reader
from tests.api.test_frozen_checkpoint import GAME
from tests.game.builds import build, prop
from tests.game.prefabs import PREFABS


@pytest.mark.parametrize("prefabs", [PREFABS, GAME.PREFABS])
def test_what_is_read_has_the_same_hashes_and_the_same_bytes(prefabs):
    catalog = Catalog(prefabs)
    data = catalog.describe(catalog.layouts)
    back = read_description(data)
    assert (back.hashes, back.full_hash) == (catalog.hashes, catalog.full_hash)
    assert pack_description(back.layouts, for_clients=False) == data


def described(*properties, uses=1, prefabs=1, name="A::B"):
    roles = {"from": "Authority", "to": "Client"}
    members = [{"name": f"p{n}", **roles, **each} for n, each in enumerate(properties)]
    data = {
        "components": [{"name": name, "properties": members}],
        "prefabs": [
            {"name": str(n), "components": [[0, {}]] * uses} for n in range(prefabs)
        ],
    }
    return zlib.compress(json.dumps(data).encode())


def nested(depth, innermost=("bool",)):
    return ["vector", nested(depth - 1, innermost), 2] if depth else innermost


BOOL = {"type": ["bool"]}
LARGE = {"type": ["array", ["bool"], 1 << 20]}
WORDY = ["enum", [[f"{n:0500}", n] for n in range(4000)]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: b"plain", "malformed"),
        (lambda: described(BOOL)[:-3], "cut short"),
        (lambda: zlib.compress(b" " * (17 << 20)), "over 16,777,216 bytes"),
        (lambda: zlib.compress(b"[" * 100_000), "malformed"),
        (lambda: zlib.compress(b"[]"), "malformed"),
        (lambda: described({"type": ["map", 1, 2]}), "unknown type"),
        (lambda: described({"type": nested(50)}), "too deep"),
        (lambda: described({"type": ["array", ["bool"], 2**32 - 1]}), "too many"),
        (lambda: described({"type": ["vector", ["tuple", []], 2**32 - 1]}), "empty"),
        (lambda: described({"type": ["bitset", 2**32 - 1]}), "too large"),
        (lambda: described(*[LARGE] * 17), "too many"),
        (lambda: described(*[BOOL] * 10_000), "over 10,000 members"),
        (lambda: described(*[LARGE] * 15, prefabs=2000), "too many"),
        (lambda: described({"type": nested(39, WORDY)}), "too many"),
        (lambda: described(BOOL, name="A::" + "B" * 600), "name of over 512"),
        (lambda: described(BOOL | {"name": "\ud800"}), "malformed"),
        (lambda: described(BOOL, uses=2), "repeats a name"),
        (lambda: described(BOOL | {"name": "p1"}, BOOL), "repeats a name"),
        (lambda: described(BOOL | {"name": 1}), "malformed"),
        (lambda: described(BOOL | {"init": "02"}), "over the limit"),
        (lambda: described(BOOL | {"from": "Client"}), "malformed"),
    ],
)
def test_a_bad_one_is_refused_by_its_cause(data, message):
    with pytest.raises(ProtocolError, match=message):
        read_description(data())


def test_a_mismatch_spells_out_only_values_of_the_clients_own_types(monkeypatch):
    # A few bytes describe a million elements, which would take a second for each member.
    huge = {"type": ["array", ["array", ["bool"], 1000], 1000]}
    server = described(huge, huge, BOOL | {"init": "01"}, name="Game::Box")
    game = build(Box=prop("P0", "bool") + prop("P2", "bool"))
    spelled = set()
    monkeypatch.setattr(
        differences, "plain", lambda kind, value: spelled.add(kind.kind) or value
    )
    client = Catalog([Prefab("0", game.Box)])
    found = list(differences.differing_members(read_description(server), client))
    assert [each.split()[0][-2:] for each in found] == ["p0", "p1", "p2"]
    assert spelled == {"bool"}


def test_no_name_reaches_compiled_code():
    name = "__import__('os')\n_values_"
    fields = [{"name": name, "type": ["enum", [[name, 7], ["mro", 8]]]}]
    [layout] = read_description(
        described({"name": name, "type": ["struct", fields]})
    ).layouts
    codec = codec_for(layout, 1, 0)
    for _ in range(20):  # Enough for the codec to be compiled.
        [(_, _, value)] = codec.read(Reader(bytes([1, 0, 0, 0, 7])), 1)
    assert value == layout.defaults[0]
    assert codec.read.__code__.co_filename.startswith("<autogen codec")
    assert not any("import" in each for each in codec.read.__code__.co_names)
