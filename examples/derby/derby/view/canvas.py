"""The painter for a browser's canvas."""

import math
from typing import Any

from js import document, window

from .art import Sprite

_LARGEST = 4096
"""In pixels. A phone refuses a canvas with longer sides."""


class CanvasPainter:
    """Paints each sprite once, and then copies it: every call into JavaScript costs."""

    def __init__(self, canvas: Any) -> None:
        self._canvas, self._context = canvas, canvas.getContext("2d")
        self._transform = self._context.setTransform
        self._copy = self._context.drawImage
        self._scale, self._opacity = 0.0, 1.0
        self._images: dict[Sprite, tuple[Any, int, int, float]] = {}

    def begin(self, colour: str, scale: float) -> None:
        if scale != self._scale:
            self._scale, self._images = scale, {}
        self._reset()
        self._context.fillStyle = colour
        self._context.fillRect(0, 0, self._canvas.width, self._canvas.height)

    def sprite(
        self, sprite: Sprite, x: float, y: float, yaw: float, opacity: float
    ) -> None:
        image, left, top, zoom = self._images.get(sprite) or self._paint(sprite)
        if opacity != self._opacity:
            self._context.globalAlpha = self._opacity = opacity
        cos, sin = math.cos(yaw) * zoom, math.sin(yaw) * zoom
        self._transform(cos, -sin, sin, cos, x, y)
        self._copy(image, left, top)

    def label(self, text: str, x: float, y: float, colour: str) -> None:
        context, unit = self._context, window.devicePixelRatio
        self._reset()
        self._transform(unit, 0, 0, unit, x, y)
        context.font, context.textAlign = "bold 13px system-ui, sans-serif", "center"
        width = context.measureText(text).width + 16
        context.fillStyle = colour
        context.beginPath()
        context.roundRect(-width / 2, -10, width, 20, 10)
        context.fill()
        context.fillStyle = "white"
        context.fillText(text, 0, 4.5)

    def _reset(self) -> None:
        self._transform(1, 0, 0, 1, 0, 0)
        self._context.globalAlpha = self._opacity = 1

    def _paint(self, sprite: Sprite) -> tuple[Any, int, int, float]:
        scale = min(self._scale, (_LARGEST / 2 - 2) / max(sprite.reach))
        x, y = (math.ceil(reach * scale) + 1 for reach in sprite.reach)
        image = document.createElement("canvas")
        image.width, image.height = 2 * x, 2 * y
        context = image.getContext("2d")
        context.setTransform(scale, 0, 0, -scale, x, y)
        for colour, outline in sprite.shapes:
            path = " ".join(f"{across:.3f},{up:.3f}" for across, up in outline)
            context.fillStyle = colour
            context.fill(window.Path2D.new(f"M{path}Z"))
        self._images[sprite] = image, -x, -y, self._scale / scale
        return self._images[sprite]
