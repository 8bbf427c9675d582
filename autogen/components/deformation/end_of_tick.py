"""Work for the end of a tick, after the game's physics. Idle bodies have none."""

from collections.abc import Callable

from autogen.runtime import World


class EndOfTickJobs:
    """Runs the jobs of a world's busy bodies after each tick. It is a world's service."""

    def __init__(self, world: World) -> None:
        self._jobs: dict[Callable[[], bool], None] = {}
        world.after_tick.connect(self._run)

    def add(self, job: Callable[[], bool]) -> None:
        """Run `job` after each tick, for as long as it returns True."""
        self._jobs[job] = None

    def _run(self, dt: float) -> None:
        for job in list(self._jobs):
            # Removed first, so that it can be added again while it runs.
            del self._jobs[job]
            if job():
                self.add(job)
