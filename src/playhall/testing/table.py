"""The table at which a test plays a game."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar, cast

import msgspec
from msgspec import Raw, Struct

from playhall.engine.encoding import to_json
from playhall.engine.frame import Frame, Job, Timer, encode_frame, read_frame
from playhall.game import Game, Move, Player, Refused, Seat
from playhall.protocol.events import Event, Result, RoomFacts
from playhall.protocol.requests import Act
from playhall.testing.seating import BrokenRule, Seating, TableError

G = TypeVar("G", bound=Game)

Players = int | Sequence[str | Player] | Mapping[Seat, str | Player]

_encode = msgspec.json.Encoder().encode


class PendingJob(NamedTuple):
    name: str
    args: tuple[Any, ...]


class Table(Generic[G]):
    """One room of a game, on the server's own engine.

    What a player would be refused raises `Refused`. A bug raises the game's own exception.
    """

    def __init__(
        self,
        game: type[G],
        players: Players | None = None,
        *,
        options: Mapping[str, Any] | Struct | None = None,
        seed: int = 0,
        start: bool = True,
    ) -> None:
        """Seats the players, by default the fewest, and starts unless `start` is false."""
        self.seating = seating = Seating(game, options, seed)
        self._prepare()
        seating.run(seating.seat_all, _by_seat(players, seating.rules.min_seats))
        if start:
            self._fill_picks()
            self.start()
        else:
            seating.run(seating.start_if_due)

    def _prepare(self) -> None:
        """For a subclass, before anyone sits."""

    def _fill_picks(self) -> None:
        room = self.seating.room
        for taken in room.facts.seats:
            for character in room.rules.game.characters:
                holders = sum(other.character == character.id for other in room.facts.seats)
                if taken.character is None and holders < character.capacity:
                    room.pick(taken, character.id)

    @classmethod
    def restore(
        cls,
        game: type[G],
        players: Players | None = None,
        *,
        state: Mapping[str, Any],
        options: Mapping[str, Any] | Struct | None = None,
        version: int | None = None,
        now: float = 0,
        timers: Mapping[str, tuple[float, str, Sequence[Any]]] = {},
        jobs: Iterable[tuple[str, Sequence[Any], str, str]] = (),
        dice: tuple[bytes, int] = (b"", 0),
    ) -> "Table[G]":
        """A match in mid-play, without `on_start`. `playhall export` writes such a call."""
        table = cls(game, 0, options=options, start=False)
        seating = table.seating
        seating.run(seating.seat_all, _by_seat(players, seating.rules.min_seats))
        seating.room.start()
        frame = Frame(version or game.version, state, *dice, now, int(now * game.tick_rate))
        for key, (due, method, args) in timers.items():
            frame.timers[key] = Timer(due, method, encode_frame(args))
        frame.serial = max((int(key[1:]) for key in timers if key.startswith("#")), default=0)
        for method, args, then, failed in jobs:
            frame.serial += 1
            frame.jobs[frame.serial] = Job(method, encode_frame(args), then, failed, None)
        seating.open(read_frame(game, encode_frame(frame))).resume()
        return table

    def act(self, seat: Seat, action: str, /, **args: Any) -> None:
        """Calls an action as that seat's client would: the arguments go through JSON."""
        seating = self.seating
        if action not in seating.rules.actions:
            raise TableError(f"No action {action!r}, only: {', '.join(seating.rules.actions)}.")
        if seat not in seating.room.players() or seat in seating.away:
            raise TableError(f"Nobody is connected in seat {seat!r}.")
        match, act = seating.playing(), Act(action, Raw(_encode(args)))
        seating.run(seating.apply, match, match.act, seat, act, seating.now)

    def advance(self, seconds: float) -> None:
        """Moves the clock on, through each timer, tick and end of grace on the way."""
        if not 0 <= seconds < float("inf"):
            raise TableError(f"The clock cannot advance by {seconds} seconds.")
        self.seating.run(self.seating.advance, self.now + seconds)

    def view(self, seat: Seat | None) -> Any:
        """A copy of what the seat is sent, as the type that `view` is annotated with."""
        return msgspec.json.decode(self._view(seat), type=self.seating.rules.view_type)

    def view_json(self, seat: Seat | None) -> Any:
        """The same as a client has it: dicts with string keys, and lists."""
        return msgspec.json.decode(self._view(seat))

    def _view(self, seat: Seat | None) -> bytes:
        seating = self.seating
        if seat is None and not seating.rules.game.spectators:
            raise TableError("There is no view for None, as the game has no `spectators = True`.")
        if seat is not None and seat not in seating.room.players():
            raise TableError(f"Nobody sits in seat {seat!r}.")
        return to_json(seating.playing().frame.game.view(seat))

    def events(self, seat: Seat | None) -> list[Any]:
        """The events that reached the seat since this was last called for it."""
        heard = self.seating.heard
        if seat not in heard:
            raise TableError(f"Nobody has looked on from seat {seat!r}.")
        kinds = {name: kind for kind, name in self.seating.rules.events.items()}
        sent, heard[seat] = [msgspec.json.decode(each, type=Event) for each in heard[seat]], []
        return [msgspec.json.decode(event.data, type=kinds[event.name]) for event in sent]

    @property
    def state(self) -> G:
        """The game itself, to read or to set up. Each input replaces it, so do not keep it."""
        self.seating.edited = True
        return cast(G, self.seating.playing().frame.game)

    @property
    def now(self) -> float:
        return self.seating.now

    @property
    def result(self) -> Result | None:
        """None until the match ends."""
        return self.seating.room.facts.result

    @property
    def room(self) -> RoomFacts:
        """As in the `room` event: `phase`, `seats`, `series` and so on."""
        return self.seating.room.facts

    @property
    def players(self) -> Mapping[Seat, Player]:
        return self.seating.room.players()

    @property
    def ejected(self) -> Mapping[Seat, str]:
        """The reasons given to `ctx.eject`."""
        return self.seating.ejected

    def join(self, player: str | Player | None = None) -> Seat:
        seating = self.seating
        seat = seating.run(seating.sit, player).seat
        seating.run(seating.start_if_due)
        return seat

    def pick(self, seat: Seat, character: str) -> None:
        run, room = self.seating.run, self.seating.room
        run(room.pick, run(room.at, seat), character)
        run(self.seating.start_if_due)

    def ready(self, seat: Seat) -> None:
        run, room = self.seating.run, self.seating.room
        run(room.ready, run(room.at, seat), True)
        run(self.seating.start_if_due)

    def start(self) -> None:
        """Starts as the host does, without waiting for everyone to be ready."""
        seating = self.seating
        seating.run(seating.room.check_start)
        seating.run(seating.start)

    def rematch(self) -> None:
        """Everyone accepts."""
        seating = self.seating
        for taken in seating.room.facts.seats:
            seating.run(seating.room.vote, taken)
        seating.run(seating.start_if_due)

    def drop(self, seat: Seat) -> None:
        """The seat loses its connection, and leaves if the clock passes its grace time."""
        self.seating.run(self.seating.connect, seat, False)

    def reconnect(self, seat: Seat) -> None:
        self.seating.run(self.seating.connect, seat, True)

    def leave(self, seat: Seat) -> None:
        self.seating.run(self.seating.leave, seat)

    @property
    def jobs(self) -> list[PendingJob]:
        """The jobs that wait for `answer` or `fail`, oldest first. None of them is ever run."""
        match, callback = self.seating.playing(), self.seating.rules.callback
        jobs = () if match.over else match.frame.jobs.values()
        return [PendingJob(job.method, callback(job.method).arguments(job.args)) for job in jobs]

    def answer(self, result: Any, job: int = 0) -> None:
        """Ends `jobs[job]` with this result."""
        self._complete(job, encode_frame((result,)), "")

    def fail(self, message: str = "The job failed.", job: int = 0) -> None:
        """Ends `jobs[job]` as an exception or a time-out does."""
        self._complete(job, None, message)

    def _complete(self, index: int, result: bytes | None, failure: str) -> None:
        seating = self.seating
        match = seating.playing()
        if not 0 <= index < len(self.jobs):
            raise TableError(f"There is no job {index}: {len(self.jobs)} are waiting.")
        number = list(match.frame.jobs)[index]
        seating.run(seating.apply, match, match.complete, number, result, failure, self.now)

    def bot(self, seat: Seat) -> Move | None:
        """Lets the game's bot move for the seat. None if it chose to wait."""
        seating = self.seating
        random = Random(b"%d %b" % (seat, seating.saved))
        move = seating.rules.bot_move(self.view(seat), seat, random)
        if move is not None:
            if move.action not in seating.rules.actions:
                raise BrokenRule("The bot makes a move that does not exist", f"It chose {move}.")
            try:
                self.act(seat, move.action, **move.args)
            except Refused as refusal:
                refusal.add_note(f"The bot chose {move} for seat {seat}.")
                raise
        return move


def _by_seat(players: Players | None, fewest: int) -> Mapping[Seat, str | Player | None]:
    if players is None or isinstance(players, int):
        return dict.fromkeys(range(fewest if players is None else players))
    return players if isinstance(players, Mapping) else dict(enumerate(players))
