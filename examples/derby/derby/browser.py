"""The browser's client: what `autogen web derby.browser` packs."""

import math
from collections.abc import Callable
from typing import Any

from js import document, window
from pyodide.ffi.wrappers import add_event_listener

from autogen.runtime import Client
from autogen.transport import connect

from .player import Player
from .prefabs import PREFABS
from .view.canvas import CanvasPainter
from .view.scene import Scene

_RIGHT, _LEFT = {"KeyD", "ArrowRight"}, {"KeyA", "ArrowLeft"}
_UP, _DOWN = {"KeyW", "ArrowUp"}, {"KeyS", "ArrowDown"}
_STICK_REACH = 44
"""In CSS pixels."""


def start(join_string: str, canvas: Any) -> tuple[Client, Callable[[float], None]]:
    client = Client(PREFABS, connect(join_string), raise_errors=True)
    scene, controls = Scene(client, CanvasPainter(canvas)), _Controls(client, canvas)

    def draw(dt: float) -> None:
        scene.draw(dt, canvas.width, canvas.height)
        controls.refresh()

    return client, draw


class _Controls:
    """Keys, two buttons, and a stick that appears wherever a thumb lands."""

    def __init__(self, client: Client, canvas: Any) -> None:
        with open("controls.html", encoding="utf-8") as file:
            canvas.insertAdjacentHTML("afterend", file.read())
        self._client = client
        self._held: set[str] = set()
        self._thumb: tuple[int, float, float] | None = None
        """The pointer that holds the stick, and where it landed."""
        self._tilt = 0.0, 0.0
        self._choices: tuple[str, str] | None = None
        self._stick = document.getElementById("stick")
        self._buttons = [document.getElementById(name) for name in ("door", "seat")]
        door, seat = self._buttons
        # A second finger makes no click while the first is on the stick.
        add_event_listener(
            door, "pointerdown", lambda _: self._do(Player.get_in_or_out)
        )
        add_event_listener(seat, "pointerdown", lambda _: self._do(Player.swap_seat))
        add_event_listener(canvas, "pointerdown", self._grab)
        add_event_listener(window, "pointermove", self._drag)
        add_event_listener(window, "pointerup", self._release)
        add_event_listener(window, "pointercancel", self._release)
        add_event_listener(window, "keydown", self._key)
        add_event_listener(window, "keyup", self._key)
        # A page that has lost the focus never hears that a key was let go.
        add_event_listener(window, "blur", self._let_go)

    def refresh(self) -> None:
        """Hold the input again, as a new seat needs, and name what the buttons do."""
        self._do(self._steer)
        me = Player.of(self._client)
        if (choices := me.choices() if me else ("", "")) != self._choices:
            self._choices = choices
            for button, choice in zip(self._buttons, choices, strict=True):
                button.textContent, button.hidden = choice, not choice

    def _do(self, action: Callable[[Player], None]) -> None:
        if me := Player.of(self._client):
            action(me)

    def _steer(self, me: Player) -> None:
        if self._thumb:
            me.head_for(*self._tilt)
        else:
            me.press(self._axis(_RIGHT, _LEFT), self._axis(_UP, _DOWN))

    def _axis(self, more: set[str], less: set[str]) -> int:
        return bool(self._held & more) - bool(self._held & less)

    def _key(self, event: Any) -> None:
        if event.type == "keyup":
            self._held.discard(event.code)
        elif not (event.repeat or event.ctrlKey or event.metaKey):
            self._held.add(event.code)
            if event.code == "KeyE":
                self._do(Player.get_in_or_out)
            elif event.code == "KeyQ":
                self._do(Player.swap_seat)
        self._do(self._steer)

    def _grab(self, event: Any) -> None:
        if self._thumb is None:
            self._thumb = event.pointerId, event.clientX, event.clientY
            self._stick.className = "held"
            self._drag(event)

    def _drag(self, event: Any) -> None:
        if self._thumb and self._thumb[0] == event.pointerId:
            _, x, y = self._thumb
            right, down = event.clientX - x, event.clientY - y
            length = max(math.hypot(right, down), _STICK_REACH)
            self._tilt = right / length, -down / length
            knob = f"{right / length * _STICK_REACH}px {down / length * _STICK_REACH}px"
            self._stick.style.cssText = f"left: {x}px; top: {y}px; --knob: {knob}"
            self._do(self._steer)

    def _release(self, event: Any) -> None:
        if self._thumb and self._thumb[0] == event.pointerId:
            self._let_go(event)

    def _let_go(self, event: Any) -> None:
        self._held.clear()
        self._thumb = None
        self._stick.className = self._stick.style.cssText = ""
        self._do(self._steer)
