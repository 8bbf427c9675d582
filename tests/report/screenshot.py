"""Draws the report in the docs: `python -m tests.report.screenshot FILE.png [dark]`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.chromium import find_chromium, launch
from tests.browser.reading import click_timeline, open_report, settle
from tests.report.spiked import play


def main(picture, scheme="light"):
    with TemporaryDirectory() as name, launch(find_chromium()) as browser:
        planted = play(Path(name), seconds=120, wolves=24)
        size = {"width": 1440, "height": 860}
        page = browser.new_page(viewport=size, color_scheme=scheme)
        open_report(page, Path(name, "server.rec"))
        click_timeline(page, planted.tick, "bytes")
        for target in "#bytes tbody tr", "#events .event button":
            page.locator(target).first.click()
            settle(page)
        page.screenshot(path=picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
