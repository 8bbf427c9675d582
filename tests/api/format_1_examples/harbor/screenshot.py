"""Play the bots' first seconds on a simulated network, and save one player's view."""

import os
import sys

import pygame
from harbor import bots
from harbor.player import Player
from harbor.prefabs import PREFABS
from harbor.rules import open_harbor
from harbor.view.window import Window

from autogen.testing import Session


def main(path: str, seconds: float = 5.2) -> None:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    with Session(PREFABS, latency=0.04, loss=0.02, seed=1) as session:
        open_harbor(session.server)
        company = [
            bots.play(session.connect(token=name), tour, repeat=True)
            for name, tour in bots.TOURS.items()
        ]
        client = session.connect(token="you", wait=False)
        with Window(client) as window:
            for _ in range(round(seconds / session.server.dt)):
                session.step()
                for bot in company:
                    next(bot)
                if me := Player.of(client):
                    me.walk(0 if me.position.x < -3.6 else None)
            assert me
            window.draw(me, 0)
            pygame.image.save(window.screen, path)


if __name__ == "__main__":
    main(sys.argv[1], *map(float, sys.argv[2:]))
