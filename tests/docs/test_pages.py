"""What holds for every page: its blocks are run, and its links lead somewhere."""

from importlib import import_module
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import (
    CHECKOUT,
    CLAIMS,
    EVERY_BLOCK,
    PAGES,
    anchors,
    blocks,
    find,
    links,
)

# Generated from the docstrings. Its blocks are signatures.
REFERENCE = "docs/reference/"


def test_every_block_is_run_by_a_test():
    for path in CHECKOUT.glob("tests/**/test_*.py"):
        if "\n@runs(" in path.read_text("utf-8"):
            import_module(".".join(path.relative_to(CHECKOUT).with_suffix("").parts))
    claimed = set()
    for page, phrase in CLAIMS:
        claimed.update(blocks(page) if phrase is EVERY_BLOCK else [find(page, phrase)])
    unclaimed = [
        f"{block}: {block.text.splitlines()[0]}"
        for page in PAGES
        for block in blocks(page)
        if block not in claimed and not page.startswith(REFERENCE)
    ]
    assert not unclaimed, "write a test with @runs for:\n" + "\n".join(unclaimed)


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in links(page):
        parts, source = urlsplit(link), CHECKOUT / page
        if parts.scheme:
            continue
        target = source.parent / unquote(parts.path) if parts.path else source
        assert target.exists(), link
        if parts.fragment:
            assert unquote(parts.fragment) in anchors(target), link
