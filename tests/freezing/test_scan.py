"""The quick checks that a game can be frozen. `test_tools.py` uses the real tools."""

import ast
import shutil
import sys
from importlib.util import resolve_name

import pytest

from autogen._resources import stock_folder
from tests.docs.pages import CHECKOUT
from tests.docs.shell import shell
from tests.freezing.playing import assert_plays
from tests.freezing.scan import LIBRARY, reachable

FOR_GAMES = [
    *(f"autogen/{name}" for name in ("cluster", "components", "runtime", "transport")),
    "generated/autogen_stock",
]


def test_the_game_plays_with_only_the_modules_that_a_scan_finds(game, redis, tmp_path):
    bundle, folders = tmp_path / "bundle", [game, *reversed(LIBRARY)]
    modules = reachable("play", folders)
    assert not [name for name in modules if name.startswith("autogen.compiler")]
    for path in modules.values():
        copy = bundle / path.relative_to(next(filter(path.is_relative_to, folders)))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    # The script's folder is first on sys.path, so its packages hide the installed ones.
    assert_plays([sys.executable, bundle / "play.py"], redis)


@pytest.mark.parametrize("name", ["module.py", "namespace.py"])
def test_a_scan_finds_the_whole_game_when_it_wraps_a_template(game, name):
    (game / "templates").mkdir()
    (game / f"templates/{name}.jinja").write_text(
        f'{{% include "autogen/{name}.jinja" %}}'
    )
    shell("autogen generate --templates templates", game)
    assert set(reachable("play", [game]).values()) == set(game.rglob("*.py"))


def test_a_scan_finds_every_module_that_the_library_loads_by_name():
    named = [pair for path in files("*.py") for pair in loaded_by_name(path)]
    assert ("autogen.transport", "autogen.transport.connecting") in named
    assert "autogen.components.transform" in {module for _, module in named}
    found = {user: reachable(user, LIBRARY) for user in dict(named)}
    assert [(user, module) for user, module in named if module not in found[user]] == []


def test_a_scan_finds_the_transports_that_load_at_their_first_use():
    late = "quic.dialer", "websocket.dialer", "websocket.listener"
    found = reachable("autogen.transport", LIBRARY)
    assert [name for name in late if f"autogen.transport.{name}" not in found] == []


def test_the_library_has_no_data_file_for_a_game_to_read():
    others = {path.name for path in files("*") if path.suffix not in (".py", ".pyc")}
    # Only the compiler reads the stock library's definitions.
    others -= {path.name for path in (stock_folder() / "_library").rglob("*")}
    assert others == {".autogen-manifest.json", "py.typed"}


def files(pattern):
    paths = (path for name in FOR_GAMES for path in (CHECKOUT / name).rglob(pattern))
    return [p for p in paths if p.is_file() and p.parent.name != "__pycache__"]


def loaded_by_name(path):
    """Yield this module's name with that of each lazy module and override module."""
    parts = path.relative_to(CHECKOUT).with_suffix("").parts
    user = ".".join(part for part in parts if part not in ("generated", "__init__"))
    text = path.read_text("utf-8")
    if "lazy_exports(" not in text and "override_module=" not in text:
        return
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Call(call, [_, ast.Dict(keys)]) if "lazy_exports" in ast.dump(
                call
            ):
                yield from ((user, resolve_name(key.value, user)) for key in keys)
            case ast.keyword("override_module", ast.Constant(module)):
                yield user, module
