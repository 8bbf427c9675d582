"""Coverage-guided fuzzing. It needs atheris, which has builds for Linux and macOS.

python -m tests.fuzz.run server|client|types|inits|save|description|recording [-max_total_time=600 ...]
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["autogen"]):
    from tests.fuzz import targets

name, *options = sys.argv[1:]
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(targets.seeds(name)):
        Path(corpus, str(number)).write_bytes(seed)
    longest = 6000 if name in ("description", "recording") else 600
    atheris.Setup(
        [name, corpus, f"-max_len={longest}", "-timeout=10", *options],
        getattr(targets, name),
    )
    atheris.Fuzz()
