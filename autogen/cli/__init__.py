"""The `autogen` command."""

import atexit
import gc
import io
import sys

__all__ = ["main"]


def main() -> None:
    """Run the command in `sys.argv`, and exit."""
    # Collecting garbage on the way out would take a tenth of a short run.
    atexit.register(gc.freeze)
    # A finding quotes the user's text, which the console may have no code for.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if sys.argv[1:] == ["generate"]:
        # The commonest run has nothing to do, and loading click would be half of it.
        from autogen.cli.generating import generate_by_default

        sys.exit(generate_by_default())

    from autogen.cli.app import commands

    commands(prog_name="autogen")
