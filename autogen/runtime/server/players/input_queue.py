"""One player's inputs and RPCs, put back in order and held to a rate.

Both are *commands*, and one tick's inputs are a *frame*. A command runs once the frame
and the reliable command before it have run. The queue does not wait for a frame that the
client has stopped resending, or for an unreliable call.

To stop speed hacks, the queue limits the rate of frames. A player may run one for each
tick, and may save up two seconds of them in a *bank*. So after an outage an honest client
catches up, while a client whose clock runs fast gains two seconds once and nothing after
that. Within that limit, `input_buffer.py` says when a frame should run.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator

from ... import limits
from ...protocol.upstream import Command
from ...simulation.clock import Clock
from .input_buffer import InputBuffer

# Lets a client whose first guess at the time was late make up the difference.
_STARTING_BANK = 8
_MOST_LAG_SECONDS = 0.25


class InputQueue:
    """Holds one player's commands until the tick in which each should run."""

    def __init__(
        self,
        clock: Clock,
        drops: Counter[str],
        largest: int,
        buffer: InputBuffer | None,
    ) -> None:
        self.done = 0
        """The serial of the last command that was run."""
        self.calls_run = 0
        """Counts the RPCs that came reliably."""
        self._reliable_calls: set[int] = set()
        self._clock = clock
        self._drops = drops
        self._buffer = buffer
        self._new_frames: list[int] = []
        """The client's ticks of those that have come since the last tick."""
        self._held_ticks = 0
        """In how many ticks the buffer has kept a frame waiting."""
        self._held_from = 0
        """`_held_ticks` when the last of the commands that have run came."""
        self._capacity = clock.ticks(limits.INPUT_SECONDS)
        self._bank = min(_STARTING_BANK, self._capacity)
        self._banked_at = clock.tick
        self._byte_limit = limits.MAX_QUEUED_COMMAND_BYTES + largest
        self._order: list[int] = []
        self._pending: dict[int, tuple[Command, int, int, int]] = {}
        """Each command, with the tick at which it came, `_held_ticks` then, and its size."""
        self.frames = self._bytes = 0
        """How many frames are waiting, and how many bytes of commands."""
        self._last_reliable = 0
        self._expired = 0
        self._highest, self._highest_at = 0, clock.tick
        self._input_tick = 0

    @property
    def bank(self) -> int:
        """How many frames the player may still run at once."""
        return self._bank

    @property
    def has_reliable_calls(self) -> bool:
        """Whether any reliable command has come and has not run yet."""
        return self._last_reliable in self._pending

    def resume(self, done: int, bank: int) -> None:
        """Go on from where the player's last server stopped."""
        self.done = self._last_reliable = self._highest = done
        self._bank = min(bank, self._capacity)

    def is_new(self, serial: int) -> bool:
        """Return whether a command is neither run, nor given up, nor queued."""
        return (
            serial > self.done
            and serial > self._expired
            and serial not in self._pending
        )

    def expire(self, serial: int) -> None:
        """Stop waiting for frames up to `serial`."""
        if self._expired < serial <= self._ceiling():
            self._expired = serial

    def add(self, command: Command) -> None:
        """Queue a command that came unreliably, if it is plausible and there is room."""
        if not self.is_new(command.serial):
            return
        if command.serial > self._highest + 1 and command.serial > self._ceiling():
            self._drops["command from the future"] += 1
        elif not self._queue(command):
            self._drops["command over the limit"] += 1

    def add_reliable(self, command: Command) -> bool:
        """Queue a command from the reliable channel. Return False if there is no room."""
        if command.serial <= self._last_reliable or command.serial in self._pending:
            self._drops["malformed message"] += 1
            return True
        self._last_reliable = command.serial
        if command.rpc is not None:
            self._reliable_calls.add(command.serial)
        return self._queue(command)

    def due(
        self,
        in_a_hurry: bool = False,
        has_left: bool = False,
        may_call: Callable[[], bool] | None = None,
    ) -> Iterator[tuple[Command, int]]:
        """Yield the commands to run in this tick, each with its ticks in the buffer.

        A player who `has_left` resends nothing, so their calls wait for no frame.
        """
        tick, buffer, order = self._clock.tick, self._buffer, self._order
        if self._new_frames:
            if buffer:
                buffer.observe(self._new_frames)
            self._new_frames.clear()
        if in_a_hurry or has_left:
            buffer = None
        paced = 3 if buffer and self.frames > buffer.long_backlog else 2
        bank = self._bank + tick - self._banked_at
        self._bank = bank if bank < self._capacity else self._capacity
        self._banked_at = tick
        frames, calls = limits.INPUTS_PER_TICK, limits.CALLS_PER_TICK
        while order:
            command, arrived, held_before, _ = self._pending[order[0]]
            serial, last_reliable, last_frame, made, _, rpc, _, _ = command
            is_frame = rpc is None
            is_behind = self.frames > self._capacity or not self._bank
            if is_frame and is_behind and self._must_skip(command, has_left):
                self._pop()
                self._expired = max(self._expired, serial)
                self._drops["input skipped"] += 1
                continue
            if last_reliable > self._last_reliable:
                return
            follows_a_gap = last_frame > self.done and last_frame > self._expired
            if follows_a_gap and not has_left and tick - arrived <= 2 * self._capacity:
                return
            if is_frame:
                if not (frames and self._bank):
                    return
                if buffer and not (paced and buffer.is_due(made, arrived)):
                    self._held_ticks += 1
                    return
                paced -= 1
                frames -= 1
                self._bank -= 1
            elif calls and (may_call is None or may_call()):
                calls -= 1
                self.calls_run += serial in self._reliable_calls
                self._reliable_calls.discard(serial)
            else:
                return
            if serial > self.done:
                self.done = serial
            # Or a client could keep a command waiting by slipping frames in before it.
            if held_before > self._held_from:
                self._held_from = held_before
            self._pop()
            yield command, self._held_ticks - self._held_from

    def input_tick(self, claim: int) -> int:
        """Return the tick that a command claims, within what an honest player could."""
        tick = self._clock.tick
        earliest, latest = tick - 3 * self._capacity, tick + self._capacity // 2
        if not (self._input_tick <= claim and earliest <= claim <= latest):
            self._drops["input time clamped"] += 1
            claim = min(max(claim, earliest, self._input_tick), latest)
        self._input_tick = claim
        return claim

    def _must_skip(self, frame: Command, has_left: bool) -> bool:
        if self.frames > self._capacity:
            return True
        # With an empty bank a backlog never shrinks, so the player would lag for good.
        most = self._clock.ticks(_MOST_LAG_SECONDS)
        return has_left or (self.frames > most and frame.tick < self._clock.tick - most)

    def _ceiling(self) -> int:
        """Return the highest serial that an honest client could have reached."""
        silence = self._clock.tick - self._highest_at
        return (
            self._highest + limits.MAX_QUEUED_COMMANDS + silence * limits.CALLS_PER_TICK
        )

    def _queue(self, command: Command) -> bool:
        serial, _, _, made, _, rpc, payloads, _ = command
        size, tick = 0, self._clock.tick
        for _, payload in payloads:
            size += 16 + len(payload)  # An empty payload still takes memory.
        if (
            len(self._pending) >= limits.MAX_QUEUED_COMMANDS
            or self._bytes + size > self._byte_limit
        ):
            return False
        if serial > self._highest:
            self._highest, self._highest_at = serial, tick
        heapq.heappush(self._order, serial)
        self._pending[serial] = command, tick, self._held_ticks, size
        if rpc is None:
            self._new_frames.append(made)
            self.frames += 1
        self._bytes += size
        return True

    def _pop(self) -> None:
        command, _, _, size = self._pending.pop(heapq.heappop(self._order))
        self.frames -= command.rpc is None
        self._bytes -= size
