"""A browser runs in real time, so the worlds that it plays with must too."""

import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Event, RLock, Thread

from tests.tooling.support import need

PATIENCE = 60
"""Seconds. Only a failing test waits this long."""


class RealTime:
    """Updates worlds on a thread, since the test's own waits for the browser.

    Touch the worlds only in `until`, or while holding `lock`.
    """

    def __init__(self, *worlds):
        self.lock = RLock()
        self._worlds, self._stop = worlds, Event()
        self._thread = Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stop.set()
        self._thread.join()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            with self.lock:
                if result := condition():
                    return result
            assert self._thread.is_alive() and time.monotonic() < deadline
            time.sleep(0.02)

    def _run(self):
        last = time.perf_counter()
        while not self._stop.wait(1 / 60):
            with self.lock:
                now = time.perf_counter()
                for world in self._worlds:
                    world.update(now - last)
                last = now


@contextmanager
def served(folder, *arguments):
    """Run `autogen web` with --serve among its arguments, and yield the page's URL."""
    need("npm")
    command = [sys.executable, "-m", "autogen", "web", *arguments, "--port", "0"]
    with subprocess.Popen(
        command, cwd=folder, stderr=subprocess.PIPE, text=True
    ) as web:
        try:
            said = ""
            while not (line := web.stderr.readline()).startswith("Serving"):
                assert line, said
                said += line
            yield line.split()[1].partition("?")[0]
        finally:
            web.terminate()


def wait_for_heading(page, text):
    """Wait until the page says this, and return the detail below it."""
    page.get_by_role("heading", name=text).wait_for(timeout=PATIENCE * 1000)
    return page.text_content("#detail")


def wait_for_game(page):
    """Wait until the game is being played. Fail with the page's words if it never is."""
    ready = "['screen', 'progress'].some((id) => document.getElementById(id).hidden)"
    page.wait_for_function(ready, polling=50, timeout=PATIENCE * 1000)
    assert page.is_hidden("#screen"), page.inner_text("#screen")
