"""Names, gauges, chat, and how the connection is doing."""

from functools import cache, lru_cache

import pygame

from autogen.components.deformation import LatticeDeformationComponent
from autogen.components.mounting import RiderComponent
from autogen.components.swimming import SwimmingComponent, SwimState
from autogen.runtime import Client, Vector3

from ..components.chat import ChatLog
from ..generated.harbor import FULL_TANK, MAX_BALLS, SailorComponent
from ..player import Player
from .camera import SIZE, Camera
from .mesh import Colour

_INK = 255, 255, 255
_FAINT = 170, 194, 214
_BLUE = 110, 214, 255
_PINK = 255, 130, 180
_GOLD = 255, 214, 110
_MARGIN = 16
_ROW = 22
_KEYS = "WASD move    E in or out    Tab seat    R repair    C dive    Click squirt    Right-click throw    Enter chat"


class Overlay:
    def __init__(self, screen: pygame.Surface, client: Client) -> None:
        self._screen, self._client = screen, client

    def draw(self, camera: Camera, me: Player, typing: str | None) -> None:
        for sailor in self._client.each(SailorComponent):
            self._name_tag(camera, sailor)
        self._connection()
        self._supplies(me)
        self._chat(typing)
        keys = _text(_KEYS, _INK, 18)
        area = keys.get_rect(
            bottomright=(SIZE[0] - _MARGIN - 12, SIZE[1] - _MARGIN - 7)
        )
        self._panel(area.inflate(24, 14))
        self._screen.blit(keys, area)

    def _connection(self) -> None:
        stats = self._client.stats
        bodies = self._client.each(LatticeDeformationComponent)
        rows = {
            "Round trip": f"{stats.round_trip * 1000:.0f} ms",
            "Loss": f"{stats.loss:.0%}",
            "Down": f"{stats.receive_rate / 1000:.1f} kB/s",
            "Up": f"{stats.send_rate / 1000:.1f} kB/s",
            "Corrections": str(stats.corrections),
            "Pending dents": str(sum(body.pending_count for body in bodies)),
        }
        area = self._panel(pygame.Rect(_MARGIN, _MARGIN, 200, len(rows) * _ROW + 18))
        for index, (label, value) in enumerate(rows.items()):
            self._row(area, index, label, _text(value, _INK))

    def _supplies(self, me: Player) -> None:
        rows = {
            "Water": _gauge(me.pistol.tank / FULL_TANK, _BLUE, 90),
            "Balls": _gauge(me.sailor.balls / MAX_BALLS, _PINK, 90),
            "Breath": _gauge(me.swimmer.breath, _INK, 90),
            "Score": _text(str(me.sailor.score), _GOLD),
        }
        area = pygame.Rect(SIZE[0] - _MARGIN - 180, _MARGIN, 180, len(rows) * _ROW + 18)
        self._panel(area)
        for index, (label, value) in enumerate(rows.items()):
            self._row(area, index, label, value)

    def _chat(self, typing: str | None) -> None:
        lines = list(self._client.service(ChatLog).lines)[-4:]
        if typing is not None:
            lines.append(("Say", typing + "_"))
        rows = [(_text(name, _GOLD), _text(line, _INK)) for name, line in lines]
        if not rows:
            return
        width = max(name.width + line.width for name, line in rows) + 34
        height = len(rows) * _ROW + 16
        area = self._panel(
            pygame.Rect(_MARGIN, SIZE[1] - _MARGIN - height, width, height)
        )
        for index, (name, line) in enumerate(rows):
            x, y = area.left + 12, area.top + 12 + index * _ROW
            self._screen.blit(name, (x, y))
            self._screen.blit(line, (x + name.width + 10, y))

    def _name_tag(self, camera: Camera, sailor: SailorComponent) -> None:
        if not sailor.network_transform_component.is_placed:
            return
        swimmer = sailor.entity.get(SwimmingComponent)
        rider = sailor.entity.get(RiderComponent)
        name, colour = sailor.name, _GOLD if sailor.is_autonomous else _INK
        if SwimState.DROWNED in swimmer.state_tags:
            name += " has drowned"
        elif sailor.is_autonomous and rider.mount is None and rider.nearest_seat():
            name = "E: get in"
        label = _text(name, colour, 18)
        # Those who sit side by side get their tags at different heights.
        height = 3.0 if rider.is_driving else 2.85 if rider.mount else 2.3
        above = camera.to_screen(rider.pose.translation + Vector3(z=height))
        area = label.get_rect(midbottom=above)
        self._panel(area.inflate(12, 6))
        self._screen.blit(label, area)
        if swimmer.breath < 1:
            self._screen.blit(
                _gauge(swimmer.breath, _BLUE, 44), (area.centerx - 22, area.top - 14)
            )

    def _row(
        self, area: pygame.Rect, index: int, label: str, value: pygame.Surface
    ) -> None:
        y, name = area.top + 20 + index * _ROW, _text(label, _FAINT)
        self._screen.blit(name, name.get_rect(midleft=(area.left + 12, y)))
        self._screen.blit(value, value.get_rect(midright=(area.right - 12, y)))

    def _panel(self, area: pygame.Rect) -> pygame.Rect:
        panel = pygame.Surface(area.size, pygame.SRCALPHA)
        pygame.draw.rect(panel, (12, 24, 44, 205), panel.get_rect(), border_radius=7)
        self._screen.blit(panel, area)
        return area


@cache
def _font(size: int) -> pygame.Font:
    return pygame.Font(None, size)


@lru_cache(maxsize=256)
def _text(text: str, colour: Colour, size: int = 21) -> pygame.Surface:
    return _font(size).render(text, True, colour)


def _gauge(share: float, colour: Colour, width: int) -> pygame.Surface:
    gauge = pygame.Surface((width, 8), pygame.SRCALPHA)
    pygame.draw.rect(gauge, (50, 70, 96), (0, 0, width, 8), border_radius=4)
    pygame.draw.rect(gauge, colour, (0, 0, width * share, 8), border_radius=4)
    return gauge
