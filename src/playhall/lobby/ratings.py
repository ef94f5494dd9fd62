"""What a result means for each player: a win, a loss or a draw, a place, and a new skill."""

from collections.abc import Collection, Mapping
from statistics import fmean

from msgspec import Struct
from openskill.models import PlackettLuce

from playhall.protocol.events import Result
from playhall.protocol.records import Outcome

POINTS = 60
"""Rating points for one unit of openskill's `mu`, so that everyone starts at 1500."""


class Skill(Struct, frozen=True, gc=False):
    """An estimate of how well someone plays one game, and how uncertain it is."""

    mu: float = 25.0
    sigma: float = 25 / 3

    @property
    def rating(self) -> float:
        return round(self.mu * POINTS, 1)


def outcome(result: Result, seat: int, left: bool) -> Outcome:
    if result.reason == "void":
        return "void"
    if left:
        return "loss"
    if result.winners:
        return "win" if seat in result.winners else "loss"
    return "draw"


def place(result: Result, seat: int) -> int:
    """From 1. A seat that the result's places leave out comes after all of them."""
    if result.places:
        return result.places.get(seat, max(result.places.values()) + 1)
    return 1 if seat in result.winners or not result.winners else 2


def rate(
    result: Result, skills: Mapping[int, Skill], left: Collection[int] = ()
) -> dict[int, Skill]:
    """The skill of each seat after a match, or nothing if it had no two sides.

    A seat that `left` is rated as if its team had come last. Its team-mates are not.
    """
    teams = [[seat for seat in team if seat in skills] for team in result.teams or ()]
    teams = [team for team in teams if team]
    teams += [[seat] for seat in skills if not any(seat in team for team in teams)]
    if result.reason == "void" or len(teams) < 2:
        return {}
    last = max(place(result, seat) for seat in skills) + 1
    ranks = [
        min((place(result, seat) for seat in team if seat not in left), default=last)
        for team in teams
    ]
    after = _rate(teams, ranks, skills)
    for n, team in enumerate(teams):
        if ranks[n] != last and (leavers := [seat for seat in team if seat in left]):
            had_lost = _rate(teams, [*ranks[:n], last, *ranks[n + 1 :]], skills)
            after.update({seat: had_lost[seat] for seat in leavers})
    return after


def _rate(
    teams: list[list[int]], ranks: list[int], skills: Mapping[int, Skill]
) -> dict[int, Skill]:
    model = PlackettLuce()
    before = [[model.rating(skills[seat].mu, skills[seat].sigma) for seat in t] for t in teams]
    after = model.rate(before, ranks=[float(rank) for rank in ranks])
    moved = {}
    for team, rated in zip(teams, after, strict=True):
        doubt = fmean(skill.sigma**2 for seat, skill in skills.items() if seat not in team)
        for seat, rating in zip(team, rated, strict=True):
            # The model takes a newcomer for average, though anyone can make one to lose on
            # purpose. So a result counts for less, the less is known of the other side.
            old = skills[seat]
            weight = min(old.sigma**2 / doubt, 1)
            moved[seat] = Skill(old.mu + weight * (rating.mu - old.mu), rating.sigma)
    return moved
