"""Add what has become public to the listing, and write the reference pages."""

import sys

from . import listing, reference
from .interfaces import interface_facts
from .python_api import python_facts


def main() -> None:
    """Update both, or exit with the broken promises and write nothing."""
    try:
        listing.update(listing.LISTING, [*python_facts(), *interface_facts()])
    except listing.BrokenPromiseError as error:
        sys.exit(str(error))
    pages = reference.pages()
    for path in reference.FOLDER.glob("*.md"):
        if path.name not in pages:
            path.unlink()
    reference.FOLDER.mkdir(exist_ok=True)
    for name, text in pages.items():
        (reference.FOLDER / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
