"""The page of `autogen web`, around the manual's game and around one that misbehaves."""

import shlex
import shutil
import sys
import time
from unittest.mock import Mock, call

import pytest

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Cause, Closed, Prefab, Server
from autogen.transport import Rooms, listen
from autogen.web.page.player import Player
from tests.browser.playing import RealTime, served, wait_for_game, wait_for_heading
from tests.docs.pages import CHECKOUT, runs
from tests.sizes import IS_LONG
from tests.tooling.support import run

PAGE = "docs/browser.md"
MARKUP = '<img src=x onerror="document.title=1"> & <b>é</b>'

SPY = """
window.said = [];
new MutationObserver(() => {
  const text = ["heading", "detail"].map((id) => document.getElementById(id)?.textContent);
  said.push(text.join(": "));
}).observe(document, { subtree: true, childList: true });

window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...options) { super(...options); sockets.push(this); }
};

window.drawn = [];
const fill = CanvasRenderingContext2D.prototype.fillRect;
CanvasRenderingContext2D.prototype.fillRect = function (...box) {
  drawn.push(box[0] / 40);
  fill.apply(this, box);
};

// Playwright keeps every tab visible. So do as a browser does: no frames, and no timers.
const held = [];
Object.defineProperty(document, "hidden", { value: false, writable: true });
for (const name of ["requestAnimationFrame", "setTimeout", "setInterval"]) {
  const real = window[name];
  window[name] = (callback, ...rest) => real((...given) => {
    if (document.hidden) held.push(callback); else callback(...given);
  }, ...rest);
}
window.showTab = () => {
  document.hidden = false;
  held.splice(0).forEach((callback) => requestAnimationFrame(callback));
};
"""


@pytest.mark.slow
@runs(PAGE, game="PLAYER = ", hosting="while True", module="def start", serve="--serve")
def test_the_manuals_game_loads_plays_hides_resumes_and_is_kicked(
    tmp_path, page, game, hosting, module, serve
):
    game.save(tmp_path / "game.py")
    module.save(tmp_path / "page.py")
    names = game.execute({})
    names["listeners"] = listeners = []
    hosting = hosting.replace("from game import PLAYER", "").replace("True", "False")
    hosting = hosting.replace("listen(websocket_port=7778)", "listeners[0]")
    listeners.append(listen(websocket_port=0))
    server = hosting.execute(names)["server"]
    command = serve.replace("ws://127.0.0.1:7778", listeners[0].web_join_string).text
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.add_init_script(SPY)

    with (
        server,
        RealTime(server) as clock,
        served(tmp_path, *command.split()[2:]) as url,
    ):
        page.goto(f"{url}?join=ws://server.invalid")  # The packed server is joined.
        wait_for_game(page)
        said = list(dict.fromkeys(page.evaluate("said")))
        counts = [float(text.split()[1]) for text in said if text.endswith(" MB")]
        assert counts == sorted(counts) and counts[0] == 0 < counts[-1]
        assert said[-2:] == ["Starting: ", "Connecting: "]
        assert all(request.startswith(url) for request in requests)

        [player] = server.connections.values()
        transform = player.owned[0].get(NetworkTransformComponent)
        page.wait_for_function("drawn.length")
        page.mouse.move(1000, 0)
        page.mouse.down()
        clock.until(lambda: transform.translation.x > 1)

        # Only inputs from the page move the player, so it is still playing.
        frames = page.evaluate("document.hidden = true; drawn.length")
        goal = clock.until(lambda: transform.translation.x + 5)
        clock.until(lambda: transform.translation.x > goal)
        assert page.evaluate("drawn.length") == frames
        page.evaluate("showTab()")
        page.wait_for_function(f"drawn.length > {frames}")
        assert page.evaluate(f"drawn[{frames}]") > goal - 1, "there is no catching up"

        page.evaluate("sockets[0].dispatchEvent(new CloseEvent('close', {code: 1006}))")
        page.wait_for_function("said.includes('Reconnecting: ') && sockets.length > 1")
        wait_for_game(page)
        with clock.lock:
            assert list(server.connections.values()) == [player]
            player.disconnect(MARKUP)
        assert wait_for_heading(page, "Disconnected") == MARKUP
        assert page.locator("#screen img").count() == 0 and page.title() == "page"
        assert page.is_visible("#again")


PROBE = """
import sys

import js

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Cause, Client, Disconnect, Prefab
from autogen.transport import connect
from generated.arena import WalkerComponent

PREFABS = [Prefab("player", NetworkTransformComponent, WalkerComponent)]
problem = None


def start(join_string, canvas):
    js.window.python = lambda code: repr(eval(code, globals()))
    return Client(PREFABS, connect(join_string), token=open("art/a b#.txt").read()), draw


def draw(dt):
    if problem:
        raise ValueError(problem)
"""


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    """Serve the quickstart's generated code and an asset, in a page that runs any Python."""
    folder = tmp_path_factory.mktemp("probe") / "game"
    shutil.copytree(CHECKOUT / "examples" / "quickstart", folder)
    (folder / "probe.py").write_text(PROBE)
    (folder / "art").mkdir()
    (folder / "art" / "a b#.txt").write_text("ticket")
    with served(folder, "probe", "--assets", "art", "--serve") as url:
        yield url


@pytest.fixture
def prefabs(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "examples" / "quickstart")
    forget = [n for n in sys.modules if n.partition(".")[0] in ("generated", "arena")]
    for name in forget:
        monkeypatch.delitem(sys.modules, name)
    from generated.arena import WalkerComponent

    yield [Prefab("player", NetworkTransformComponent, WalkerComponent)]
    for name in [
        n for n in sys.modules if n.partition(".")[0] in ("generated", "arena")
    ]:
        del sys.modules[name]


def python(page, code):
    return page.evaluate("(code) => python(code)", code)


@pytest.mark.slow
def test_a_page_joins_a_room_and_a_crash_shows_its_traceback(probe, prefabs, page):
    listener, endings = listen(websocket_port=0), []
    rooms = Rooms(listener)
    server = rooms.open("café 100%", lambda transport: Server(prefabs, transport))
    server.disconnected.connect(lambda player, why: endings.append(why.cause))
    with rooms, RealTime(rooms) as clock:
        page.goto(f"{probe}?join={listener.web_join_string}#café 100%")
        wait_for_game(page)
        assert [each.token for each in server.connections.values()] == ["ticket"]
        loaded = python(page, "' '.join(['', *sys.modules, ''])")
        assert " arena.walker " in loaded
        for name in "numpy", "qh3", "cryptography", "lxml", "autogen.compiler":
            assert f" {name} " not in loaded

        python(page, f"globals().update(problem={MARKUP!r})")
        detail = wait_for_heading(page, "The game has crashed")
        assert 'probe.py", line 22, in draw' in detail
        assert detail.endswith(f"ValueError: {MARKUP}\n")
        assert clock.until(lambda: endings) == [Cause.CLOSED]


@pytest.mark.slow
def test_a_refusal_is_shown_and_the_socket_keeps_its_bounds(probe, prefabs, page):
    listener = listen(websocket_port=0)
    page.add_init_script(SPY)
    with Server(prefabs, listener, accept=lambda _: MARKUP) as server, RealTime(server):
        page.goto(f"{probe}?join={listener.web_join_string}")
        assert wait_for_heading(page, "The server refused you") == MARKUP

    # Loading Pyodide is slow, so the transport is checked in the same page.
    def dial(url):
        python(page, f"globals().update(link=connect({url!r}))")

    def wait_for(condition):
        events, deadline = [], time.monotonic() + 30
        while not (page.evaluate(condition) and events):
            assert time.monotonic() < deadline
            events += bare.poll()
            bare.flush()
        return events

    dial(listener.web_join_string)  # It has closed.
    page.wait_for_function("sockets.at(-1).readyState == WebSocket.CLOSED")
    assert "Cause.UNREACHABLE" in (said := python(page, "link.poll()"))
    assert "no server is there" in said

    bare = listen(websocket_port=0, origins="https://example.com")
    dial(bare.web_join_string)
    while page.evaluate("sockets.at(-1).readyState != WebSocket.CLOSED"):
        assert bare.poll() == []
        bare.flush()
    assert "Cause.REFUSED" in python(page, "link.poll()")
    bare.close()

    bare = listen(websocket_port=0)
    dial(bare.web_join_string)
    [opened] = wait_for("sockets.at(-1).readyState == WebSocket.OPEN")
    # The second flush finds the socket backed up, since the page has not paused.
    flood = "[link.send(0, bytes(1000)) for _ in range(20)], link.flush()"
    python(page, f"{flood}, link.send(0, b'stale'), link.flush()")
    page.wait_for_function("sockets.at(-1).bufferedAmount == 0")
    python(page, "link.send(0, b'fresh'), link.flush()")
    heard = []
    while b"fresh" not in heard:
        heard += [event.datagram for event in wait_for("true")]
    assert heard == [bytes(1000)] * 20 + [b"fresh"]

    page.evaluate(
        "count = 0; sockets.at(-1).addEventListener('message', () => count++)"
    )
    for number in range(1100):
        bare.send(opened.peer, b"%d" % number)
    bare.flush()
    page.wait_for_function("count == 1100")
    page.wait_for_timeout(100)
    python(page, "globals().update(got=link.poll()[1:])")
    assert python(page, "len(got), got[-1].datagram") == "(1024, b'1099')"
    assert 0.09 < float(python(page, "got[-1].waited")) < 30

    # Nothing can resend a client's last calls, so they go even if it is backed up.
    leave = "link.disconnect(0, Disconnect(Cause.OVERLOADED, 'é' * 200))"
    python(page, f"{flood}, link.send(0, b'last'), link.flush(), {leave}")
    heard = wait_for("true")
    while not isinstance(heard[-1], Closed):
        heard += wait_for("true")
    assert heard[-2].datagram == b"last"
    assert heard[-1].disconnect == (Cause.OVERLOADED, "é" * 200)
    bare.close()


def test_a_missing_server_or_file_is_named(probe, page):
    page.goto(probe)
    assert "?join=" in wait_for_heading(page, "No server")
    page.route("**/*.wasm", lambda route: route.fulfill(status=404))
    page.goto(f"{probe}?join=ws://server.invalid")
    assert "pyodide.asm.wasm: 404" in wait_for_heading(page, "The game could not run")
    with page.expect_event("load"):
        page.evaluate("location.hash = 'another room'")


def test_a_bad_room_in_a_link_is_no_crash():
    screen = Mock()
    assert not Player(screen).start("game", f"ws://server.invalid#{'x' * 65}", None)
    why = "the room's name has 65 characters, and the most is 64"
    assert screen.mock_calls == [call.end("Could not join", why)]


@pytest.mark.skipif(not IS_LONG, reason="each page is slow, so set AUTOGEN_LONG=1")
def test_an_error_in_an_event_listener_is_shown(probe, prefabs, browser):
    listener = listen(websocket_port=0)
    with (
        Server(prefabs, listener) as server,
        RealTime(server),
        browser.new_page() as page,
    ):
        page.goto(f"{probe}?join={listener.web_join_string}")
        wait_for_game(page)
        python(page, "setattr(js.window, 'onclick', lambda event: 1 / 0)")
        page.mouse.click(9, 9)
        assert "ZeroDivisionError" in wait_for_heading(page, "The game has crashed")


@pytest.mark.skipif(not IS_LONG, reason="it downloads numpy, so set AUTOGEN_LONG=1")
@runs(PAGE, download="pip download numpy")
def test_a_game_that_swims_gets_numpy_from_its_wheel(tmp_path, page, download):
    run(sys.executable, "-m", *shlex.split(download.text), cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    (tmp_path / "sea.py").write_text(
        "import numpy, autogen.components.swimming\nraise SystemExit(numpy.ones(7).sum())"
    )
    with served(tmp_path, "sea", "--wheel", wheel.name, "--serve") as url:
        page.goto(f"{url}?join=ws://server.invalid")
        assert wait_for_heading(page, "The game has crashed").endswith("Exit: 7.0\n")
