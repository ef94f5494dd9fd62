"""Games, profiles, histories and leaderboards, as requests and the HTTP API answer them."""

from typing import Literal

from msgspec import Raw, Struct

from playhall.protocol.acks import Ack
from playhall.protocol.events import Person, RatingChange, Result

Outcome = Literal["win", "loss", "draw", "void"]


class GameInfo(Struct):
    name: str
    title: str
    description: str
    min_seats: int
    max_seats: int
    characters: Raw
    """Each has an `id`, a `name`, a `description` and a `capacity`."""
    realtime: bool
    drop_in: bool
    bot: bool
    spectators: bool
    options: Raw
    """The JSON Schema of `create`'s options."""


class Standing(Struct):
    """A line of a leaderboard. By rating, it counts ranked matches; by score, all of them."""

    id: str
    name: str
    registered: bool
    rating: float | None
    wins: int
    losses: int
    draws: int
    best: float | None = None
    """The highest score, on the leaderboard by score."""


class Standings(Ack):
    """Answers `leaderboard`, best first."""

    standings: list[Standing]


class GameRecord(Struct):
    """How a player has done at one game, casual and ranked together."""

    game: str
    wins: int
    losses: int
    draws: int
    best: float | None
    """The highest score."""
    rating: float | None
    ratings: list[tuple[float, float]]
    """The Unix time of each recent ranked match and the rating after it, oldest first."""


class PlayerProfile(Ack):
    """Answers `profile`."""

    player: Person
    since: float
    """Unix time."""
    games: list[GameRecord]


class PastSeat(Struct):
    seat: int
    id: str
    name: str
    registered: bool
    bot: bool
    character: str | None
    left: bool


class PastMatch(Struct):
    id: str
    game: str
    ranked: bool
    ended: float
    """Unix time."""
    outcome: Outcome
    """For the player whose history this is, as is `rating`."""
    rating: RatingChange | None
    result: Result
    seats: list[PastSeat]
    replay: bool
    """Recent enough to have a replay."""


class MatchPage(Ack):
    """Answers `history`, newest first."""

    matches: list[PastMatch]
    next: str | None
