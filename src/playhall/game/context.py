"""Everything that rules may ask of the world."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from random import Random
from typing import Any, Protocol

from msgspec import Struct
from typing_extensions import TypeVar

from playhall.game.players import Player, Seat

Options_co = TypeVar("Options_co", covariant=True, default=Any)


class Context(Protocol[Options_co]):
    """Given to actions, hooks and timers. All that is done through it is undone with the move.

    Write `Context[MyGame.Options]` to have `options` typed.
    """

    @property
    def players(self) -> Mapping[Seat, Player]:
        """Who sits where, in seat order. In `on_leave` the leaver is still here."""

    @property
    def options(self) -> Options_co:
        """The room's `Options`."""

    @property
    def opener(self) -> Seat:
        """The seat that should move first. It goes round with each rematch."""

    @property
    def now(self) -> float:
        """Seconds since the match began. The clock stops while the server is down."""

    @property
    def random(self) -> Random:
        """The match's own generator. Its past rolls do not predict its next."""

    def after(
        self, seconds: float, method: Callable[..., None], /, *args: Any, key: str | None = None
    ) -> None:
        """Calls `method(ctx, *args)` later. It replaces any timer that has the same `key`."""

    def cancel(self, key: str) -> None:
        """Stops the timer that has this key, if there is one."""

    def emit(self, event: Struct, to: Seat | Iterable[Seat] | None = None) -> None:
        """Sends one of the game's `events` to some seats, or to everyone and the spectators."""

    def start(
        self,
        job: Callable[..., Awaitable[Any]],
        /,
        *args: Any,
        then: Callable[..., None],
        failed: Callable[..., None],
        timeout: float | None = None,
    ) -> None:
        """Runs `job(resources, *args)`, an async static method, once this move is stored.

        Its outcome arrives as `then(ctx, result)` or `failed(ctx, message)`. A job that a crash
        interrupts runs again.
        """

    def eject(self, seat: Seat, reason: str) -> None:
        """Removes a cheat after this move, as if they had left, and flags them."""

    def finish(
        self,
        *,
        winners: Iterable[Seat] | None = None,
        places: Mapping[Seat, int] | None = None,
        scores: Mapping[Seat, float] | None = None,
        teams: Iterable[Iterable[Seat]] | None = None,
    ) -> None:
        """Ends the match. No winners is a draw.

        Places follow from scores (highest first) and winners from places, where they are left
        out. `teams` defaults to the players' own.
        """
