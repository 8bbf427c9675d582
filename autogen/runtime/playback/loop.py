"""A playback's parts, and how it moves through a recording."""

import math
from typing import Any

from .. import limits
from ..catalog import Catalog
from ..recording.reader import Recording
from ..recording.scene import Scene
from ..saves.upgrade import Converters
from ..simulation.clock import Clock
from ..simulation.lifecycle import Removal
from ..simulation.loop import Loop
from ..simulation.replies import DISCONNECTED, PendingReply
from ..simulation.state import Environment
from .mapping import map_prefabs
from .stage import Actor, Pasts, PlaybackDrawing, Stage

_LONGEST_RUN_SECONDS = 5.0
"""A frame that covers more of the recording is a seek, and a longer gap is skipped."""
_MOST_PAST_TICKS = 64


class PlaybackLoop(Loop[Actor]):
    """Runs a recording's ticks as a client runs its own."""

    drawing: PlaybackDrawing

    def __init__(
        self,
        world: Any,
        catalog: Catalog,
        recording: Recording,
        converters: Converters,
        raise_errors: bool,
    ) -> None:
        header = recording.header
        clock = Clock(1 / header.dt)
        clock.dt = header.dt
        super().__init__(clock, ["client"], raise_errors)
        self.recording = recording
        self.speed = 1.0
        self.is_stopped = False
        """Whether the viewer has paused it. `is_paused` says that the recorded game was."""
        self.drawing = PlaybackDrawing(clock, self.dispatcher)
        environment = Environment(
            world=world,
            clock=clock,
            changes=self.changes,
            history_length=lambda layout: limits.REWIND_TICKS + 2,
            send_rpc=self._drop_call,
            drawn_values=self.drawing.values,
            when_drawn=self.drawing.when_drawn,
        )
        self._stage = Stage(
            environment,
            self.dispatcher,
            self.lifecycle,
            self.entities,
            self.change_events,
            self.drawing,
            self.owner_changed,
            map_prefabs(header, catalog, converters),
            header.player,
        )
        self._scene: Scene | None = None
        """None until the first update or seek, so that the game can connect its handlers."""
        self._delays = 1.0, 1.0
        """The view's delay as this tick begins, and as it ends."""
        clock.jump_to(recording.ticks[0])

    def last_tick(self) -> int:
        """Return where playing stops: when the last tick that the file has now is drawn."""
        if not self.dispatcher.is_closed:
            self.recording.refresh()
        return self.recording.ticks[-1] + 1

    def advance(self, dt: float) -> None:
        """Run the ticks that fall due in `dt` seconds, at the playback's speed."""
        clock, ticks = self.clock, self.recording.ticks
        if self._scene is None:
            self._scene = Scene(self.recording.header, -1)
            clock.jump_to(ticks[0] - 1)
            self._tick()
        seconds = 0.0 if self.is_stopped else dt * self.speed
        if clock.tick + clock.fraction + seconds / clock.dt >= ticks[-1]:
            left = (self.last_tick() - clock.tick - clock.fraction) * clock.dt
            seconds = max(min(seconds, left), 0.0)
        clock.now += seconds - dt  # Fades go by the recording's time.
        if seconds > _LONGEST_RUN_SECONDS:
            self.seek(clock.tick + clock.fraction + seconds / clock.dt)
            return
        for _ in range(clock.advance(seconds, 2 * _LONGEST_RUN_SECONDS)):
            # After skipping a gap, fewer ticks are left than were due.
            if not self.dispatcher.is_closed and clock.tick <= ticks[-1]:
                self._tick()
        self._set_delay()

    def seek(self, moment: float) -> None:
        """Show a moment, which is given in ticks. Nothing between the two happens."""
        recording, clock = self.recording, self.clock
        moment = min(max(moment, recording.ticks[0]), self.last_tick())
        tick = math.floor(moment + 1e-6)
        index = recording.index_at(tick)
        # Drawing runs in the past, so each entity needs its last few states.
        past = min(max(recording.view(index)[0], 1), _MOST_PAST_TICKS) + 1
        scene = recording.scene_at(recording.index_at(recording.ticks[index] - past))
        pasts = Pasts(scene.entities)
        while scene.index < index:
            recording.advance(scene, pasts)
        self._read_view(index)
        self._scene = scene
        self.drawing.run_all_callbacks()
        clock.jump_to(tick)
        clock.fraction = max(moment - tick, 0.0)
        self._set_delay()
        self._stage.cut_to(pasts)
        self.change_events.announce_updates()
        self.run_game()  # Components catch up in `on_tick`, so a seek counts as one tick.
        self._end_tick()

    def shut_down(self) -> None:
        """Remove every entity, and release the file."""
        for entity in list(self.entities.by_id.values()):
            if entity.alive:
                self.lifecycle.deactivate(entity, Removal.DISCONNECTED)
        self.recording.close()

    def _tick(self) -> None:
        clock, recording, scene = self.clock, self.recording, self._scene
        assert scene
        ticks, dispatcher = recording.ticks, self.dispatcher
        clock.begin_tick()
        if scene.index + 1 < len(ticks):
            gap = ticks[scene.index + 1] - clock.tick
            if gap * clock.dt > _LONGEST_RUN_SECONDS:
                clock.tick = clock.writing = clock.tick + gap
        self._delays = self._delays[1], self._delays[1]
        while scene.index + 1 < len(ticks) and ticks[scene.index + 1] <= clock.tick:
            recording.advance(scene, self._stage)
            if dispatcher.is_closed:
                return
            self._read_view(scene.index)
        self.change_events.announce_updates()
        self.run_game()
        self._end_tick()

    def _end_tick(self) -> None:
        self.proximity.end_tick()
        changed = self.changes.close()
        for entity in changed:
            entity.mark_clean()
        self.clock.close_tick()
        self.change_events.announce(changed)

    def _read_view(self, index: int) -> None:
        recording = self.recording
        delay, self.is_paused = recording.view(index)
        # Only a client's delay changes.
        looks_ahead = recording.header.player and index + 1 < len(recording.ticks)
        self._delays = delay, recording.view(index + 1)[0] if looks_ahead else delay

    def _set_delay(self) -> None:
        first, last = self._delays
        self.drawing.delay = first + (last - first) * self.clock.fraction

    def _drop_call(self, entity: Actor, number: int, *_: object) -> PendingReply | None:
        returns = entity.layout.rpcs[number].returns
        if returns is None:
            return None
        reply = PendingReply(self.dispatcher, returns.unpack)
        reply.end(DISCONNECTED)
        return reply
