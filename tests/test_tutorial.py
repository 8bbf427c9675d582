"""Follows docs/tutorial.md in an empty folder, and looks at what its windows draw."""

import json
import math
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

PAGE = (Path(__file__).parent.parent / "docs/tutorial.md").read_text(encoding="utf-8")
# The file's name, if the block is one to create, and the block's text.
BLOCKS = re.findall(r"(?:Create `(\S+)`:\n\n)?```\w*\n(.*?)```", PAGE, re.S)
PATIENCE = 60

# Runs a script unchanged, in place of a person: it takes keys from standard input, and
# prints where the discs are, going by each frame's pixels.
PERSON = """
import collections, json, runpy, sys, threading
import pygame

presses = collections.deque()

def obey():
    for line in sys.stdin:
        presses.extend(getattr(pygame, name) for name in line.split())
    pygame.event.post(pygame.Event(pygame.QUIT))

def pressed():
    return collections.Counter([presses.popleft()] if presses else [])

def find(color):
    mask = pygame.mask.from_threshold(pygame.display.get_surface(), color, (1, 1, 1))
    return mask.centroid() if mask.count() else None

pygame.key.get_pressed = pressed
pygame.display.flip = lambda: print(json.dumps([find("orange"), find("skyblue")]), flush=True)
threading.Thread(target=obey, daemon=True).start()
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def is_at(disc, place):
    # Drawing and finding a disc each round to a pixel.
    return math.dist(disc, place) < 3 if disc and place else disc == place


class Window:
    def __init__(self, process):
        self.process = process

    def hold(self, key, ticks):
        print(*[key] * ticks, file=self.process.stdin, flush=True)

    def until(self, own, other):
        """Waits for a frame with the two discs at these places."""
        frame = None
        for line in self.process.stdout:
            frame = json.loads(line)
            if all(map(is_at, frame, (own, other))):
                return
        raise AssertionError(
            f"the window never drew {own, other}, and ended on {frame}"
        )

    def close(self):
        self.process.stdin.close()
        self.process.stdout.read()
        assert self.process.wait() == 0


@contextmanager
def opened(command, folder):
    program, *arguments = command.split()
    assert program == "python"
    with subprocess.Popen(
        [sys.executable, "-c", PERSON, *arguments],
        cwd=folder,
        env=os.environ
        | {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        try:
            yield Window(process)
        finally:
            watchdog.cancel()
            process.kill()


def follow(blocks, folder):
    programs = {
        "python": [sys.executable],
        "autogen": [sys.executable, "-m", "autogen"],
    }
    for name, text in blocks:
        if name:
            (folder / name).write_text(text, encoding="utf-8")
        else:
            for program, *arguments in map(str.split, text.splitlines()):
                subprocess.run([*programs[program], *arguments], cwd=folder, check=True)


def test_the_reader_writes_under_60_lines():
    assert 0 < sum(len(text.splitlines()) for name, text in BLOCKS if name) < 60


def test_each_window_sees_the_others_player_move(tmp_path):
    *steps, (_, hosting), (_, joining) = BLOCKS
    follow(steps, tmp_path)
    with ExitStack() as stack:
        host = stack.enter_context(opened(hosting, tmp_path))
        invitation = host.process.stdout.readline()
        joining = joining.replace("JOIN_STRING", invitation.split()[-1])
        assert invitation.endswith(joining)
        guest = stack.enter_context(opened(joining, tmp_path))

        # Nine ticks at 200 pixels a second are 60 pixels, however busy the machine is.
        guest.hold("K_RIGHT", ticks=9)
        host.until(own=(320, 240), other=(380, 240))
        host.hold("K_UP", ticks=9)
        guest.until(own=(380, 240), other=(320, 180))
        host.until(own=(320, 180), other=(380, 240))

        guest.close()
        host.until(own=(320, 180), other=None)
        host.close()
