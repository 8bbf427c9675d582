"""What the tests of the frozen folders share."""

from hashlib import sha256
from pathlib import Path

HERE = Path(__file__).parent


def digest(folder):
    """Return a digest of the names and bytes of a folder's files."""
    names = [p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()]
    found = sha256()
    for name in sorted(name for name in names if "__pycache__" not in name):
        found.update(name.encode() + (folder / name).read_bytes())
    return found.hexdigest()[:16]
