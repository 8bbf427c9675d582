"""The window, on SDL's dummy display."""

import pytest
from harbor import bots
from harbor.components.chat import ChatLog
from harbor.player import Player
from harbor.prefabs import PREFABS
from harbor.rules import open_harbor

from autogen.testing import Session

pygame = pytest.importorskip("pygame")


def test_it_draws_the_bots_and_takes_keys(monkeypatch):
    from harbor.view.window import Window

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with Session(PREFABS) as session:
        open_harbor(session.server)
        company = bots.company(session.server, len(bots.TOURS))
        client = session.connect(token="Ann", wait=False)
        with Window(client) as window:

            def play(seconds):
                for _ in range(seconds * 30):
                    session.step()
                    for bot in company:
                        next(bot)
                assert window.show(seconds)

            for _ in range(6):
                play(1)
            red, _, blue, _ = pygame.transform.average_color(
                window.screen, (400, 560, 200, 100)
            )
            assert blue > 2 * red, "the sea is in front of the quay"

            for event in (
                pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN),
                pygame.Event(pygame.TEXTINPUT, text="ahoy"),
                pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN),
                pygame.Event(pygame.KEYDOWN, key=pygame.K_e),
            ):
                pygame.event.post(event)
            me = Player.of(client)
            failures = []
            me.rider.request_failed.connect(failures.append)
            play(0)
            play(1)
            assert ("Ann", "ahoy") in client.service(ChatLog).lines
            assert me.rider.mount or failures

            pygame.event.post(pygame.Event(pygame.QUIT))
            assert not window.show(0)
