"""Seeded players of known skill who queue for duels: `python -m bench.simulation`."""

import argparse
import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from statistics import correlation, fmean, quantiles

from msgspec import Struct

from playhall.hall.matchmaking.matchmaker import SWEEP_SECONDS
from playhall.lobby.pairing import LOOK_AHEAD, Shape, Ticket, pair
from playhall.lobby.ratings import POINTS, Skill, rate
from playhall.protocol.events import Result

SKILL_SPREAD = 300
LUCK = POINTS * 25 / 6
"""The spread of one performance around a player's skill: openskill's `beta`, in points."""
MATCH_SECONDS = 60
MILESTONES = (1, 3, 5, 10, 20)


class Duel(Struct):
    waits: list[float]
    gap: float
    """Between the true skills."""


class Simulation:
    """Pairs as the matchmaker does: the latest tickets at each arrival, and all at each sweep."""

    def __init__(self, players: int, arrivals: float, ranked: bool, seed: int) -> None:
        self._random = random = Random(seed)
        self.truth = [random.gauss(1500, SKILL_SPREAD) for _ in range(players)]
        self.ratings: list[list[float]] = [[] for _ in range(players)]
        """Each player's, after each of their matches."""
        self._skills = [Skill()] * players
        self._shape = Shape(2, 2, ranked=ranked)
        self._rest = max(players / arrivals - MATCH_SECONDS, 1)
        self._due = [(random.expovariate(1 / self._rest), player) for player in range(players)]
        heapq.heapify(self._due)
        self._waiting: dict[tuple[str, ...], Ticket] = {}

    def duels(self) -> Iterator[Duel]:
        waiting, sweep = self._waiting, 0.0
        while True:
            if waiting and (not self._due or sweep < self._due[0][0]):
                now, tickets = sweep, list(waiting.values())
            else:
                now, player = heapq.heappop(self._due)
                ticket = Ticket((str(player),), now, self._skills[player].rating)
                waiting[ticket.players] = ticket
                tickets = list(waiting.values())[-self._shape.most - LOOK_AHEAD :]
            sweep = (now // SWEEP_SECONDS + 1) * SWEEP_SECONDS
            for table in pair(tickets, self._shape, now):
                yield self._play(table.tickets, now)

    def _play(self, tickets: list[Ticket], now: float) -> Duel:
        random = self._random
        players = [int(self._waiting.pop(ticket.players).players[0]) for ticket in tickets]
        winner = max(players, key=lambda player: random.gauss(self.truth[player], LUCK))
        before = {player: self._skills[player] for player in players}
        for player, skill in rate(Result([winner], "finished"), before).items():
            self._skills[player] = skill
            self.ratings[player].append(skill.rating)
            back = now + MATCH_SECONDS + random.expovariate(1 / self._rest)
            heapq.heappush(self._due, (back, player))
        gap = abs(self.truth[players[0]] - self.truth[players[1]])
        return Duel([now - ticket.since for ticket in tickets], gap)

    def accuracy(self, matches: int) -> tuple[float, float]:
        """Correlation with true skill, and the mean error in rank, after so many matches."""
        known = zip(self.truth, self.ratings, strict=True)
        pairs = [(skill, past[matches - 1]) for skill, past in known if len(past) >= matches]
        truth, ratings = zip(*pairs, strict=True)
        errors = [abs(a - b) for a, b in zip(_ranks(truth), _ranks(ratings), strict=True)]
        return correlation(truth, ratings), fmean(errors) / len(pairs)


def _ranks(values: Sequence[float]) -> list[int]:
    order = sorted(range(len(values)), key=values.__getitem__)
    return sorted(range(len(values)), key=order.__getitem__)


def report(players: int, matches: int, seed: int) -> Iterator[str]:
    """Two Markdown tables."""
    yield _row("Queue", "Arrivals a second", "Mean wait", "p99 wait", "Mean skill gap")
    yield _row(*["---"] * 5)
    for arrivals in (0.2, 20):
        for ranked in (False, True):
            simulation = Simulation(players, arrivals, ranked, seed)
            total = players * matches // 2
            settled = list(islice(simulation.duels(), total * 3 // 4, total))
            waits = [wait for duel in settled for wait in duel.waits]
            yield _row(
                "ranked" if ranked else "first come",
                f"{arrivals:g}",
                f"{fmean(waits):.2f} s",
                f"{quantiles(waits, n=100)[98]:.2f} s",
                f"{fmean(duel.gap for duel in settled):.0f}",
            )
    yield ""
    yield _row("Matches played", "Correlation of rating and skill", "Mean error in rank")
    yield _row(*["---"] * 3)
    for milestone in (each for each in MILESTONES if each <= matches):
        agreement, error = simulation.accuracy(milestone)
        yield _row(str(milestone), f"{agreement:.2f}", f"{error:.0%}")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=10_000)
    parser.add_argument("--matches", type=int, default=30, help="for each player, on average")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args(argv)
    if arguments.players < 100 or arguments.matches < 1:
        parser.error("it takes at least 100 players and 1 match")
    for line in report(arguments.players, arguments.matches, arguments.seed):
        print(line, flush=True)


if __name__ == "__main__":
    main()
