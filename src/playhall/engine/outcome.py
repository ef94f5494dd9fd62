"""Turns what a game passes to `finish` into a whole result."""

from collections.abc import Iterable, Mapping

from playhall.protocol.events import Reason, Result

LARGEST = 2**53
"""What the store and every client can hold exactly."""


def conclude(
    reason: Reason,
    winners: Iterable[int] | None,
    places: Mapping[int, int] | None,
    scores: Mapping[int, float] | None,
    teams: Iterable[Iterable[int]] | None,
    capacity: int,
) -> Result:
    if isinstance(places, list | tuple) or isinstance(scores, list | tuple):
        raise TypeError("`places` and `scores` are dicts by seat: `places={0: 2, 1: 1}`.")
    result = Result([], reason)
    named: list[int] = []
    if teams is not None:
        result.teams = [sorted(team) for team in teams]
        named += [seat for team in result.teams for seat in team]
    if scores is not None:
        result.scores = dict(scores)
        if not all(type(s) in (int, float) and abs(s) <= LARGEST for s in scores.values()):
            raise ValueError("Each score must be a finite number, within 2^53.")
        if places is None and winners is None:
            places = _places(result.scores, result.teams)
        named += scores
    if places is not None:
        result.places = dict(places)
        if not all(type(place) is int and 1 <= place <= LARGEST for place in places.values()):
            raise ValueError("Places are whole numbers from 1.")
        if winners is None:
            best = min(places.values(), default=1)
            winners = [seat for seat, place in places.items() if place == best]
            if len(winners) == len(places) > 1:
                winners = []
        named += places
    if winners is None:
        raise TypeError("`finish` needs winners, places or scores. For a draw: `winners=[]`.")
    if isinstance(winners, int):
        raise TypeError(f"`winners` is a list of seats: `winners=[{winners}]`.")
    result.winners = sorted(set(winners))
    for seat in named + result.winners:
        if type(seat) is not int or not 0 <= seat < capacity:
            raise ValueError(f"`finish` was given {seat!r}, which is not a seat of this room.")
    return result


def _places(scores: dict[int, float], teams: list[list[int]] | None) -> dict[int, int]:
    """Highest first, a team by its sum. Equal scores share a place."""
    sides = teams or [[seat] for seat in scores]
    totals = [sum(scores.get(seat, 0) for seat in side) for side in sides]
    ranking = sorted(totals, reverse=True)
    return {
        seat: ranking.index(total) + 1
        for side, total in zip(sides, totals, strict=True)
        for seat in side
    }
