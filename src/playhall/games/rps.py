"""Rock-paper-scissors: both throw at once, and neither sees the other's hand until then."""

from random import Random
from typing import Annotated, Literal

from playhall import Context, Game, Meta, Move, Seat, Secret, Struct, action, field, require

Hand = Literal["rock", "paper", "scissors"]
BEATS: dict[Hand, Hand] = {"rock": "scissors", "paper": "rock", "scissors": "paper"}


class Round(Struct):
    hands: tuple[Hand, Hand]
    winner: Seat | None


class Table(Struct):
    scores: list[int]
    thrown: list[bool]
    last: Round | None
    rounds: int
    hand: Hand | None
    """The viewer's own throw in this round."""


class RockPaperScissors(Game):
    """Throw at the same time. The first to three rounds wins."""

    name = "rps"
    title = "Rock, paper, scissors"
    seats = 2
    spectators = True
    page = "rps.js"

    class Options(Struct):
        wins: Annotated[int, Meta(ge=1, le=1_000_000_000, title="Rounds to win")] = 3
        throw_seconds: Annotated[
            int, Meta(ge=0, le=3600, title="Seconds to answer a throw (0 for no limit)")
        ] = 90

    hands: Secret[dict[Seat, Hand]] = {}
    scores: list[int] = field(default_factory=lambda: [0, 0])
    last: Round | None = None
    rounds: int = 0

    @action
    def throw(self, ctx: Context[Options], seat: Seat, hand: Hand) -> None:
        require(seat not in self.hands, "You have already thrown.")
        self.hands[seat] = hand
        if len(self.hands) == 2:
            ctx.cancel("answer")
            self.reveal(ctx)
        elif ctx.options.throw_seconds:
            ctx.after(ctx.options.throw_seconds, self.time_out, seat, key="answer")

    def reveal(self, ctx: Context[Options]) -> None:
        first, second = self.hands.pop(0), self.hands.pop(1)
        winner = None if first == second else 0 if BEATS[first] == second else 1
        self.last = Round((first, second), winner)
        self.rounds += 1
        if winner is not None:
            self.scores[winner] += 1
            if self.scores[winner] == ctx.options.wins:
                ctx.finish(winners=[winner])

    def time_out(self, ctx: Context[Options], waiting: Seat) -> None:
        ctx.finish(winners=[waiting])

    def view(self, seat: Seat | None) -> Table:
        thrown = [0 in self.hands, 1 in self.hands]
        own = None if seat is None else self.hands.get(seat)
        return Table(self.scores, thrown, self.last, self.rounds, own)

    @staticmethod
    def bot(view: Table, seat: Seat, random: Random) -> Move | None:
        """Waits for its opponent, so that the clock never runs against a person."""
        if view.thrown[seat] or not view.thrown[1 - seat]:
            return None
        return Move("throw", hand=random.choice(list(BEATS)))
