"""The `tictactoe` dialect: queue, play, rematch."""

from functools import lru_cache

import msgspec
from msgspec import Raw, Struct

from playhall.dialects.dialect import Dialect
from playhall.dialects.handlers import hears, on, shared
from playhall.games.tictactoe import TicTacToe
from playhall.hall.foyer.circles import Circle
from playhall.hall.hall import Hall
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Phase, Series
from playhall.protocol.requests import Act, Auth, Leave, Queue, Rematch
from playhall.protocol.text import clean, fold
from playhall.wire.socketio import event_frame

MOVES = {str(cell + 1): Act("place", Raw(b'{"cell":%d}' % cell)) for cell in range(9)}
CELLS = {0: "X|", 1: "O|", None: ".|"}

AGAIN = Rematch(accept=True, same_opener=True)
STARTED = event_frame("info", "Game started")
WON, LOST, TIED = (
    event_frame("over", text) + event_frame("replay", "Play one more?")
    for text in ("U Won!", "U Lost!", "Tied!")
)


class Board(Struct, gc=False):
    board: tuple[int | None, ...]
    turn: int


class Update(Struct, gc=False):
    view: Board


class Outcome(Struct, gc=False):
    winners: list[int]


class Room(Struct, gc=False):
    phase: Phase
    seats: list[Raw]
    you: int
    result: Outcome | None
    series: Raw


@shared
def progress(update: Update) -> tuple[bytes, int]:
    return _progress(update.view.board), update.view.turn


@lru_cache(maxsize=3**9)
def _progress(board: tuple[int | None, ...]) -> bytes:
    return event_frame("progress", "".join([CELLS[mark] for mark in board]))


@shared
def scoreboard(series: Series) -> bytes:
    wins = series.wins
    tally = {"total": series.matches, "X": wins.get(0, 0), "O": wins.get(1, 0), "tie": series.draws}
    return event_frame("scoreboard", msgspec.json.encode(tally).decode())


class TicTacToeDialect(Dialect):
    games = (TicTacToe,)
    packets = {
        b'42["replayConfirm",true]': AGAIN,
        **{b'42["move","%b"]' % key.encode(): act for key, act in MOVES.items()},
    }

    common: Circle
    """The names in use, in one case."""
    name: str | None = None
    phase: Phase | None = None
    """None outside a room, and while the room waits for its second player."""
    seat = turn = 0
    after_progress = b""

    @classmethod
    def share(cls, hall: Hall) -> Circle:
        return hall.desks.circles["tictactoe"]

    @on("enter")
    async def enter(self, typed: str) -> None:
        if self.name is None:
            name = clean(typed, "name", self.hall.settings.name_length)
            if name.casefold() in self.common:
                self.emit("uname-exists", "Username already exists!")
                return
            self.name = name.casefold()
            self.common.add(self.name)
            try:
                await self.sign_in(Auth(name))
            except Refusal:
                self.disconnected()
                raise
        if self.phase is None:
            await self.ask(Queue(TicTacToe.name))
        if self.phase is None:
            self.emit("info", "Waiting for another player")

    def disconnected(self) -> None:
        if self.name is not None:
            self.common.discard(self.name)
            self.name = None

    @on("move")
    def move(self, key: str) -> None:
        act = MOVES.get(fold(key))
        if act is None:
            raise Refusal("bad_request", "A move is a digit from 1 to 9.")
        self.tell(act)

    @on("replayConfirm")
    def confirm(self, accept: bool) -> None:
        if accept:
            self.tell(AGAIN)
        else:
            self.close()

    @hears("state")
    def show(self, update: bytes) -> None:
        frame, self.turn = progress(update)
        if self.phase == "playing":
            self.write(frame + self.after_progress)
            self.after_progress = b""

    @hears("room")
    def follow(self, room: Room) -> None:
        before = self.phase
        if len(room.seats) < 2:
            if before is not None:
                self.phase = None
                self.emit("info", "The other player has resigned")
                self.tell(Leave())
            return
        self.phase, self.seat = room.phase, room.you
        if room.phase == "playing" and before is None:
            self.emit("info", f"Game started You are 'Player {'XO'[room.you]}.")
            self.after_progress = scoreboard(bytes(room.series))
        elif room.phase == "playing" and before == "finished":
            self.write(scoreboard(bytes(room.series)) + STARTED)
        elif room.result is not None and before == "playing":
            winners = room.result.winners
            self.write(WON if room.you in winners else LOST if winners else TIED)

    @hears("left")
    def left(self, _: bytes) -> None:
        self.phase = None

    def refused(self, event: str, why: Refusal) -> None:
        if event == "enter":
            self.emit("info", why.message)
        elif why.code in ("rate_limited", "busy"):
            super().refused(event, why)
        elif event not in ("move", "act"):
            return  # Above all the copies of a `replayConfirm` that has started the game.
        elif self.phase != "playing":
            self.emit("info", "Game has not started yet!")
        else:
            early = why.code == "illegal" and self.turn != self.seat
            self.emit("info", "It's not your move yet." if early else "Invalid move")

    def on_flood(self) -> None:
        """This client sends each click once more with every game. That is no cheating."""

    def on_expel(self, why: Refusal) -> None:
        super().refused("", why)
