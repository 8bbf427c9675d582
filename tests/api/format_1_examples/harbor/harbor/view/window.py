"""One player's window."""

from typing import Self

import pygame

from autogen.runtime import Client

from ..player import Player
from .camera import SIZE, Camera
from .controls import Controls
from .overlay import Overlay
from .scene import Scene


class Window:
    """Make it before the client's first update, so that it sees every entity arrive."""

    def __init__(self, client: Client) -> None:
        pygame.display.init()
        pygame.font.init()
        pygame.display.set_caption("Harbor")
        self.screen = pygame.display.set_mode(SIZE)
        self._client, self._camera = client, Camera()
        self._scene, self._controls = Scene(client), Controls(self._camera)
        self._overlay = Overlay(self.screen, client)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pygame.display.quit()

    def show(self, seconds: float) -> bool:
        """Take input and draw one frame. Return False once the window is closed."""
        me = Player.of(self._client)
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return False
            if me:
                self._controls.handle(me, event)
        if me:
            self._controls.hold(me)
            self.draw(me, seconds)
        pygame.display.flip()
        return True

    def draw(self, me: Player, seconds: float) -> None:
        self._camera.follow(me.rider.pose.translation, seconds)
        self._scene.draw(self.screen, self._camera)
        self._overlay.draw(self._camera, me, self._controls.typing)
