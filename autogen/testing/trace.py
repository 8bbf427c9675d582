"""The result of `Session.trace`."""

from collections.abc import Iterator, Mapping

from autogen.runtime import World

from .motion import PeerTrace, judge
from .recorder import Recorder
from .true_path import TruePath


class Trace(Mapping[World, PeerTrace]):
    """Maps each peer that has drawn an entity to its figures so far. It prints as a table.

    `Session.trace` makes one.
    """

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._judged: dict[World, PeerTrace] = {}
        self._judged_frames = 0
        self._path: TruePath | None = None

    def stop(self) -> None:
        """Record no more frames. The figures can still be read."""
        self._recorder.is_stopped = True

    def __getitem__(self, peer: World) -> PeerTrace:
        recorder = self._recorder
        frames = sum(map(len, recorder.frames.values()))
        if frames != self._judged_frames:
            points = recorder.true_path
            self._path = TruePath(points, recorder.tick) if len(points) > 1 else None
            self._judged, self._judged_frames = {}, frames
        if peer not in self._judged:
            self._judged[peer] = judge(recorder.frames[peer], self._path)
        return self._judged[peer]

    def __iter__(self) -> Iterator[World]:
        return iter(self._recorder.frames)

    def __len__(self) -> int:
        return len(self._recorder.frames)

    def __str__(self) -> str:
        names = self._recorder.names
        width = max(map(len, ["peer", *names.values()]))
        lines = [f"{'peer':{width}}  frames  uneven  largest jump    delay"]
        for peer, each in self.items():
            delay = "-" if each.delay is None else f"{round(each.delay * 1000)} ms"
            lines.append(
                f"{names[peer]:{width}}  {len(each.samples):6}  {each.uneven:6.1%}"
                f"  {each.largest_jump:10.2f} m  {delay:>7}"
            )
        return "\n".join(lines)
