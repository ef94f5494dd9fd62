"""What one commit writes, and what recovery reads back."""

from msgspec import Struct

from playhall.lobby.room import Room
from playhall.protocol.events import RatingChange, Result

Save = tuple[int, int, bytes | None, bytes | None]
"""A room's id, a match number, the room's head and the match's snapshot.

None means unchanged. Snapshots are kept for the replay of that match, unless its number is 0.
A plain tuple, because one is made for every move.
"""


class NewGuest(Struct, gc=False):
    id: str
    name: str
    token_hash: bytes


class NewRoom(Struct, gc=False):
    id: int
    """Never used again, unlike the code. Rises with time."""
    code: str
    game: str


class Entrant(Struct, array_like=True, gc=False):
    """Someone who played in a match."""

    seat: int
    id: str
    name: str
    bot: bool = False
    character: str | None = None
    left: bool = False
    """Gave up the seat before the end, which is a loss whatever the result says of the seat."""
    since: float | None = None
    """The match time at which a late joiner sat down."""
    until: float | None = None
    """The match time at which a leaver got up."""


class Finished(Struct, array_like=True, gc=False):
    room: int
    match: int
    game: str
    ranked: bool
    result: Result
    entrants: list[Entrant]
    ended: float
    """Unix time."""
    private: bool = False
    options: bytes = b"{}"
    """JSON."""
    code: str = ""
    custom: bool = False
    """Its options were not the game's defaults, so its scores compare with no others."""

    @classmethod
    def of(cls, room: Room, result: Result, ended: float) -> "Finished":
        head, facts, entrants = room.head, room.facts, []
        for t in room.entrants():
            since, until = head.since.get(t.id), head.until.get(t.id)
            left = until is not None
            entrants.append(Entrant(t.seat, t.id, t.name, t.bot, t.character, left, since, until))
        match = room.id, head.number, facts.game, facts.ranked
        options, custom = bytes(facts.options), not room.rules.are_default(room.options)
        return cls(*match, result, entrants, ended, facts.private, options, facts.code, custom)


class Flag(Struct, gc=False):
    player: str
    game: str
    reason: str


class Batch(Struct):
    """All of it is stored, or none. Storing it twice is the same as storing it once."""

    seq: int
    saves: list[Save] = []
    guests: list[NewGuest] = []
    opened: list[NewRoom] = []
    closed: list[int] = []
    seats: dict[str, int | None] = {}
    """The room of each player who sat down, or None for one who got up."""
    results: list[Finished] = []
    flags: list[Flag] = []

    def __bool__(self) -> bool:
        return bool(
            self.saves
            or self.guests
            or self.opened
            or self.closed
            or self.seats
            or self.results
            or self.flags
        )


class Receipt(Struct):
    """What a commit worked out: rating changes, by room id and match number."""

    ratings: dict[tuple[int, int], list[RatingChange]] = {}
    lost_codes: list[int] = []
    """New rooms whose code another node had already. They are stored, but cannot be found."""
    lost_seats: list[str] = []
    """Players whose new seat was not recorded, because they have one on another node."""


class StoredRoom(Struct):
    id: int
    code: str
    game: str
    head: bytes
    snapshot: bytes | None
