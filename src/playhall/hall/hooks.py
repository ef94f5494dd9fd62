"""Where a hall calls the program that it runs in."""

from collections.abc import Awaitable, Callable, Mapping
from inspect import isawaitable
from typing import Any, TypeVar

from msgspec import Struct

from playhall.protocol.events import RatingChange, Result
from playhall.protocol.records import Outcome

T = TypeVar("T")


class Credentials(Struct, frozen=True):
    """What a client showed as it connected."""

    auth: Mapping[str, Any]
    """The Socket.IO `auth` object, with any fields of your own."""
    headers: Mapping[str, str]
    """Those of the request that opened the connection, by lower-case name."""
    address: str | None


class User(Struct, frozen=True):
    """One of your own users. The same `id` is always the same player."""

    id: str
    name: str


class Member(Struct, frozen=True):
    """A player, as `load_player` gets them."""

    id: str
    name: str
    user: str | None
    """The `User.id` that `authenticate` gave, if this is one of your own users."""


class Participant(Struct, frozen=True):
    seat: int
    id: str
    user: str | None
    """The `User.id` that `authenticate` gave, if this is one of your own users."""
    name: str
    bot: bool
    character: str | None
    left: bool
    """Gave up the seat before the end."""
    outcome: Outcome
    rating: RatingChange | None


class Report(Struct, frozen=True):
    """A finished match, as `on_result` gets it."""

    id: str
    """The match's id, which is the same each time that a report is delivered."""
    code: str
    """The room's code."""
    game: str
    ranked: bool
    ended: float
    """Unix time."""
    result: Result
    players: list[Participant]


class Hooks(Struct, frozen=True, kw_only=True):
    authenticate: Callable[[Credentials], Awaitable[User | None]] | None = None
    """Says who is connecting. None turns them away."""
    load_player: Callable[[Member, str], Awaitable[Any]] | None = None
    """Given a player and a game's name, returns what the rules see as `Player.data`."""
    on_result: Callable[[Report], Awaitable[None]] | None = None
    """Called at least once for each finished match, after it is stored."""
    resources: Any = None
    """The first argument of every job."""


def pending(hook: str, returned: Awaitable[T]) -> Awaitable[T]:
    """What a hook returned, or an error that tells its author the fix."""
    if not isawaitable(returned):
        raise TypeError(f"Playhall awaits `{hook}`: define it with `async def`.")
    return returned
