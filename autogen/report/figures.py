"""Collects what was measured in each tick, for the timeline and the table of bytes."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from math import nan
from typing import Any

import numpy as np

from autogen.runtime.recording.ticks import Figures, PlayerFigures

from .blobs import pack_blob

_SERIES = "bytes", "other_bytes", "round_trip", "loss", "corrections"
"""`bytes` go from the server to the clients, and `other_bytes` the other way."""
_NOBODY = PlayerFigures(0, 0.0, 0.0, 0, 0, 0)


class FigureTables:
    """Holds the series of all players together, of each player, and of each row of bytes."""

    def __init__(self, is_server: bool, before: Figures | None) -> None:
        """`before` is the tick before the first, from which the totals count."""
        self.numbers = 0
        """How many it holds."""
        self._is_server = is_server
        self._last = {each.id: each for each in before.players} if before else {}
        self._index = 0
        self._overall = array("d")
        self._leaders = array("I")
        """For each tick and series, the player with the most: its place in `_players` + 1."""
        self._players: dict[int, tuple[int, array[float]]] = {}
        self._joined: dict[int, int] = {}
        self._rows: defaultdict[int, array[int]] = defaultdict(lambda: array("I"))

    def add(self, figures: Figures) -> None:
        """Take the next tick."""
        index = self._index
        self._index += 1
        for row, count in figures.bytes_by_row.items():
            self._rows[row].extend((index, count))
        places, samples = [], []
        for player in figures.players:
            if player.id not in self._players:
                self._players[player.id] = len(self._players) + 1, array("f")
                if player.id not in self._last:
                    self._joined[player.id] = index
            place, table = self._players[player.id]
            places.append(place)
            samples.append(sample := self._sample(player))
            table.extend((index, *sample))
        series = list(zip(*samples, strict=True)) or [()] * len(_SERIES)
        _, other_bytes, round_trip, loss, corrections = series
        total = sum(figures.bytes_by_row.values())
        worst = max(round_trip, default=nan), max(loss, default=nan)
        self._overall.extend(
            (figures.tick, total, sum(other_bytes), *worst, sum(corrections))
        )
        self._leaders.extend(places[s.index(max(s))] if s else 0 for s in series)
        self.numbers += 11 + 6 * len(samples) + 2 * len(figures.bytes_by_row)

    def blobs(self) -> Iterator[tuple[str, bytes]]:
        """Yield each blob with its name."""
        width = len(_SERIES)
        players = [(str(id), self._joined.get(id)) for id in self._players]
        tables = {
            "overall": _table(self._overall, 1 + width),
            "leaders": _table(self._leaders, width),
        }
        yield "figures", pack_blob({"series": _SERIES, "players": players}, tables)
        rows = {str(row): _table(each, 2) for row, each in self._rows.items()}
        yield "rows", pack_blob(None, rows)
        if self._is_server:
            for id, (_, table) in self._players.items():
                samples = {"samples": _table(table, 1 + width)}
                yield f"player-{id}", pack_blob(None, samples)

    def _sample(self, now: PlayerFigures) -> tuple[float, ...]:
        last, self._last[now.id] = self._last.get(now.id, _NOBODY), now
        sent = _growth(last.bytes_sent, now.bytes_sent)
        received = _growth(last.bytes_received, now.bytes_received)
        down, up = (sent, received) if self._is_server else (received, sent)
        corrections = _growth(last.corrections, now.corrections)
        return down, up, now.round_trip, now.loss, corrections


def _growth(before: int, now: int) -> int:
    # A total starts again with a new connection.
    return now - before if now >= before else now


def _table(numbers: "array[Any]", width: int) -> np.ndarray:
    return np.asarray(numbers).reshape(-1, width)
