"""Who plays whom: a pure function from the waiting tickets to tables."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter

from msgspec import Struct

WINDOW = 100.0
"""The rating gap that a ranked ticket accepts at once."""
WIDENING = 50.0
"""Added for each second of waiting: 350 after 5 s, 1,600 after 30 s."""
GATHER_SECONDS = 3.0
"""How long a table that has enough players, but is not full, waits for more."""
LOOK_AHEAD = 12
"""Tickets beyond a table's worth that are tried, where parties do not add up."""

Sizes = tuple[int, ...]
Split = tuple[tuple[int, ...], ...]
"""For each ticket, the team of each of its players."""

_since = attrgetter("since")
_rating = attrgetter("rating")


class Ticket(Struct, frozen=True, gc=False):
    """One player, or a party that sits down together."""

    players: tuple[str, ...]
    since: float
    rating: float = 0
    """The players' mean."""


class Shape(Struct, frozen=True, gc=False):
    """What a queue makes its tables of."""

    fewest: int
    most: int
    teams: int = 1
    ranked: bool = False
    bot_wait: float = math.inf

    @property
    def team_size(self) -> int:
        return -(-self.most // self.teams)


class Table(Struct, frozen=True, gc=False):
    tickets: list[Ticket]
    """The longest waiting first."""
    teams: Split
    bots: int = 0


def pair(tickets: Iterable[Ticket], shape: Shape, now: float) -> list[Table]:
    """Walks the line, by arrival or by rating, and seats each ticket with the next that suit it."""
    line = sorted(tickets, key=_rating if shape.ranked else _since)
    line.reverse()  # Its head is then the cheap end to take from.
    most, tables = shape.most, []
    while line:
        # Mostly the next few make a table as they stand, and no search is needed.
        run, count = [], 0
        for ticket in reversed(line):
            run.append(ticket)
            count += len(ticket.players)
            if count >= most:
                break
        fits = count == most and (not shape.ranked or _suit(run[0], run[-1], now))
        if fits and (table := _table(run, shape)):
            del line[-len(run) :]
        else:
            table = _gather(line, shape, now)
        if table:
            tables.append(table)
    return tables


def _suit(low: Ticket, high: Ticket, now: float) -> bool:
    """The longer wait counts, or an outlier would starve among newcomers who pair off at once."""
    return high.rating - low.rating <= WINDOW + WIDENING * (now - min(low.since, high.since))


def _gather(line: list[Ticket], shape: Shape, now: float) -> Table | None:
    """Takes the head out of the line and, if they make a table, its companions."""
    head = line.pop()
    reach = shape.most + LOOK_AHEAD
    near = line[: -reach - 1 : -1]
    if shape.ranked and near and near[-1].rating - head.rating > WINDOW:
        near = [ticket for ticket in near if _suit(head, ticket, now)]
    near.insert(0, head)
    picks, count = _choose(tuple([len(ticket.players) for ticket in near]), shape)
    chosen, bots = [near[pick] for pick in picks], 0
    if count < shape.most:
        chosen.sort(key=_since)
        if not (count >= shape.fewest and _even_up(chosen, shape, now)):
            if now - chosen[0].since < shape.bot_wait:
                return None
            fullest = max(_loads(_split(_sizes(chosen), shape) or (), shape))
            bots = min(max(shape.fewest, fullest * shape.teams), shape.most) - count
    taken = set(map(id, chosen))
    line[-reach:] = [ticket for ticket in line[-reach:] if id(ticket) not in taken]
    return _table(chosen, shape, bots)


def _even_up(chosen: list[Ticket], shape: Shape, now: float) -> bool:
    """Whether a short table may start. Drops its latest tickets where that evens the teams."""
    count = 0
    for ticket in chosen:
        count += len(ticket.players)
        if count >= shape.fewest:
            if now - ticket.since < GATHER_SECONDS:
                return False
            break
    for end in range(len(chosen), 0, -1):
        loads = _loads(_split(_sizes(chosen[:end]), shape) or (), shape)
        if sum(loads) >= shape.fewest and max(loads) - min(loads) <= (not shape.ranked):
            del chosen[end:]
            return True
    return False


@lru_cache(maxsize=4096)
def _choose(sizes: Sizes, shape: Shape) -> tuple[tuple[int, ...], int]:
    """The first ticket and those that fit beside it: in turn, or the largest first if fuller."""
    rest = range(1, len(sizes))
    best: tuple[tuple[int, ...], int] = ((), 0)
    for order in (rest, sorted(rest, key=lambda index: -sizes[index])):
        picks, held = [0], sizes[:1]
        for index in order:
            if _split(tuple(sorted((*held, sizes[index]))), shape):
                picks.append(index)
                held += (sizes[index],)
                if sum(held) == shape.most:
                    return tuple(picks), shape.most
        if sum(held) > best[1]:
            best = tuple(picks), sum(held)
    return best


@lru_cache(maxsize=4096)
def _split(sizes: Sizes, shape: Shape) -> Split | None:
    """Teams for tickets of these sizes. Only a party that is larger than a team is parted."""
    if sum(sizes) > shape.most:
        return None
    # Spreading gives even teams; packing finds room where that fails, as for 3, 3, 2, 2 and 2.
    for choose in (min, max):
        loads = [0] * shape.teams
        split: list[tuple[int, ...]] = [()] * len(sizes)
        for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
            for size in [sizes[index]] if sizes[index] <= shape.team_size else [1] * sizes[index]:
                free = [n for n, load in enumerate(loads) if load + size <= shape.team_size]
                if free:
                    team = choose(free, key=loads.__getitem__)
                    loads[team] += size
                    split[index] += (team,) * size
        if sum(loads) == sum(sizes):
            return tuple(split)
    return None


def _sizes(tickets: list[Ticket]) -> Sizes:
    return tuple([len(ticket.players) for ticket in tickets])


def _loads(split: Split, shape: Shape) -> list[int]:
    counts = Counter(team for teams in split for team in teams)
    return [counts[team] for team in range(shape.teams)]


def _table(tickets: list[Ticket], shape: Shape, bots: int = 0) -> Table | None:
    tickets.sort(key=_since)
    split = _split(_sizes(tickets), shape)
    if split is None:
        return None
    if shape.ranked and shape.teams > 1:
        split = _balance(tickets, split, shape)
    return Table(tickets, split, bots)


def _balance(tickets: list[Ticket], split: Split, shape: Shape) -> Split:
    """Deals the same places out again: the furthest from the mean first, where they offset most."""
    mean = sum(map(_rating, tickets)) / len(tickets)
    edges = [(ticket.rating - mean) * len(ticket.players) for ticket in tickets]
    places, dealt, strength = list(split), list(split), [0.0] * shape.teams
    for index in sorted(range(len(edges)), key=list(map(abs, edges)).__getitem__, reverse=True):
        edge, place = edges[index], None
        for other in places:
            if len(other) == len(split[index]) and (
                place is None or (strength[other[0]] - strength[place[0]]) * edge < 0
            ):
                place = other
        assert place is not None
        places.remove(place)
        strength[place[0]] += edge
        dealt[index] = place
    return tuple(dealt)
