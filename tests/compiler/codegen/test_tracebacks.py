"""A debugger or a traceback can show all the code that a component runs."""

import gc
import inspect
import linecache
import traceback

import pytest

from autogen.runtime import Prefab
from autogen.runtime.rewind.snapshots import compile_codec
from autogen.runtime.wire import FLOAT, VECTOR3
from autogen.testing import Session

ITEMS = """<NetworkProperty Type="uint8" Name="Items" IsRewindable="true"
    ReplicateFrom="Authority" ReplicateTo="Client"/>"""


def codec_texts():
    return {name for name in linecache.cache if name.startswith("<autogen codec")}


def test_a_property_has_source_and_a_refused_write_quotes_it(project):
    project.component("Crate", ITEMS)
    game = project.load()
    assert "rewound_value" in inspect.getsource(game.Crate.items.fget)
    assert "return value" in inspect.getsource(game.CrateController.items.fget)
    assert "begin_write" in inspect.getsource(game.CrateController.items.fset)

    with Session([Prefab("crate", game.Crate)]) as session:
        controller = session.server.spawn("crate").get(game.Crate).controller
        with pytest.raises(TypeError) as caught:
            controller.items = "many"

    lines = [frame.line for frame in traceback.extract_tb(caught.tb)]
    assert lines[1] == 'value = _DEFINITION.checks["items"](value)'
    assert all(lines)


def test_a_traceback_quotes_a_compiled_codec():
    codec = compile_codec([FLOAT, VECTOR3])
    with pytest.raises(TypeError) as caught:
        codec.pack(None)
    frame = traceback.extract_tb(caught.tb)[-1]
    assert frame.filename.startswith("<autogen codec")
    assert frame.line == "v0, v1, span, since = values"


def test_the_text_of_a_games_codecs_is_freed_with_its_prefabs(project):
    project.component("Crate", ITEMS)
    game, before = project.load(), codec_texts()

    def play():
        with Session([Prefab("crate", game.Crate)]) as session:
            session.connect()
            controller = session.server.spawn("crate").get(game.Crate).controller
            for _ in range(40):
                controller.items += 1
                session.step()
            return codec_texts() - before

    made = play()
    gc.collect()
    gc.collect()  # The first may only free the prefab, which a weak table's entry needs.

    assert made
    assert not made & codec_texts()
