"""The `lobby` dialect: chat, and one-button matchmaking for two."""

from collections.abc import Mapping
from contextlib import suppress

from playhall.dialects.dialect import Dialect
from playhall.dialects.handlers import hears, on
from playhall.game import Game, Player, Seat
from playhall.hall.connection import Connection
from playhall.hall.foyer.lobby import Remark
from playhall.hall.hall import Hall
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Left, Room
from playhall.protocol.requests import Auth, Create, Join, Kick, Leave, Resync
from playhall.protocol.text import clean
from playhall.wire.socketio import event_frame


class Table(Game):
    """Two seats and a chat, with no game to play."""

    name = "table"
    title = "Table for two"
    seats = 2

    @classmethod
    def can_start(cls, roster: Mapping[Seat, Player]) -> bool:
        return False

    def view(self, seat: Seat | None) -> None:
        return None


class Crowd:
    """Everyone on any node's port. They hear each other, and the native lobby's first channel."""

    def __init__(self, hall: Hall) -> None:
        self.listening: dict[LobbyDialect, None] = {}
        self.users: dict[str, LobbyDialect] = {}
        """By player id."""
        self.everyone = hall.desks.circles["lobby"]
        """The ids of the users on all nodes."""
        self.everyone.hear = self._write
        hall.desks.lobby.listeners.append(self._relay)

    def emit(self, event: str, payload: object, but: "LobbyDialect | None" = None) -> None:
        frame = event_frame(event, payload)
        self._write(frame, but)
        self.everyone.tell(frame)

    def _write(self, frame: bytes, but: "LobbyDialect | None" = None) -> None:
        for client in self.listening:
            if client is not but:
                client.write(frame)

    def _relay(self, remark: Remark) -> None:
        if chat := remark.chat:
            if self.listening and (chat.sender.id in self.everyone or remark.channel == 0):
                line = {"username": chat.sender.name, "message": chat.text}
                self._write(event_frame("new message", line), self.users.get(chat.sender.id))
        # A native client may never say that it has stopped, and this one would wait for ever.
        elif (notice := remark.typing) and notice.sender.id in self.everyone:
            event = "typing" if notice.typing else "stop typing"
            frame = event_frame(event, {"username": notice.sender.name})
            self._write(frame, self.users.get(notice.sender.id))


class LobbyDialect(Dialect):
    games = (Table,)

    common: Crowd
    other_seat = 1
    owned: str | None = None
    """The code of the room that ends when this user leaves it."""

    @classmethod
    def share(cls, hall: Hall) -> Crowd:
        return Crowd(hall)

    async def connected(self) -> None:
        if self.hall.hooks.authenticate is None:
            self.common.listening[self] = None

    @property
    def user(self) -> Connection:
        if self.connection is None:
            raise Refusal("not_seated", "Send `add user` first.")
        return self.connection

    @on("add user")
    async def add_user(self, name: str) -> None:
        if self.player is None:
            crowd = self.common
            player = await self.sign_in(Auth(clean(name, "name", self.hall.settings.name_length)))
            crowd.users[player.id], crowd.listening[self] = self, None
            crowd.everyone.add(player.id)
            count = len(crowd.everyone)
            self.emit("login", {"numUsers": count})
            crowd.emit("user joined", {"username": player.name, "numUsers": count}, self)

    def disconnected(self) -> None:
        crowd, player = self.common, self.player
        crowd.listening.pop(self, None)
        if player is not None:
            self.clear_table()
            self.destroyed()
            if crowd.users.get(player.id) is self:
                del crowd.users[player.id]
                crowd.everyone.discard(player.id)
                crowd.emit("user left", {"username": player.name, "numUsers": len(crowd.everyone)})

    @on("new message")
    def say(self, text: str) -> None:
        self.hall.desks.chat.say_in_lobby(self.user, text)

    @on("typing")
    def typing(self) -> None:
        self.hall.desks.chat.type_in_lobby(self.user, True)

    @on("stop typing")
    def stop_typing(self) -> None:
        self.hall.desks.chat.type_in_lobby(self.user, False)

    @on("joinGame")
    async def join_game(self) -> None:
        tried: set[str] = set()
        while not await self.table() and (code := self.vacancy(tried)):
            tried.add(code)
            with suppress(Refusal):  # Someone else was quicker.
                await self.ask(Join(code))
                self.emit("joinSuccess", {"gameId": code})
                return
        await self.make_game()

    def vacancy(self, tried: set[str]) -> str | None:
        codes = self.hall.desks.listings.vacancies(Table.name, drop_in=False)
        return next((code for code in codes if code not in tried), None)

    async def table(self) -> str | None:
        """Asks the room, as `gameDestroyed` can reach this node before the seat's end does."""
        if self.user.venue is not None:
            with suppress(Refusal):
                await self.ask(Resync())
        return None if self.user.venue is None else self.user.venue.code

    @on("makeGame")
    async def make_game(self) -> None:
        if code := await self.table():
            self.emit("alreadyJoined", {"gameId": code})
            return
        code = (await self.ask(Create(Table.name)))["code"]
        self.common.emit("gameCreated", {"username": self.user.person.name, "gameId": code})

    @on("leaveGame")
    async def leave_game(self) -> None:
        if self.connection is None or not await self.table():
            self.emit("notInGame")
            return
        self.clear_table()
        await self.ask(Leave())

    def clear_table(self) -> None:
        """Even a seat that looks empty: word of its player may be on the way."""
        if self.owned:
            self.tell(Kick(self.other_seat))

    def refused(self, event: str, why: Refusal) -> None:
        if event != "kick":
            super().refused(event, why)

    def destroyed(self) -> None:
        code, self.owned = self.owned, None
        if code is not None:
            self.common.emit("gameDestroyed", {"gameId": code, "gameOwner": self.user.person.name})

    @hears("room")
    def follow(self, room: Room) -> None:
        self.other_seat = 0 if room.you else 1
        self.owned = room.code if room.host == self.user.person.id else None

    @hears("left")
    def left(self, left: Left) -> None:
        if left.reason == "left":
            self.emit("leftGame", {"gameId": left.code})
        self.destroyed()
