"""The `autogen` command."""

from autogen.cli.app import main

__all__ = ["main"]
