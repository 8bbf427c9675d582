"""`autogen web`, without a browser. A folder of small files stands in for Pyodide."""

import json
import pkgutil
import shlex
import shutil
import sys
import zipfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from autogen.web import pyodide
from tests.browser.playing import served
from tests.docs.pages import CHECKOUT, runs
from tests.tooling.support import append, autogen, edit, run

SITE = Path("dist/web")
KEY = "-----BEGIN PRIVATE KEY-----\nbm90IGEgcmVhbCBrZXk=\n-----END PRIVATE KEY-----\n"


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    for name in pyodide._FILES:
        write(tmp_path / "pyodide" / name, name)
    write(tmp_path / "my game" / "page.py", "import js\n")
    monkeypatch.chdir(tmp_path / "my game")


def write(path, text=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def web(*arguments, module="page", exit_code=0):
    options = "--pyodide", "../pyodide"
    return autogen("web", module, *arguments, *options, exit_code=exit_code).stderr


def refused(*arguments, **options):
    said = web(*arguments, **options, exit_code=2)
    assert not SITE.exists()
    return said


def packed():
    [code] = SITE.glob("code-*.zip")
    return set(zipfile.ZipFile(code).namelist())


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_derby_is_small_and_has_no_server_quic_or_numpy():
    shutil.copytree(CHECKOUT / "examples" / "derby", ".", dirs_exist_ok=True)
    said = web("--assets", "controls.html", module="derby.browser")
    assert "warning" not in said and "derby.player" in said
    assert sum(map(len, contents(SITE).values())) < 500_000
    names = " ".join(packed())
    assert "autogen/transport/websocket/browser.py" in names
    for part in "derby/rules", "window", "server/", "compiler", "qh3", "dialer":
        assert part not in names
    assert "components/swimming" not in names


def test_the_packed_code_alone_runs_a_game_with_generated_code():
    shutil.copytree(CHECKOUT / "examples" / "quickstart", ".", dirs_exist_ok=True)
    web(module="play")
    assert "arena/walker.py" in packed(), "only generated code names it"
    assert "redis/__init__.py" not in packed(), "only a real cluster needs it"
    [code] = SITE.glob("code-*.zip")
    script = f"import sys; sys.path.insert(0, {str(code)!r}); import play"
    assert "The owner moved first" in run(sys.executable, "-I", "-S", "-c", script)


def test_a_stock_class_brings_its_override_when_the_game_names_it():
    write("page.py", "from autogen_stock.mounting import TurretComponentBase")
    web()
    assert "autogen/components/mounting/turret.py" in packed()


def test_no_stock_component_brings_the_server():
    modules = pkgutil.iter_modules([CHECKOUT / "autogen" / "components"])
    names = [f"autogen.components.{each.name}" for each in modules]
    # In a function, so that those which need numpy are no error.
    write("page.py", f"def later():\n    import {', '.join(names)}")
    web()
    assert "autogen/components/multiplayer/hierarchy.py" in packed()
    assert not [name for name in packed() if "runtime/server/" in name]


def test_stale_generated_code_is_refused():
    autogen("init")
    autogen("generate")
    write("page.py", "import generated.game")
    edit(
        Path("definitions/BoatComponent.AutoComponent.xml"), "IsRewindable", "IsPublic"
    )
    assert "run `autogen generate`" in refused()


def test_imports_are_followed_as_a_browser_would_run_them():
    taken = (
        "lazy",
        "emscripten",
        "spaced/inner",
        "pack/__init__",
        "pack/near",
        "pack/far",
    )
    for name in (*taken, "typed", "native", "main", "unused", "pack/unused"):
        write(f"src/{name}.py")
    write("src/pack/near.py", "from .far import *")
    Path("page.py").write_bytes(
        b"\xef\xbb\xbfimport sys, typing, spaced.inner\r\n"
        b"from pack import near, VALUE\r\n"
        b"def later():\r\n    import lazy\r\n"
        b"if typing.TYPE_CHECKING:\r\n    import typed\r\n"
        b'if sys.platform != "emscripten":\r\n    import native, pygame\r\n'
        b"else:\r\n    import emscripten\r\n"
        b'if __name__ == "__main__":\r\n    import main\r\n'
    )
    assert "warning" not in web()
    own = {name for name in packed() if not name.startswith("autogen")}
    assert own == {f"{name}.py" for name in ("page", *taken)}


def test_an_installed_package_in_pure_python_is_packed():
    write("page.py", "import iniconfig")
    web()
    assert "iniconfig/__init__.py" in packed()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("import numpy", "this needs numpy, which has compiled code"),
        ("import autogen.components.swimming", "pip download numpy"),
        ("import pygame", "pip download PROJECT"),
        ("from autogen.transport import listen", "does not run in a browser"),
        ("import autogen.compiler", "does not run in a browser"),
        ("import cryptography.x509", "does not run in a browser"),
        ("import nowhere", "nowhere, which is not found"),
        ("import autogen.nowhere", "autogen.nowhere, which is not found"),
        ("from . import x", "no package specified"),
        ("def (", "invalid syntax"),
    ],
)
def test_what_would_break_the_page_is_reported_at_its_line(line, message):
    write("page.py", "import shared")
    write("shared.py", f"\n{line}")
    said = refused()
    assert "shared.py:2: " in said and message in said


def test_an_import_that_may_not_run_is_a_warning():
    write("page.py", "import autogen.transport\ndef f():\n    import numpy")
    [warning] = [line for line in web().splitlines() if "warning" in line]
    assert "page.py:3: this needs numpy" in warning
    assert not any("qh3" in name or "numpy" in name for name in packed())


def test_a_wheel_provides_its_modules():
    write("page.py", "import numpy.linalg")
    good, bad = (f"numpy-2.0-cp314-cp314-{p}.whl" for p in (pyodide.PLATFORM, "win32"))
    for name in good, bad:
        with zipfile.ZipFile(name, "w") as wheel:
            wheel.writestr("numpy/__init__.py", "")
    assert "is for another platform" in refused("--wheel", bad)
    assert "is not a wheel" in refused("--wheel", "page.py")
    web("--wheel", good)
    assert (SITE / "wheels" / good).read_bytes() == Path(good).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "module", "message"),
    [
        ((), "page.py", "by its import name"),
        ((), "game/page", "by its import name"),
        ((), "missing", "the module missing is not found"),
        ((), "json", "json is not a module of the game"),
        (("--join", "127.0.0.1:7777/45dc"), "page", "web_join_string"),
        (("--join", "ws://host:port"), "page", "is not a join string"),
        (("--assets", "art"), "page", "art does not exist"),
        (("--assets", "."), "page", "the whole project"),
        (("--assets", "../pyodide"), "page", "is outside"),
        (("--serve", "-o", "out"), "page", "--serve writes nothing"),
    ],
)
def test_a_bad_argument_is_named(arguments, module, message):
    assert message in refused(*arguments, module=module)


@runs("docs/browser.md", command="--assets art")
def test_assets_are_packed_and_hidden_files_are_not(command):
    for name in "art/car.png", "art/é/horn.ogg", "art/.env", "art/.git/config", "notes":
        write(name, name)
    web(*shlex.split(command.text.removeprefix("autogen web page")))
    assert contents(SITE / "assets") == {
        name: name.encode() for name in ("art/car.png", "art/é/horn.ogg")
    }
    manifest = json.loads((SITE / "autogen-web.json").read_text())
    assert manifest["join"] == "wss://play.example.com"
    assert "<title>My game</title>" in (SITE / "index.html").read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.PEM", ""), ("live.env", ""), ("a.txt", KEY), ("a.json", json.dumps(KEY))],
)
def test_a_secret_among_the_assets_is_refused(name, text):
    write(f"art/{name}", text)
    assert f"{name} looks like a secret" in refused("--assets", "art")


def test_a_key_in_a_module_is_refused():
    write("page.py", f"KEY = {KEY!r}")
    assert "page.py looks like a secret" in refused()


@pytest.mark.parametrize("target", ["../../pyodide", "../.env", "..", ".", "nothing"])
def test_a_link_does_not_lead_astray(target):
    write(".env")
    Path("art").mkdir()
    Path("art/link").symlink_to(target)
    assert "link" in refused("--assets", "art").partition("link")[2]


def test_the_title_stays_text():
    web("--title", "</title><script>")
    assert "</title><script>" not in (SITE / "index.html").read_text()


def test_a_second_run_replaces_only_what_the_first_wrote():
    write("art/old/car.png")
    web("--assets", "art")
    first = contents(SITE)
    web("--assets", "art", "-o", "art/again")
    web("--assets", "art", "-o", "art/again")
    assert contents(Path("art/again")) == first

    write(SITE / "CNAME", "mine")
    append(Path("page.py"), "# An edit.")
    web()
    assert packed() and contents(SITE)["CNAME"] == b"mine"
    assert not (SITE / "assets").exists()

    write(SITE / "assets/art/old/car.png", "mine")
    assert "car.png is in the way" in web("--assets", "art", exit_code=2)
    assert (SITE / "assets/art/old/car.png").read_text() == "mine"


@pytest.mark.parametrize("manifest", [None, "[", '{"files": {"../page.py": 1}}'])
def test_a_folder_that_it_did_not_make_is_left_alone(manifest):
    write("site/index.html", "mine")
    if manifest:
        write("site/autogen-web.json", manifest)
    before = contents(Path())
    assert "choose a new or empty one" in web("-o", "site", exit_code=2)
    assert contents(Path()) == before


def test_pyodide_that_cannot_be_had_is_explained(monkeypatch, tmp_path):
    def said():
        return autogen("web", "page", exit_code=2).stderr

    Path("../pyodide/python_stdlib.zip").unlink()
    assert "it has no python_stdlib.zip" in refused()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "this needs npm" in said()
    npm = tmp_path / "npm"
    write(npm, "#!/bin/sh\necho no network >&2; exit 1")
    npm.chmod(0o755)
    assert "no network" in said() and "--pyodide" in said()
    archive = f"pyodide-{pyodide.VERSION}.tgz"
    write(npm, f'#!/bin/sh\nfor last; do :; done; echo other > "$last/{archive}"')
    assert "is not the published Pyodide" in said()


def test_serving_packs_again_at_each_load_and_offers_nothing_else():
    def get(name="", **headers):
        opener = build_opener(ProxyHandler({}))
        opener.addheaders = list(headers.items())
        try:
            with opener.open(url + name) as answer:
                return answer.status, answer.read().decode(), answer.headers
        except HTTPError as error:
            return error.code, error.read().decode(), error.headers

    with served(".", "page", "--serve", "--pyodide", "../pyodide") as url:
        assert url.startswith("http://127.0.0.1:") and not SITE.exists()
        _, manifest, headers = get("autogen-web.json")
        assert get("autogen-web.json", **{"If-None-Match": headers["ETag"]})[0] == 304
        wasm = json.loads(manifest)["pyodide"] + "pyodide.asm.wasm"
        assert get(wasm)[2]["Content-Type"] == "application/wasm"
        assert get("page.py")[0] == get("../pyodide/pyodide.mjs")[0] == 404

        write("page.py", "import nowhere")
        status, text, _ = get()
        assert status == 500 and "page.py:1: this needs nowhere" in text
        write("page.py", "import json")
        assert get("?join=x")[0] == 200 and get("autogen-web.json")[1] != manifest

        port = url.rstrip("/").rpartition(":")[2]
        assert f"cannot serve on 127.0.0.1:{port}" in refused("--serve", "--port", port)
