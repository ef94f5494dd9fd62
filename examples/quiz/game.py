"""The quiz's rules: two teams, a host screen, late joiners, and questions from a job."""

from typing import Annotated, Protocol

from playhall import (
    Context,
    Game,
    Hidden,
    Meta,
    Refused,
    Seat,
    Secret,
    Struct,
    action,
    field,
    require,
)

Choice = Annotated[int, Meta(ge=0, le=3)]

DOUBLE = "double"
"""An unlock: once a match, an answer counts twice."""
REVEAL_SECONDS = 4
FETCH_ATTEMPTS = 3


class Question(Struct, frozen=True):
    text: str
    choices: tuple[str, str, str, str]
    right: Choice


class Library(Protocol):
    async def questions(self, count: int, unlocks: list[str]) -> list[Question]: ...


class Answer(Struct, frozen=True):
    choice: Choice
    points: int
    """What it earns if it is right."""


class Reveal(Struct):
    right: Choice
    votes: list[int]


class Round(Struct):
    number: int
    text: str
    choices: tuple[str, str, str, str]
    deadline: float
    reveal: Reveal | None = None


class Contestant(Struct):
    team: int
    can_double: bool
    points: int = 0


class View(Struct):
    round: Round | None
    rounds: int
    totals: list[int]
    contestants: dict[Seat, Contestant]
    answered: list[Seat]
    choice: Choice | None
    """The viewer's own."""


class Quiz(Game):
    """Two teams, one big screen, and a phone each. Quick right answers score the most."""

    name = "quiz"
    title = "Party quiz"
    seats = (2, 24)
    teams = 2
    late_join = True
    spectators = True
    page = "quiz.js"

    class Options(Struct):
        rounds: Annotated[int, Meta(ge=1, le=10, title="Questions")] = 5
        seconds: Annotated[int, Meta(ge=5, le=120, title="Seconds to answer")] = 20

    class PlayerData(Struct):
        unlocks: list[str] = []

    upcoming: Hidden[list[Question]] = []
    right: Hidden[Choice] = 0
    answers: Secret[dict[Seat, Answer]] = {}
    round: Round | None = None
    rounds: int = 0
    totals: list[int] = field(default_factory=lambda: [0, 0])
    contestants: dict[Seat, Contestant] = {}
    doubled: set[str] = set()
    """By player id, so that leaving and coming back earns no second double."""
    attempts: int = 0

    def on_start(self, ctx: Context[Options]) -> None:
        self.ask_library(ctx)

    def ask_library(self, ctx: Context[Options]) -> None:
        """Whatever one player has unlocked, the whole room gets to play."""
        self.attempts += 1
        unlocks = sorted({name for seat in ctx.players for name in unlocks_of(ctx, seat)})
        count = ctx.options.rounds
        ctx.start(self.fetch, count, unlocks, then=self.begin, failed=self.retry, timeout=5)

    @staticmethod
    async def fetch(library: Library, count: int, unlocks: list[str]) -> list[Question]:
        return await library.questions(count, unlocks)

    def begin(self, ctx: Context[Options], questions: list[Question]) -> None:
        require(questions, "There are no questions.")
        self.upcoming, self.rounds = questions, len(questions)
        self.next_round(ctx)

    def retry(self, ctx: Context[Options], message: str) -> None:
        if self.attempts < FETCH_ATTEMPTS:
            ctx.after(1, self.ask_library)
        else:
            ctx.finish(winners=[])

    def on_join(self, ctx: Context[Options], seat: Seat) -> None:
        player = ctx.players[seat]
        can_double = DOUBLE in unlocks_of(ctx, seat) and player.id not in self.doubled
        self.contestants[seat] = Contestant(player.team or 0, can_double)

    def on_leave(self, ctx: Context[Options], seat: Seat) -> None:
        """Their team keeps their points."""
        del self.contestants[seat]
        self.answers.pop(seat, None)
        self.reveal_if_all_answered(ctx)

    @action
    def answer(
        self, ctx: Context[Options], seat: Seat, choice: Choice, double: bool = False
    ) -> None:
        """Answers the open question, counting choices from 0."""
        if self.round is None or self.round.reveal is not None:
            raise Refused("No question is open.")
        require(seat not in self.answers, "You have already answered.")
        if double:
            require(self.contestants[seat].can_double, "You have no double to use.")
            self.contestants[seat].can_double = False
            self.doubled.add(ctx.players[seat].id)
        points = 50 + round(50 * (self.round.deadline - ctx.now) / ctx.options.seconds)
        self.answers[seat] = Answer(choice, 2 * points if double else points)
        self.reveal_if_all_answered(ctx)

    def reveal_if_all_answered(self, ctx: Context[Options]) -> None:
        if self.answers.keys() == self.contestants.keys():
            self.reveal(ctx)

    def reveal(self, ctx: Context[Options]) -> None:
        if self.round is None or self.round.reveal is not None:
            return
        self.round.reveal = Reveal(self.right, [0] * 4)
        for seat, answer in self.answers.items():
            self.round.reveal.votes[answer.choice] += 1
            if answer.choice == self.right:
                self.contestants[seat].points += answer.points
                self.totals[self.contestants[seat].team] += answer.points
        ctx.after(REVEAL_SECONDS, self.next_round, key="round")

    def next_round(self, ctx: Context[Options]) -> None:
        if not self.upcoming:
            self.end(ctx)
            return
        question, seconds = self.upcoming.pop(0), ctx.options.seconds
        number = self.rounds - len(self.upcoming)
        self.round = Round(number, question.text, question.choices, ctx.now + seconds)
        self.right, self.answers = question.right, {}
        ctx.after(seconds, self.reveal, key="round")

    def end(self, ctx: Context[Options]) -> None:
        everyone = self.contestants.items()
        ctx.finish(
            winners=[s for s, c in everyone if self.totals[c.team] > self.totals[1 - c.team]],
            scores={seat: contestant.points for seat, contestant in everyone},
        )

    def view(self, seat: Seat | None) -> View:
        own = None if seat is None else self.answers.get(seat)
        choice = None if own is None else own.choice
        return View(
            self.round, self.rounds, self.totals, self.contestants, sorted(self.answers), choice
        )


def unlocks_of(ctx: Context, seat: Seat) -> list[str]:
    """A server with no `load_player`, such as `playhall dev`, gives no data."""
    data: Quiz.PlayerData | None = ctx.players[seat].data
    return [] if data is None else data.unlocks
