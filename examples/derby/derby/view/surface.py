"""The painter for a pygame window."""

import math

import pygame

from .art import Sprite

_OVERSAMPLING = 2
"""pygame's polygons have hard edges, so they are painted larger and then shrunk."""


class SurfacePainter:
    def __init__(self, screen: pygame.Surface) -> None:
        self._screen, self._font = screen, pygame.Font(size=21)
        self._scale = 0.0
        self._images: dict[Sprite, pygame.Surface] = {}

    def begin(self, colour: str, scale: float) -> None:
        if scale != self._scale:
            self._scale, self._images = scale, {}
        self._screen.fill(colour)

    def sprite(
        self, sprite: Sprite, x: float, y: float, yaw: float, opacity: float
    ) -> None:
        image = self._images.get(sprite) or self._paint(sprite)
        if yaw:
            image = pygame.transform.rotozoom(image, math.degrees(yaw), 1)
        image.set_alpha(round(255 * opacity))
        self._screen.blit(image, image.get_rect(center=(round(x), round(y))))

    def label(self, text: str, x: float, y: float, colour: str) -> None:
        image = self._font.render(text, True, "white")
        place = image.get_rect(center=(x, y))
        pygame.draw.rect(self._screen, colour, place.inflate(18, 7), border_radius=11)
        self._screen.blit(image, place)

    def _paint(self, sprite: Sprite) -> pygame.Surface:
        x, y = (math.ceil(reach * self._scale) + 2 for reach in sprite.reach)
        size = pygame.Vector2(2 * x, 2 * y)
        large = pygame.Surface(size * _OVERSAMPLING, pygame.SRCALPHA)
        middle, scale = size * _OVERSAMPLING / 2, self._scale * _OVERSAMPLING
        # Edges blend with the colour of what is transparent, so that must not be black.
        large.fill(pygame.Color(sprite.shapes[0][0][:7] + "00"))
        for colour, outline in sprite.shapes:
            points = [(middle.x + a * scale, middle.y - b * scale) for a, b in outline]
            pygame.draw.polygon(large, colour, points)
        self._images[sprite] = pygame.transform.smoothscale(large, size)
        return self._images[sprite]
