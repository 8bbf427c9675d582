"""Puts the page's files, uPlot and the blobs together as one HTML document."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from string import Template

_PAGE = Path(__file__).with_name("page")
# They share one scope, and only the last one starts anything.
_SCRIPTS = (
    "blobs",
    "chunk",
    "match",
    "elements",
    "timeline",
    "bytes",
    "events",
    "map",
    "entity",
    "main",
)
_MARK = b'<meta name="generator" content="autogen report">'


def is_report(path: Path) -> bool:
    """Return whether `build_document` made a file."""
    with path.open("rb") as file:
        start = file.read(200)
    return start.startswith(b"<!doctype html>") and _MARK in start


def build_document(blobs: Iterable[tuple[str, bytes]]) -> bytes:
    """Return the page. Its policy lets only its own scripts run, and nothing be fetched."""
    library = f"/*\n{_read('uplot/LICENSE')}*/\n{_read('uplot/uPlot.iife.js')}"
    scripts = [library, *(_read(f"{name}.js") for name in _SCRIPTS)]
    style = _read("uplot/uPlot.min.css") + _read("page.css")
    markup = Template(_read("index.html")).substitute(
        script_hashes=" ".join(map(_hash, scripts)),
        style_hash=_hash(style),
        style=style,
    )
    parts = [markup.encode()]
    for name, blob in blobs:
        tag = f'<script type="application/octet-stream" id="blob-{name}">'
        parts += tag.encode(), blob, b"</script>\n"
    parts += (f"<script>{script}</script>\n".encode() for script in scripts)
    return b"".join(parts)


def _read(name: str) -> str:
    # As text, since a browser hashes a script after it has normalised the ends of lines.
    return (_PAGE / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
