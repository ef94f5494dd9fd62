"""A room in a test, and the one way in which inputs reach its match."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import msgspec

from playhall.engine import bugs
from playhall.engine.audience import Audience, Viewer
from playhall.engine.context import Effects
from playhall.engine.frame import Frame, encode_frame
from playhall.engine.match import Match
from playhall.engine.matches import open_match
from playhall.engine.rules import Rules
from playhall.game import Game, Player, Refused, Seat
from playhall.hall.settings import Settings
from playhall.lobby.room import Room
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person, TakenSeat
from playhall.protocol.message import Message

T = TypeVar("T")

read_rules = lru_cache(maxsize=256)(Rules)


class TableError(Exception):
    """The test asked for something that no player could even try."""


class BrokenRule(AssertionError):
    """The game does something that a server cannot work with."""

    def __init__(self, rule: str, detail: str) -> None:
        super().__init__(f"{rule}. {detail}")
        self.rule = rule
        self.detail = detail


class Input(NamedTuple):
    """A call that the match has had, for `inspect`."""

    method: str
    """The match's own, or "" for a call that changes the room too, and cannot be repeated."""
    args: tuple[Any, ...]
    before: bytes
    worked_on: Game
    effects: Effects | None


class _Link:
    congested = False


def _discard(message: Message, viewers: Sequence[Any]) -> None:
    pass


class Seating:
    """Does for one room what the hall does, but at once, and with a clock that only it moves."""

    def __init__(self, game: type[Game], options: object, seed: int) -> None:
        self.rules = rules = read_rules(game)
        chosen = self.run(rules.options, msgspec.json.encode(options))
        self.room = Room.new(0, "TEST", rules, chosen, False, False)
        self.audience = Audience(rules)
        self.match: Match | None = None
        self.now = 0.0
        self.seed = seed
        self.saved = b""
        """The snapshot that a server would have stored last."""
        self.heard: dict[Seat | None, list[bytes]] = {}
        self.away: dict[Seat, float] = {}
        """When each dropped player's grace ends."""
        self.ejected: dict[Seat, str] = {}
        self.edited = False
        """The test has had the state in its hands since the last input."""
        self.inspect: Callable[[Input], None] | None = None
        self.inputs = 0
        self._arrivals = 0
        if game.spectators:
            self._watch(None)

    def run(self, call: Callable[..., T], *args: Any) -> T:
        """Raises a game's bug as the exception that it was, and a refusal as `Refused`."""
        errors: list[BaseException] = []
        token = bugs.caught.set(errors)
        try:
            value = call(*args)
        except Refusal as why:
            if not errors:
                raise Refused(why.message) from None
        finally:
            bugs.caught.reset(token)
        if errors:
            if bugs.locate(errors[0]) is None:
                errors[0].add_note(bugs.describe(errors[0]))
            raise errors[0]
        return value

    def playing(self) -> Match:
        if self.match is None or not self.match.begun:
            raise Refused("The match has not started.")
        return self.match

    def apply(self, match: Match, call: Callable[..., object], *args: Any) -> None:
        """Gives the match one input, and carries out what it asks for."""
        if self.edited:
            self.edited = False
            match.resume()
        self.inputs += 1
        game = match.ctx.frame.game
        before = b"" if self.inspect is None else encode_frame(match.frame)
        call(*args)
        if self.rules.realtime:
            match.flush()
            match.publish(_discard)
        self.saved = match.unsaved or self.saved
        effects, match.effects = match.effects, None
        if effects is not None:
            for message, seats in effects.events:
                for viewer in self.audience.viewers:
                    if seats is None or viewer.seat in seats:
                        self.heard[viewer.seat].append(message.data)
            if effects.result is not None:
                self.room.finish(effects.result)
            for seat, reason in effects.ejected.items():
                if seat in self.room.players():
                    self.ejected[seat] = reason
                    self.leave(seat)
        if self.inspect is not None and not bugs.caught.get():
            method = call.__name__ if hasattr(match, call.__name__) else ""
            self.inspect(Input(method, args, before, game, effects))

    def _watch(self, seat: Seat | None) -> None:
        viewer = Viewer(_Link(), False)
        viewer.seat = seat
        self.audience.add(viewer)
        self.heard.setdefault(seat, [])

    def _unwatch(self, seat: Seat) -> None:
        for viewer in [each for each in self.audience.viewers if each.seat == seat]:
            self.audience.remove(viewer)

    def sit(self, who: str | Player | None) -> TakenSeat:
        room = self.room
        number = self._arrivals + 1
        if not isinstance(who, Player):
            who = Player(f"player-{number}", who or f"Player {number}")
        taken = room.sit(Person(who.id, who.name), team=who.team, bot=who.bot)
        try:
            if who.data is not None:
                room.keep_data(taken.seat, msgspec.json.encode(who.data))
            if who.character is not None:
                room.pick(taken, who.character)
            if self.match is not None:
                self.apply(self.match, self._admit, self.match, taken.seat)
            else:
                self._watch(taken.seat)
        except Refusal:
            room.stand(taken)
            raise
        self._arrivals = number
        return taken

    def _admit(self, match: Match, seat: Seat) -> None:
        match.join(seat, self.now)
        self.heard[seat] = []
        self._watch(seat)
        match.show(self.audience.viewers[-1:], self.now, _discard)

    def seat_all(self, players: Mapping[Seat, str | Player | None]) -> None:
        """Seats are given out from 0, so any gaps are filled first and emptied afterwards."""
        everyone = [self.sit(players.get(seat)) for seat in range(max(players, default=-1) + 1)]
        for taken in everyone:
            if taken.seat not in players:
                self._unwatch(taken.seat)
                self.room.stand(taken)

    def start_if_due(self) -> None:
        if self.room.due_to_start():
            self.start()

    def start(self) -> None:
        game = self.rules.game
        self.room.start()
        key = b"%d/%d" % (self.seed, self.room.head.number)
        match = self.open(Frame(game.version, game(), key))
        self.apply(match, match.begin)

    def open(self, frame: Frame[Game]) -> Match:
        self.away = {seat: until - self.now + frame.now for seat, until in self.away.items()}
        self.now = frame.now
        self.edited = False
        self.heard = {seat: [] for seat in self.heard}
        self.match = open_match(self.rules, self.room, self.audience, frame)
        return self.match

    def double(self, frame: Frame[Game]) -> Match:
        """A match on the side, to try inputs on. It has a viewer, or it would not tick."""
        audience = Audience(self.rules)
        for present in self.audience.viewers[:1]:
            viewer = Viewer(_Link(), False)
            viewer.seat = present.seat
            audience.add(viewer)
        match = open_match(self.rules, self.room, audience, frame)
        match.resume()
        return match

    def connect(self, seat: Seat, connected: bool) -> None:
        taken = self.room.at(seat)
        if taken.connected == connected:
            raise TableError(f"Seat {seat} is {'connected' if connected else 'away'} already.")
        self.room.update(taken, connected)
        if connected:
            del self.away[seat]
        else:
            grace = self.rules.game.grace
            self.away[seat] = self.now + (Settings().grace if grace is None else grace)
            self._unwatch(seat)
        self._notify("on_return" if connected else "on_drop", seat)
        if connected and seat in self.room.players():
            self._watch(seat)

    def _notify(self, hook: str, seat: Seat) -> None:
        if (match := self.match) is not None:
            self.apply(match, match.notify, hook, seat, self.now)

    def leave(self, seat: Seat) -> None:
        room, match = self.room, self.match
        taken = room.at(seat)
        self._unwatch(seat)
        self.away.pop(seat, None)
        if match is None or match.over:
            room.stand(taken)
            self.start_if_due()
            return
        room.note_leaver(taken, self.now)
        self.apply(match, self._give_up, match, taken)
        if self.rules.game.replace_leavers:
            self._notify("on_return", seat)

    def _give_up(self, match: Match, taken: TakenSeat) -> None:
        replaced = self.rules.game.replace_leavers
        match.leave(taken.seat, self.now, replaced)
        if replaced:
            self._arrivals += 1
            self.room.hand_to_bot(taken, Person(f"bot-{self._arrivals}", "Bot"))
            self._watch(taken.seat)
        else:
            self.room.stand(taken)

    def advance(self, until: float) -> None:
        """Does all that falls due by then, in order."""
        standing = 0
        while not bugs.caught.get():
            match = self.match
            seat = min(self.away, key=self.away.__getitem__, default=None)
            ends = until + 1 if seat is None else self.away[seat]
            due = ends if match is None else min(ends, match.due)
            # Sums of seconds are not exact: 0.1 three times must reach a timer at 0.3.
            if due > until + 1e-9:
                self.now = max(self.now, until)
                return
            standing = standing + 1 if due <= self.now else 0
            if standing > 1000 + len(self.room.facts.seats):
                raise BrokenRule("The game is stuck", "Its timers set each other with no delay.")
            self.now = max(self.now, due)
            if match is not None and match.due <= ends:
                self.apply(match, match.advance, self.now)
            elif seat is not None:
                self.leave(seat)
