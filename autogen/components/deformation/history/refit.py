"""Fitting a stored history to settings that a patch may have changed."""

from autogen_stock.deformation import (
    DamageSnapshot,
    HistoryDeformationComponentControllerBase,
    RecordedHit,
)

from .replay import Replay, hits_in
from .sections import Sections


def refit(body: HistoryDeformationComponentControllerBase, replay: Replay) -> None:
    """Rewrite the ring and the snapshot as today's settings would have written them.

    With the settings that did write them, nothing changes.
    """
    hits = hits_in(body.hits)
    if not hits:
        return
    sections, summed = Sections(body.component), hits[0].order - 1
    if summed > body.repaired_after:  # Only the snapshot knows of the older hits.
        if len(body.snapshot.sections) == len(sections.packed):
            sections.packed, summed = list(body.snapshot.sections), body.snapshot.order
        else:  # It cannot be cut into other sections, so those hits are forgotten.
            body.repaired_after = summed
    start, newest = body.repaired_after, hits[-1].order

    due = max(newest - (newest - start) % replay.snapshot_every, summed)
    for hit in hits:
        if summed < hit.order <= due:
            sections.absorb(hit)
    snapshot = DamageSnapshot(order=due, sections=sections.packed)
    body.snapshot = snapshot if due > start else DamageSnapshot()

    # A blank stands for a hit that a shorter ring lost. It sends a reader to the snapshot.
    ring = [RecordedHit(order=due)] * min(newest - start, replay.capacity)
    for hit in hits:
        ring[(hit.order - start - 1) % replay.capacity] = hit
    body.hits = ring
