"""The derby's commands. `tests/browser` plays the game itself."""

from urllib.request import ProxyHandler, build_opener

from autogen.runtime import Client
from autogen.transport import connect
from tests.browser.playing import RealTime
from tests.docs.pages import CHECKOUT, runs
from tests.docs.shell import started
from tests.tooling.support import need

FOLDER = CHECKOUT / "examples" / "derby"


@runs("examples/derby/README.md", hosting="python -m derby", joining="JOIN_STRING")
def test_one_command_hosts_and_opens_the_page(hosting, joining, monkeypatch):
    need("npm")
    monkeypatch.syspath_prepend(FOLDER)
    from derby.prefabs import PREFABS

    # In place of the user's browser, this says which page it was asked for.
    monkeypatch.setenv("BROWSER", "echo opened %s")
    with started(hosting.text, FOLDER) as process:
        url, join_string, opened = (
            process.stdout.readline().split()[-1] for _ in range(3)
        )
        assert opened == url
        with build_opener(ProxyHandler({})).open(url) as page:
            assert b"<title>Derby</title>" in page.read()
        with (
            started(joining.replace("JOIN_STRING", join_string).text, FOLDER),
            Client(PREFABS, connect(join_string)) as client,
            RealTime(client) as clock,
        ):
            # The bot, the two windows and this client.
            clock.until(
                lambda: sum(e.prefab.name == "player" for e in client.entities.values())
                == 4
            )
