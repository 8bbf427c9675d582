"""Puts the page's files, Plotly and the blobs together as one HTML document."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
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
    plotly = files("plotly") / "package_data" / "plotly.min.js"
    sources = [plotly, *(_PAGE / f"{name}.js" for name in _SCRIPTS)]
    # As text, since a browser hashes a script after it has normalised the ends of lines.
    scripts = [each.read_text("utf-8").encode() for each in sources]
    hashes = [f"'sha256-{b64encode(sha256(s).digest()).decode()}'" for s in scripts]
    markup = Template((_PAGE / "index.html").read_text("utf-8")).substitute(
        hashes=" ".join(hashes), style=(_PAGE / "page.css").read_text("utf-8")
    )
    parts = [markup.encode()]
    for name, blob in blobs:
        tag = f'<script type="application/octet-stream" id="blob-{name}">'
        parts += tag.encode(), blob, b"</script>\n"
    for script in scripts:
        parts += b"<script>", script, b"</script>\n"
    return b"".join(parts)
