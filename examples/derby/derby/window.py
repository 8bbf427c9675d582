"""The native client: a pygame window and its keyboard."""

import pygame

from autogen.runtime import Client

from .player import Player
from .view.scene import Scene
from .view.surface import SurfacePainter

_RIGHT, _LEFT = {pygame.K_d, pygame.K_RIGHT}, {pygame.K_a, pygame.K_LEFT}
_UP, _DOWN = {pygame.K_w, pygame.K_UP}, {pygame.K_s, pygame.K_DOWN}


class Window:
    def __init__(self, client: Client) -> None:
        pygame.display.init()
        pygame.font.init()
        pygame.display.set_caption("Derby")
        self.screen = pygame.display.set_mode((960, 600), pygame.RESIZABLE)
        self._client, self._painter = client, SurfacePainter(self.screen)
        self._scene = Scene(client, self._painter)
        self._held: set[int] = set()

    def show(self, dt: float) -> bool:
        """Take the keys and draw a frame. Return whether the window is still open."""
        me = Player.of(self._client)
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return False
            if event.type == pygame.KEYUP:
                self._held.discard(event.key)
            elif event.type == pygame.KEYDOWN:
                self._held.add(event.key)
                if me and event.key == pygame.K_e:
                    me.get_in_or_out()
                elif me and event.key == pygame.K_q:
                    me.swap_seat()
        width, height = self.screen.get_size()
        self._scene.draw(dt, width, height)
        if me:
            me.press(self._axis(_RIGHT, _LEFT), self._axis(_UP, _DOWN))
            choices = zip("EQ", me.choices(), strict=True)
            hints = [f"{key}: {choice}" for key, choice in choices if choice]
            text = "      ".join(["WASD: Move", *hints])
            self._painter.label(text, width / 2, height - 28, "#2b2d38")
        pygame.display.flip()
        return True

    def close(self) -> None:
        pygame.quit()

    def _axis(self, more: set[int], less: set[int]) -> int:
        return bool(self._held & more) - bool(self._held & less)
