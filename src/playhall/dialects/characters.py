"""The `characters` dialect: first-come character selection, beside the native protocol."""

from functools import lru_cache

import msgspec
from msgspec import Struct

from playhall.dialects.dialect import Dialect
from playhall.dialects.handlers import SHARED, hears, on
from playhall.games.brawl import Brawl
from playhall.protocol.requests import Pick
from playhall.wire.socketio import event_frame


class Picker(Struct, frozen=True):
    id: str
    character: str | None


class Options(Struct, frozen=True):
    entry_fee: int | float = 100


class Room(Struct, frozen=True):
    """What is the same for everyone in the room, and so is translated once."""

    code: str
    game: str
    phase: str
    seats: tuple[Picker, ...]
    options: Options


@lru_cache(SHARED)
def room_updated(room: Room) -> bytes:
    update = {
        "roomName": room.code,
        "gameName": room.game,
        "entryFee": room.options.entry_fee,
        "players": [seat.id for seat in room.seats],
        "gameStarted": room.phase != "waiting",
        "characters": [seat.character for seat in room.seats],
    }
    return event_frame("RoomUpdated", msgspec.json.encode(update).decode())


class CharactersDialect(Dialect):
    games = (Brawl,)
    native = keeps_seat = True

    @on("CharacterChange")
    def change(self, character: str) -> None:
        self.tell(Pick(character))

    @hears("room")
    def follow(self, room: Room) -> None:
        self.write(room_updated(room))
