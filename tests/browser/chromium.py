"""Starts the system's Chromium through Playwright, for tests and benchmarks."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

# A page that wants anything from beyond this machine must fail, and not fetch it.
_LOOPBACK_ONLY = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]


def find_chromium() -> str | None:
    """Return the browser that AUTOGEN_CHROMIUM names, or else one on the PATH."""
    named = os.environ.get("AUTOGEN_CHROMIUM")
    names = [named] if named else ["chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def launch(path: str) -> Iterator[Browser]:
    """Run a headless browser that reaches only this machine."""
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=path, args=_LOOPBACK_ONLY
        ) as browser,
    ):
        yield browser
