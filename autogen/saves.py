"""Writing a save to a file. It is not in the runtime, which touches no files."""

import os
import shutil
import tempfile
from pathlib import Path

__all__ = ["write_save"]


def write_save(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file so that a crash or a full disk leaves the old one or the new, whole."""
    target = Path(path).resolve()  # A link goes on pointing at the save.
    target.parent.mkdir(parents=True, exist_ok=True)
    # In the same folder, since only a rename within one file system is atomic.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
