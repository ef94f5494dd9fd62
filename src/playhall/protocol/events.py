"""What the server tells a client: one Struct for each event."""

from typing import Literal

from msgspec import Raw, Struct

from playhall.protocol.errors import Code

Phase = Literal["waiting", "playing", "finished"]
Reason = Literal["finished", "forfeit", "void"]


class Person(Struct, frozen=True, gc=False):
    """A player as others see them. Names may repeat; only a `registered` one is unique."""

    id: str
    name: str
    registered: bool = False


class Welcome(Struct):
    player: Person
    token: str


class TakenSeat(Struct, omit_defaults=True, gc=False):
    seat: int
    id: str
    name: str
    connected: bool
    character: str | None
    ready: bool
    """Before the first match: ready to start. After a match: has accepted a rematch."""
    registered: bool = False
    bot: bool = False
    team: int | None = None


class Result(Struct, omit_defaults=True, gc=False):
    winners: list[int]
    reason: Reason
    places: dict[int, int] | None = None
    """Each seat's place, from 1. Seats may share one."""
    scores: dict[int, float] | None = None
    teams: list[list[int]] | None = None


class Series(Struct, omit_defaults=True, gc=False):
    """The tally over a room's matches. `wins` is by seat."""

    matches: int
    wins: dict[int, int]
    draws: int
    capped: bool = False
    """The room began ranked, and its further rematches are casual."""


class RoomFacts(Struct, gc=False):
    """The part of a `room` event that is the same for everyone in the room."""

    code: str
    game: str
    phase: Phase
    seats: list[TakenSeat]
    result: Result | None
    series: Series
    host: str | None
    """The id of the player who may start and kick."""
    private: bool
    ranked: bool
    needs: int
    """The fewest players that can start."""
    capacity: int
    options: Raw
    match: str | None
    """The id of the current or last match."""
    spectators: int


class Room(RoomFacts, gc=False):
    you: int | None
    last_id: int
    """The id of the last accepted action of this seat, or 0."""


class State(Struct):
    """A whole view, at a match time. Realtime games add the tick and the last applied input."""

    v: int
    view: Raw
    tick: int | None = None
    time: float | None = None
    last_id: int | None = None
    over: bool = False
    """This is the match's last view, and the finished `room` follows."""


class Event(Struct):
    name: str
    data: Raw


class Chat(Struct, rename={"sender": "from"}):
    sender: Person
    text: str
    room: str | None = None
    """The room's code, or null in the lobby."""
    at: float = 0
    """Unix time."""


class TypingNotice(Struct, rename={"sender": "from"}):
    sender: Person
    typing: bool
    room: str | None = None


class Left(Struct):
    code: str
    reason: Literal["left", "kicked", "ejected", "timeout", "closed"] = "left"
    message: str = ""


class Refused(Struct):
    request: str
    error: Code
    message: str


class Goodbye(Struct):
    """The last event before the server closes a connection that should not come back."""

    reason: Literal["replaced", "logout", "deleted", "banned"]
    message: str


class Listing(Struct, frozen=True, gc=False):
    """A public room, as the room list shows it."""

    code: str
    game: str
    phase: Phase
    host: str
    """The host's name."""
    players: int
    capacity: int
    joinable: bool
    watchable: bool


class Presence(Struct):
    """Who came to and went from the lobby since the last such event."""

    online: int
    joined: list[Person]
    left: list[Person]


class Listings(Struct):
    """Changes to the room list since the last such event."""

    opened: list[Listing]
    changed: list[Listing]
    closed: list[str]


class Queued(Struct):
    """The player's ticket; `game` is null once there is none."""

    game: str | None
    ranked: bool = False


class Party(Struct):
    """The player's party; `code` is null once there is none. The first member leads."""

    code: str | None
    members: list[Person]


class RatingChange(Struct):
    id: str
    before: float
    after: float


class Rated(Struct):
    """Follows the finished `room` of a ranked match."""

    match: str
    changes: list[RatingChange]


EVENTS: dict[str, type[Struct]] = {
    "welcome": Welcome,
    "room": Room,
    "state": State,
    "event": Event,
    "chat": Chat,
    "typing": TypingNotice,
    "left": Left,
    "refused": Refused,
    "goodbye": Goodbye,
    "presence": Presence,
    "listings": Listings,
    "queued": Queued,
    "party": Party,
    "rated": Rated,
}
