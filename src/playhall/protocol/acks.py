"""What an accepted request answers, beside `ok: true`."""

from msgspec import Struct

from playhall.protocol.events import Chat, Listing, Person


class Ack(Struct, kw_only=True):
    ok: bool = True


class Duplicate(Ack):
    duplicate: bool = True


class Entered(Ack):
    """Answers `create`, `join`, and `queue` for a drop-in game."""

    code: str
    seat: int | None


class RoomPage(Ack):
    rooms: list[Listing]
    next: str | None


class LobbyState(Ack):
    online: int
    people: list[Person]
    """Those in the player's own lobby channel."""
    history: list[Chat]
    rooms: list[Listing]


class PartyCode(Ack):
    code: str


class Named(Ack):
    """Answers `rename` and `register`."""

    player: Person
