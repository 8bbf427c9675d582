"""Gets Pyodide, the build of Python for browsers: from npm, or from a folder."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from autogen.compiler.diagnostics import CannotRunError

VERSION = "314.0.8"
PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
"""What that version needs of a compiled wheel."""
_SHA512 = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
"""Of npm's archive, as `npm view pyodide@VERSION dist.integrity` prints it."""

_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
_OR_FOLDER = f"or give --pyodide a folder that holds Pyodide {VERSION}"


def read_pyodide(folder: Path | None) -> dict[str, bytes]:
    """Return the files that a page needs, by name."""
    if folder is None:
        return _from_npm()
    for name in _FILES:
        if not (folder / name).is_file():
            raise CannotRunError(f"{folder} is not Pyodide {VERSION}: it has no {name}")
    return {name: (folder / name).read_bytes() for name in _FILES}


def _from_npm() -> dict[str, bytes]:
    npm = shutil.which("npm")
    if npm is None:
        raise CannotRunError(f"this needs npm to get Pyodide: install it, {_OR_FOLDER}")
    with tempfile.TemporaryDirectory() as folder:
        # npm keeps it in its own cache, so only the first run needs a network.
        options = "--prefer-offline", "--ignore-scripts", "--loglevel=error"
        command = [npm, "pack", f"pyodide@{VERSION}", *options, "--pack-destination"]
        result = subprocess.run(
            [*command, folder], capture_output=True, text=True, errors="replace"
        )
        archive = Path(folder, f"pyodide-{VERSION}.tgz")
        if result.returncode or not archive.is_file():
            raise CannotRunError(
                f"npm could not get Pyodide: try again, {_OR_FOLDER}\n"
                + result.stderr.strip()
            )
        digest = hashlib.sha512(archive.read_bytes()).digest()
        if base64.b64encode(digest).decode() != _SHA512:
            raise CannotRunError(
                f"what npm gave is not the published Pyodide {VERSION}: check npm's "
                f"registry, {_OR_FOLDER}"
            )
        with tarfile.open(archive, "r|gz") as tar:
            return {
                name: file.read()
                for member in tar
                if (name := member.name.removeprefix("package/")) in _FILES
                and (file := tar.extractfile(member))
            }
