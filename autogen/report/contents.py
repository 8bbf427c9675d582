"""Reads a recording once, and yields the blobs of its page."""

from collections.abc import Callable, Iterator

from autogen.runtime.descriptions.conversion import label
from autogen.runtime.limits import MAX_PARENT_DEPTH
from autogen.runtime.prefabs.values import ValueLayout
from autogen.runtime.recording.header import Header
from autogen.runtime.recording.reader import Recording
from autogen.runtime.recording.scene import Scene

from .blobs import pack_blob
from .figures import FigureTables
from .history import History
from .limits import MAX_DATA_BYTES, MAX_FIGURES, TooLargeError
from .values import form_of

# What a figure is taken to need in the page, until all are compressed at the end.
_BYTES_OF_A_FIGURE = 1.5


def read_contents(
    recording: Recording, indexes: range, name: str, progress: Callable[[int], None]
) -> Iterator[tuple[str, bytes]]:
    """Yield the named blobs for some ticks. Raise SaveError or TooLargeError.

    `progress` hears how many ticks have been read.
    """
    header, before = recording.header, indexes.start - 1
    scene = recording.scene_at(before) if before >= 0 else Scene(header, before)
    figures = FigureTables(
        header.player is None, recording.figures(before) if before >= 0 else None
    )
    history, starts, size = History(header.description), [0], 0
    history.start(0, scene.entities.values())
    for done, index in enumerate(indexes, 1):
        history.index = done - 1
        figures.add(measured := recording.figures(index))
        if figures.numbers > MAX_FIGURES:
            raise TooLargeError(starts[-1] or done - 1)
        recording.advance(scene, history)
        for correction in measured.corrections:
            history.corrected(correction)
        if history.is_full or done == len(indexes):
            size += len(chunk := history.take())
            if size + figures.numbers * _BYTES_OF_A_FIGURE > MAX_DATA_BYTES:
                raise TooLargeError(starts[-1])
            yield f"chunk-{len(starts) - 1}", chunk
            starts.append(done)
            history.start(done, scene.entities.values())
        progress(done)
    yield from figures.blobs()
    match = {
        "name": name,
        "dt": header.dt,
        "player": header.player and str(header.player),
        "prefabs": [_prefab(header, each) for each in header.description.layouts],
        "rows": [row._asdict() for row in recording.rows],
        "adoptions": history.adoptions,
        "chunks": starts[:-1],
        "maxParentDepth": MAX_PARENT_DEPTH,
    }
    yield "match", pack_blob(match, {})


def _prefab(header: Header, layout: ValueLayout) -> object:
    parts = [(each.name, each.definition) for each in layout.placements]
    members = [(name, p) for name, definition in parts for p in definition.properties]
    properties = [
        {
            "component": component,
            "name": each.name,
            "type": label(each.type),
            "table": (form := form_of(each.type)) and form.name,
            "isRecorded": bool(header.audiences[layout] >> slot & 1),
            "isPublic": bool(layout.public >> slot & 1),
        }
        for slot, (component, each) in enumerate(members)
    ]
    rpcs = [
        {"component": name, "name": rpc.name, "params": [p.name for p in rpc.params]}
        for name, definition in parts
        for rpc in definition.rpcs
    ]
    place = header.places[layout]._asdict()
    return {"name": layout.name, "properties": properties, "rpcs": rpcs, "place": place}
