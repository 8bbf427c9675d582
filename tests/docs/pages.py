"""The one reader of the docs, and the record of which test runs which block.

A test names its blocks with `@runs`, and gets their text from the page as it is now.
`test_pages.py` fails for a block that no test names. Each line of a shell block counts
as a block of its own.
"""

import inspect
import re
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[2]
PAGES = sorted(
    path.relative_to(CHECKOUT).as_posix()
    for pattern in ("README.md", "docs/**/*.md", "examples/*/README.md")
    for path in CHECKOUT.glob(pattern)
)
EVERY_BLOCK = object()
CLAIMS = []
"""A page and a phrase for each block that an imported test runs."""

_SHELLS = ("sh", "bash", "shell", "console", "bat", "powershell")


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str
    heading: str
    lead: str
    """The paragraph just before it, if there is one."""

    def __str__(self):
        return f"{self.page}:{self.line}"

    def replace(self, old, new):
        assert old in self.text, f"{self} no longer has {old!r}"
        return Block(**vars(self) | {"text": self.text.replace(old, new)})

    def execute(self, names):
        """Run Python among these names, with the page's line numbers in a traceback."""
        source = "\n" * (self.line - 1) + self.text
        exec(compile(source, CHECKOUT / self.page, "exec"), names)
        return names

    def save(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(self.text, "utf-8")


def runs(page, **phrases):
    """Give a test, by each keyword, the block of the page that has that phrase."""

    def decorate(test):
        CLAIMS.extend((page, phrase) for phrase in phrases.values())

        # Sought only now, so that an edited page fails a test and not a whole module.
        @wraps(test)
        def with_blocks(**fixtures):
            found = {name: find(page, phrase) for name, phrase in phrases.items()}
            test(**fixtures, **found)

        parameters = inspect.signature(test).parameters.values()
        with_blocks.__signature__ = inspect.Signature(
            [each for each in parameters if each.name not in phrases]
        )
        return with_blocks

    return decorate


def find(page, phrase):
    if phrase is EVERY_BLOCK:
        return blocks(page)
    found = [block for block in blocks(page) if phrase in block.text]
    found = [block for block in found if block.text == phrase] or found
    assert len(found) == 1, f"{len(found)} blocks of {page} have {phrase!r}"
    return found[0]


def read(page):
    return (CHECKOUT / page).read_text("utf-8")


@cache
def blocks(page):
    found, heading, tokens = [], "", _tokens(page)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[index + 1].content
        if token.type not in ("fence", "code_block"):
            continue
        follows_prose = index and tokens[index - 1].type == "paragraph_close"
        lead = tokens[index - 2].content if follows_prose else ""
        first = token.map[0] + 1 + (token.type == "fence")
        texts = [token.content]
        if token.info in _SHELLS:
            texts = [re.sub(r"(^|\s+)#.*", "", t) for t in token.content.splitlines()]
        found += [
            Block(page, line, token.info, text, heading, lead)
            for line, text in enumerate(texts, first)
            if text
        ]
    return tuple(found)


def code_spans(page):
    """Return what the prose and the tables have in backticks."""
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    return [
        token.attrs["href" if token.type == "link_open" else "src"]
        for token in _inline(page)
        if token.type in ("link_open", "image")
    ]


def anchors(page):
    """Return the headings' anchors, as GitHub makes them."""
    found, tokens = set(), _tokens(page)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[index + 1].children)
            anchor = slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{slug}-{repeats}"
            found.add(anchor)
    return found


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]
