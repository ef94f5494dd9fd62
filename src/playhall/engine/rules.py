"""A game class, read once: its actions, options, events and limits, ready for use."""

import dis
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, get_type_hints

import msgspec
from msgspec import Raw, Struct

from playhall.engine.frame import Frame
from playhall.game import Game, GameError, Move, Seat
from playhall.game.definition import ACTION_MARK, check_state, check_storable, overrides
from playhall.protocol.errors import Refusal
from playhall.protocol.numbers import decode_leniently


class NoOptions(Struct):
    pass


class Action:
    __slots__ = ("arguments", "decode", "method")

    def __init__(self, game: type[Game], method: Callable[..., None]) -> None:
        self.method = method
        self.arguments = msgspec.defstruct(
            method.__name__.title().replace("_", ""),
            _parameters(game, method, ("self", "ctx", "seat")),
            forbid_unknown_fields=True,
            namespace={"__doc__": method.__doc__},
        )
        self.decode = msgspec.json.Decoder(self.arguments).decode


class Callback:
    """A method that a timer or a job calls, with arguments that were stored meanwhile."""

    __slots__ = ("decode", "method")

    def __init__(
        self, game: type[Game], method: Callable[..., Any], leading: tuple[str, ...]
    ) -> None:
        self.method = method
        arguments = msgspec.defstruct(
            f"{method.__name__}()", _parameters(game, method, leading), array_like=True
        )
        check_storable(arguments, method.__qualname__)
        self.decode = msgspec.msgpack.Decoder(arguments).decode

    def arguments(self, stored: bytes) -> tuple[Any, ...]:
        return msgspec.structs.astuple(self.decode(stored))


def hints_of(game: type[Game], method: Callable[..., Any]) -> dict[str, Any]:
    """A method's annotations. Written as strings, they may name the game and its inner classes."""
    inner = {name: value for name in dir(game) if isinstance(value := getattr(game, name, 0), type)}
    return get_type_hints(method, localns={game.__name__: game, **inner}, include_extras=True)


def _parameters(
    game: type[Game], method: Callable[..., Any], leading: tuple[str, ...]
) -> list[Any]:
    """The fields of a Struct that holds a method's arguments after the `leading` ones."""
    where = method.__qualname__
    parameters = list(inspect.signature(method).parameters.values())
    hints = hints_of(game, method)
    names = [parameter.name for parameter in parameters]
    lacks_ctx = "ctx" in leading and any(n == "seat" or hints.get(n) is int for n in names[1:2])
    if len(parameters) < len(leading) or lacks_ctx:
        raise GameError(f"{where} must begin with ({', '.join(leading)}).")
    fields: list[Any] = []
    for parameter in parameters[len(leading) :]:
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            raise GameError(f"{where} takes plain parameters only: no `*`, `**` or `/`.")
        if parameter.name not in hints:
            raise GameError(f"{where}: annotate `{parameter.name}`, so that it can be checked.")
        default = () if parameter.default is parameter.empty else (parameter.default,)
        fields.append((parameter.name, hints[parameter.name], *default))
    return fields


def _ignores_seat(view: Callable[..., Any]) -> bool:
    """Whether a `view` method cannot depend on who looks, so that one call serves everyone."""
    code = view.__code__
    if code.co_argcount != 2 or {"locals", "vars", "eval"} & set(code.co_names):
        return False
    seat = code.co_varnames[1]
    return not any(
        seat in step.argval if isinstance(step.argval, tuple) else seat == step.argval
        for step in dis.get_instructions(code)
        if step.opcode in dis.haslocal or step.opcode in dis.hasfree
    )


class Rules:
    def __init__(self, game: type[Game]) -> None:
        if not hasattr(game, "name"):
            raise GameError(f'{game.__name__} needs a name, such as `name = "mygame"`.')
        self.game = game
        self.name = game.name
        self.title = game.title or game.name.replace("_", " ").replace("-", " ").capitalize()
        self.description = " ".join(inspect.cleandoc(game.__doc__ or "").split("\n\n")[0].split())
        self.min_seats, self.max_seats = (
            (game.seats, game.seats) if isinstance(game.seats, int) else game.seats
        )
        self.realtime = game.tick_rate > 0
        self.late_join = game.late_join or game.drop_in
        self.has_bot = overrides(game, "bot")
        hooks = ("on_join", "on_drop", "on_return", "can_start")
        self.hooks = frozenset(hook for hook in hooks if overrides(game, hook))
        """Those that the game has written. The others need no call."""
        self.shared_view = _ignores_seat(game.view)
        self.characters = {character.id: character for character in game.characters}
        self.events = {
            event: re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", event.__name__).lower()
            for event in game.events
        }
        self.page = self._find_page()
        self.options_type: type[Struct] = getattr(game, "Options", NoOptions)
        self.data_type: Any = getattr(game, "PlayerData", Any)
        self.tick_observers: list[Callable[[float], None]] = []
        """Told the seconds that each tick took, with the making of its updates."""
        self._callbacks: dict[str, Callback] = {}
        self.bare: set[str] = set()
        """Callbacks that are known to need no arguments."""
        try:
            check_state(game)
            self.view_type: Any = hints_of(game, game.view).get("return", Any)
            self.actions = {
                name: Action(game, method)
                for name, method in inspect.getmembers(game, inspect.isfunction)
                if hasattr(method, ACTION_MARK)
            }
            self.default_options = self.new_options()
            if len({msgspec.json.encode(self.options_type()) for _ in range(20)}) > 1:
                raise GameError(
                    f"{game.__name__}.Options has a default that differs from room to room. "
                    "Draw it in `on_start`, with `ctx.random`."
                )
        except msgspec.ValidationError as error:
            raise GameError(
                f"{game.__name__}.Options has a default that does not fit: {error}."
            ) from None
        except (NameError, TypeError) as error:
            if isinstance(error, GameError):
                raise
            raise GameError(f"{game.__name__}: {error}.") from None
        self._check_synchronous()
        self.decode_frame = msgspec.msgpack.Decoder(Frame[game]).decode  # type: ignore[valid-type]

    def _find_page(self) -> Path | None:
        if self.game.page is None:
            return None
        author = next(base for base in self.game.__mro__ if "page" in vars(base))
        page = Path(sys.modules[author.__module__].__file__ or "").parent / self.game.page
        if not page.is_file():
            raise GameError(f"{self.game.__name__}.page is {page}, which does not exist.")
        return page.resolve()

    def _check_synchronous(self) -> None:
        for name, method in inspect.getmembers(self.game, inspect.iscoroutinefunction):
            if not isinstance(inspect.getattr_static(self.game, name), staticmethod):
                raise GameError(
                    f"{method.__qualname__} is async, but rules do no I/O. "
                    "Put that work in an async @staticmethod, and run it with `ctx.start`."
                )

    def callback(self, name: str) -> Callback:
        """The method called `name`, as a timer or a job calls it."""
        callback = self._callbacks.get(name)
        if callback is None:
            method = getattr(self.game, name, None)
            if not inspect.isfunction(method):
                raise GameError(
                    f"{name} is not a method of {self.game.__name__}. A timer or job is stored "
                    "by name: pass `self.method` and its arguments, not a lambda."
                )
            leading = ("resources",) if inspect.iscoroutinefunction(method) else ("self", "ctx")
            callback = self._callbacks[name] = Callback(self.game, method, leading)
        return callback

    def new_options(self) -> Struct:
        """The defaults, as they will be after a restart."""
        return self._storable(self.options_type())

    def are_default(self, options: Struct) -> bool:
        """A default may move on, as today's date does."""
        return options == self.default_options or options == self.new_options()

    def options(self, given: bytes | Raw) -> Struct:
        """Reads a room's options from JSON, or raises a Refusal."""
        try:
            named = msgspec.json.decode(given, type=dict[str, Raw] | None)
            if not named:
                return self.new_options()
            known = self.options_type.__struct_encode_fields__
            for name in named.keys() - known:
                offer = f"It has: {', '.join(known)}." if known else "It has none."
                raise Refusal("bad_request", f"{self.name} has no option {name[:40]!r}. {offer}")
            return self._storable(
                decode_leniently(msgspec.json.Decoder(self.options_type).decode, given)
            )
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refusal("bad_request", f"Bad options: {str(error)[:200]}") from None

    def _storable(self, options: Struct) -> Struct:
        """msgspec does not check defaults, so a bad one would first fail at a restart."""
        return self._fit(msgspec.json.decode(msgspec.json.encode(options), type=dict[str, Any]))

    def stored_options(self, stored: bytes | Raw) -> Struct:
        """The options of a room that older code may have opened."""
        named = msgspec.json.decode(stored)
        try:
            return self._fit(named)
        except ValueError as error:
            if not overrides(self.game, "migrate_options"):
                fix = "write `migrate_options`"
                raise GameError(f"its options no longer fit ({error}): {fix}") from None
        return self._fit(self.game.migrate_options(named))

    def _fit(self, named: dict[str, Any]) -> Struct:
        known = set(self.options_type.__struct_encode_fields__)
        # One that is merely dropped does no harm. One that is renamed would be reset in silence.
        if (gone := named.keys() - known) and known - named.keys():
            raise ValueError(f"{min(gone)!r} is gone, and another has come")
        return msgspec.json.decode(msgspec.json.encode(named), type=self.options_type)

    def bot_move(self, view: Any, seat: Seat, random: Random) -> Move | None:
        move = self.game.bot(view, seat, random)
        if move is None or isinstance(move, Move):
            return move
        raise GameError(f'`bot` returned {move!r:.40}. Return `Move("action", arg=...)`, or None.')
