"""What a hall counts and times as it runs. None of it is on the path of a move."""

import asyncio
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, product

from playhall.hall.hall import Hall
from playhall.hall.matchmaking.orders import Pairing
from playhall.store.batch import Batch

# 0.016 is a frame at 60 Hz.
BRIEF = (0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.012, 0.016, 0.033, 0.1, 0.25, 1, 5)
LONG = (0.1, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300)
PROBE_SECONDS = 0.25


class Timings:
    """A histogram with no lock, since Prometheus' own would cost a small room's tick too much."""

    __slots__ = ("counts", "edges", "total", "worst")

    def __init__(self, edges: Sequence[float] = BRIEF) -> None:
        self.edges = (*edges, math.inf)
        self.counts = [0] * len(self.edges)
        self.total = 0.0
        self.worst = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(self.edges, seconds)] += 1
        self.total += seconds
        if seconds > self.worst:
            self.worst = seconds

    def buckets(self) -> list[tuple[float, int]]:
        return list(zip(self.edges, accumulate(self.counts), strict=True))

    def take_worst(self) -> float:
        """The longest since the last call."""
        worst, self.worst = self.worst, 0.0
        return worst


class Meters:
    def __init__(self, hall: Hall) -> None:
        self.commits = Timings()
        self.lag = Timings()
        self.ticks = {name: Timings() for name, rules in hall.games.items() if rules.realtime}
        queued = [name for name, rules in hall.games.items() if not rules.game.drop_in]
        self.waits = defaultdict(
            partial(Timings, LONG), {key: Timings(LONG) for key in product(queued, (False, True))}
        )
        """By game and whether ranked. `playhall dev` may bring more games as it runs."""
        self.saves = 0
        self.matches: Counter[tuple[str, str]] = Counter()
        """By game and the reason why they ended."""
        self._now = asyncio.get_running_loop().time
        hall.committer.observers.append(self._committed)
        hall.on_paired.append(self._paired)
        for name, ticks in self.ticks.items():
            hall.games[name].tick_observers.append(ticks.add)
        hall.spawn(self._probe())

    def _committed(self, batch: Batch, seconds: float) -> None:
        self.commits.add(seconds)
        self.saves += len(batch.saves)
        for finished in batch.results:
            self.matches[finished.game, finished.result.reason] += 1

    def _paired(self, pairing: Pairing) -> None:
        for ticket in pairing.table.tickets:
            self.waits[pairing.game, pairing.ranked].add(self._now() - ticket.since)

    async def _probe(self) -> None:
        while True:
            due = self._now() + PROBE_SECONDS
            await asyncio.sleep(PROBE_SECONDS)
            self.lag.add(max(0.0, self._now() - due))
