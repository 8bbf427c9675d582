"""The derby's commands. `tests/browser` plays the game itself."""

from urllib.request import ProxyHandler, build_opener

import pygame
import pytest

from autogen.runtime import Client
from autogen.transport import connect
from tests.browser.playing import RealTime
from tests.docs.pages import CHECKOUT, code_spans, runs
from tests.docs.shell import shell, started
from tests.sizes import IS_LONG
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


@pytest.mark.skipif(not IS_LONG, reason="each page is slow, so set AUTOGEN_LONG=1")
def test_the_screenshot_command_pictures_both_screens(tmp_path):
    spans = code_spans("examples/derby/README.md")
    [command] = [span for span in spans if "screenshot.py" in span]
    shell(command.replace("FILE.png", f'"{tmp_path / "derby.png"}"'), FOLDER)
    ours = pygame.image.load(tmp_path / "derby.png")
    assert ours.size == pygame.image.load(CHECKOUT / "docs/images/derby.png").size
    for screen in (16, 16, 1100, 720), (1132, 16, 360, 720):
        car = pygame.mask.from_threshold(ours.subsurface(screen), "#3f8fe0", (3, 3, 3))
        assert car.count() > 20
