"""How much one page holds. docs/limits.md states these."""

from typing import Final

MAX_DATA_BYTES: Final = 200_000_000
MAX_FIGURES: Final = 64_000_000
"""The numbers behind the timeline and the table of bytes, which are not in chunks."""
MAX_CHUNK_SIZE: Final = 8_000_000
"""In values, with long texts counted as several. A browser inflates a chunk whole."""


class TooLargeError(Exception):
    """Says that one page cannot hold so much."""

    def __init__(self, fitting: int) -> None:
        self.fitting = fitting
        """How many ticks are known to fit."""
