"""A real Chromium. Without one these tests skip, except in CI, where they fail."""

import os
import sys

import pytest

from tests.browser.chromium import find_chromium, launch
from tests.tooling.support import CHECKOUT

sys.path.insert(0, str(CHECKOUT / "examples" / "derby"))


def missing(program):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this needs {program}")


# Not for the session: while Playwright runs, no other test can start an asyncio loop.
@pytest.fixture(scope="module")
def browser():
    with launch(find_chromium() or missing("chromium")) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Open pages, with the options of Playwright's `new_context`.

    An exception that a page's script does not catch fails the test.
    """
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()
