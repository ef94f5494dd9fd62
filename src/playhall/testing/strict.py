"""A table that holds the game to the rules that a server relies on, after every input."""

from functools import lru_cache
from random import Random
from typing import Any

import msgspec

from playhall.engine.context import Effects
from playhall.engine.encoding import to_json
from playhall.engine.frame import encode_frame
from playhall.game import Game, Seat
from playhall.testing import broadcasts, roundtrip
from playhall.testing.moves import Search
from playhall.testing.seating import BrokenRule, Input
from playhall.testing.secrecy import Secrecy
from playhall.testing.table import G, Table

EVERY_TICK = 120
"""Past this many ticks of one wait, the state is compared only now and then."""

_secrecy = lru_cache(maxsize=256)(Secrecy)


class StrictTable(Table[G]):
    """Raises `BrokenRule` for all that `playhall check` reports, other than a crash."""

    def _prepare(self) -> None:
        self.seating.inspect = self._inspect
        self._ticking = False

    def advance(self, seconds: float) -> None:
        # Views are checked where the clock stops: at each tick would cost more than the game.
        self._ticking = True
        self._thorough_until = self.seating.inputs + EVERY_TICK
        try:
            super().advance(seconds)
        finally:
            self._ticking = False
        if self.seating.match is not None:
            self._check_views()
            self._check_progress()

    def _inspect(self, last: Input) -> None:
        if self.result is not None and self.result.reason == "void":
            raise BrokenRule(
                "The match is void", "`on_start`, `on_join` or a job's `failed` raised Refused."
            )
        inputs, worked_on = self.seating.inputs, last.worked_on
        if not self._ticking or inputs <= self._thorough_until or inputs % 16 == 0:
            copy = msgspec.msgpack.decode(encode_frame(worked_on), type=type(worked_on))
            if found := roundtrip.difference(worked_on, copy):
                raise BrokenRule("State changes when it is stored", found)
        if last.effects is not None and last.effects.events:
            self._check_events(last.effects)
            self._check_broadcasts(last)
        if not self._ticking:
            self._check_views()
            self._check_progress()

    @property
    def _viewers(self) -> list[Seat | None]:
        return [*self.players, *([None] if self.seating.rules.game.spectators else [])]

    def _check_views(self) -> None:
        seating, rules, seats = self.seating, self.seating.rules, self._viewers
        # The engine's own copy has been through `view` already, which may have changed it.
        game: Game = rules.decode_frame(seating.saved).game
        for seat in seats[-1:] if rules.shared_view else seats:
            before = encode_frame(game)
            sent = to_json(game.view(seat))
            if encode_frame(game) != before:
                raise BrokenRule("A view changes the state", _changed(game, before, seat))
            _check_type(sent, rules.view_type, f"view({seat})", "A view")
        if self.result is None and (leak := _secrecy(rules.game).leak(game, seats)):
            raise BrokenRule("A secret shows", leak)

    def _check_events(self, effects: Effects) -> None:
        kinds = {name: kind for kind, name in self.seating.rules.events.items()}
        for message, _ in effects.events:
            event = msgspec.json.decode(message.data)
            kind = kinds[event["name"]]
            _check_type(msgspec.json.encode(event["data"]), kind, kind.__name__, "An event")

    def _check_broadcasts(self, last: Input) -> None:
        secrecy = _secrecy(self.seating.rules.game)
        if self.result is not None or not secrecy.marked or not last.method:
            return
        if leak := broadcasts.leak(self.seating, secrecy, self._viewers, last):
            raise BrokenRule("A secret shows", leak)

    def _check_progress(self) -> None:
        seating, match = self.seating, self.seating.playing()
        waiting = match.frame.timers or match.frame.jobs or seating.away
        endless = seating.rules.realtime or seating.rules.game.drop_in
        if match.over or waiting or endless or not seating.room.people():
            return
        search = Search(seating, Random(0))
        if search.find() is None and search.thorough:
            refusals = "".join(f"\n  {refusal}" for refusal in list(search.refusals)[:8])
            raise BrokenRule(
                "The game is stuck",
                "The match is not finished, no timer or job is pending, and nobody has a move "
                f"that changes anything.{refusals and ' They are told:'}{refusals}",
            )


def _changed(game: Game, before: bytes, seat: Seat | None) -> str:
    was, now = msgspec.msgpack.decode(before), msgspec.msgpack.decode(encode_frame(game))
    fields = ", ".join(f"self.{name}" for name in now if now[name] != was.get(name))
    return (
        f"view({seat}) changed {fields or 'the order of a dict'}. A view is called any number of "
        "times, so it must only read: use `sorted(...)` or a copy."
    )


def _check_type(sent: bytes, annotation: Any, where: str, what: str) -> None:
    """Clients, bots and generated types all rely on the annotation."""
    rule = f"{what} does not match its annotation"
    try:
        understood = msgspec.json.encode(msgspec.json.decode(sent, type=annotation))
    except (msgspec.ValidationError, TypeError) as error:
        raise BrokenRule(rule, f"{where}: {error}") from None
    if understood == sent:
        return
    if extra := _extra(msgspec.json.decode(sent), msgspec.json.decode(understood), "$"):
        raise BrokenRule(rule, f"{where} sends `{extra}`, which its type does not have.")


def _extra(sent: Any, understood: Any, path: str) -> str | None:
    if isinstance(sent, dict) and isinstance(understood, dict):
        for key, part in sent.items():
            if key not in understood:
                return f"{path}.{key}"
            if found := _extra(part, understood[key], f"{path}.{key}"):
                return found
    elif isinstance(sent, list) and isinstance(understood, list):
        for at, pair in enumerate(zip(sent, understood, strict=False)):
            if found := _extra(*pair, f"{path}[{at}]"):
                return found
    return None
