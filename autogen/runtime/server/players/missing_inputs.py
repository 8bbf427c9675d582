"""Stepping the entities of a player who has gone silent.

The authority invents no input. But a controller with `on_missing_input` is called in each
tick of a silence, and then skips as many of the inputs that come late. So an outage gains
nobody any distance.

Which inputs are late depends on the ticks that the client claims. So each such controller
also has a bank like the player's, from which both its inputs and those calls are paid.
"""

from collections.abc import Container

from ... import limits
from ...simulation import hooks
from ...simulation.clock import Clock
from ...simulation.dispatcher import Dispatcher
from ..replication.entity import ServerEntity
from .connection import Player

_TIMEOUT_SECONDS = 0.5


class _Silence:
    """Counts from the last input that one owner sent for one entity."""

    __slots__ = ("covered", "input_tick", "owner", "paid_until", "ticks")

    def __init__(self, owner: int | None, input_tick: int) -> None:
        self.owner = owner
        self.input_tick = input_tick
        self.ticks = 0
        self.covered: dict[object, int] = {}
        """For each controller that was called, the last input tick that it stood in for."""
        self.paid_until: dict[object, int] = {}
        """For each controller, the last of the server's ticks that it has spent on a step."""


class MissingInputs:
    """Calls `on_missing_input`, and says which controllers must skip a late input."""

    def __init__(self, clock: Clock, dispatcher: Dispatcher) -> None:
        self._clock = clock
        self._dispatcher = dispatcher
        self._silences: dict[ServerEntity, _Silence] = {}
        self._capacity = clock.ticks(limits.INPUT_SECONDS)

    def note_input(self, entity: ServerEntity, input_tick: int) -> Container[object]:
        """End an entity's silence. Return the controllers that must skip this input."""
        silence = self._of(entity)
        silence.ticks, silence.input_tick = -1, input_tick
        if silence.covered:
            silence.covered = {
                c: t for c, t in silence.covered.items() if input_tick <= t
            }
        return [
            member
            for member in hooks.controller_hooks(entity, "on_missing_input")
            if member in silence.covered or not self._pay(silence, member)
        ]

    def run(self, players: list[Player]) -> None:
        """Count one tick for these players' entities, once their inputs have run."""
        watched = {
            entity: self._of(entity)
            for player in players
            for entity in player.owned
            if entity.layout.hooks["on_missing_input"]
        }
        self._silences = watched
        for entity, silence in list(watched.items()):
            silence.ticks += 1
            if silence.ticks:
                self._cover(entity, silence)

    def _cover(self, entity: ServerEntity, silence: _Silence) -> None:
        for member in hooks.controller_hooks(entity, "on_missing_input"):
            timeout = getattr(member, "input_timeout", _TIMEOUT_SECONDS)
            is_due = silence.ticks >= self._clock.ticks(timeout)
            if is_due and entity.alive and entity.owner == silence.owner:
                last = silence.covered.get(member, silence.input_tick)
                silence.covered[member] = last + 1
                self._pay(silence, member)
                self._dispatcher.call(member.on_missing_input, self._clock.dt)
                entity.round_predictable()

    def _pay(self, silence: _Silence, member: object) -> bool:
        """Take one step out of a controller's bank. Return False if that is empty."""
        tick = self._clock.tick
        oldest = tick - self._capacity
        paid = max(silence.paid_until.get(member, oldest), oldest)
        silence.paid_until[member] = min(paid + 1, tick)
        return paid < tick

    def _of(self, entity: ServerEntity) -> _Silence:
        silence = self._silences.get(entity)
        if silence is None or silence.owner != entity.owner:
            silence = self._silences[entity] = _Silence(entity.owner, self._clock.tick)
        return silence
