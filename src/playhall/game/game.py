"""The class that an author extends."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, ClassVar, TypeVar

from msgspec import Struct

from playhall.game.context import Context
from playhall.game.definition import ACTION_MARK, GameMeta
from playhall.game.moves import Move
from playhall.game.players import Character, Player, Seat

F = TypeVar("F", bound=Callable[..., None])


def action(method: F) -> F:
    """Lets clients call `method(self, ctx, seat, ...)`. Its annotations validate the arguments."""
    setattr(method, ACTION_MARK, True)
    return method


class Game(Struct, metaclass=GameMeta, forbid_unknown_fields=True):
    """A game's rules. Its annotated fields, each with a default, are the whole state of a match.

    A class without a `name` is a base for other games, and cannot be played.
    """

    name: ClassVar[str]
    """Lower-case letters, digits, `-` and `_`."""
    title: ClassVar[str] = ""
    """Shown to players, with the first paragraph of the class's docstring."""
    seats: ClassVar[int | tuple[int, int]] = 2
    """A number, or the fewest and the most."""
    teams: ClassVar[int] = 0
    """Splits the players into this many even teams."""
    characters: ClassVar[tuple[Character, ...]] = ()
    events: ClassVar[tuple[type[Struct], ...]] = ()
    """What `ctx.emit` may send. `CardDrawn` reaches clients as `card_drawn`."""
    spectators: ClassVar[bool] = False
    """Whether `view(None)` may be shown to anyone who asks."""
    late_join: ClassVar[bool] = False
    """Whether a free seat can be taken during a match."""
    drop_in: ClassVar[bool] = False
    """A world that starts with its first player, where Play seats you at once."""
    replace_leavers: ClassVar[bool] = False
    """Whether the bot takes over a leaver's seat in a casual match, in place of `on_leave`."""
    grace: ClassVar[float | None] = None
    """Seconds that a dropped player's seat is kept, if not the server's default."""
    tick_rate: ClassVar[int] = 0
    """Calls of `tick` a second. Above 0, the game is realtime."""
    send_rate: ClassVar[int] = 0
    """Updates a second of a realtime game, if fewer than its ticks."""
    version: ClassVar[int] = 1
    """Raise it, and write `migrate`, when stored state no longer fits the fields."""
    page: ClassVar[str | None] = None
    """The JavaScript module that draws the game: a file beside this class's module."""

    def view(self, seat: Seat | None) -> Any:
        """All that a seat is told of the state. None is a spectator."""
        raise NotImplementedError

    def on_start(self, ctx: Context) -> None:
        """Sets the match up, before any view."""

    def on_join(self, ctx: Context, seat: Seat) -> None:
        """Called for each seat after `on_start`, and for a late joiner, whom it may refuse."""

    def on_drop(self, ctx: Context, seat: Seat) -> None:
        """The seat's connection is lost, and its grace time runs."""

    def on_return(self, ctx: Context, seat: Seat) -> None:
        """The seat's player is back."""

    def on_leave(self, ctx: Context, seat: Seat) -> None:
        """The seat is given up for good. Unless the game is drop-in, its opponents win."""
        if not self.drop_in:
            team = ctx.players[seat].team
            others = {other: player for other, player in ctx.players.items() if other != seat}
            ctx.finish(winners=[s for s, p in others.items() if team is None or p.team != team])

    def tick(self, ctx: Context, dt: float) -> None:
        """One fixed step of a realtime game, `dt` seconds long."""

    @classmethod
    def can_start(cls, roster: Mapping[Seat, Player]) -> bool:
        """Whether these players, who are enough and are ready, make a match."""
        return True

    @classmethod
    def capacity(cls, options: Any) -> int:
        """The seats of a room with these options."""
        return cls.seats if isinstance(cls.seats, int) else cls.seats[1]

    @classmethod
    def migrate(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Turns state stored by `version` into that of `version + 1`."""
        raise NotImplementedError(f"{cls.__name__} has no `migrate` for version {version}.")

    @classmethod
    def migrate_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Mends a stored room's options, if they no longer fit `Options`."""
        return options

    @staticmethod
    def bot(view: Any, seat: Seat, random: Random) -> Move | None:
        """Chooses a move from a seat's view, or None to wait. Write it to offer a bot."""
        raise NotImplementedError
