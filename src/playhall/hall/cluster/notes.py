"""What a connection's gateway and its room's owner tell each other.

A `key` is the gateway's number for one stay of one connection in one room.
"""

from msgspec import Struct

from playhall.hall.cluster.calls import Call
from playhall.hall.cluster.post import Note
from playhall.hall.matchmaking.orders import Pairing
from playhall.hall.rooms.live_room import Role
from playhall.protocol.events import Person
from playhall.protocol.message import Message, Reply

ATTACHED: Reply = b"0"
"""The reply that answers an Attach."""
OUT = b"-"
"""Names a message, for the gateway alone, that says the room has let the attendee go."""


class Opening(Struct, array_like=True, gc=False):
    options: bytes
    private: bool


class Entry(Struct, array_like=True, gc=False):
    """Asks for a new place in a room. Asking twice is harmless."""

    role: Role
    opening: Opening | None = None
    """Opens the room first, unless it is there."""
    pairing: Pairing | None = None
    """Waits for the rest of this table, for which the room is then opened."""


class Knock(Call):
    """Would a player be let in? Asked before they give up a place for it."""

    code: str


class Attach(Note):
    key: int
    code: str
    game: str
    person: Person
    number: int
    delta: bool
    v: int
    data: bytes | None
    entry: Entry | None
    """None goes back to the place that the player has."""


class Move(Note):
    key: int
    reply: Reply
    action: str
    args: bytes
    id: int | None


class Ask(Note):
    """Any other request."""

    key: int
    reply: Reply
    name: str
    body: bytes
    person: Person
    data: bytes | None


class Vacate(Note):
    """Leaves the room, unless it holds the attendee."""

    key: int
    reply: Reply


class Expel(Note):
    """Takes the seat away: of a cheat if `flag`, and else of someone who may no longer play."""

    key: int
    reply: Reply
    message: str
    flag: bool


class Drop(Note):
    key: int


class Congested(Note):
    key: int
    congested: bool


class Mail(Note):
    """A turn's messages, each once, and the places in that list of those that each key is due."""

    messages: list[Message]
    due: list[tuple[int, list[int]]]


class Elsewhere(Note):
    """The room is not here, or no longer."""

    key: int


class Arrived(Note):
    """Connections, as player and number, that replace any older ones."""

    connections: list[tuple[str, int]]


class Seated(Note):
    """These have a seat, which their newest connection may have been too early to find."""

    players: list[str]
