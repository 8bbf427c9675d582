"""The form in which a page holds its data. `page/blobs.js` reads it.

A blob is JSON and some tables of numbers, deflated, in base 64. So nothing from a game is
ever in the page's markup.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping

import numpy as np


def pack_blob(facts: object, tables: Mapping[str, np.ndarray]) -> bytes:
    """Encode plain data, and tables of uint32, float32 or float64 with a row per sample."""
    shapes = [(name, each.dtype.name, *each.shape) for name, each in tables.items()]
    head = json.dumps([facts, shapes], separators=(",", ":")).encode()
    parts = len(head).to_bytes(4, "little"), head, *map(_residues, tables.values())
    return b64encode(zlib.compress(b"".join(parts), 5))


def _residues(table: np.ndarray) -> bytes:
    """Return how far each 32-bit word is from the line through the two above it.

    Smooth motion leaves small numbers, and their bytes are grouped by significance, so
    most are long runs of zeros. It is integer arithmetic on the bits, and loses nothing.
    """
    little = np.ascontiguousarray(table, table.dtype.newbyteorder("<"))
    words = little.view("<i4").T.ravel()
    residues = np.diff(words, 2, prepend=np.zeros(2, np.int32))
    zigzag = (residues << 1 ^ residues >> 31).astype("<i4")
    return zigzag.view(np.uint8).reshape(-1, 4).T.tobytes()
