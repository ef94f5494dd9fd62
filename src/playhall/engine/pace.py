"""How well a realtime match keeps its tick rate."""

import logging
import math

log = logging.getLogger("playhall.ticks")

REPORT_SECONDS = 10
PHASES = 4
"""Rooms tick at this many moments of a frame: apart, yet with few wake-ups of the loop."""


def stagger(origin: float, tick_rate: int, number: int) -> float:
    """Moves a match's time zero back by less than a tick, into the phase of the room's number."""
    phase = number % PHASES / PHASES
    return (math.floor(origin * tick_rate - phase) + phase) / tick_rate


class Pace:
    """Counts overruns and dropped ticks, and logs them in a line every few seconds."""

    __slots__ = ("_game", "_logged", "_report_at", "_step", "_worst", "dropped", "overruns", "run")

    def __init__(self, game: str, step: float) -> None:
        self._game = game
        self._step = step
        self.overruns = 0
        """Ticks that, with their updates, took longer than a step."""
        self.dropped = 0
        """Ticks left out, as the match was too far behind."""
        self.run = 0
        """Overruns in a row."""
        self._worst = 0.0
        self._logged = 0, 0
        self._report_at = 0.0

    def overran(self, seconds: float, now: float) -> None:
        self.overruns += 1
        self.run += 1
        self._worst = max(self._worst, seconds)
        self._report(now)

    def fell_behind(self, ticks: int, now: float) -> None:
        self.dropped += ticks
        self._report(now)

    def _report(self, now: float) -> None:
        if now < self._report_at:
            return
        overruns, dropped = self.overruns - self._logged[0], self.dropped - self._logged[1]
        slow = f"{overruns} ticks overran their {self._step * 1000:.1f} ms"
        facts = [f"{slow} (the worst took {self._worst * 1000:.1f} ms)"] if overruns else []
        facts += [f"{dropped} ticks were dropped to catch up"] if dropped else []
        log.warning("A match of %s is running late: %s.", self._game, ", and ".join(facts))
        self._logged = self.overruns, self.dropped
        self._worst = 0.0
        self._report_at = now + REPORT_SECONDS
