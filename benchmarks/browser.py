"""The example in examples/derby, in a real Chromium: its download and its frame rate."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from typing import Any

from playwright.sync_api import Browser, Page, Response

from benchmarks.timing import report
from tests.browser.chromium import find_chromium, launch

DERBY = Path(__file__).parents[1] / "examples" / "derby"
SECONDS = 15
DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 2}

# For each frame: when it began, how long its script took, and how many sprites it drew.
_RECORD_FRAMES = """
window.recorded = [];
let sprites = 0;
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (image, x, y) {
  sprites++;
  draw.call(this, image, x, y);
};
const request = requestAnimationFrame;
window.requestAnimationFrame = (callback) => request((now) => {
  const start = performance.now();
  sprites = 0;
  callback(now);
  recorded.push([now, performance.now() - start, sprites]);
});
"""


@contextmanager
def hosted(hens: int) -> Iterator[str]:
    """Run the example's server in a process of its own, and yield the page's URL."""
    options = "--no-window", "--no-browser", "--hens", str(hens)
    command = sys.executable, "-m", "derby", *options
    with subprocess.Popen(
        command, cwd=DERBY, stdout=subprocess.PIPE, text=True
    ) as host:
        try:
            assert host.stdout
            yield next(line.split()[-1] for line in host.stdout if "http://" in line)
        finally:
            host.send_signal(
                signal.SIGTERM if sys.platform == "win32" else signal.SIGINT
            )


def join(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("button", name="Get in").wait_for(timeout=60_000)


def download(browser: Browser) -> None:
    responses: list[Response] = []
    with hosted(0) as url, browser.new_context() as context:
        context.on("response", lambda response: responses.append(response))
        page, start = context.new_page(), perf_counter()
        join(page, url)
        seconds = perf_counter() - start
        sizes = {each.url: int(each.headers["content-length"]) for each in responses}
    pyodide = sum(size for url, size in sizes.items() if "/pyodide-" in url)
    report(
        "The download, apart from Pyodide",
        f"{(sum(sizes.values()) - pyodide) / 1e3:.0f} kB",
    )
    report("Pyodide, uncompressed", f"{pyodide / 1e6:.1f} MB")
    report("From opening the page to playing, on loopback", f"{seconds:.1f} s")


def frame_rate(browser: Browser, name: str, hens: int, screen: dict[str, Any]) -> None:
    with hosted(hens) as url, browser.new_context(**screen) as context:
        context.add_init_script(_RECORD_FRAMES)
        page = context.new_page()
        join(page, url)
        page.keyboard.press("e")
        page.get_by_role("button", name="Get out").wait_for()
        for key in "wa":
            page.keyboard.down(key)
        page.wait_for_timeout(3000)
        page.evaluate("recorded.length = 0")
        page.wait_for_timeout(SECONDS * 1000)
        starts, scripts, sprites = zip(*page.evaluate("recorded"), strict=True)
        assert page.is_hidden("#screen") and min(sprites) > hens
    gaps = [after - before for before, after in pairwise(starts)]
    late = sum(gap > 1.5 * 1000 / 60 for gap in gaps) / len(gaps)
    report(
        f"{name}, {hens} hens",
        f"{1000 * len(gaps) / sum(gaps):.1f} frames/s, {late:.1%} late; script "
        f"{median(scripts):.1f} ms, p99 {quantiles(scripts, n=100)[98]:.1f} ms",
    )


def main() -> None:
    if (chromium := find_chromium()) is None:
        raise SystemExit("this needs Chromium: install it, or set AUTOGEN_CHROMIUM")
    with launch(chromium) as browser:
        report("Chromium", browser.version)
        download(browser)
        frame_rate(browser, "1280 x 720", 100, DESKTOP)
        frame_rate(browser, "780 x 1688", 100, PHONE)
        frame_rate(browser, "1280 x 720", 300, DESKTOP)


if __name__ == "__main__":
    main()
