"""Does to a report what its reader would."""

from tests.tooling.support import autogen


def open_report(page, recording, *options):
    autogen("report", str(recording), *options)
    page.goto(recording.with_suffix(".html").as_uri())
    settle(page)
    return page


def settle(page):
    page.wait_for_selector("main[aria-busy=false]")


def timeline_point(page, tick, series, dt=1 / 30):
    """Return where a tick is on the screen, in one of the charts."""
    area = page.locator("#chart .nsewdrag").first.bounding_box()
    start, end = page.evaluate("document.querySelector('#chart').layout.xaxis.range")
    title = page.locator(f"#readout-{series}").bounding_box()
    across = (tick * dt - start) / (end - start)
    return area["x"] + across * area["width"], title["y"] + title["height"] + 15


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
