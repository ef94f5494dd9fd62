"""What results add up to for each player."""

from collections.abc import Iterable

from msgspec import Struct

from playhall.lobby.ratings import outcome
from playhall.store.batch import Entrant, Finished

Play = tuple[float, int, int]
"""When a match ended, its room and its number: the order of a player's history."""


class Tally(Struct, gc=False):
    plays: list[Play] = []
    wins: int = 0
    losses: int = 0
    draws: int = 0
    best: float | None = None

    def add(self, wins: int, losses: int, draws: int, best: float | None) -> None:
        self.wins += wins
        self.losses += losses
        self.draws += draws
        if best is not None and (self.best is None or best > self.best):
            self.best = best


def people(finished: Finished) -> Iterable[Entrant]:
    """Each human once. One who left and came back counts as having left."""
    found: dict[str, Entrant] = {}
    for entrant in finished.entrants:
        if not entrant.bot and (entrant.left or entrant.id not in found):
            found[entrant.id] = entrant
    return found.values()


def count(results: Iterable[Finished]) -> dict[tuple[str, str], Tally]:
    """By player and game. A void match is in the history, and counts for nothing."""
    counted: dict[tuple[str, str], Tally] = {}
    for finished in results:
        result = finished.result
        play = (finished.ended, finished.room, finished.match)
        for entrant in people(finished):
            key = (entrant.id, finished.game)
            tally = counted.get(key)
            if tally is None:
                tally = counted[key] = Tally()
            tally.plays.append(play)
            came = outcome(result, entrant.seat, entrant.left)
            if came == "win":
                tally.wins += 1
            elif came == "loss":
                tally.losses += 1
            elif came == "draw":
                tally.draws += 1
            if result.scores and came != "void" and not entrant.left and not finished.custom:
                tally.add(0, 0, 0, result.scores.get(entrant.seat))
    return counted
