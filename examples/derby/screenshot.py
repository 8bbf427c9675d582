"""Crash a desktop's car into a phone's, in a real Chromium, and save both pages' pictures."""

import os
import shutil
import sys
import time
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from derby.hosting import host
from derby.rules import add_bot
from playwright.sync_api import sync_playwright

from autogen.components.collision import ColliderComponent
from autogen.components.mounting import VehicleComponent
from autogen.runtime import Server

SCREENS = [
    {"viewport": {"width": 1100, "height": 720}},
    {"viewport": {"width": 360, "height": 720}, "has_touch": True, "is_mobile": True},
]
# A screenshot takes longer than the sparks last, so the pages stop drawing first.
FREEZE = "window.requestAnimationFrame = () => {}; null"
FRAME = """<body style="margin: 16px; display: flex; gap: 16px; background: #161b22">
<img style="border-radius: 10px" src="data:image/png;base64,{}">
<img style="border-radius: 26px" src="data:image/png;base64,{}">"""


def take_picture(url: str, path: str, seated: Event, crashed: Event) -> None:
    chromium = shutil.which(os.environ.get("AUTOGEN_CHROMIUM", "chromium"))
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        pages = [browser.new_page(**screen) for screen in SCREENS]
        for page in pages:
            page.goto(url)
            page.get_by_role("button", name="Get in").click(timeout=60_000)
            page.get_by_role("button", name="Get out").wait_for()
        seated.set()
        time.sleep(3)  # The bot drives into the picture.
        for page in pages:
            page.keyboard.down("w")
        if not crashed.wait(10):
            sys.exit("the cars have missed each other")
        for page in pages:
            page.evaluate(FREEZE)
        pictures = [b64encode(page.screenshot()).decode() for page in pages]
        frame = browser.new_page(viewport={"width": 1508, "height": 752})
        frame.set_content(FRAME.format(*pictures))
        frame.screenshot(path=path)


def serve(server: Server, until: Callable[[], bool]) -> None:
    previous = time.perf_counter()
    while not until():
        time.sleep(1 / 60)
        now = time.perf_counter()
        server.update(now - previous)
        previous = now


def main(path: str) -> None:
    seated, crashed = Event(), Event()
    with host("127.0.0.1", 0, hens=24) as match, ThreadPoolExecutor() as threads:
        server = match.server
        first, second, _ = (car.entity for car in server.each(VehicleComponent))
        first.get(ColliderComponent).touched.connect(
            lambda contact: contact.other is second and crashed.set()
        )
        picture = threads.submit(take_picture, match.page_url, path, seated, crashed)
        serve(server, until=lambda: seated.is_set() or picture.done())
        add_bot(server)
        serve(server, until=picture.done)
        picture.result()


if __name__ == "__main__":
    main(sys.argv[1])
