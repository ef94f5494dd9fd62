"""The `ctx` of a match. It only notes things down; the match keeps or drops them as one."""

import math
from collections.abc import Awaitable, Callable, Iterable, Mapping
from random import Random
from typing import Any, Protocol

import msgspec
from msgspec import Struct

from playhall.engine.dice import Dice
from playhall.engine.encoding import to_json
from playhall.engine.frame import Frame, Job, Timer, encode_frame
from playhall.engine.outcome import conclude
from playhall.engine.rules import Rules
from playhall.game import Game, GameError, Player, Seat
from playhall.protocol.events import Reason, Result
from playhall.protocol.message import Message

_NOTHING = encode_frame(())


class Setting(Protocol):
    """What a match knows of its room."""

    def players(self) -> Mapping[Seat, Player]: ...

    def teams(self) -> list[list[Seat]] | None: ...

    @property
    def options(self) -> Struct: ...

    @property
    def opener(self) -> Seat: ...

    @property
    def capacity(self) -> int: ...


class Effects(Struct):
    """What accepted inputs ask of the room, beyond new views."""

    events: list[tuple[Message, frozenset[Seat] | None]] = []
    jobs: list[int] = []
    ejected: dict[Seat, str] = {}
    result: Result | None = None


class MatchContext:
    __slots__ = ("_rules", "_setting", "effects", "frame", "reason")

    def __init__(self, rules: Rules, setting: Setting, frame: Frame[Game]) -> None:
        self._rules = rules
        self._setting = setting
        self.frame = frame
        self.effects: Effects | None = None
        """Those of the input that is being applied. Most inputs have none."""
        self.reason: Reason = "finished"

    def _effects(self) -> Effects:
        if self.effects is None:
            self.effects = Effects()
        return self.effects

    @property
    def players(self) -> Mapping[Seat, Player]:
        return self._setting.players()

    @property
    def options(self) -> Any:
        return self._setting.options

    @property
    def opener(self) -> Seat:
        return self._setting.opener

    @property
    def now(self) -> float:
        return self.frame.now

    @property
    def random(self) -> Random:
        return Dice(self.frame)

    def after(
        self, seconds: float, method: Callable[..., None], /, *args: Any, key: str | None = None
    ) -> None:
        if not 0 <= seconds < math.inf:
            raise ValueError(f"A timer cannot wait {seconds} seconds.")
        frame = self.frame
        if key is None:
            frame.serial += 1
            key = f"#{frame.serial}"
        try:
            name = method.__name__
        except AttributeError:
            raise GameError("Pass a timer's method without calling it: `self.time_out`.") from None
        # Turn clocks are set on every move, and seldom have arguments.
        stored = _NOTHING if not args and name in self._rules.bare else self._store(name, args)
        frame.timers[key] = Timer(frame.now + seconds, name, stored)

    def _store(self, method: str, args: tuple[Any, ...]) -> bytes:
        """Arguments that will not come back as they are fail now, not when they are due."""
        if any(argument is self for argument in args):
            raise GameError(f"{method} is given `ctx` anyway: pass only the arguments after it.")
        stored = encode_frame(args)
        try:
            arguments = self._rules.callback(method).decode(stored)
        except msgspec.ValidationError as error:
            raise GameError(f"The arguments for {method} do not fit it: {error}") from None
        if not args:
            self._rules.bare.add(method)
        elif len(args) > len(arguments.__struct_fields__):
            raise GameError(f"{method} is given more arguments than it takes.")
        return stored

    def cancel(self, key: str) -> None:
        self.frame.timers.pop(key, None)

    def emit(self, event: Struct, to: Seat | Iterable[Seat] | None = None) -> None:
        name = self._rules.events.get(type(event))
        if name is None:
            kind = type(event).__name__ if isinstance(event, Struct) else "MyEvent"
            raise GameError(
                f"Write `ctx.emit({kind}(...))`, with a Struct that the game lists: "
                f"`events = ({kind},)`."
            )
        data = b'{"name":%b,"data":%b}' % (to_json(name), to_json(event))
        seats = None if to is None else frozenset((to,) if isinstance(to, int) else to)
        self._effects().events.append((Message(b"event", data), seats))

    def start(
        self,
        job: Callable[..., Awaitable[Any]],
        /,
        *args: Any,
        then: Callable[..., None],
        failed: Callable[..., None],
        timeout: float | None = None,
    ) -> None:
        self._rules.callback(then.__name__)
        self._store(failed.__name__, ("",))
        stored = self._store(job.__name__, args)
        frame = self.frame
        frame.serial += 1
        frame.jobs[frame.serial] = Job(
            job.__name__, stored, then.__name__, failed.__name__, timeout
        )
        self._effects().jobs.append(frame.serial)

    def eject(self, seat: Seat, reason: str) -> None:
        if seat not in self.players:
            raise ValueError(f"Nobody sits in seat {seat!r}.")
        self._effects().ejected[seat] = str(reason)

    def finish(
        self,
        *,
        winners: Iterable[Seat] | None = None,
        places: Mapping[Seat, int] | None = None,
        scores: Mapping[Seat, float] | None = None,
        teams: Iterable[Iterable[Seat]] | None = None,
    ) -> None:
        effects = self._effects()
        if effects.result is not None:
            raise GameError("`finish` was called twice in one move.")
        setting = self._setting
        sides = setting.teams() if teams is None else teams
        effects.result = conclude(self.reason, winners, places, scores, sides, setting.capacity)
