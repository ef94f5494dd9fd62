"""The time of an owner's rooms, which stands still while they cannot be played."""

import asyncio
import logging
import math
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

log = logging.getLogger("playhall")

EARLY = 0.0005
"""Loops round their timers to the millisecond."""


class Clock:
    """One heap and one loop timer for all rooms. Nothing is cancelled: a room ignores old calls."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._time = self._loop.time
        self._heap: list[tuple[float, int, Callable[[float], None]]] = []
        self._order = count()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        self._lost = 0.0
        self._stopped_at: float | None = None
        self._reasons: set[str] = set()

    @property
    def pending(self) -> int:
        """The calls that are still to be made."""
        return len(self._heap)

    def now(self) -> float:
        return self._stopped_at or self._time() - self._lost

    def wake(self, when: float, callback: Callable[[float], None]) -> None:
        """Calls `callback(when)` at that time."""
        heappush(self._heap, (when, next(self._order), callback))
        if when < self._timer_at:
            self._arm()

    def pause(self, reason: str) -> None:
        """No deadline passes until every reason has been taken back."""
        self._stopped_at = self.now()
        self._reasons.add(reason)
        self._arm()

    def resume(self, reason: str) -> None:
        self._reasons.discard(reason)
        if not self._reasons and self._stopped_at is not None:
            self._lost = self._time() - self._stopped_at
            self._stopped_at = None
            self._arm()

    def _arm(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer, self._timer_at = None, math.inf
        if self._heap and not self._reasons:
            self._timer_at = self._heap[0][0]
            self._timer = self._loop.call_at(self._timer_at + self._lost, self._ring)

    def _ring(self) -> None:
        # What a callback sets for now waits for the next turn of the loop, so sockets get theirs.
        heap, limit, due = self._heap, self.now() + EARLY, []
        while heap and heap[0][0] <= limit:
            due.append(heappop(heap))
        self._timer_at = -math.inf
        for when, _, callback in due:
            try:
                callback(when)
            except Exception:
                log.exception("A room's timer failed.")
        self._arm()
