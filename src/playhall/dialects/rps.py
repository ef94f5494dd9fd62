"""The `rps` dialect: rock-paper-scissors by room code."""

from html import escape

from msgspec import Raw, Struct, field

from playhall.dialects.dialect import Dialect
from playhall.dialects.handlers import hears, on
from playhall.games.rps import RockPaperScissors, Round
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Room
from playhall.protocol.requests import Auth, Create, Rematch, Rename
from playhall.protocol.text import fold

ENDLESS = Raw(b'{"wins":1000000000,"throw_seconds":0}')
HANDS = {"ROCK": "rock", "PAPER": "paper", "SCISSOR": "scissors"}


class Host(Struct):
    name: str


class Joiner(Host):
    code: str = field(name="roomID")


class Choice(Struct):
    choice: str


class Rounds(Struct):
    rounds: int
    last: Round | None


class Update(Struct):
    view: Rounds


class RpsDialect(Dialect):
    games = (RockPaperScissors,)

    met: str | None = None
    """The code of the room whose two players have been introduced."""
    rounds = 0

    @on("createGame")
    async def create(self, host: Host) -> None:
        await self.go_by(host.name)
        ack = await self.ask(Create(RockPaperScissors.name, ENDLESS, private=True))
        self.emit("newGame", {"roomID": ack["code"]})

    @on("joinGame")
    async def join_game(self, joiner: Joiner) -> None:
        await self.go_by(joiner.name)
        await self.join(joiner.code, RockPaperScissors.name)

    async def go_by(self, name: str) -> None:
        if self.player is None:
            await self.sign_in(Auth(name.strip()))
        elif name.strip() not in ("", self.player.name) and not self.player.registered:
            await self.ask(Rename(name))

    @on("choice1", "choice2")
    def choose(self, choice: Choice) -> None:
        hand = HANDS.get(fold(choice.choice))
        if hand is None:
            raise Refusal("bad_request", "A choice is Rock, Paper or Scissor.")
        self.act("throw", hand=hand)

    @hears("room")
    def follow(self, room: Room) -> None:
        if room.you is None or len(room.seats) < 2:
            return
        me, other = room.seats[room.you], room.seats[1 - room.you]
        if self.met != room.code:
            self.met = room.code
            names = {"p1name": escape(me.name), "p2name": escape(other.name)}
            self.emit("player1Joined" if room.you else "player2Joined", names)
        # A native host's match has an end, of which this client knows nothing.
        if room.phase == "finished" and not me.ready:
            self.tell(Rematch(accept=True))

    @hears("state")
    def show(self, update: Update) -> None:
        last, rounds = update.view.last, update.view.rounds
        if last is not None and rounds != self.rounds:
            self.emit("result", {"winner": "draw" if last.winner is None else last.winner == 0})
        self.rounds = rounds
