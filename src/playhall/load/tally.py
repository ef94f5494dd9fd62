"""What the clients have counted and timed."""

import math
from collections import Counter
from itertools import accumulate

_STEP = 1.01


class Latencies:
    """Kept to within 1%, so that a long run takes no more memory than a short one."""

    def __init__(self) -> None:
        self.count = 0
        self._steps: Counter[int] = Counter()

    def add(self, seconds: float) -> None:
        self.count += 1
        self._steps[round(math.log(max(seconds, 1e-6), _STEP))] += 1

    def milliseconds(self, percentile: float) -> float:
        steps, rank = sorted(self._steps), math.ceil(self.count * percentile / 100)
        totals = accumulate(self._steps[step] for step in steps)
        found = (step for step, total in zip(steps, totals, strict=True) if total >= rank)
        return 1000 * _STEP ** next(found, -math.inf)


class Tally:
    def __init__(self) -> None:
        self.connecting = Latencies()
        self.moves = Latencies()
        """From sending a move that was accepted to its ack."""
        self.playing = 0
        self.matches = 0
        self.updates = 0
        self.drops = 0
        self.refusals: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        """The first message that came with each code."""
        self.failures: Counter[str] = Counter()
        """Why rooms or players could not play on, and how many."""
