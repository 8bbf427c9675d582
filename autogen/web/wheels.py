"""Wheels that the page installs, for packages with compiled code or with data files."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from autogen.compiler.diagnostics import CannotRunError

from .pyodide import PLATFORM, PYTHON


class Wheel(NamedTuple):
    """Holds a wheel, and the top-level names that can be imported from it."""

    name: str
    content: bytes
    provides: frozenset[str]


def read_wheel(path: Path) -> Wheel:
    """Read a wheel, or raise CannotRunError if a browser cannot use it."""
    content = path.read_bytes()
    try:
        files = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except zipfile.BadZipFile:
        files = []
    if path.suffix != ".whl" or not files:
        raise CannotRunError(f"{path} is not a wheel")
    if not path.stem.endswith(("-any", PLATFORM)):
        project = path.name.partition("-")[0]
        raise CannotRunError(f"{path} is for another platform: {how_to_get(project)}")
    provides = {file.partition("/")[0].partition(".")[0] for file in files}
    return Wheel(path.name, content, frozenset(provides))


def how_to_get(module: str) -> str:
    """Return advice for a message, on getting a module's wheel for Pyodide."""
    # An import name need not be its project's, and a stranger may own that on an index.
    project = "numpy" if module == "numpy" else "PROJECT"
    return (
        f"get its wheel for Pyodide, as with `pip download {project} --only-binary :all: "
        f"--platform {PLATFORM} --python-version {PYTHON}`, and give that to --wheel"
    )
