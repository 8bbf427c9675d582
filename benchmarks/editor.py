"""How long an edit's diagnostics take, as ratios to a cold `autogen check`.

An edit is timed at a real client, from sending the text to having the findings.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

from benchmarks.generator import seconds, write_component

COMPONENTS = 250
ROUNDS = 21
PART = "Part99Component.AutoComponent.xml"
TYPES = "Game.AutoTypes.xml"
DECLARATIONS = """<Types Namespace="Game">
<Constant Name="SlotCount" Type="uint8" Value="4"/>
<Constant Name="TopSpeed" Type="float" Value="7"/>
</Types>"""

# Each edit's name and file, the text that it replaces, and whether it leaves a finding.
EDITS: list[tuple[str, str, str, Callable[[int], str], bool]] = [
    ("a value", PART, "0.5f", lambda n: f"{n}.25f", False),
    ("a misspelt type", PART, "Vector3", lambda n: f"Vectr{n}", True),
    ("a half-typed tag", PART, "</Component>", lambda n: f'<Net{n} Type="', True),
    ("a misspelt relation", PART, "Part49Comp", lambda n: f"Prat{n}Comp", True),
    ("a constant that 25 use", TYPES, '"7"', lambda n: f'"{n + 8}"', False),
    ("a constant that all use", TYPES, '"4"', lambda n: f'"{n + 5}"', False),
]


def write_project(folder: Path) -> None:
    """Write the components, and a types file whose constants they use."""
    for number in range(COMPONENTS):
        write_component(folder, number)
    for number, path in enumerate(sorted((folder / "definitions").iterdir())):
        text = path.read_text().replace('Count="4"', 'Count="SlotCount"')
        uses_speed = number % 10 == 0 and path.name != PART
        path.write_text(text.replace("0.5f", "TopSpeed") if uses_speed else text)
    (folder / "definitions" / TYPES).write_text(DECLARATIONS)
    (folder / "pyproject.toml").write_text("[tool.autogen]\n")


async def measure(folder: Path) -> tuple[list[float], dict[str, list[float]]]:
    """Return the seconds that each cold check took, and each kind of edit."""
    client = LanguageClient("benchmark", "1")
    answers: asyncio.Queue[lsp.PublishDiagnosticsParams] = asyncio.Queue()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def published(params: lsp.PublishDiagnosticsParams) -> None:
        """Queue the findings of the edited file, which alone have a version."""
        if params.version is not None:
            answers.put_nowait(params)

    async def edit(uri: str, text: str, version: int) -> bool:
        """Send a file's new text, and return whether it has findings."""
        file = lsp.VersionedTextDocumentIdentifier(version, uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(file, [change]))
        return bool((await asyncio.wait_for(answers.get(), 60)).diagnostics)

    await client.start_io(sys.executable, "-m", "autogen", "lsp")
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    client.initialized(lsp.InitializedParams())
    for name in (PART, TYPES):
        path = folder / "definitions" / name
        item = lsp.TextDocumentItem(path.as_uri(), "xml", 0, path.read_text())
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        await asyncio.wait_for(answers.get(), 60)
    cold = []
    times: dict[str, list[float]] = {}
    for attempt in range(ROUNDS):
        cold.append(seconds(folder, "-m", "autogen", "check"))
        for label, name, old, new, is_wrong in EDITS:
            path = folder / "definitions" / name
            uri, text = path.as_uri(), path.read_text()
            assert old in text
            start = time.perf_counter()
            found = await edit(uri, text.replace(old, new(attempt)), 2 * attempt + 1)
            times.setdefault(label, []).append(time.perf_counter() - start)
            left = await edit(uri, text, 2 * attempt + 2)
            assert (found, left) == (is_wrong, False)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    return cold, times


def main() -> None:
    """Measure in a temporary project, and print the ratios."""
    with tempfile.TemporaryDirectory() as scratch:
        write_project(Path(scratch))
        cold, times = asyncio.run(measure(Path(scratch)))
    unit = statistics.median(cold)
    print(
        f"{unit * 1000:.0f} ms for a cold check of {COMPONENTS} components "
        f"(medians of {ROUNDS} interleaved rounds)"
    )
    for label, taken in times.items():
        middle = statistics.median(taken)
        print(f"{label:25}{middle * 1000:4.0f} ms, {middle / unit:.3f} of that")


if __name__ == "__main__":
    main()
