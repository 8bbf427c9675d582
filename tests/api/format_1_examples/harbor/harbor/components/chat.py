"""Chat: one RPC to the server, and one from there to everyone."""

from collections import deque

from autogen.runtime import World

from ..generated.harbor import (
    MAX_LINE_BYTES,
    ChatComponentBase,
    ChatComponentControllerBase,
)
from ..text import tidy


class ChatLog:
    """The latest names and lines that a world has heard."""

    def __init__(self, world: World) -> None:
        self.lines: deque[tuple[str, str]] = deque(maxlen=50)


class ChatComponent(ChatComponentBase):
    def handle_hear(self, sender: int | None, text: str) -> None:
        self.world.service(ChatLog).lines.append((self.sailor_component.name, text))


class ChatComponentController(ChatComponentControllerBase):
    def handle_say(self, sender: int | None, text: str) -> None:
        if line := tidy(text, MAX_LINE_BYTES):
            self.hear(line)
