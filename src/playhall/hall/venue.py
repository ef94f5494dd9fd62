"""What a connection and its room know of each other, whichever nodes they are on."""

from collections.abc import Awaitable
from typing import Protocol

from playhall.engine.audience import Viewer
from playhall.hall.outlet import Outlet
from playhall.lobby.conduct import Conduct
from playhall.protocol.acks import Ack
from playhall.protocol.events import Person
from playhall.protocol.message import Reply
from playhall.protocol.requests import Act, Request

Answer = Ack | Awaitable[Ack | None] | None
"""What a request comes to, unless it raises a Refusal. None is a plain `ok`."""

IN_DOUBT = "The server lost touch with the room, so this may not have happened. See its next state."
"""With `busy`: the one refusal after which a request may have taken effect."""


async def outcome(answer: Answer) -> Ack | None:
    return await answer if isinstance(answer, Awaitable) else answer


class Venue(Protocol):
    """A room as a connection sees it."""

    @property
    def code(self) -> str: ...

    @property
    def game(self) -> str: ...

    def holds(self, attendee: "Attendee") -> bool:
        """Whether the attendee must leave before they may go elsewhere."""

    def act(self, attendee: "Attendee", act: Act, reply: Reply) -> None:
        """Applies a move, and answers it. Apart from `handle`, as it is the hot path."""

    def handle(self, attendee: "Attendee", request: Request) -> Answer: ...

    def vacate(self, attendee: "Attendee") -> None:
        """The attendee has moved on, or may no longer play."""

    def drop(self, attendee: "Attendee") -> None:
        """The attendee's connection is gone. Their seat is kept for a while."""

    def drained(self, attendee: "Attendee") -> None:
        """The attendee's outlet is no longer congested."""

    def eject(self, attendee: "Attendee", reason: str) -> None:
        """Flags a cheat, and takes their seat."""


class Attendee(Viewer):
    """Someone in a room, as its owner sees them: a connection here or elsewhere, or a bot."""

    __slots__ = ("_conduct", "data", "number", "person", "venue")

    outlet: Outlet

    def __init__(self, outlet: Outlet, delta: bool, person: Person, number: int) -> None:
        super().__init__(outlet, delta)
        self.person = person
        self.number = number
        """Higher for a player's newer connection."""
        self.venue: Venue | None = None
        self.data: bytes | None = None
        """JSON from `load_player`, for the seat that is being taken."""
        self._conduct: Conduct | None = None

    @property
    def conduct(self) -> Conduct:
        if self._conduct is None:
            self._conduct = Conduct()
        return self._conduct

    def place(self, venue: Venue | None) -> None:
        """The room has let this attendee in, or out."""
        self.venue = venue
