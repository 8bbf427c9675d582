"""The generator's speed, as ratios to a process that only imports its libraries."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import report

ROUNDS = 11
BASELINE = """
import click, jinja2, lxml.etree, pydantic
class Model(pydantic.BaseModel):
    value: int
"""
TYPES = ("float", "uint8", "Vector3", "bool", "string", "Quaternion")


def write_component(folder: Path, number: int, speed: int = 0) -> None:
    """Write 12 members and a relation."""
    members = [
        f'<NetworkProperty Type="{kind}" Name="Value{index}" ReplicateFrom="Authority" '
        f'ReplicateTo="Client" IsRewindable="true" GenerateEventBindings="{index % 2}" '
        f'Description="Value {index} of component {number}."/>'
        for index, kind in enumerate(TYPES)
    ]
    members += [
        '<ComponentRelation Constraint="Required" HasController="true" '
        f'Name="{f"Part{number // 2}" if number else "NetworkTransform"}Component"/>',
        f'<ArchetypeProperty Type="float" Name="Speed" Init="{speed}.5f"/>',
        '<ArchetypeProperty Type="uint8" Name="Slots" Container="Array" Count="4"/>',
        '<NetworkInput Type="float" Name="Forward"/>',
        '<NetworkInput Type="bool" Name="Jump"/>',
        '<RemoteProcedure Name="Use" InvokeFrom="Autonomous" HandleOn="Authority">',
        '<Param Type="uint8" Name="Slot"/></RemoteProcedure>',
        '<RemoteProcedure Name="Flash" InvokeFrom="Authority" HandleOn="Client"/>',
    ]
    start = f'<Component Name="Part{number}Component" Namespace="Game">'
    path = folder / "definitions" / f"Part{number}Component.AutoComponent.xml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([start, *members, "</Component>"]))


def seconds(folder: Path, *arguments: str) -> float:
    # An installed package has its bytecode, so a checkout must be allowed its own.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *arguments]
    start = time.perf_counter()
    subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - start


class Case(NamedTuple):
    """A project, and what is done to it before each run of the generator."""

    name: str
    folder: Path
    prepare: Callable[[int], object]

    def run(self, attempt: int) -> float:
        """Return the seconds that one `autogen generate` takes."""
        self.prepare(attempt)
        return seconds(self.folder, "-m", "autogen", "generate")


def cases(scratch: Path) -> list[Case]:
    """Write and generate two projects in `scratch`, and return the runs to time."""
    small, large = scratch / "small", scratch / "large"
    for folder, count in ((small, 25), (large, 250)):
        for number in range(count):
            write_component(folder, number)
        (folder / "pyproject.toml").write_text("[tool.autogen]\n")
        seconds(folder, "-m", "autogen", "generate")
    return [
        Case("25 from cold", small, lambda _: shutil.rmtree(small / "generated")),
        Case("250 from cold", large, lambda _: shutil.rmtree(large / "generated")),
        Case("1 of 250 changed", large, lambda n: write_component(large, 99, n + 1)),
        Case("nothing changed", large, lambda _: None),
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        timed = cases(scratch)
        rounds = [
            [seconds(scratch, "-c", BASELINE), *[case.run(attempt) for case in timed]]
            for attempt in range(ROUNDS)
        ]
    imports, *times = map(statistics.median, zip(*rounds, strict=True))
    report("Importing the generator's libraries", f"{imports * 1000:.0f} ms")
    for case, time_taken in zip(timed, times, strict=True):
        ratio = time_taken / imports
        report(case.name, f"{time_taken * 1000:.0f} ms, {ratio:.2f} times that")


if __name__ == "__main__":
    main()
