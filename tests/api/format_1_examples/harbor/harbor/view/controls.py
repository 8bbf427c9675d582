"""The keyboard and the mouse."""

import math

import pygame

from ..generated.harbor import MAX_LINE_BYTES
from ..player import Player
from .camera import YAW, Camera


class Controls:
    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self.typing: str | None = None
        """The chat line so far, while one is open."""

    def handle(self, me: Player, event: pygame.Event) -> None:
        if self.typing is not None:
            self.typing = _edit(me, self.typing, event)
        elif (
            event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT
        ):
            me.sailor.throw(self._aim(me))
        elif event.type == pygame.KEYDOWN:
            match event.key:
                case pygame.K_e:
                    me.get_in_or_out()
                case pygame.K_TAB:
                    me.change_seat()
                case pygame.K_r:
                    me.sailor.repair()
                case pygame.K_RETURN:
                    self.typing = ""

    def hold(self, me: Player) -> None:
        """Pass on what is held down. Whichever of walking and driving applies takes it."""
        keys = pygame.key.get_pressed()

        def held(*codes: int) -> bool:
            return self.typing is None and any(keys[code] for code in codes)

        ahead = held(pygame.K_w, pygame.K_UP) - held(pygame.K_s, pygame.K_DOWN)
        left = held(pygame.K_a, pygame.K_LEFT) - held(pygame.K_d, pygame.K_RIGHT)
        space = held(pygame.K_SPACE)
        heading = YAW + math.atan2(ahead, -left) if ahead or left else None
        me.walk(heading, up=space - held(pygame.K_c), jump=space)
        me.sprint(held(pygame.K_LSHIFT))
        me.rider.drive(throttle=ahead, steering=left, brake=space)
        me.pistol.hold(self._aim(me), trigger=pygame.mouse.get_pressed()[0])

    def _aim(self, me: Player) -> float:
        return me.bearing(
            self._camera.to_world(pygame.mouse.get_pos(), me.position.z + 1)
        )


def _edit(me: Player, line: str, event: pygame.Event) -> str | None:
    if event.type == pygame.TEXTINPUT:
        longer: str = line + event.text
        return longer if len(longer.encode()) <= MAX_LINE_BYTES else line
    key = event.key if event.type == pygame.KEYDOWN else None
    if key == pygame.K_RETURN:
        me.say(line)
    if key in (pygame.K_RETURN, pygame.K_ESCAPE):
        return None
    return line[:-1] if key == pygame.K_BACKSPACE else line
