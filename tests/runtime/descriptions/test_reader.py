"""A description comes back as it was written, and a stranger's cannot do harm."""

import json
import zlib

import pytest

from autogen.runtime.catalog import Catalog
from autogen.runtime.descriptions.reader import read_description
from autogen.runtime.descriptions.writer import pack_description
from autogen.runtime.errors import ProtocolError
from autogen.runtime.protocol.records import codec_for
from autogen.runtime.wire import Reader
from tests.api.test_frozen_checkpoint import GAME
from tests.game.prefabs import PREFABS


@pytest.mark.parametrize("prefabs", [PREFABS, GAME.PREFABS])
def test_what_is_read_has_the_same_hashes_and_the_same_bytes(prefabs):
    catalog = Catalog(prefabs)
    data = catalog.describe(catalog.layouts)
    back = read_description(data)
    assert (back.hashes, back.full_hash) == (catalog.hashes, catalog.full_hash)
    assert pack_description(back.layouts, for_clients=False) == data


def described(*properties, uses=1, prefabs=1):
    roles = {"from": "Authority", "to": "Client"}
    members = [{"name": f"p{n}", **roles, **each} for n, each in enumerate(properties)]
    data = {
        "components": [{"name": "A::B", "properties": members}],
        "prefabs": [
            {"name": str(n), "components": [[0, {}]] * uses} for n in range(prefabs)
        ],
    }
    return zlib.compress(json.dumps(data).encode())


def nested(depth):
    return ["vector", nested(depth - 1), 2] if depth else ["bool"]


BOOL = {"type": ["bool"]}
LARGE = {"type": ["array", ["bool"], 1 << 20]}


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
