"""Tells cheating from clumsiness and lag."""

FORGED_LIMIT = 50
"""Inputs that no real client could send, less one for each second that passes."""
FLOOD_EXCESS = 30
"""Messages past the rate limit that make a second count as flooded."""
FLOOD_SECONDS = 4
"""Flooded seconds close together. A backlog sent after a reconnect fills one or two."""
FLOOD_WINDOW = 10


class Conduct:
    """One connection's record. Each method returns the reason to eject, once there is one."""

    __slots__ = ("_excess", "_flooded", "_forged", "_forged_at", "_second")

    def __init__(self) -> None:
        self._forged = 0.0
        self._forged_at = 0.0
        self._second = 0
        self._excess = 0
        self._flooded: list[int] = []

    def forged(self, now: float) -> str | None:
        self._forged = max(0.0, self._forged - (now - self._forged_at)) + 1
        self._forged_at = now
        return "A stream of impossible inputs." if self._forged >= FORGED_LIMIT else None

    def flooded(self, now: float) -> str | None:
        second = int(now)
        if second != self._second:
            self._second, self._excess = second, 0
        self._excess += 1
        if self._excess != FLOOD_EXCESS:
            return None
        self._flooded = [s for s in self._flooded if s > second - FLOOD_WINDOW] + [second]
        return "Input far beyond human speed." if len(self._flooded) >= FLOOD_SECONDS else None
