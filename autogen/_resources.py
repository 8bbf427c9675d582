"""Finds the templates, schemas and stock definitions."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).parent


def resource_folder(name: Literal["templates", "schemas", "definitions"]) -> Path:
    """Return a data folder: inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / name
    return packaged if packaged.is_dir() else PACKAGE.parent / name
