"""Tells Make, Ninja and CMake which files the output was made from.

The rule's target is the manifest, whose time is updated on every run. A module cannot
be the target: one that did not change keeps its time, and would seem out of date for
ever.
"""

import os
import re
from pathlib import Path

from autogen._resources import resource_folder
from autogen.cli.generating import searched_folders
from autogen.cli.printers import display_path
from autogen.compiler import Outcome
from autogen.compiler.output.writer import MANIFEST
from autogen.compiler.project.config import PYPROJECT, Config
from autogen.compiler.project.sources import TEMPLATE_SUFFIX, read_templates


def write_depfile(
    path: Path, config: Config, outcome: Outcome, given_output: Path | None
) -> None:
    """Write a Make rule that lists the inputs, and update the manifest's time.

    Make compares paths as text, so they are relative unless `-o` was absolute.
    """
    spell = str if given_output and given_output.is_absolute() else display_path
    manifest = config.output / MANIFEST
    inputs = [
        *outcome.sources,
        *outcome.included,
        *read_templates(config.templates),
        # These change when autogen is upgraded.
        *sorted(resource_folder("templates").glob(f"*{TEMPLATE_SUFFIX}")),
        *filter(Path.is_file, [config.folder / PYPROJECT]),
        # A folder's time changes when a file is added to it.
        *searched_folders(config),
    ]
    target = _escaped(
        str(given_output / MANIFEST) if given_output else display_path(manifest)
    )
    names = [_escaped(spell(each)) for each in inputs]
    rule = " \\\n  ".join([f"{target}:", *names])
    # Each input gets an empty rule, so that Make does not fail when one is deleted.
    text = rule + "\n" + "".join(f"\n{name}:\n" for name in names)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.fsencode(text))
    manifest.touch()


def _escaped(path: str) -> str:
    drive, rest = os.path.splitdrive(path.replace(os.sep, "/"))
    return drive + re.sub("[ #:]", r"\\\g<0>", rest).replace("$", "$$")
