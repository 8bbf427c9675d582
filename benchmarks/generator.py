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


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        for folder, count in ((small, 25), (large, 250)):
            for number in range(count):
                write_component(folder, number)
            (folder / "pyproject.toml").write_text("[tool.autogen]\n")
            seconds(folder, "-m", "autogen", "generate")
        cases: list[tuple[str, float, Path, Callable[[int], object]]] = [
            ("25 from cold", 1.7, small, lambda _: shutil.rmtree(small / "generated")),
            ("250 from cold", 4.0, large, lambda _: shutil.rmtree(large / "generated")),
            (
                "1 of 250 changed",
                2.5,
                large,
                lambda n: write_component(large, 99, n + 1),
            ),
            ("nothing changed", 0.4, large, lambda _: None),
        ]
        baseline = []
        times: dict[str, list[float]] = {case[0]: [] for case in cases}
        for attempt in range(ROUNDS):
            baseline.append(seconds(small, "-c", BASELINE))
            for name, _, folder, prepare in cases:
                prepare(attempt)
                times[name].append(seconds(folder, "-m", "autogen", "generate"))
    unit = statistics.median(baseline)
    print(f"B = {unit * 1000:.0f} ms (medians of {ROUNDS} interleaved rounds)")
    for name, goal, *_ in cases:
        print(f"{name:18}{statistics.median(times[name]) / unit:5.2f} B  (goal {goal})")


if __name__ == "__main__":
    main()
