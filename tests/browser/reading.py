"""Does to a report what its reader would."""

from tests.tooling.support import autogen

TICK_RATE = 30

# Keeps each chart that the page makes in `plots`, by its series.
_WATCH_PLOTS = """
window.plots = {};
let watched;
Object.defineProperty(window, "uPlot", {
  get: () => watched,
  set: (real) => (watched = function (options, data, holder) {
    return (plots[holder.id.replace("chart-", "")] = new real(options, data, holder));
  }),
});
"""


def open_report(page, recording, *options):
    autogen("report", str(recording), *options)
    page.add_init_script(_WATCH_PLOTS)
    page.goto(recording.with_suffix(".html").as_uri())
    settle(page)
    return page


def settle(page):
    page.wait_for_selector("main[aria-busy=false]")


def timeline_point(page, tick, series):
    """Return where a tick is on the screen, in one of the charts."""
    start, end = (page.evaluate(f"plots.{series}.scales.x.{n}") for n in ("min", "max"))
    area = page.locator(f"#chart-{series} .u-over").bounding_box()
    across = (tick / TICK_RATE - start) / (end - start)
    return area["x"] + across * area["width"], area["y"] + area["height"] / 2


def drawn(page, series):
    """Return the heights of the points that a chart's line goes through."""
    return page.evaluate(f"plots.{series}.data.at(-1)")


def click_timeline(page, tick, series, miss=0):
    x, y = timeline_point(page, tick, series)
    page.mouse.click(x + miss, y)
    settle(page)


def enter(page, field, value):
    page.fill(field, str(value))
    page.press(field, "Enter")
    settle(page)


def table(page, rows):
    """Return the text of each cell in some rows."""
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    return page.locator(rows).evaluate_all(cells)
